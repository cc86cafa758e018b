%# provides: fminf fmaxf
%# overloads: fmin fmax
%# only: cpu
// The C library's would not vectorise. As on the GPU, a NaN loses and -0 is less than +0.
namespace kiln {
template <class Bits, class T> KILN_INLINE T lesser(T a, T b) {
    T less = ((a < b) | (b != b)) ? a : b;
    return bit_cast<T>(bit_cast<Bits>(less) | (a == b ? bit_cast<Bits>(a) : 0));
}
template <class Bits, class T> KILN_INLINE T greater(T a, T b) {
    T more = ((a > b) | (b != b)) ? a : b;
    return bit_cast<T>(bit_cast<Bits>(more) & (a == b ? bit_cast<Bits>(a) : -1));
}
} // namespace kiln
KILN_INLINE float fminf(float a, float b) { return kiln::lesser<int>(a, b); }
KILN_INLINE float fmaxf(float a, float b) { return kiln::greater<int>(a, b); }
KILN_INLINE double fmin(double a, double b) { return kiln::lesser<long long>(a, b); }
KILN_INLINE double fmax(double a, double b) { return kiln::greater<long long>(a, b); }
