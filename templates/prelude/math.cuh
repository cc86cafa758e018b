%# needs: promotion
// A math function takes any real types: it works in float where they meet in float, else in double.
%if cuda
#ifdef __CUDACC_RTC__
#define KILN_OVER_HOST(define, name)
#else
// Under nvcc, the host library's templates take mixed arguments unless these are more specific.
#define KILN_OVER_HOST(define, name) \
    define(name, bool) define(name, char) define(name, signed char) define(name, unsigned char) \
    define(name, short) define(name, unsigned short) define(name, int) define(name, unsigned) \
    define(name, long) define(name, unsigned long) define(name, long long) \
    define(name, unsigned long long) define(name, float) define(name, double)
#define KILN_FIRST_OF_1(name, A) \
    template <class T = kiln::Floating<A>> KILN_INLINE auto name(A a) { return ::name(T(a)); }
#define KILN_FIRST_OF_2(name, A) \
    template <class B, class T = kiln::Floating<A, B>> \
    KILN_INLINE T name(A a, B b) { return ::name(T(a), T(b)); }
#define KILN_FIRST_OF_3(name, A) \
    template <class B, class C, class T = kiln::Floating<A, kiln::Common<B, C>>> \
    KILN_INLINE T name(A a, B b, C c) { return ::name(T(a), T(b), T(c)); }
#endif
%end
#define KILN_MATH_1(name) \
    KILN_PROMOTING(class T) kiln::Floating<T> name(T x, None...) { \
        if constexpr (sizeof(kiln::Floating<T>) == 4) return ::name##f(float(x)); \
        else return ::name(double(x)); \
    } \
    ${cuda?KILN_OVER_HOST(KILN_FIRST_OF_1, name) }KILN_ALSO_IN_STD(name)
#define KILN_MATH_2(name) \
    KILN_PROMOTING(class A, class B) kiln::Floating<A, B> name(A a, B b, None...) { \
        if constexpr (sizeof(kiln::Floating<A, B>) == 4) return ::name##f(float(a), float(b)); \
        else return ::name(double(a), double(b)); \
    } \
    ${cuda?KILN_OVER_HOST(KILN_FIRST_OF_2, name) }KILN_ALSO_IN_STD(name)
