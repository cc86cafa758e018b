/* The types that a signature may name. */
#include "kernels.h"

#include <complex.h>
#include <float.h>
#include <math.h>

static void c_spellings_keep_their_meaning(void **state) {
    (void)state;
    kiln_array *z = ZEROS(KILN_FLOAT32, 2);
    assert_ok(RUN(MAP("const unsigned long * restrict x, float * __restrict__ z", "z[i] = x[i]", ),
                  VECTOR(uint64_t, 1, 2), z));
    assert_values(z, float, 1, 2);
    kiln_kernel *sum = MAP("unsigned long long total[], size_t k, char c, int16 s, _Bool yes",
                           "atomicAdd(&total[i], k + c + s + yes)", );
    z = VECTOR(uint64_t, 1);
    assert_ok(RUN(sum, z, UINT64_C(1) << 63, -2, 300, true));
    assert_values(z, uint64_t, (UINT64_C(1) << 63) + 300);
}

static void arrays_bind_generics_before_scalars_do(void **state) {
    (void)state;
    kiln_kernel *equal = MAP("const T *x, T y, bool *z", "z[i] = same(x[i], y)",
                             .preamble = "__device__ bool same(T a, T b) { return a == b; }");
    kiln_array *z = ZEROS(KILN_BOOL, 2);
    assert_ok(RUN(equal, VECTOR(float, 0.1F, 1), 0.1, z));
    assert_values(z, bool, true, false);
    assert_ok(RUN(equal, VECTOR(int64_t, INT64_MAX - 1, INT64_MAX), INT64_MAX, z));
    assert_values(z, bool, false, true);
    assert_ok(RUN(MAP("T a, T b, T &z", "z = a / b", ), 1, 4.0, KILN_NEW(&z)));
    assert_values(keep_array(z), double, 0.25);
}

static void halves_are_floats_in_the_code(void **state) {
    (void)state;
    kiln_array *x = test_array(KILN_FLOAT16, KILN_SHAPE(3), (uint16_t[]){0x3e00, 0xc000, 0x7bff});
    const char *const relus[] = {"z[i] = x[i] > 0 ? x[i] : 0.0f", "z[i] = x[i] > 0 ? x[i] : 0"};
    for (size_t k = 0; k < COUNT(relus); k++) {
        kiln_array *z = ZEROS(KILN_FLOAT32, 3);
        assert_ok(RUN(MAP("half *x, float *z", relus[k], ), x, z));
        assert_values(z, float, 1.5F, 0, 65504);
    }
    /* 2048 + 1 is no half, but 2048 + 1 + 1 is. */
    kiln_kernel *once = MAP("T one, T *z", "T sum = z[i] + one; z[i] = sum + one", );
    kiln_array *z = test_array(KILN_FLOAT16, KILN_SHAPE(1), (uint16_t[]){0x6800});
    assert_ok(RUN(once, 1, z));
    assert_int_equal(*(const uint16_t *)on_host(z), 0x6801);
    z = test_array(KILN_BFLOAT16, KILN_SHAPE(1), (uint16_t[]){0x4380});
    assert_ok(RUN(once, 1, z));
    assert_int_equal(*(const uint16_t *)on_host(z), 0x4381);
}

static void halves_may_be_indexed(void **state) {
    (void)state;
    kiln_array *x = COUNTING(KILN_FLOAT16, 3);
    kiln_array *z = ZEROS(KILN_FLOAT16, 3);
    assert_ok(
        RUN(MAP("raw half *x, half *z", "z[2 - i] = x[i] > 0 ? x[i] : 3; z[2 - i] /= 2", ), x, z));
    assert_memory_equal(on_host(z), ((uint16_t[]){0x3c00, 0x3800, 0x3e00}), 6);
}

static void unwritten_halves_keep_their_values(void **state) {
    (void)state;
    const uint16_t odd[] = {0x7bff, 0xfc00, 0x8000, 0x0001};
    kiln_array *z = test_array(KILN_FLOAT16, KILN_SHAPE(4), odd);
    assert_ok(RUN(MAP("int k, half *z", "if (i == k) z[i] = 1", ), -1, z));
    assert_memory_equal(on_host(z), odd, sizeof odd);
}

static void complex_numbers_mix_with_reals(void **state) {
    (void)state;
    kiln_array *z = ZEROS(KILN_COMPLEX64, 2);
    assert_ok(RUN(MAP("complex64 *x, int k, complex64 *z", "z[i] = x[i]/k + 0.5*x[i]", ),
                  VECTOR(float complex, 2 + 4 * I, -6 + 2 * I), 2, z));
    assert_values(z, float complex, 2 + 4 * I, -6 + 2 * I);
}

static void complex_division_does_not_overflow(void **state) {
    (void)state;
    kiln_array *x = VECTOR(float complex, 0x1p100F * (4 + 2 * I), 0x1p-100F * (4 + 2 * I));
    kiln_array *y = VECTOR(float complex, 0x1p100F * (1 + I), 0x1p-100F * (1 + I));
    assert_ok(RUN(MAP("complex64 *x, complex64 *y, complex64 *z", "z[i] = x[i]/y[i]", ), x, y, x));
    assert_values(x, float complex, 3 - I, 3 - I);
}

static void every_complex_spelling_is_one_type(void **state) {
    (void)state;
    kiln_kernel *kernel = MAP(
        "float complex a, pycuda::complex<float> *x, cuFloatComplex *y, float2 *v, _Complex double "
        "*z",
        "float _Complex t = a * I; z[i] = t + creal(x[i]) + y[i].imag() + v[i].y + half_of(x[i])",
        .preamble = "#include <complex.h>\n#include <pycuda-complex.hpp>\n"
                    "__device__ double complex half_of(float complex c) { return c / 2; }");
    kiln_array *x = VECTOR(float complex, 2 + 4 * I);
    kiln_array *z = ZEROS(KILN_COMPLEX128, 1);
    assert_ok(RUN(kernel, 1 + 2 * I, x, x, x, z));
    assert_values(z, double complex, 9 + 3 * I);
}

static void vectors_are_elements_and_scalars(void **state) {
    (void)state;
    kiln_kernel *kernel =
        MAP("float4 *x, int2 k, uchar3 *z", "z[i].x = x[i].w * k.x; z[i].z += k.y", );
    const float lanes[] = {0, 0, 0, 2, 0, 0, 0, 3};
    const int k[] = {10, 1};
    kiln_array *x = test_array(KILN_VECTOR(KILN_FLOAT32, 4), KILN_SHAPE(2), lanes);
    kiln_array *z = test_array(KILN_STRUCT(3), KILN_SHAPE(2), (uint8_t[]){1, 2, 3, 4, 5, 6});
    assert_ok(RUN(kernel, x, KILN_VALUE(&k), z));
    assert_memory_equal(on_host(z), ((uint8_t[]){20, 2, 4, 30, 5, 7}), 6);
    assert_refused(RUN(kernel, ZEROS(KILN_FLOAT32, 2), KILN_VALUE(&k), z), "x", "float4");
    assert_refused(RUN(kernel, x, 1, z), "k", "int2");
}

static void structs_are_checked_by_size(void **state) {
    (void)state;
    struct body {
        float mass;
        int cell[2];
    } bodies[] = {{1, {2, 3}}, {4, {5, 6}}};
    const struct body step = {0.5F, {10, 20}};
    kiln_kernel *move =
        MAP("struct body step, body *z", "z[i].mass *= step.mass; z[i].cell[i] += step.cell[i]",
            .preamble = "struct body { float mass; int cell[2]; };");
    kiln_array *z = test_array(KILN_STRUCT(sizeof *bodies), KILN_SHAPE(2), bodies);
    assert_ok(RUN(move, KILN_VALUE(&step), z));
    assert_memory_equal(on_host(z), ((struct body[]){{0.5F, {12, 3}}, {2, {5, 26}}}),
                        sizeof bodies);
    assert_refused(RUN(move, KILN_VALUE(&step), ZEROS(KILN_STRUCT(16), 2)), "z", "16", "12");
    assert_refused(RUN(move, KILN_VALUE(&step.cell), z), "step", "8", "12");
}

static void a_large_struct_is_passed_by_value(void **state) {
    (void)state;
    static struct { int entries[2000]; } table = {{[1999] = 7}};
    kiln_array *z = ZEROS(KILN_INT32, 2);
    assert_ok(RUN(MAP("lookup table, int *z", "z[i] = table.entries[1998 + i]",
                      .preamble = "struct lookup { int entries[2000]; };"),
                  KILN_VALUE(&table), z));
    assert_values(z, int, 0, 7);
}

static void a_typedef_is_checked_as_what_it_names(void **state) {
    (void)state;
    kiln_kernel *kernel =
        MAP("real a, T *x, half *z", "z[i] = a * x[i]",
            .preamble = "typedef float real;\n#define T int\nusing half = short;");
    kiln_array *z = ZEROS(KILN_INT16, 2);
    assert_ok(RUN(kernel, 2.5, VECTOR(int, 2, 4), z));
    assert_values(z, short, 5, 10);
    assert_refused(RUN(kernel, 2.5, VECTOR(float, 2, 4), z), "x", "int32", "float32");
}

static void standard_headers_just_work(void **state) {
    (void)state;
    kiln_array *x = VECTOR(float, 1, INFINITY);
    assert_ok(RUN(MAP("float *x, float *z", "z[i] = fminf(x[i],FLT_MAX)",
                      .preamble = "#include <float.h>\n#include <stdint.h>\n#include <math.h>\n"),
                  x, x));
    assert_values(x, float, 1, FLT_MAX);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(c_spellings_keep_their_meaning),
        cmocka_unit_test(arrays_bind_generics_before_scalars_do),
        cmocka_unit_test(halves_are_floats_in_the_code),
        cmocka_unit_test(halves_may_be_indexed),
        cmocka_unit_test(unwritten_halves_keep_their_values),
        cmocka_unit_test(complex_numbers_mix_with_reals),
        cmocka_unit_test(complex_division_does_not_overflow),
        cmocka_unit_test(every_complex_spelling_is_one_type),
        cmocka_unit_test(vectors_are_elements_and_scalars),
        cmocka_unit_test(structs_are_checked_by_size),
        cmocka_unit_test(a_large_struct_is_passed_by_value),
        cmocka_unit_test(a_typedef_is_checked_as_what_it_names),
        cmocka_unit_test(standard_headers_just_work),
    };
    return run_suite(tests, argc, argv);
}
