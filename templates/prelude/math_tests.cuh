%# overloads: isnan isinf isfinite signbit
%# needs: math
#define KILN_TEST(name) \
    KILN_PROMOTING(class X, class T = kiln::Floating<X>) int name(X x, None...) { \
        return ${cuda?::}${cpu?__builtin_##}name(T(x)) != 0; \
    } \
    ${cuda?KILN_OVER_HOST(KILN_FIRST_OF_1, name) }KILN_ALSO_IN_STD(name)
KILN_TEST(isnan) KILN_TEST(isinf) KILN_TEST(isfinite) KILN_TEST(signbit)
