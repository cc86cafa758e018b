%# The commonest functions of NVIDIA's headers, for where those are not included.
%# overloads: __hadd __hsub __hmul __hdiv __hfma __hneg __habs __hmin __hmax __hisnan
%# overloads: __heq __hne __hlt __hle __hgt __hge
%# overloads: hsqrt hrsqrt hrcp hexp hexp2 hlog hlog2 hlog10 hsin hcos hfloor hceil htrunc hrint
%# needs: promotion ieee libm_extremes
namespace kiln {
struct Half;
struct BFloat16;
template <class H> struct ShortFloat {};
template <> struct ShortFloat<Half> : Exactly<float> {};
template <> struct ShortFloat<BFloat16> : Exactly<float> {};
template <> struct ShortFloat<float> : Exactly<float> {}; // as elements are read
} // namespace kiln
// CUDA also has an __hadd of integers, which would otherwise take floats and cut them.
KILN_INLINE float __hadd(float a, float b) { return a + b; }
#define KILN_SHORT(Result) \
    template <class H, class T = typename kiln::ShortFloat<H>::type> KILN_INLINE Result
KILN_SHORT(H) __hadd(H a, H b) { return a + b; }
KILN_SHORT(H) __hsub(H a, H b) { return a - b; }
KILN_SHORT(H) __hmul(H a, H b) { return a * b; }
KILN_SHORT(H) __hdiv(H a, H b) { return a / b; }
KILN_SHORT(H) __hfma(H a, H b, H c) { return double(a) * b + c; }
KILN_SHORT(H) __hneg(H a) { return -a; }
KILN_SHORT(H) __hmin(H a, H b) { return ::fminf(a, b); }
KILN_SHORT(H) __hmax(H a, H b) { return ::fmaxf(a, b); }
KILN_SHORT(H) hrcp(H a) { return 1 / a; }
KILN_SHORT(H) hrsqrt(H a) { return 1 / KILN_REAL(sqrt, T(a)); }
KILN_SHORT(H) __habs(H a) { return KILN_REAL(fabs, T(a)); }
KILN_SHORT(bool) __hisnan(H a) { return a != a; }
KILN_SHORT(bool) __heq(H a, H b) { return a == b; }
KILN_SHORT(bool) __hne(H a, H b) { return a < b || a > b; }
KILN_SHORT(bool) __hlt(H a, H b) { return a < b; }
KILN_SHORT(bool) __hle(H a, H b) { return a <= b; }
KILN_SHORT(bool) __hgt(H a, H b) { return a > b; }
KILN_SHORT(bool) __hge(H a, H b) { return a >= b; }
#define KILN_SHORT_MATH(name) KILN_SHORT(H) h##name(H a) { return KILN_REAL(name, T(a)); }
KILN_SHORT_MATH(sqrt) KILN_SHORT_MATH(exp) KILN_SHORT_MATH(exp2) KILN_SHORT_MATH(log)
KILN_SHORT_MATH(log2) KILN_SHORT_MATH(log10) KILN_SHORT_MATH(sin) KILN_SHORT_MATH(cos)
KILN_SHORT_MATH(floor) KILN_SHORT_MATH(ceil) KILN_SHORT_MATH(trunc) KILN_SHORT_MATH(rint)
