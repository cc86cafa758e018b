/* Sources that say __kernel. */
#include "raw.h"

#include <complex.h>
#include <math.h>

static void work_items_know_their_place(void **state) {
    (void)state;
    kiln_kernel *kernel =
        raw_kernel("__kernel void place(__global uint *z) {\n"
                   "    if (get_global_id(0) != 5 || get_global_id(1) != 7) return;\n"
                   "    size_t all[] = {\n"
                   "        get_local_id(0), get_local_id(1), get_group_id(0), get_group_id(1),\n"
                   "        get_local_size(1), get_num_groups(0), get_global_size(1),\n"
                   "        get_global_id(2), get_global_size(2), get_global_size(3),\n"
                   "        get_global_offset(0)};\n"
                   "    for (int k = 0; k < 11; k++) z[k] += all[k];\n"
                   "}\n",
                   "place");
    kiln_array *z = zeros(KILN_UINT32, 11);
    assert_ok(LAUNCH(kernel, KILN_WITH(.grid = {5, 3}, .block = {2, 4}), z));
    assert_values(z, unsigned, 1, 3, 2, 1, 4, 5, 12, 0, 1, 1, 0);
}

static void address_spaces_have_both_spellings(void **state) {
    (void)state;
    kiln_kernel *kernel =
        raw_kernel("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                   "#define GLOBAL_MEM __global\n"
                   "__constant int weights[2] = {10, 20};\n"
                   "int first(local const int *restrict tile) { return *tile; }\n"
                   "__attribute__((reqd_work_group_size(2, 1, 1))) kernel void\n"
                   "weigh(constant int *x, __constant const int y[], GLOBAL_MEM int *z,\n"
                   "      global volatile int *count) {\n"
                   "    __local int tile[2];\n"
                   "    private int k = get_local_id(0);\n"
                   "    tile[k] = x[k] * weights[k] + y[k];\n"
                   "    mem_fence(CLK_LOCAL_MEM_FENCE);\n"
                   "    z[k] = first(tile + k);\n"
                   "    atomic_inc(count);\n"
                   "    atomic_max(count + 1, z[k]);\n"
                   "}\n",
                   "weigh");
    kiln_array *x = ARRAY(int, KILN_SHAPE(2), 1, 2), *z = zeros(KILN_INT32, 2),
               *count = zeros(KILN_INT32, 2);
    const int *read_only = kiln_array_data(x);
    assert_ok(LAUNCH(kernel, THREADS(2), KILN_SPAN(read_only, 2), x, z, count));
    assert_values(z, int, 11, 42);
    assert_values(count, int, 2, 42);
}

static void a_barrier_needs_a_gpu(void **state) {
    (void)state;
    kiln_kernel *kernel = raw_kernel("__kernel void reverse(__global int *z) {\n"
                                     "    __local int tile[3];\n"
                                     "    tile[get_local_id(0)] = z[get_local_id(0)];\n"
                                     "    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n"
                                     "    z[get_local_id(0)] = tile[2 - get_local_id(0)];\n"
                                     "}\n",
                                     "reverse");
    kiln_array *z = ARRAY(int, KILN_SHAPE(3), 1, 2, 3);
    if (ran_on_gpu(LAUNCH(kernel, THREADS(3), z), "reverse uses barrier"))
        assert_values(z, int, 3, 2, 1);
}

static void scalar_functions_follow_the_specification(void **state) {
    (void)state;
    kiln_kernel *kernel =
        raw_kernel("__kernel void all(float x, __global float *z) {\n"
                   "    float all[] = {\n"
                   "        mad(x, 2, 1), clamp(x, 0.f, 1.f), mix(2.f, 4.f, x), step(2.f, x),\n"
                   "        smoothstep(1.f, 2.f, x), sign(-x), select(1.f, 2.f, 1),\n"
                   "        native_recip(x - 1), (float)convert_int(x),\n"
                   "        as_float(as_uint(x) ^ 1u << 31), (float)popcount((short)-1),\n"
                   "        (float)clz((uchar)3), (float)clz(0), (float)rotate((uchar)0x81,\n"
                   "        (uchar)9)};\n"
                   "    z[get_global_id(0)] = all[get_global_id(0)];\n"
                   "}\n",
                   "all");
    kiln_array *z = zeros(KILN_FLOAT32, 14);
    assert_ok(LAUNCH(kernel, THREADS(14), 1.5, z));
    assert_values(z, float, 4, 1, 5, 0, 0.5f, -1, 2, 2, 1, -1.5f, 16, 6, 32, 3);
}

static void vectors_have_literals_and_arithmetic(void **state) {
    (void)state;
    kiln_kernel *kernel =
        raw_kernel("__kernel void all(__global float4 *z) {\n"
                   "    float2 pair = (float2)(3, 4);\n"
                   "    float3 up = cross((float3)(1, 0, 0), (float3)(0, 1, 0));\n"
                   "    z[0] = (float4)(pair, length(pair), dot(up, (float3)(7)));\n"
                   "    z[1] = sqrt(z[0] * z[0]) - 2 * (float4)(1.f);\n"
                   "    z[1] /= 2;\n"
                   "    z[2] = max(min(-z[0], (float4)(0, -6, 0, 0)), -6.5f);\n"
                   "}\n",
                   "all");
    kiln_array *flat = zeros(KILN_FLOAT32, 12), *z;
    assert_ok(kiln_array_reinterpret(flat, KILN_VECTOR(KILN_FLOAT32, 4), &z));
    assert_ok(LAUNCH(kernel, THREADS(1), keep_array(z)));
    assert_values(flat, float, 3, 4, 5, 7, 0.5f, 1, 1.5f, 2.5f, -3, -6, -5, -6.5f);
}

static void pyopencls_complex_numbers_agree_with_libm(void **state) {
    (void)state;
    kiln_kernel *kernel =
        raw_kernel("#define PYOPENCL_DEFINE_CDOUBLE\n#include <pyopencl-complex.h>\n"
                   "__kernel void all(cdouble_t a, cfloat_t narrow, __global cdouble_t *z) {\n"
                   "    cdouble_t b = cdouble_cast(narrow), swapped;\n"
                   "    swapped.real = a.y;\n"
                   "    swapped.imag = a.x;\n"
                   "    cdouble_t all[] = {\n"
                   "        swapped, cdouble_fma(a, b, a), cdouble_rdivide(2, a),\n"
                   "        cdouble_powr(a, 1.5), cdouble_exp(cdouble_conj(a)),\n"
                   "        cdouble_new(cdouble_abs(a), cdouble_imag(b)),\n"
                   "        cdouble_sub(cdouble_fromreal(1), cdouble_tanh(a))};\n"
                   "    z[get_global_id(0)] = all[get_global_id(0)];\n"
                   "}\n",
                   "all");
    double complex a = 0.5 - 2 * I, b = 3 + I;
    double complex wanted[] = {-2 + 0.5 * I,  a * b + a,   2 / a,       cpow(a, 1.5),
                               cexp(conj(a)), cabs(a) + I, 1 - ctanh(a)};
    double complex got[COUNT(wanted)];
    kiln_array *z = zeros(KILN_COMPLEX128, COUNT(wanted));
    assert_ok(LAUNCH(kernel, THREADS(COUNT(wanted)), a, b, z));
    assert_ok(kiln_array_download(z, got, sizeof got));
    for (size_t k = 0; k < COUNT(wanted); k++)
        assert_true(cabs(got[k] - wanted[k]) < 1e-14 * cabs(wanted[k]));
}

static void what_would_differ_from_opencl_is_refused(void **state) {
    (void)state;
    kiln_kernel *kernel;
    assert_fails(kiln_raw("__kernel void f(__local float *tile) {}", "f", NULL, &kernel),
                 KILN_ERROR_SYNTAX, "source:1:17:", "in its body");
    assert_fails(kiln_raw("__kernel void f(__global float3 *z) {}", "f", NULL, &kernel),
                 KILN_ERROR_SYNTAX, "source:1:26:", "four lanes");
}

static void a_cuda_source_keeps_opencls_words_for_itself(void **state) {
    (void)state;
    kiln_kernel *kernel = raw_kernel("__device__ int barrier(int local) { return local + 1; }\n"
                                     "__global__ void f(int *kernel) {\n"
                                     "    int constant = 2, step = 3;\n"
                                     "    *kernel = barrier(constant * step);\n"
                                     "}\n",
                                     "f");
    kiln_array *z = zeros(KILN_INT32, 1);
    assert_ok(LAUNCH(kernel, THREADS(1), z));
    assert_values(z, int, 7);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_items_know_their_place),
        cmocka_unit_test(address_spaces_have_both_spellings),
        cmocka_unit_test(a_barrier_needs_a_gpu),
        cmocka_unit_test(scalar_functions_follow_the_specification),
        cmocka_unit_test(vectors_have_literals_and_arithmetic),
        cmocka_unit_test(pyopencls_complex_numbers_agree_with_libm),
        cmocka_unit_test(what_would_differ_from_opencl_is_refused),
        cmocka_unit_test(a_cuda_source_keeps_opencls_words_for_itself),
    };
    return run_suite(tests, argc, argv);
}
