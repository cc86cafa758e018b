%# overloads: min max fmin fmax
%# needs: math libm_extremes
KILN_MATH_2(fmin) KILN_MATH_2(fmax)
#define KILN_EXTREME(name, beats) \
    KILN_PROMOTING(class A, class B) kiln::Common<A, B> name(A a, B b, None...) { \
        typedef kiln::Common<A, B> T; \
        if constexpr (T(0.5) != 0) return ::f##name(T(a), T(b)); \
        else return T(a) beats T(b) ? T(a) : T(b); \
    } \
    KILN_ALSO_IN_STD(name)
KILN_EXTREME(min, <) KILN_EXTREME(max, >)
