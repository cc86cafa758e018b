#include "claims.h"

#include <complex.h>

/* Enough elements for every core and many blocks to contend. */
enum { ELEMENTS = 1 << 18 };

static void no_update_is_lost(void **state) {
    (void)state;
    kiln_kernel *kernel = make_map(
        "raw long *whole, raw double *real, raw float *single, raw complex64 *both, "
        "raw uint8 *bytes, raw unsigned *wrapping",
        "atomicAdd(&whole[0], 2); atomicSub(&whole[1], i); atomicMin(&whole[2], -i);"
        "atomicMax(&whole[3], i - 5); atomicOr(&whole[4], 1L << i % 63);"
        "atomicXor(&whole[5], i + 1); atomicAdd(&real[0], i); atomicMin(&real[1], -0.5 * i);"
        "atomicAdd(&single[0], 2); atomicMax(&single[1], i); atomicAdd(&both[0], 1 - 2 * I);"
        "if (i % 256 == 0) atomicAdd(&bytes[i / 256 % 3], 1); atomicInc(&wrapping[0], 999);"
        "atomicDec(&wrapping[1], 999)",
        NULL);
    kiln_array *whole = make_zeros(KILN_INT64, 6);
    kiln_array *real = make_zeros(KILN_FLOAT64, 2);
    kiln_array *single = make_zeros(KILN_FLOAT32, 2);
    kiln_array *both = make_zeros(KILN_COMPLEX64, 1);
    kiln_array *bytes = make_zeros(KILN_UINT8, 4);
    kiln_array *wrapping = make_zeros(KILN_UINT32, 2);
    const int64_t n = ELEMENTS;
    const int64_t triangle = n * (n - 1) / 2;
    kiln_call call = {.size = sizeof call, .ndim = 1, .shape = &n};
    assert_ok(KILN_CALL(test_queue(), kernel, &call, whole, real, single, both, bytes, wrapping));
    assert_values(whole, int64_t, 2 * n, -triangle, 1 - n, n - 6, INT64_MAX, n);
    assert_values(real, double, (double)triangle, -0.5 * (ELEMENTS - 1));
    assert_values(single, float, 2.0F * ELEMENTS, ELEMENTS - 1);
    assert_values(both, float complex, ELEMENTS *(1 - 2 * I));
    assert_values(bytes, uint8_t, 342 % 256, 341 % 256, 341 % 256, 0);
    assert_values(wrapping, unsigned, ELEMENTS % 1000, 1000 - ELEMENTS % 1000);
}

static void every_type_returns_the_old_value(void **state) {
    (void)state;
    assert_claims(
        "template <class T> __device__ __align__(8) T cells[4];\n"
        "template <class T> bool works() {\n"
        "    T *at = cells<T> + 1;\n"
        "    at[-1] = 1, at[0] = 3, at[1] = 2;\n"
        "    return atomicAdd(at, 4) == 3 && atomicSub(at, 2.0) == 7 && atomicMin(at, 9) == 5 &&\n"
        "           atomicMin(at, 4L) == 5 && atomicMax(at, 6u) == 4 && atomicExch(at, 8) == 6 &&\n"
        "           atomicCAS(at, 7, 1) == 8 && atomicCAS(at, 8, 9) == 8 &&\n"
        "           atomicMax(at, T(-1)) == 9 && atomicAdd(at, 0) == (T(-1) > 0 ? T(-1) : T(9)) "
        "&&\n"
        "           at[-1] == 1 && at[1] == 2;\n"
        "}",
        "", "works<int>()", "works<unsigned>()", "works<long>()", "works<unsigned long>()",
        "works<long long>()", "works<unsigned long long>()", "works<float>()", "works<double>()",
        "works<short>()", "works<uint8>()", "works<half>()", "works<bfloat16>()",
        "atomicAnd(cells<long> + 1, 3) == 9 && cells<long>[1] == 1");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_update_is_lost),
        cmocka_unit_test(every_type_returns_the_old_value),
    };
    return run_suite(tests, argc, argv);
}
