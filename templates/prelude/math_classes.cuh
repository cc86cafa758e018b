%# provides: fpclassify FP_NAN FP_INFINITE FP_ZERO FP_SUBNORMAL FP_NORMAL isnormal isunordered
%# provides: isgreater isgreaterequal isless islessequal islessgreater
%# needs: math_tests
%if cuda
#ifdef __CUDACC_RTC__
%end
enum { FP_NAN, FP_INFINITE, FP_ZERO, FP_SUBNORMAL, FP_NORMAL };
%if cuda
#endif
%end
KILN_PROMOTING(class X, class T = kiln::Floating<X>) int fpclassify(X value, None...) {
    T x = value, least = T(sizeof x == 4 ? 0x1p-126 : 0x1p-1022);
    if (!isfinite(x)) return x != x ? FP_NAN : FP_INFINITE;
    return x == 0 ? FP_ZERO : x < least && x > -least ? FP_SUBNORMAL : FP_NORMAL;
}
KILN_PROMOTING(class X, class T = kiln::Floating<X>) bool isnormal(X x, None...) {
    return ::fpclassify(T(x)) == FP_NORMAL;
}
KILN_ALSO_IN_STD(fpclassify) KILN_ALSO_IN_STD(isnormal)
#define KILN_ORDER(name, test) \
    KILN_PROMOTING(class A, class B, class = kiln::Common<A, B>) bool name(A a, B b, None...) { \
        return test; \
    } \
    KILN_ALSO_IN_STD(name)
KILN_ORDER(isgreater, a > b) KILN_ORDER(isgreaterequal, a >= b) KILN_ORDER(isless, a < b)
KILN_ORDER(islessequal, a <= b) KILN_ORDER(islessgreater, a < b || a > b)
KILN_ORDER(isunordered, a != a || b != b)
