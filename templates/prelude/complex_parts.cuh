%# These take real numbers too, so that one generic kernel serves both, and need no complex code.
%# overloads: real imag conj norm
%# needs: promotion
template <class T> KILN_INLINE constexpr T real(kiln::Complex<T> z) { return z.x; }
template <class T> KILN_INLINE constexpr T imag(kiln::Complex<T> z) { return z.y; }
template <class T> KILN_INLINE constexpr T norm(kiln::Complex<T> z) { return z.x * z.x + z.y * z.y; }
template <class T> KILN_INLINE constexpr kiln::Complex<T> conj(kiln::Complex<T> z) {
    return {z.x, -z.y};
}
KILN_PROMOTING(class T, class = kiln::Promoted<T>) constexpr T real(T x, None...) { return x; }
KILN_PROMOTING(class T, class = kiln::Promoted<T>) constexpr T imag(T, None...) { return 0; }
KILN_PROMOTING(class T, class = kiln::Promoted<T>) constexpr T conj(T x, None...) { return x; }
KILN_PROMOTING(class T) constexpr kiln::Promoted<T> norm(T x, None...) { return x * x; }
KILN_ALSO_IN_STD(real) KILN_ALSO_IN_STD(imag) KILN_ALSO_IN_STD(conj) KILN_ALSO_IN_STD(norm)
