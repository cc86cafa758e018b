#include "ported.h"

#include <complex.h>

static kiln_kernel *kernel;

static void elementwise_with_neighbours_and_a_table(void **state) {
    (void)state;
    assert_ok(kiln_elementwise(
        "const float * __restrict__ u, float w[3], long unsigned int shift, float *lap",
        "if (i == 0 || i == n - 1) continue;\n"
        "lap[i] = weigh(w[0], u[i - 1]) + weigh(w[1], u[i]) + weigh(w[2], u[i + 1]) + shift",
        KILN_OPTIONS(.name = "laplacian",
                     .compiler_options = (const char *[]){"-O3", "--use_fast_math", NULL},
                     .preamble = "__device__ float weigh(float w, float u) { return w * u; }"),
        &kernel));
    kiln_array *lap = VECTOR(float, 9, 9, 9, 9);
    RUN(kernel, NULL, VECTOR(float, 0, 1, 8, 27), VECTOR(float, 1, -2, 1), 100, lap);
    assert_values(lap, float, 9, 106, 112, 9);
}

static void elementwise_with_a_range_and_a_loop_of_its_own(void **state) {
    (void)state;
    assert_ok(kiln_elementwise(
        "int *x, int *total", "mine += x[i]; x[i] = -i",
        KILN_OPTIONS(.loop_prep = "int mine = 0", .after_loop = "atomicAdd(total, mine)"),
        &kernel));
    kiln_array *x = VECTOR(int, 1, 2, 4, 8, 16), *total = VECTOR(int, 0);
    RUN(kernel, KILN_WITH(.range = &(kiln_range){3, 0, -2}), x, total);
    assert_values(x, int, 1, -1, 4, -3, 16);
    assert_values(total, int, 10);
}

static void elementwise_on_complex_numbers(void **state) {
    (void)state;
    assert_ok(kiln_elementwise(
        "pycuda::complex<float> s, pycuda::complex<float> *x, pycuda::complex<double> *z",
        "pycuda::complex<float> t(x[i]._M_im, norm(x[i]));\n"
        "t.imag(t.imag() + 1); t *= conj(s); z[i] = t * pycuda::polar(2.f, 0.f)",
        KILN_OPTIONS(.preamble = "#include <pycuda-complex.hpp>"), &kernel));
    kiln_array *z = VECTOR(double complex, 0);
    RUN(kernel, NULL, I, VECTOR(float complex, 1 + 2 * I), z);
    assert_values(z, double complex, 12 - 4 * I);
}

static void a_reduction_of_arrays_named_a_and_b(void **state) {
    (void)state;
    assert_ok(
        kiln_reduction("float *a, float *b", "float32", "a[i]*b[i]", "a+b", "0", NULL, &kernel));
    float dot;
    RUN(kernel, NULL, VECTOR(float, 1, 2, 3), VECTOR(float, 4, 5, 6), KILN_HOST(&dot));
    assert_true(dot == 32);
}

static void a_reduction_of_a_struct_with_volatile_overloads(void **state) {
    (void)state;
    static const char preamble[] =
        "struct extent {\n"
        "    float low, high;\n"
        "    __device__ extent() {}\n"
        "    __device__ extent(float l, float h) : low(l), high(h) {}\n"
        "    __device__ extent(extent const &e) : low(e.low), high(e.high) {}\n"
        "    __device__ extent(extent const volatile &e) : low(e.low), high(e.high) {}\n"
        "    __device__ extent volatile &operator=(extent const &e) volatile {\n"
        "        low = e.low; high = e.high; return *this;\n"
        "    }\n"
        "};\n"
        "__device__ extent join(extent a, extent b) {\n"
        "    return extent(fminf(a.low, b.low), fmaxf(a.high, b.high));\n"
        "}\n";
    assert_ok(kiln_reduction("const float *in", "extent", "extent(in[i], in[i])", "join(a, b)",
                             "extent(1e30f, -1e30f)", KILN_OPTIONS(.preamble = preamble), &kernel));
    kiln_array *in;
    assert_ok(kiln_array_arange(test_queue(), KILN_FLOAT32, KILN_ARG(-5), KILN_ARG(300000),
                                KILN_ARG(1), &in));
    float extent[2];
    RUN(kernel, NULL, keep_array(in), KILN_HOST_AS(KILN_STRUCT(sizeof extent), extent));
    assert_true(extent[0] == -5 && extent[1] == 299999);
}

static void scans_in_place(void **state) {
    (void)state;
    kiln_array *x = VECTOR(int, 3, 1, 4, 1, 5);
    assert_ok(kiln_scan("int32 *x", "int32", "x[i]", "max(a, b)", "INT_MIN", NULL, &kernel));
    RUN(kernel, NULL, x, x);
    assert_values(x, int, 3, 3, 4, 4, 5);
    assert_ok(kiln_scan("int32 *x", "int32", "x[i]", "a+b", "0",
                        KILN_OPTIONS(.flags = KILN_SCAN_EXCLUSIVE), &kernel));
    RUN(kernel, NULL, x, x);
    assert_values(x, int, 0, 3, 6, 10, 14);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementwise_with_neighbours_and_a_table),
        cmocka_unit_test(elementwise_with_a_range_and_a_loop_of_its_own),
        cmocka_unit_test(elementwise_on_complex_numbers),
        cmocka_unit_test(a_reduction_of_arrays_named_a_and_b),
        cmocka_unit_test(a_reduction_of_a_struct_with_volatile_overloads),
        cmocka_unit_test(scans_in_place),
    };
    return run_suite(tests, argc, argv);
}
