%# overloads: mad mad24 mul24 clamp mix step smoothstep sign degrees radians powr pown select
%# overloads: native_sin native_cos native_tan native_exp native_exp2 native_exp10 native_log
%# overloads: native_log2 native_log10 native_sqrt native_rsqrt native_recip native_divide
%# overloads: native_powr half_sin half_cos half_tan half_exp half_exp2 half_exp10 half_log
%# overloads: half_log2 half_log10 half_sqrt half_rsqrt half_recip half_divide half_powr
%# overloads: convert_char convert_uchar convert_short convert_ushort convert_int convert_uint
%# overloads: convert_long convert_ulong convert_float convert_double as_char as_uchar as_short
%# overloads: as_ushort as_int as_uint as_long as_ulong as_float as_double
%# overloads: popcount clz rotate
%# headers: opencl-c.h
%# with: opencl
%# needs: math_basic math_cuda math_exp math_extremes math_trig intrinsics_integer
// OpenCL's own functions of scalars.
#define KILN_CL_2 template <class A, class B, class T = kiln::Common<A, B>> KILN_INLINE T
#define KILN_CL_3 \
    template <class A, class B, class C, class T = kiln::Common<kiln::Common<A, B>, C>> KILN_INLINE T
#define KILN_CL_REAL template <class A, class T = kiln::Floating<A>> KILN_INLINE T
KILN_CL_3 mad(A a, B b, C c) { return T(a) * T(b) + T(c); }
KILN_CL_3 mad24(A a, B b, C c) { return T(a) * T(b) + T(c); }
KILN_CL_2 mul24(A a, B b) { return T(a) * T(b); }
KILN_CL_3 clamp(A x, B low, C high) { return min(max(T(x), T(low)), T(high)); }
KILN_CL_3 mix(A from, B to, C part) { return from + (T(to) - T(from)) * part; }
KILN_CL_2 step(A edge, B x) { return x < edge ? 0 : 1; }
KILN_CL_3 smoothstep(A low, B high, C x) {
    T t = min(max((T(x) - low) / (T(high) - low), T(0)), T(1));
    return t * t * (3 - 2 * t);
}
KILN_CL_REAL sign(A x) { return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0; }
KILN_CL_REAL degrees(A x) { return x * T(57.295779513082321); }
KILN_CL_REAL radians(A x) { return x * T(0.017453292519943295); }
KILN_CL_2 powr(A x, B y) { return pow(T(x), T(y)); }
KILN_CL_REAL pown(A x, int power) { return pow(T(x), T(power)); }
template <class A, class B, class C, class T = kiln::Common<A, B>, class = kiln::Promoted<C>>
KILN_INLINE T select(A if_false, B if_true, C condition) { return condition ? T(if_true) : T(if_false); }

template <class T> KILN_INLINE T popcount(T x) {
    return __popcll((unsigned long long)x << (64 - 8 * sizeof x));
}
template <class T> KILN_INLINE T clz(T x) {
    return x ? __clzll((unsigned long long)x << (64 - 8 * sizeof x)) : 8 * sizeof x;
}
template <class T> KILN_INLINE T rotate(T x, kiln::Undeduced<T> count) {
    unsigned width = 8 * sizeof x, left = unsigned(count) % width;
    unsigned long long bits = (unsigned long long)x << (64 - width) >> (64 - width);
    return T(bits << left | bits >> (width - left) % width);
}

// These may be approximate in OpenCL. Here they are the accurate functions.
#define KILN_CL_SAME(name, function) KILN_CL_REAL name(A x) { return function(T(x)); }
#define KILN_CL_APPROXIMATE(prefix) \
    KILN_CL_SAME(prefix##sin, sin) KILN_CL_SAME(prefix##cos, cos) KILN_CL_SAME(prefix##tan, tan) \
    KILN_CL_SAME(prefix##exp, exp) KILN_CL_SAME(prefix##exp2, exp2) KILN_CL_SAME(prefix##exp10, exp10) \
    KILN_CL_SAME(prefix##log, log) KILN_CL_SAME(prefix##log2, log2) KILN_CL_SAME(prefix##log10, log10) \
    KILN_CL_SAME(prefix##sqrt, sqrt) KILN_CL_SAME(prefix##rsqrt, rsqrt) KILN_CL_SAME(prefix##recip, 1 /) \
    KILN_INLINE float prefix##divide(float a, float b) { return a / b; } \
    KILN_INLINE float prefix##powr(float x, float y) { return pow(x, y); }
KILN_CL_APPROXIMATE(native_) KILN_CL_APPROXIMATE(half_)

#define KILN_CL_CASTS(name, T) \
    template <class A, class = kiln::Promoted<A>> KILN_INLINE T convert_##name(A x) { return (T)x; } \
    template <class A> KILN_INLINE T as_##name(A x) { return kiln::bit_cast<T>(x); }
KILN_CL_CASTS(char, signed char) KILN_CL_CASTS(uchar, unsigned char) KILN_CL_CASTS(short, short)
KILN_CL_CASTS(ushort, unsigned short) KILN_CL_CASTS(int, int) KILN_CL_CASTS(uint, unsigned)
KILN_CL_CASTS(long, long) KILN_CL_CASTS(ulong, unsigned long) KILN_CL_CASTS(float, float)
KILN_CL_CASTS(double, double)
