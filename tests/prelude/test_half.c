/* Every 16-bit float, and both sides of every boundary between two of them. */
#include "claims.h"

#include <math.h>
#include <stdlib.h>

typedef struct format {
    const char *preamble;
    int fraction_bits, bias;
} format;

static const format formats[] = {{"typedef float16 Short;", 10, 15},
                                 {"typedef bfloat16 Short;", 7, 127}};

enum { PATTERNS = 1 << 16, SIGN = 1 << 15, PROBES = 6 };

static int infinity_of(const format *f) {
    return (2 * f->bias + 1) << f->fraction_bits;
}

/* An infinity reads as the power of two that would follow the largest number. */
static double size_of(const format *f, int bits) {
    int exponent = bits >> f->fraction_bits;
    int fraction = bits & ((1 << f->fraction_bits) - 1);
    if (exponent)
        fraction += 1 << f->fraction_bits;
    return ldexp(fraction, (exponent ? exponent : 1) - f->bias - f->fraction_bits);
}

static void every_pattern_widens_exactly_and_returns(void **state) {
    (void)state;
    static float wide[PATTERNS];
    static uint16_t back[PATTERNS];
    for (const format *f = formats; f < formats + COUNT(formats); f++) {
        kiln_array *x = make_zeros(KILN_FLOAT32, PATTERNS);
        kiln_array *y = make_zeros(KILN_UINT16, PATTERNS);
        kiln_kernel *kernel =
            make_map("float *x, uint16 *y",
                     "Short h; h.bits = i; x[i] = h; y[i] = Short(x[i]).bits", f->preamble);
        assert_ok(KILN_RUN(test_queue(), kernel, x, y));
        assert_ok(kiln_array_download(x, wide, sizeof wide));
        assert_ok(kiln_array_download(y, back, sizeof back));
        for (int bits = 0; bits < PATTERNS; bits++) {
            int size = bits % SIGN;
            if (size > infinity_of(f)) {
                assert_true(isnan(wide[bits]) && back[bits] % SIGN > infinity_of(f));
                continue;
            }
            assert_true(fabsf(wide[bits]) == (size < infinity_of(f) ? size_of(f, size) : INFINITY));
            assert_int_equal(signbit(wide[bits]) != 0, bits >= SIGN);
            assert_int_equal(back[bits], bits);
        }
    }
}

static void values_round_once_to_nearest_even(void **state) {
    (void)state;
    static double values[SIGN * PROBES];
    static uint16_t wanted[SIGN * PROBES];
    for (const format *f = formats; f < formats + COUNT(formats); f++) {
        int64_t count = 0;
        for (int bits = 0; bits < infinity_of(f); bits++) {
            double tie = (size_of(f, bits) + size_of(f, bits + 1)) / 2;
            /* The first two would become ties if they were rounded to float on the way. */
            double probes[PROBES] = {nextafter(tie, 0),
                                     nextafter(tie, INFINITY),
                                     nextafterf((float)tie, 0),
                                     nextafterf((float)tie, INFINITY),
                                     tie,
                                     -tie};
            int even = bits + bits % 2;
            int nearest[PROBES] = {bits, bits + 1, bits, bits + 1, even, even + SIGN};
            for (int k = 0; k < PROBES; k++, count++) {
                values[count] = probes[k];
                wanted[count] = (uint16_t)nearest[k];
            }
        }
        kiln_array *z = make_zeros(KILN_UINT16, count);
        kiln_kernel *kernel = make_map(
            "double *x, uint16 *z",
            "z[i] = float(x[i]) == x[i] ? Short(float(x[i])).bits : Short(x[i]).bits", f->preamble);
        assert_ok(KILN_RUN(test_queue(), kernel, test_array(KILN_FLOAT64, 1, &count, values), z));
        expect_values(z, KILN_UINT16, wanted, (size_t)count * sizeof *wanted, __FILE__, __LINE__);
    }
}

static void they_compute_as_float(void **state) {
    (void)state;
    assert_claims(
        "", "half h = 1.5f * one; bfloat16 b = 3 * one; const half two = 2",
        "IS(float, h + b) && h + b == 4.5f", "IS(float, exp(h)) && sqrt(two * two) == 2",
        "max(h, 0) == 1.5f && abs(-h) == 1.5f && abs(h) == 1.5f",
        "(h += 1) == 2.5f && (h *= b) == 7.5f && (h -= 0.5) == 7 && (h /= 2) == 3.5f",
        "h++ == 3.5f && --h == 3.5f", "(h = b) == 3 && (b = two) == 2",
        "half(1e6f * one) == INFINITY && half(-1e300 * one) == -INFINITY",
        "bfloat16(1e300 * one) == INFINITY && bfloat16(1e-300 * one) == 0",
        "isnan(half(double(NAN) * one)) && isnan(bfloat16(NAN * one))",
        "half(2049 * one) == 2048 && bfloat16(16842753 * one) == 16908288",
        "sizeof(half) == 2 && sizeof(bfloat16) == 2 && half().bits == 0",
        "__half2float(__hadd(h, two)) == 5 && __half_as_ushort(__float2half(1)) == 0x3c00",
        "__hfma(h, two, h) == 9 && __hgt(h, two) && hsqrt(__hmul(two, two)) == 2",
        "__bfloat162float(__hsub(b, __float2bfloat16(3))) == -1");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pattern_widens_exactly_and_returns),
        cmocka_unit_test(values_round_once_to_nearest_even),
        cmocka_unit_test(they_compute_as_float),
    };
    return run_suite(tests, argc, argv);
}
