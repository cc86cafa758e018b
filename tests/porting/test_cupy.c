#include "ported.h"

#include <complex.h>

static kiln_kernel *kernel;

static void elementwise_broadcasts_arrays_and_scalars(void **state) {
    (void)state;
    assert_ok(kiln_elementwise("T x, T y, float32 gain, T &z", "T d = x - y; z = gain * d * d",
                               NULL, &kernel));
    kiln_array *z;
    RUN(kernel, NULL, ARRAY(double, KILN_SHAPE(2, 1), 0, 10), VECTOR(double, 1, 2, 3), 2,
        KILN_NEW(&z));
    assert_values(keep_array(z), double, 2, 8, 18, 162, 128, 98);
}

static void elementwise_with_raw_arrays_and_a_size(void **state) {
    (void)state;
    assert_ok(kiln_elementwise("raw T x, raw int32 bin, raw T sums",
                               "atomicAdd(&sums[bin[i]], x[n - 1 - i] * x.shape(1) + x.size())",
                               NULL, &kernel));
    kiln_array *sums = VECTOR(float, 0, 0);
    RUN(kernel, KILN_WITH(KILN_IN_SHAPE(3)), ARRAY(float, KILN_SHAPE(2, 2), 1, 2, 3, 4),
        VECTOR(int, 1, 0, 1), sums);
    assert_values(sums, float, 8, 16);
}

static void elementwise_on_complex_numbers_with_coordinates(void **state) {
    (void)state;
    assert_ok(kiln_elementwise("complex64 x, complex64 &z",
                               "z = thrust::conj(x) + complex<float>(coord(0), coord(1))",
                               KILN_OPTIONS(.preamble = "#include <cupy/complex.cuh>"), &kernel));
    kiln_array *z;
    RUN(kernel, KILN_WITH(KILN_IN_SHAPE(2, 2)), 5 - 5 * I, KILN_NEW(&z));
    assert_values(keep_array(z), float complex, 5 + 5 * I, 5 + 6 * I, 6 + 5 * I, 6 + 6 * I);
}

static void a_reduction_along_an_axis(void **state) {
    (void)state;
    assert_ok(kiln_reduction("T x", "T", "x * x", "a + b", "0",
                             KILN_OPTIONS(.outputs = "T &y", .post = "y = sqrt(a / n)"), &kernel));
    kiln_array *y;
    RUN(kernel, KILN_WITH(KILN_ALONG(1), .flags = KILN_CALL_KEEPDIMS),
        ARRAY(double, KILN_SHAPE(2, 2), 1, 7, 7, 17), KILN_NEW(&y));
    assert_values(keep_array(y), double, 5, 13);
    assert_int_equal(kiln_array_ndim(y), 2);
}

static void a_reduction_with_a_type_of_its_own_and_two_outputs(void **state) {
    (void)state;
    static const char preamble[] =
        "template <typename U> struct peak {\n"
        "    U value; int at;\n"
        "    __device__ peak() : value(0), at(-1) {}\n"
        "    __device__ peak(U v, int k) : value(v), at(k) {}\n"
        "};\n"
        "template <typename U> __device__ peak<U> higher(const peak<U> &a, const peak<U> &b) {\n"
        "    return b.at < 0 || (a.at >= 0 && a.value > b.value) ? a : b;\n"
        "}\n";
    assert_ok(kiln_reduction("T x", "peak<T>", "peak<T>(x, j)", "higher(a, b)", "peak<T>()",
                             KILN_OPTIONS(.preamble = preamble, .outputs = "T &top, int64 &at",
                                          .post = "top = a.value, at = a.at"),
                             &kernel));
    kiln_array *top, *at;
    RUN(kernel, KILN_WITH(KILN_ALONG(0)), ARRAY(short, KILN_SHAPE(3, 2), 1, -2, 5, -9, 3, -4),
        KILN_NEW(&top), KILN_NEW(&at));
    assert_values(keep_array(top), short, 5, -2);
    assert_values(keep_array(at), int64_t, 1, 0);
}

static void a_raw_module_with_a_name_expression(void **state) {
    (void)state;
    assert_ok(kiln_raw(
        "#include <cupy/complex.cuh>\n"
        "template <typename T> __global__ void power(const complex<T> *x, T *y, int n) {\n"
        "    unsigned int tid = blockDim.x * blockIdx.x + threadIdx.x;\n"
        "    if (tid < n) y[tid] = SCALE * norm(x[tid]);\n"
        "}\n",
        "power<double>",
        KILN_OPTIONS(.compiler_options = (const char *[]){"-std=c++17", "-DSCALE=2", NULL}),
        &kernel));
    kiln_array *y = VECTOR(double, 0, 0);
    RUN(kernel, KILN_WITH(.grid = {1}, .block = {32}), VECTOR(double complex, 3 + 4 * I, I), y, 2);
    assert_values(y, double, 50, 2);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementwise_broadcasts_arrays_and_scalars),
        cmocka_unit_test(elementwise_with_raw_arrays_and_a_size),
        cmocka_unit_test(elementwise_on_complex_numbers_with_coordinates),
        cmocka_unit_test(a_reduction_along_an_axis),
        cmocka_unit_test(a_reduction_with_a_type_of_its_own_and_two_outputs),
        cmocka_unit_test(a_raw_module_with_a_name_expression),
    };
    return run_suite(tests, argc, argv);
}
