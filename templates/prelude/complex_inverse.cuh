%# provides: casin casinf cacos cacosf catan catanf casinh casinhf cacosh cacoshf catanh catanhf
%# overloads: asin acos atan asinh acosh atanh
%# with: complex
%# needs: complex_log complex_sqrt
// After Kahan, "Branch Cuts for Complex Elementary Functions".
namespace kiln {
// Beside such a number, 1 is lost.
template <class T> KILN_INLINE bool is_vast(T x, T y) {
    const T limit = T(sizeof(T) == 4 ? 0x1p24 : 0x1p53);
    return magnitude(x) > limit || magnitude(y) > limit;
}

// The real part of asin(z) if `sine`, else of acos(z), and the size of the imaginary part of both.
template <bool sine, class T> KILN_OUTLINE Complex<T> arc(Complex<T> z) {
    T x = z.x, y = magnitude(z.y), rise = sine ? x : y, run = sine ? y : x, size;
    if (is_vast(x, y)) {
        size = log_of_abs(z) + T(0.6931471805599453);
    } else {
        if (x == 0 && y != y) return {sine ? x : T(1.5707963267948966), y};
        Complex<T> a = complex_sqrt(Complex<T>(1 - x, y)), b = complex_sqrt(Complex<T>(1 + x, y));
        size = KILN_REAL(asinh, a.x * b.y + a.y * b.x);
        rise = sine ? x : a.x;
        run = sine ? a.x * b.x + a.y * b.y : b.x;
    }
    T angle = KILN_REAL(atan2, rise, run);
    return {sine || is_vast(x, y) ? angle : 2 * angle, size};
}

template <class T> KILN_OUTLINE Complex<T> complex_atanh(Complex<T> z) {
    T x = magnitude(z.x), y = magnitude(z.y), re, im = T(1.5707963267948966);
    if (is_vast(x, y)) {
        T size = KILN_REAL(hypot, x / 2, y / 2);
        re = is_infinite(z) ? 0 : x / size / size / 4;
        if (y != y || (x != x && is_finite(y))) im = NAN;
    } else {
        if (x == 1 && y < T(0x1p-30)) re = (T(0.6931471805599453) - KILN_REAL(log, y)) / 2;
        else re = KILN_REAL(log1p, 4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
        im = KILN_REAL(atan2, 2 * y, 0 - norm_minus_one(x, y)) / 2;
    }
    return {with_sign(x == 0 ? x : re, z.x), with_sign(im, z.y)};
}

template <class T> KILN_INLINE Complex<T> swapped(Complex<T> z) { return {z.y, z.x}; }
template <class T> KILN_INLINE Complex<T> on_side(Complex<T> z, T side) {
    return {z.x, with_sign(z.y, side)};
}
} // namespace kiln
KILN_COMPLEX_FUNCTION(kiln::Complex<T>, asin, kiln::on_side(kiln::arc<true>(z), z.y))
KILN_COMPLEX_FUNCTION(kiln::Complex<T>, acos, kiln::on_side(kiln::arc<false>(z), -z.y))
KILN_COMPLEX_FUNCTION(kiln::Complex<T>, atan, kiln::swapped(kiln::complex_atanh(kiln::swapped(z))))
KILN_COMPLEX_FUNCTION(kiln::Complex<T>, asinh,
                      kiln::swapped(kiln::on_side(kiln::arc<true>(kiln::swapped(z)), z.x)))
KILN_COMPLEX_FUNCTION(kiln::Complex<T>, acosh, kiln::on_side(kiln::swapped(kiln::arc<false>(z)), z.y))
KILN_COMPLEX_FUNCTION(kiln::Complex<T>, atanh, kiln::complex_atanh(z))
