%# provides: csin csinf ccos ccosf ctan ctanf csinh csinhf ccosh ccoshf ctanh ctanhf
%# overloads: sin cos tan sinh cosh tanh
%# with: complex
%# needs: complex_phase
namespace kiln {
// sinh(z) if `odd`, else cosh(z)
template <bool odd, class T> KILN_OUTLINE Complex<T> hyperbolic(Complex<T> z) {
    if (!is_finite(z.y) && is_infinite(z.x)) return {INFINITY, NAN};
    if (!is_finite(z.y) && z.x == 0) return odd ? Complex<T>(z.x, NAN) : Complex<T>(NAN, 0);
    Complex<T> w = unit_circle(z.y);
    T sinh_x = with_sign(T(1), z.x), cosh_x = 1;
    if (magnitude(z.x) <= exp_limit<T>) {
        sinh_x = KILN_REAL(sinh, z.x);
        cosh_x = KILN_REAL(cosh, z.x);
    } else {
        w = times_exp(w, magnitude(z.x), T(0.5));
    }
    return {w.x * (odd ? sinh_x : cosh_x), w.y * (odd ? cosh_x : sinh_x)};
}

template <class T> KILN_OUTLINE Complex<T> complex_tanh(Complex<T> z) {
    if (!is_finite(z.y)) {
        if (is_infinite(z.x)) return {with_sign(T(1), z.x), with_sign(T(0), z.y)};
        return {z.x == 0 ? z.x : T(NAN), NAN};
    }
    Complex<T> w = unit_circle(z.y);
    if (magnitude(z.x) > 20)
        return {with_sign(T(1), z.x), 4 * w.x * w.y * KILN_REAL(exp, -2 * magnitude(z.x))};
    T s = KILN_REAL(sinh, z.x), size = s * s + w.x * w.x;
    return {s * KILN_REAL(sqrt, 1 + s * s) / size, z.y == 0 ? z.y : w.x * w.y / size};
}

template <class T> KILN_INLINE Complex<T> times_i(Complex<T> z) { return {-z.y, z.x}; }
} // namespace kiln
KILN_COMPLEX_FUNCTION(kiln::Complex<T>, sinh, kiln::hyperbolic<true>(z))
KILN_COMPLEX_FUNCTION(kiln::Complex<T>, cosh, kiln::hyperbolic<false>(z))
KILN_COMPLEX_FUNCTION(kiln::Complex<T>, tanh, kiln::complex_tanh(z))
KILN_COMPLEX_FUNCTION(kiln::Complex<T>, sin, -kiln::times_i(kiln::hyperbolic<true>(kiln::times_i(z))))
KILN_COMPLEX_FUNCTION(kiln::Complex<T>, cos, kiln::hyperbolic<false>(kiln::times_i(z)))
KILN_COMPLEX_FUNCTION(kiln::Complex<T>, tan, -kiln::times_i(kiln::complex_tanh(kiln::times_i(z))))
