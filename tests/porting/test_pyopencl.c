#include "ported.h"

#include <complex.h>

static kiln_kernel *kernel;
static const char complex_header[] =
    "#define PYOPENCL_DEFINE_CDOUBLE\n#include <pyopencl-complex.h>";

static void elementwise_with_opencls_functions(void **state) {
    (void)state;
    assert_ok(kiln_elementwise(
        "__global const uchar *mask, __global float *x, uint top",
        "if (!mask[i]) continue; x[i] = clamp(mad(x[i], 2.0f, 1.0f), 0.0f, convert_float(top))",
        KILN_OPTIONS(.preamble = "#include <opencl-c.h>"), &kernel));
    kiln_array *x = VECTOR(float, -3, 1, 9, 9);
    RUN(kernel, NULL, VECTOR(unsigned char, 1, 1, 1, 0), x, 5);
    assert_values(x, float, 0, 3, 5, 9);
}

static void elementwise_on_complex_numbers(void **state) {
    (void)state;
    assert_ok(kiln_elementwise(
        "cfloat_t a, cfloat_t *x, cfloat_t *z",
        "z[i] = cfloat_add(cfloat_mul(a, x[i]), cfloat_fromreal(x[i].imag)); z[i].real += 10",
        KILN_OPTIONS(.preamble = complex_header), &kernel));
    kiln_array *z = VECTOR(float complex, 0, 0);
    RUN(kernel, NULL, 2 * I, VECTOR(float complex, 1 + I, 3), z);
    assert_values(z, float complex, 9 + 2 * I, 10 + 6 * I);
}

static void a_reduction_of_complex_numbers(void **state) {
    (void)state;
    assert_ok(kiln_reduction("__global const cdouble_t *x", "cdouble_t", "cdouble_conj(x[i])",
                             "cdouble_add(a, b)", "cdouble_new(0, 0)",
                             KILN_OPTIONS(.preamble = complex_header), &kernel));
    double complex sum;
    RUN(kernel, NULL, VECTOR(double complex, 1 + I, 2 + 3 * I), KILN_HOST(&sum));
    assert_true(sum == 3 - 4 * I);
}

/* PyOpenCL's item, prev_item, N and last_item are a, before, n, and a where i == n - 1. */
static void a_generic_scan_that_compacts(void **state) {
    (void)state;
    assert_ok(kiln_scan(
        "__global int *ary, __global int *out, __global int *count", "int32",
        "i == 0 || ary[i] != ary[i - 1] ? 1 : 0", "a+b", "0",
        KILN_OPTIONS(.post = "if (before != a) out[a - 1] = ary[i]; if (i + 1 == n) *count = a;"),
        &kernel));
    kiln_array *out = VECTOR(int, 0, 0, 0, 0, 0), *count = VECTOR(int, 0);
    RUN(kernel, NULL, VECTOR(int, 7, 7, 2, 2, 7), out, count);
    assert_values(out, int, 7, 2, 7, 0, 0);
    assert_values(count, int, 3);
}

static void a_generic_scan_in_segments(void **state) {
    (void)state;
    assert_ok(kiln_scan("__global float *ary, __global char *starts", "float", "ary[i]", "a+b", "0",
                        KILN_OPTIONS(.segment = "starts[i]", .post = "ary[i] = before;"), &kernel));
    kiln_array *ary = VECTOR(float, 1, 2, 3, 4, 5);
    RUN(kernel, NULL, ary, VECTOR(signed char, 1, 0, 0, 1, 0));
    assert_values(ary, float, 0, 1, 3, 0, 4);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementwise_with_opencls_functions),
        cmocka_unit_test(elementwise_on_complex_numbers),
        cmocka_unit_test(a_reduction_of_complex_numbers),
        cmocka_unit_test(a_generic_scan_that_compacts),
        cmocka_unit_test(a_generic_scan_in_segments),
    };
    return run_suite(tests, argc, argv);
}
