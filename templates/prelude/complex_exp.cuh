%# provides: cexp cexpf
%# overloads: exp
%# with: complex
%# needs: complex_phase
namespace kiln {
template <class T> KILN_OUTLINE Complex<T> general_exp(Complex<T> z) {
    if (is_infinite(z.x) && !is_finite(z.y))
        return z.x > 0 ? Complex<T>(z.x, NAN) : Complex<T>(0, with_sign(T(0), z.y));
    return times_exp(unit_circle(z.y), z.x, T(1));
}

// unit_circle for angles below 65536, without sincosf's long reduction, which is slow to compile.
template <class T> KILN_INLINE Complex<T> near_unit_circle(T angle) {
    // Beside 1.5 * 2^23 a float holds whole numbers only, in its lowest bits.
    T size = magnitude(angle), shifted = fused(size, 0.636619772f, 0x1.8p23f);
    T quarters = shifted - 0x1.8p23f;
    unsigned quadrant = bit_cast<unsigned>(shifted);
    T r = fused(quarters, -0x1.921fb6p0f, size); // pi / 2, in three pieces
    r = fused(quarters, 0x1.777a5cp-25f, r);
    r = fused(quarters, 0x1.ee59dap-50f, r);
    T q = r * r;
    T s = r + r * q * (-1.0f / 6 + q * (1.0f / 120 + q * (-1.0f / 5040 + q * (1.0f / 362880))));
    T c = 1 + q * (-0.5f + q * (1.0f / 24 + q * (-1.0f / 720 + q * (1.0f / 40320))));
    unsigned x_sign = (quadrant + 1) << 30, y_sign = quadrant << 30 ^ bit_cast<unsigned>(angle);
    return {bit_cast<T>(bit_cast<unsigned>(quadrant & 1 ? s : c) ^ (x_sign & 0x80000000)),
            bit_cast<T>(bit_cast<unsigned>(quadrant & 1 ? c : s) ^ (y_sign & 0x80000000))};
}

template <class T> KILN_INLINE Complex<T> complex_exp(Complex<T> z) {
    if constexpr (sizeof(T) == 4)
        if (__builtin_expect(z.x <= exp_limit<T> && magnitude(z.y) < 65536, 1))
            return KILN_REAL(exp, z.x) * near_unit_circle(z.y);
    return general_exp(z);
}
} // namespace kiln
KILN_COMPLEX_FUNCTION(kiln::Complex<T>, exp, kiln::complex_exp(z))
