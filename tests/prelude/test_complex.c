/* Complex functions against the C library's, which works in long double. */
#include "claims.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* glibc defines these for gcc alone. */
#ifndef CMPLX
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))
#endif

typedef long double complex wide;

enum { POINTS = 24000, RANDOM_KINDS = 6 };

/* What Annex G leaves open when an argument is not finite. */
enum { SIGN_OF_X = 1, SIGN_OF_Y = 2 };

typedef struct function {
    const char *code; /* of `a` and `b` */
    wide (*unary)(wide);
    wide (*binary)(wide, wide);
    double ulps; /* for each part, with room for CUDA's real functions */
    int open_signs;
} function;

static wide wide_abs(wide a) {
    return cabsl(a);
}

static wide wide_arg(wide a) {
    return cargl(a);
}

static wide product(wide a, wide b) {
    return a * b;
}

/* a * b + c * d, without the cancellation that long double alone would suffer. */
static long double dot(long double a, long double b, long double c, long double d) {
    long double rounded = c * d;
    return fmal(a, b, rounded) - fmal(-c, d, rounded);
}

static bool is_finite(wide a) {
    return isfinite(creall(a)) && isfinite(cimagl(a));
}

static bool is_infinite(wide a) {
    return isinf(creall(a)) || isinf(cimagl(a));
}

static wide quotient(wide a, wide b) {
    if (!is_finite(a) || !is_finite(b) || b == 0)
        return a / b;
    long double size = dot(creall(b), creall(b), cimagl(b), cimagl(b));
    return CMPLXL(dot(creall(a), creall(b), cimagl(a), cimagl(b)) / size,
                  dot(cimagl(a), creall(b), -creall(a), cimagl(b)) / size);
}

enum { PRODUCT, QUOTIENT, POWER };

static const function functions[] = {
    [PRODUCT] = {"a * b", .binary = product, .ulps = 2},
    [QUOTIENT] = {"a / b", .binary = quotient, .ulps = 5},
    [POWER] = {"pow(a, b)", .binary = cpowl},
    {"abs(a)", wide_abs, .ulps = 3},
    {"arg(a)", wide_arg, .ulps = 3},
    {"conj(a)", conjl, .ulps = 0},
    {"proj(a)", cprojl, .ulps = 0},
    {"sqrt(a)", csqrtl, .ulps = 4, .open_signs = SIGN_OF_Y},
    {"exp(a)", cexpl, .ulps = 5, .open_signs = SIGN_OF_X | SIGN_OF_Y},
    {"log(a)", clogl, .ulps = 6},
    {"log10(a)", clog10l, .ulps = 7},
    {"sinh(a)", csinhl, .ulps = 6, .open_signs = SIGN_OF_X},
    {"cosh(a)", ccoshl, .ulps = 6, .open_signs = SIGN_OF_X | SIGN_OF_Y},
    {"tanh(a)", ctanhl, .ulps = 10, .open_signs = SIGN_OF_Y},
    {"sin(a)", csinl, .ulps = 6, .open_signs = SIGN_OF_Y},
    {"cos(a)", ccosl, .ulps = 6, .open_signs = SIGN_OF_X | SIGN_OF_Y},
    {"tan(a)", ctanl, .ulps = 10, .open_signs = SIGN_OF_X},
    {"asin(a)", casinl, .ulps = 8, .open_signs = SIGN_OF_Y},
    {"acos(a)", cacosl, .ulps = 8, .open_signs = SIGN_OF_Y},
    {"atan(a)", catanl, .ulps = 8, .open_signs = SIGN_OF_Y},
    {"asinh(a)", casinhl, .ulps = 8, .open_signs = SIGN_OF_X},
    {"acosh(a)", cacoshl, .ulps = 8, .open_signs = SIGN_OF_Y},
    {"atanh(a)", catanhl, .ulps = 8, .open_signs = SIGN_OF_X},
};

/* The arguments and results of one run, at either precision. */
static double complex left[POINTS], right[POINTS], results[POINTS];

static kiln_kernel *switching_kernel(void) {
    static kiln_kernel *kernel;
    if (kernel)
        return kernel;
    char operation[2048] = "complex<T> a = x[i], b = y[i];\n";
    for (size_t k = 0; k < COUNT(functions); k++) {
        size_t used = strlen(operation);
        snprintf(operation + used, sizeof operation - used, "if (which == %zu) z[i] = %s;\n", k,
                 functions[k].code);
    }
    kernel = make_map("T precision, int which, const complex128 *x, const complex128 *y, "
                      "complex128 *z",
                      operation, NULL);
    return kernel;
}

static void evaluate(size_t which, bool single, int64_t count) {
    for (int64_t k = 0; single && k < count; k++) {
        /* Volatile, because GCC 12's vectoriser drops a paired narrowing and widening. */
        volatile float parts[] = {(float)creal(left[k]), (float)cimag(left[k]),
                                  (float)creal(right[k]), (float)cimag(right[k])};
        left[k] = CMPLX(parts[0], parts[1]);
        right[k] = CMPLX(parts[2], parts[3]);
    }
    kiln_array *z = make_zeros(KILN_COMPLEX128, count);
    assert_ok(KILN_RUN(test_queue(), switching_kernel(), single ? KILN_ARG(0.0F) : KILN_ARG(0.0),
                       which, test_array(KILN_COMPLEX128, 1, &count, left),
                       test_array(KILN_COMPLEX128, 1, &count, right), z));
    assert_ok(kiln_array_download(z, results, (size_t)count * sizeof *results));
}

static double uniform(uint64_t *seed) {
    return (double)(test_random(seed) >> 11) * 0x1p-52 - 1;
}

static double any_size(uint64_t *seed, int lowest, int highest) {
    return ldexp(uniform(seed), lowest + (int)test_random_below(seed, highest - lowest + 1));
}

static double complex random_point(uint64_t *seed, bool single) {
    int lowest = single ? -149 : -1074;
    int highest = single ? FLT_MAX_EXP - 1 : DBL_MAX_EXP;
    double x = any_size(seed, -4, 4);
    double y = any_size(seed, lowest, highest);
    switch (test_random_below(seed, RANDOM_KINDS)) {
    case 0: /* everyday sizes */
        y = any_size(seed, -4, 4);
        break;
    case 1: /* every size */
        x = any_size(seed, lowest, highest);
        break;
    case 2: /* the unit circle */
        return cexp(I * x) * (1 + any_size(seed, -60, -1));
    case 3: /* the branch points */
        x = copysign(1, x) + any_size(seed, -60, -1);
        y = any_size(seed, test_random_below(seed, 2) ? lowest : -60, 0);
        break;
    case 4: /* where exp leaves the range, and comes back into it beside a tiny sine */
        x = uniform(seed) * (single ? 200 : 1500);
        break;
    default: /* near a zero of the sine or the cosine */
        y = (double)test_random_below(seed, 50000) * M_PI_2;
    }
    return test_random_below(seed, 2) ? CMPLX(x, y) : CMPLX(y, x);
}

/* Every pair of special values, and then random points. */
static void fill_points(bool single) {
    double largest = single ? FLT_MAX : DBL_MAX;
    double least = single ? FLT_TRUE_MIN : DBL_TRUE_MIN;
    double epsilon = single ? FLT_EPSILON : DBL_EPSILON;
    double sizes[] = {0, least, 3 * least, epsilon, 0.5,         1 - epsilon, 1,        1 + epsilon,
                      2, 3,     89,        710,     1 / epsilon, largest,     INFINITY, NAN};
    size_t count = 0;
    for (size_t x = 0; x < 2 * COUNT(sizes); x++)
        for (size_t y = 0; y < 2 * COUNT(sizes); y++)
            left[count++] =
                CMPLX(x % 2 ? -sizes[x / 2] : sizes[x / 2], y % 2 ? -sizes[y / 2] : sizes[y / 2]);
    uint64_t seed = 1;
    while (count < POINTS)
        left[count++] = random_point(&seed, single);
    for (size_t k = 0; k < POINTS; k++)
        right[k] = random_point(&seed, single);
}

static void report(size_t which, bool single, size_t k, wide wanted) {
    fail_msg("%s in %s, a = (%a, %a), b = (%a, %a): got (%a, %a), wanted (%a, %a)",
             functions[which].code, single ? "float" : "double", creal(left[k]), cimag(left[k]),
             creal(right[k]), cimag(right[k]), creal(results[k]), cimag(results[k]),
             (double)creall(wanted), (double)cimagl(wanted));
}

static double part_error(double got, long double wanted, bool single, bool any_sign) {
    if (any_sign)
        return ulps_apart(fabs(got), fabsl(wanted), single);
    if (!isnan(wanted) && !signbit(got) != !signbit(wanted))
        return INFINITY;
    return ulps_apart(got, wanted, single);
}

/* Annex G leaves a sign open only beside a NaN, or where the angle is infinite. */
static bool has_open_signs(double complex a, wide wanted) {
    return isnan(creal(a)) || isnan(cimag(a)) || isnan(creall(wanted)) || isnan(cimagl(wanted)) ||
           (isinf(creal(a)) && isinf(cimag(a)) && (creall(wanted) == 0 || cimagl(wanted) == 0));
}

static double check_parts(size_t which, bool single) {
    const function *f = &functions[which];
    double worst = 0;
    evaluate(which, single, POINTS);
    for (size_t k = 0; k < POINTS; k++) {
        wide wanted = f->unary ? f->unary(left[k]) : f->binary(left[k], right[k]);
        if (!f->unary && (!is_finite(left[k]) || !is_finite(right[k])))
            continue;
        int open = has_open_signs(left[k], wanted) ? f->open_signs : 0;
        double error =
            fmax(part_error(creal(results[k]), creall(wanted), single, open & SIGN_OF_X),
                 part_error(cimag(results[k]), cimagl(wanted), single, open & SIGN_OF_Y));
        if (error > f->ulps)
            report(which, single, k, wanted);
        worst = fmax(worst, error);
    }
    return worst;
}

static void each_part_is_within_a_few_ulps(void **state) {
    (void)state;
    for (size_t which = QUOTIENT; which < COUNT(functions); which++) {
        double worst[2];
        for (int single = 0; which != POWER && single < 2; single++) {
            fill_points(single);
            worst[single] = check_parts(which, single);
        }
        if (which != POWER)
            print_message("%-9s %.1f ulp in float, %.1f in double\n", functions[which].code,
                          worst[1], worst[0]);
    }
}

static void check_whole(size_t which, bool single, size_t k, double ulps) {
    wide wanted = functions[which].binary(left[k], right[k]);
    long double size = cabsl(wanted);
    if (!(ulps_apart(size + cabsl(results[k] - wanted), size, single) <= ulps))
        report(which, single, k, wanted);
}

static void fill_moderate_points(void) {
    uint64_t seed = 2;
    for (size_t k = 0; k < POINTS; k++) {
        left[k] = CMPLX(any_size(&seed, -2, 2), any_size(&seed, -2, 2));
        right[k] = CMPLX(any_size(&seed, -2, 2), any_size(&seed, -2, 2));
        if (k % 4 == 0)
            right[k] = (double)test_random_below(&seed, 13) - 6;
    }
}

static void products_and_powers_are_close_as_wholes(void **state) {
    (void)state;
    for (int single = 0; single < 2; single++) {
        fill_moderate_points();
        evaluate(PRODUCT, single, POINTS);
        for (size_t k = 0; k < POINTS; k++)
            check_whole(PRODUCT, single, k, functions[PRODUCT].ulps);
        evaluate(POWER, single, POINTS);
        for (size_t k = 0; k < POINTS; k++) {
            /* As in the C library, a double's error grows with the size of b * log(a). */
            double growth = single ? 0 : 6 * cabs(right[k] * clog(left[k]));
            check_whole(POWER, single, k, (k % 4 ? 4 : 14) + growth);
        }
    }
}

/* Annex G tells only infinities, zeros, finite numbers and NaNs apart. */
static int kind_of(wide a) {
    if (is_infinite(a))
        return FP_INFINITE;
    if (!is_finite(a))
        return FP_NAN;
    return a == 0 ? FP_ZERO : FP_NORMAL;
}

static void infinities_survive_products_and_quotients(void **state) {
    (void)state;
    const double values[] = {0, -0.0, 1, -3, INFINITY, -INFINITY, NAN};
    const size_t n = COUNT(values);
    const size_t count = n * n * n * n;
    for (size_t k = 0; k < count; k++) {
        left[k] = CMPLX(values[k % n], values[k / n % n]);
        right[k] = CMPLX(values[k / n / n % n], values[k / n / n / n]);
    }
    for (size_t which = PRODUCT; which <= QUOTIENT; which++)
        for (int single = 0; single < 2; single++) {
            evaluate(which, single, (int64_t)count);
            for (size_t k = 0; k < count; k++) {
                wide wanted = functions[which].binary(left[k], right[k]);
                if (kind_of(results[k]) != kind_of(wanted))
                    report(which, single, k, wanted);
            }
        }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_part_is_within_a_few_ulps),
        cmocka_unit_test(products_and_powers_are_close_as_wholes),
        cmocka_unit_test(infinities_survive_products_and_quotients),
    };
    return run_suite(tests, argc, argv);
}
