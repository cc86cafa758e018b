%# provides: csqrt csqrtf
%# overloads: sqrt
%# with: complex
%# needs: complex
namespace kiln {
template <class T> KILN_OUTLINE Complex<T> complex_sqrt(Complex<T> z) {
    if (is_infinite(z.y)) return {INFINITY, z.y};
    if (!z) return {0, z.y};
    T x = magnitude(z.x), y = magnitude(z.y), most = x > y ? x : y;
    T root = most > T(0x1p100) ? T(0.5) : most < T(0x1p-100) ? T(0x1p27) : T(1);
    x *= root * root;
    T larger = KILN_REAL(sqrt, (x + KILN_REAL(hypot, x, y * (root * root))) / 2) / root;
    T smaller = y / (2 * larger);
    if (z.x < 0) return {smaller, with_sign(larger, z.y)};
    return {larger, with_sign(smaller, z.y)};
}
} // namespace kiln
KILN_COMPLEX_FUNCTION(kiln::Complex<T>, sqrt, kiln::complex_sqrt(z))
