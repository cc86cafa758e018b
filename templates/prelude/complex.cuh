%# provides: complex complex64 complex128
%# headers: complex.h ccomplex complex cuda/std/complex thrust/complex.h pycuda-complex.hpp
%# headers: cupy/complex.cuh cupy/complex/complex.h cupy/complex/arithmetic.h
%# headers: cupy/complex/complex_inl.h cupy/complex/math_private.h
%# headers: cupy/complex/catrig.h cupy/complex/catrigf.h cupy/complex/ccosh.h cupy/complex/ccoshf.h
%# headers: cupy/complex/cexp.h cupy/complex/cexpf.h cupy/complex/clog.h cupy/complex/clogf.h
%# headers: cupy/complex/cpow.h cupy/complex/cproj.h cupy/complex/csinh.h cupy/complex/csinhf.h
%# headers: cupy/complex/csqrt.h cupy/complex/csqrtf.h cupy/complex/ctanh.h cupy/complex/ctanhf.h
%# needs: promotion complex_parts ieee
%if cuda
#ifndef __CUDACC_RTC__
// Under nvcc, these keep the system's complex types out.
#define _COMPLEX_H 1
#define _GLIBCXX_COMPLEX 1
#define _GLIBCXX_CCOMPLEX 1
#define _GLIBCXX_COMPLEX_H 1
#define CU_COMPLEX_H_
#endif
%else
struct float2;
struct double2;
%end
// The members keep these names even where the user's declarations take the free functions'.
#undef real
#undef imag

namespace kiln {
template <class V> struct PairOf {};
template <> struct PairOf<float2> : Exactly<float> {};
template <> struct PairOf<double2> : Exactly<double> {};

template <class T> struct Complex {
    typedef T value_type;
    T x, y;

    KILN_INLINE constexpr Complex() : x(0), y(0) {}
    template <class A, class = Promoted<A>> KILN_INLINE constexpr Complex(A re) : x(T(re)), y(0) {}
    template <class A, class B, class = Common<A, B>>
    KILN_INLINE constexpr Complex(A re, B im) : x(T(re)), y(T(im)) {}
    template <class U> KILN_INLINE constexpr Complex(const Complex<U> &z) : x(T(z.x)), y(T(z.y)) {}
    template <class U> KILN_INLINE Complex(const volatile Complex<U> &z) : x(T(z.x)), y(T(z.y)) {}
    template <class V, class = typename PairOf<V>::type>
    KILN_INLINE constexpr Complex(const V &pair) : x(T(pair.x)), y(T(pair.y)) {}

    template <class V, class U = typename PairOf<V>::type> KILN_INLINE operator V() const {
        return V{U(x), U(y)};
    }
    KILN_INLINE explicit constexpr operator bool() const { return x != 0 || y != 0; }

    KILN_INLINE constexpr T real() const { return x; }
    KILN_INLINE constexpr T imag() const { return y; }
    KILN_INLINE void real(T re) { x = re; }
    KILN_INLINE void imag(T im) { y = im; }

    template <class = void> KILN_INLINE void operator=(const Complex &z) volatile {
        x = z.x;
        y = z.y;
    }
    template <class U> KILN_INLINE Complex &operator=(const Complex<U> &z) {
        return *this = Complex(z);
    }
    template <class U> KILN_INLINE Complex &operator=(const volatile Complex<U> &z) {
        return *this = Complex(T(z.x), T(z.y));
    }
    template <class X> KILN_INLINE Complex &operator+=(const X &z) { return *this = *this + z; }
    template <class X> KILN_INLINE Complex &operator-=(const X &z) { return *this = *this - z; }
    template <class X> KILN_INLINE Complex &operator*=(const X &z) { return *this = *this * z; }
    template <class X> KILN_INLINE Complex &operator/=(const X &z) { return *this = *this / z; }
};

// Annex G's direction of an infinity: 1 for an infinite part and 0 for any other, signs kept.
template <class T> KILN_INLINE Complex<T> direction(Complex<T> z) {
    return {with_sign(T(is_infinite(z.x)), z.x), with_sign(T(is_infinite(z.y)), z.y)};
}
template <class T> KILN_INLINE bool is_infinite(Complex<T> z) {
    return is_infinite(z.x) || is_infinite(z.y);
}

// A product that came out as NaN in both parts may be an infinity.
template <class T> KILN_OUTLINE Complex<T> infinite_product(Complex<T> a, Complex<T> b) {
    bool overflowed = is_infinite(a.x * b.x) || is_infinite(a.y * b.y) ||
                      is_infinite(a.x * b.y) || is_infinite(a.y * b.x);
    if (!overflowed && !is_infinite(a) && !is_infinite(b)) return {NAN, NAN};
    a = is_infinite(a) ? direction(a) : Complex<T>(a.x == a.x ? a.x : 0, a.y == a.y ? a.y : 0);
    b = is_infinite(b) ? direction(b) : Complex<T>(b.x == b.x ? b.x : 0, b.y == b.y ? b.y : 0);
    return {INFINITY * (a.x * b.x - a.y * b.y), INFINITY * (a.x * b.y + a.y * b.x)};
}

template <class T> KILN_INLINE Complex<T> complex_product(Complex<T> a, Complex<T> b) {
    Complex<T> z(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
    return __builtin_expect(z.x != z.x && z.y != z.y, 0) ? infinite_product(a, b) : z;
}

// a * b + c * d as a fraction and a power of two, so that it neither overflows nor underflows.
template <class T> KILN_OUTLINE Complex<T> scaled_dot(T a, T b, T c, T d) {
    int first = 0, second = 0;
    a = take_exponent(a, first), b = take_exponent(b, first);
    c = take_exponent(c, second), d = take_exponent(d, second);
    int power = first > second ? first : second;
    return {accurate_dot(scaled(a, first - power), b, scaled(c, second - power), d), power};
}

template <class T> KILN_OUTLINE Complex<T> extreme_quotient(Complex<T> a, Complex<T> b) {
    bool finite_a = is_finite(a.x) && is_finite(a.y), finite_b = is_finite(b.x) && is_finite(b.y);
    if (!b) return {with_sign(T(INFINITY), b.x) * a.x, with_sign(T(INFINITY), b.x) * a.y};
    if (finite_a && finite_b) {
        Complex<T> x = scaled_dot(a.x, b.x, a.y, b.y), y = scaled_dot(a.y, b.x, -a.x, b.y);
        Complex<T> size = scaled_dot(b.x, b.x, b.y, b.y);
        return {scaled(x.x / size.x, int(x.y - size.y)), scaled(y.x / size.x, int(y.y - size.y))};
    }
    T factor = NAN;
    if (is_infinite(a) && finite_b) a = direction(a), factor = INFINITY;
    if (is_infinite(b) && finite_a) b = direction(b), a = {a.x / 2, a.y / 2}, factor = 0;
    return {factor * (a.x * b.x + a.y * b.y), factor * (a.y * b.x - a.x * b.y)};
}

// Products of such numbers may lose digits.
template <class T> KILN_INLINE int is_extreme(T x) {
    const T limit = T(sizeof x == 4 ? 0x1p50 : 0x1p480);
    return x != 0 && !(magnitude(x) < limit && magnitude(x) > 1 / limit);
}

template <class T> KILN_INLINE Complex<T> complex_quotient(Complex<T> a, Complex<T> b) {
    T size = accurate_dot(b.x, b.x, b.y, b.y);
    if (is_extreme(a.x) | is_extreme(a.y) | is_extreme(b.x) | is_extreme(b.y) || size == 0)
        return extreme_quotient(a, b);
    return {accurate_dot(a.x, b.x, a.y, b.y) / size, accurate_dot(a.y, b.x, -a.x, b.y) / size};
}

// Operands meet in T as C's do. A real one has no imaginary part, not even a zero.
#define KILN_COMPLEX_OPERATOR(Result, op, both, real_right, real_left) \
    template <class A, class B, class T = Common<A, B>, class Z = Complex<T>> \
    KILN_INLINE constexpr Result operator op(Complex<A> a, Complex<B> b) { return both; } \
    template <class A, class B, class T = Common<A, B>, class Z = Complex<T>> \
    KILN_INLINE constexpr Result operator op(Complex<A> a, B b) { return real_right; } \
    template <class A, class B, class T = Common<A, B>, class Z = Complex<T>> \
    KILN_INLINE constexpr Result operator op(A a, Complex<B> b) { return real_left; }
KILN_COMPLEX_OPERATOR(Z, +, Z(a.x + b.x, a.y + b.y), Z(a.x + T(b), a.y), Z(T(a) + b.x, b.y))
KILN_COMPLEX_OPERATOR(Z, -, Z(a.x - b.x, a.y - b.y), Z(a.x - T(b), a.y), Z(T(a) - b.x, -b.y))
KILN_COMPLEX_OPERATOR(Z, *, complex_product<T>(a, b), Z(a.x * T(b), a.y * T(b)),
                      Z(T(a) * b.x, T(a) * b.y))
KILN_COMPLEX_OPERATOR(Z, /, complex_quotient<T>(a, b), Z(a.x / T(b), a.y / T(b)),
                      complex_quotient<T>(a, b))
KILN_COMPLEX_OPERATOR(bool, ==, a.x == b.x && a.y == b.y, a.x == T(b) && a.y == 0, b == a)
KILN_COMPLEX_OPERATOR(bool, !=, !(a == b), !(a == b), !(a == b))
template <class T> KILN_INLINE constexpr Complex<T> operator+(Complex<T> z) { return z; }
template <class T> KILN_INLINE constexpr Complex<T> operator-(Complex<T> z) { return {-z.x, -z.y}; }
} // namespace kiln

template <class T> using complex = kiln::Complex<T>;
typedef kiln::Complex<float> complex64;
typedef kiln::Complex<double> complex128;
KILN_ALSO_IN_STD(complex)

// A function under its C++ name and its two C names.
#define KILN_COMPLEX_FUNCTION(Result, name, value) \
    template <class T> KILN_INLINE Result name(kiln::Complex<T> z) { return value; } \
    template <class T = float> KILN_INLINE \
    Result c##name##f(kiln::Undeduced<kiln::Complex<T>> z) { return value; } \
    template <class T = double> KILN_INLINE \
    Result c##name(kiln::Undeduced<kiln::Complex<T>> z) { return value; } \
    KILN_ALSO_IN_STD(name)
