%# provides: cabs cabsf carg cargf cproj cprojf
%# overloads: abs arg proj isnan isinf isfinite
%# with: complex
%# needs: complex
KILN_COMPLEX_FUNCTION(T, abs, KILN_REAL(hypot, z.x, z.y))
KILN_COMPLEX_FUNCTION(T, arg, KILN_REAL(atan2, z.y, z.x))
KILN_COMPLEX_FUNCTION(kiln::Complex<T>, proj,
    kiln::is_infinite(z) ? kiln::Complex<T>(INFINITY, kiln::with_sign(T(0), z.y)) : z)
template <class T> KILN_INLINE bool isnan(kiln::Complex<T> z) { return z.x != z.x || z.y != z.y; }
template <class T> KILN_INLINE bool isinf(kiln::Complex<T> z) { return kiln::is_infinite(z); }
template <class T> KILN_INLINE bool isfinite(kiln::Complex<T> z) {
    return kiln::is_finite(z.x) && kiln::is_finite(z.y);
}
