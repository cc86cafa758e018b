%# provides: clog clogf clog10 clog10f
%# overloads: log log10
%# with: complex
%# needs: complex
namespace kiln {
// Leaves a + b in `a` and returns what rounding lost (Knuth).
template <class T> KILN_INLINE T add_exactly(T &a, T b) {
    T sum = a + b, from_b = sum - a, lost = (a - (sum - from_b)) + (b - from_b);
    a = sum;
    return lost;
}

// x^2 + y^2 - 1, accurate on the unit circle too. Adding 0 keeps the squares out of later fusing.
template <class T> KILN_INLINE T norm_minus_one(T x, T y) {
    T xx = fused(x, x, T(0)), yy = fused(y, y, T(0)), sum = -1, low = fused(x, x, -xx);
    T lowest = add_exactly(low, fused(y, y, -yy));
    T middle = add_exactly(sum, xx);
    lowest += add_exactly(middle, add_exactly(sum, yy));
    return sum + middle + low + lowest;
}

template <class T> KILN_INLINE T log_of_abs(Complex<T> z) {
    T size = KILN_REAL(hypot, z.x, z.y);
    if (size > T(0.5) && size < 2) return KILN_REAL(log1p, norm_minus_one(z.x, z.y)) / 2;
    int power = size > T(0x1p100) ? -1 : size < T(0x1p-100) ? 54 : 0;
    if (power) size = KILN_REAL(hypot, scaled(z.x, power), scaled(z.y, power));
    return KILN_REAL(log, size) - power * T(0.6931471805599453);
}

template <class T> KILN_OUTLINE Complex<T> complex_log(Complex<T> z) {
    return {log_of_abs(z), KILN_REAL(atan2, z.y, z.x)};
}
} // namespace kiln
KILN_COMPLEX_FUNCTION(kiln::Complex<T>, log, kiln::complex_log(z))
KILN_COMPLEX_FUNCTION(kiln::Complex<T>, log10, kiln::complex_log(z) * T(0.4342944819032518))
