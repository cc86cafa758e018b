/* The real functions and intrinsics, which give the same types and values on both back ends. */
#include "claims.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define NEAR                                                                                       \
    "bool near(double a, double b) { return fabs(a - b) <= 4e-15 * fabs(b); }\n"                   \
    "bool nearf(float a, float b) { return fabs(a - b) <= 2e-6f * fabs(b); }\n"

static void arguments_of_any_types_mix(void **state) {
    (void)state;
    assert_claims(
        "enum Small { three = 3 };",
        "float x = 2.5f * one, whole; double d = 4 * one; unsigned char u8 = 200 * one;"
        "long big = 1L << 40 * one; unsigned u = 0u - one; int power",
        "IS(long long, min(i, 5)) && min(i, 5) == 0 && max(i, 5) == 5",
        "IS(float, max(x, 0)) && max(x, 0) == 2.5f && min(x, 2) == 2 && min(3LL, x) == 2.5f",
        "IS(double, min(x, d)) && IS(double, min(1, d))",
        "IS(int, min(u8 + u8, 255)) && min(u8 + u8, 255) == 255 && IS(int, max(u8, u8))",
        "IS(long long, max(big, i)) && max(big + 1, i) == (1L << 40) + 1",
        "IS(unsigned, min(u, 1)) && max(u, 1) == 4294967295u && max(u, -1L) == 4294967295L",
        "IS(size_t, min(sizeof x, 9)) && max(three, one) == 3 && max(true, 0.5f) == 1",
        "min(NAN * one, x) == x && max(x, NAN * one) == x && fmin(double(NAN) * one, d) == d",
        "signbit(fminf(0.0f * one, -0.0f * one)) && !signbit(fmax(-0.0 * one, 0.0 * one))",
        "IS(unsigned, abs(u)) && abs(u) == u && IS(int, abs(u8)) && abs(-big) == big",
        "IS(float, abs(x)) && abs(-x) == x && abs(-d) == d && !signbit(abs(-0.0f * one))",
        "IS(long long, abs(i)) && abs(i - 3) == 3 && labs(-big) == llabs(big) && abs(-one) == 1",
        "IS(float, pow(x, 2)) && fabs(pow(x, 2 * one) - 6.25f) < 1e-5f && IS(float, pow(x, i))",
        "IS(double, pow(x, d)) && IS(double, pow(2, one)) && fabs(pow(d, -one) - 0.25) < 1e-15",
        "IS(float, exp(x)) && IS(double, exp(one)) && exp(i) == 1 && sqrt(u8 + 25) == 15",
        "IS(float, fmax(x, 0)) && IS(float, atan2(1, x)) && IS(double, hypot(3, i))",
        "IS(float, fma(x, 2, 1)) && fma(x, 2, 1) == 6 && IS(double, fma(x, x, d))",
        "IS(float, copysign(x, -1)) && copysign(x, -1) == -x && fmod(i + 7, 4) == 3",
        "floor(x) == 2 && ceil(x) == 3 && round(x) == 3 && rint(x) == 2 && trunc(-x) == -2",
        "IS(long, lround(x)) && lround(x) == 3 && llrint(x) == 2 && ilogb(big) == 40",
        "IS(float, ldexp(x, i)) && ldexp(x, i + 2) == 10 && scalbn(one, 3) == 8",
        "IS(float, frexp(x, &power)) && frexp(x, &power) == 0.625f && power == 2",
        "modf(x, &whole) == 0.5f && whole == 2 && modf(x, &d) == 0.5 && d == 2",
        "remquo(7 * one, 2, &power) == -1 && power == 4",
        "(sincos(0 * x, &x, &whole), x == 0 && whole == 1)",
        "isnan(NAN * one) == 1 && isinf(-INFINITY * one) == 1 && signbit(-d) == 1",
        "!isnan(i) && isfinite(u8) && signbit(-one) && !signbit(NAN)",
        "fpclassify(1e-40f * one) == FP_SUBNORMAL && fpclassify(i) == FP_ZERO && isnormal(d)",
        "isless(one, d) && !isgreaterequal(NAN, d) && isunordered(d, NAN)",
        "IS(float, conj(x)) && conj(-d) == -d && real(one) == 1 && imag(d) == 0 && norm(-d) == 4",
        "arg(d) == 0 && arg(-d) == M_PI && IS(float, arg(x))");
}

static long double wide_rsqrt(long double x) {
    return 1 / sqrtl(x);
}

static long double wide_sinpi(long double x) {
    return sinl(M_PIl * x);
}

static long double wide_cospi(long double x) {
    return sinl(M_PIl * (0.5L - x));
}

static long double wide_normcdf(long double x) {
    return erfcl(-x / M_SQRT2l) / 2;
}

static long double wide_erfcx(long double x) {
    return expl(x * x) * erfcl(x);
}

/* An inverse function's oracle is the function, which is then bisected. */
static const struct {
    const char *name;
    long double (*oracle)(long double);
    double low, high;
    bool inverse;
} functions[] = {
    {"exp", expl, -80, 80, false},
    {"exp2", exp2l, -99, 99, false},
    {"exp10", exp10l, -30, 30, false},
    {"expm1", expm1l, -1, 1, false},
    {"log", logl, 0, 9, false},
    {"log2", log2l, 0, 9, false},
    {"log10", log10l, 0, 9, false},
    {"log1p", log1pl, -1, 1, false},
    {"cbrt", cbrtl, -9, 9, false},
    {"sin", sinl, -9, 9, false},
    {"cos", cosl, -9, 9, false},
    {"tan", tanl, -9, 9, false},
    {"asin", asinl, -1, 1, false},
    {"acos", acosl, -1, 1, false},
    {"atan", atanl, -9, 9, false},
    {"sinh", sinhl, -9, 9, false},
    {"cosh", coshl, -9, 9, false},
    {"tanh", tanhl, -9, 9, false},
    {"asinh", asinhl, -9, 9, false},
    {"acosh", acoshl, 1, 9, false},
    {"atanh", atanhl, -1, 1, false},
    {"erf", erfl, -3, 3, false},
    {"erfc", erfcl, -3, 9, false},
    {"tgamma", tgammal, 0, 9, false},
    {"lgamma", lgammal, 3, 99, false},
    {"rsqrt", wide_rsqrt, 0, 9, false},
    {"sinpi", wide_sinpi, -0.9, 0.9, false},
    {"cospi", wide_cospi, -0.4, 1.4, false},
    {"normcdf", wide_normcdf, -9, 5, false},
    {"erfcx", wide_erfcx, -3, 30, false},
    {"erfinv", erfl, -1, 1, true},
    {"erfcinv", erfcl, 0, 0.9, true},
    {"normcdfinv", wide_normcdf, 0, 0.4, true},
};

static long double bisect(long double (*f)(long double), long double y) {
    long double low = -9;
    long double high = 9;
    bool rises = f(1) > f(0);
    for (int step = 0; step < 90; step++) {
        long double middle = (low + high) / 2;
        *((f(middle) < y) == rises ? &low : &high) = middle;
    }
    return low;
}

static void functions_agree_with_the_c_library(void **state) {
    (void)state;
    enum { POINTS = 200, ULPS = 10 };
    char operation[4096] = "T a = x[i];\n";
    for (size_t k = 0; k < COUNT(functions); k++) {
        size_t used = strlen(operation);
        snprintf(operation + used, sizeof operation - used, "if (which == %zu) z[i] = %s(a);\n", k,
                 functions[k].name);
    }
    kiln_kernel *kernel =
        make_map("T precision, int which, const double *x, double *z", operation, NULL);
    kiln_array *results = make_zeros(KILN_FLOAT64, POINTS);
    for (size_t run = 0; run < 2 * COUNT(functions); run++) {
        size_t which = run / 2;
        bool single = run % 2;
        double x[POINTS];
        double z[POINTS];
        double span = functions[which].high - functions[which].low;
        for (int k = 0; k < POINTS; k++)
            x[k] = ldexp(rint(ldexp(functions[which].low + span * (k + 0.37) / POINTS, 16)), -16);
        assert_ok(KILN_RUN(test_queue(), kernel, single ? KILN_ARG(0.0F) : KILN_ARG(0.0), which,
                           test_array(KILN_FLOAT64, KILN_SHAPE(POINTS), x), results));
        assert_ok(kiln_array_download(results, z, sizeof z));
        for (int k = 0; k < POINTS; k++) {
            long double wanted = functions[which].inverse ? bisect(functions[which].oracle, x[k])
                                                          : functions[which].oracle(x[k]);
            if (ulps_apart(z[k], wanted, single) > ULPS)
                fail_msg("%s(%a) = %a, not %La", functions[which].name, x[k], z[k], wanted);
        }
    }
}

static void cudas_functions_have_their_special_values(void **state) {
    (void)state;
    assert_claims(
        NEAR, "double d = one, s, c; float x = one",
        "sinpi(3 * d) == 0 && cospi(2.5 * d) == 0 && sinpif(-4.5f * x) == -1",
        "cospi(1e300 * d) == 1",
        "(sincospi(1.25 * d, &s, &c), near(s, -M_SQRT1_2) && near(c, -M_SQRT1_2))",
        "isnan(sinpi(INFINITY * d)) && isnan(erfinv(2 * d)) && isnan(normcdfinv(-d))",
        "erfinv(-d) == -INFINITY && erfinv(0 * d) == 0 && erfcinv(0 * d) == INFINITY",
        "near(erfinv(1e-200 * d), 8.86226925452758e-201) && normcdfinv(0.5 * d) == 0",
        "fabs(erfc(erfcinv(1e-300 * d)) / 1e-300 - 1) < 1e-10 && erfcx(INFINITY * d) == 0",
        "near(normcdfinv(0.975 * d), 1.959963984540054)",
        "near(cyl_bessel_i0(d), 1.2660658777520084) && near(cyl_bessel_i1(-d), -0.565159103992485)",
        "nearf(j0(x), 0.7651977f) && nearf(y1(x), -0.7812128f) && nearf(jn(2, d), 0.11490349f)",
        "near(rcbrt(8 * d), 0.5) && near(rhypot(3 * d, 4), 0.2) && near(norm3d(d, 2, 2), 3)",
        "nearf(rnorm4df(x, 1, 1, 1), 0.5f) && nearf(fdividef(x, 4), 0.25f)");
}

static void intrinsics_do_what_cuda_documents(void **state) {
    (void)state;
    assert_claims(
        NEAR "__device__ int table[] = {5, 7};",
        "float x = one; unsigned u = one; long long top = 1ULL << 63 * one",
        "__popc(0xf0f0 * u) == 8 && __popcll(top + 1) == 2 && __ffs(0 * u) == 0",
        "__clz(u - 1) == 32 && __clz(one) == 31 && __clzll(one) == 63 && __ffsll(top) == 64",
        "__brev(0x12345678 * u) == 0x1e6a2c48 && __brevll(u) == top",
        "__mul24(0xffffff * one, 5) == -5 && __umul24(0x1000002 * u, 3) == 6",
        "__mulhi(-one, 5) == -1 && __umulhi(0 - u, 4) == 3",
        "__mul64hi(top, 4) == -2 && __umul64hi(top, 4) == 2",
        "__sad(-one, 4, 1) == 6 && __usad(u, 4, 1) == 4 && __rhadd(one, 2) == 2",
        "__byte_perm(0x33221100 * u, 0x77665544, 0x0527) == 0x00552277",
        "__funnelshift_l(0x80000000, u, 33) == 3 && __funnelshift_r(2, u, 1) == 0x80000001",
        "umin(0 - u, 3) == 3 && llmax(top, 3) == 3 && ullmax(top, 3) == top",
        "__float_as_int(x) == 0x3f800000 && __uint_as_float(u << 30) == 2",
        "__longlong_as_double(__double_as_longlong(x)) == 1 && __double2loint(x) == 0",
        "__hiloint2double(__double2hiint(x), 1) == 1 + DBL_EPSILON",
        "__float2int_rn(2.5f * x) == 2 && __float2int_ru(2.5f * x) == 3",
        "__float2int_rd(-2.5f * x) == -3 && __double2ll_rz(-2.5 * x) == -2",
        "__float2int_rz(1e30f * x) == INT_MAX && __float2uint_rn(-x) == 0",
        "__saturatef(2 * x) == 1 && __saturatef(-x) == 0 && __saturatef(NAN * x) == 0",
        "nearf(__expf(x), M_E) && nearf(__log2f(8 * x), 3) && nearf(__sinf(x), 0.84147098f)",
        "nearf(__powf(2 * x, 3), 8) && nearf(__fdividef(x, 4), 0.25f) && __frcp_rn(2 * x) == 0.5f",
        "__fmaf_rn(x + FLT_EPSILON, x - FLT_EPSILON, -1) == -FLT_EPSILON * FLT_EPSILON",
        "__fmul_rn(x + FLT_EPSILON, x - FLT_EPSILON) - 1 == 0 && __dsqrt_rn(4.0 * x) == 2",
        "(__threadfence(), __ldg(table + one) == 7)");
}

static void barriers_are_refused_on_the_cpu(void **state) {
    (void)state;
    if (test_on_gpu())
        skip_because("barriers are allowed on a GPU");
    kiln_array *z = make_zeros(KILN_INT32, 1);
    assert_fails(KILN_RUN(test_queue(), make_map("int *z", "__syncthreads(); z[i] = 1", NULL), z),
                 KILN_ERROR_COMPILE, "__syncthreads", "GPU only");
    assert_fails(KILN_RUN(test_queue(), make_map("int *z", "z[i] = __ballot_sync(1, 1)", NULL), z),
                 KILN_ERROR_COMPILE, "__ballot_sync", "GPU only");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_of_any_types_mix),
        cmocka_unit_test(functions_agree_with_the_c_library),
        cmocka_unit_test(cudas_functions_have_their_special_values),
        cmocka_unit_test(intrinsics_do_what_cuda_documents),
        cmocka_unit_test(barriers_are_refused_on_the_cpu),
    };
    return run_suite(tests, argc, argv);
}
