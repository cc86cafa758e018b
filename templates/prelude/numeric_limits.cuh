%# provides: numeric_limits
%# headers: limits
%# needs: non_finite
%if cuda
#ifndef __CUDACC_RTC__
// Under nvcc the host's exists already, and device code may not call it.
#define numeric_limits kiln_numeric_limits
#endif
%end
namespace std {
template <class T> struct numeric_limits {
    static_assert(T(1) / 2 == 0, "numeric_limits is for the integers, float and double");
    static constexpr bool is_specialized = true, is_integer = true, is_signed = T(-1) < T(0);
    static constexpr bool has_infinity = false, has_quiet_NaN = false;
    static constexpr int digits = T(2) == T(1) ? 1 : 8 * sizeof(T) - is_signed;
    KILN_INLINE static constexpr T max() { return T(~0ULL >> (64 - digits)); }
    KILN_INLINE static constexpr T min() { return is_signed ? T(-max() - 1) : T(0); }
    KILN_INLINE static constexpr T lowest() { return min(); }
    KILN_INLINE static constexpr T epsilon() { return 0; }
    KILN_INLINE static constexpr T denorm_min() { return 0; }
    KILN_INLINE static constexpr T infinity() { return 0; }
    KILN_INLINE static constexpr T quiet_NaN() { return 0; }
};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};

#define KILN_FLOAT_LIMITS(T, precision, least, most, step) \
    template <> struct numeric_limits<T> { \
        static constexpr bool is_specialized = true, is_integer = false, is_signed = true; \
        static constexpr bool has_infinity = true, has_quiet_NaN = true; \
        static constexpr int digits = precision; \
        KILN_INLINE static constexpr T max() { return most; } \
        KILN_INLINE static constexpr T min() { return least; } \
        KILN_INLINE static constexpr T lowest() { return -most; } \
        KILN_INLINE static constexpr T epsilon() { return step; } \
        KILN_INLINE static constexpr T denorm_min() { return least * step; } \
        KILN_INLINE static T infinity() { return INFINITY; } \
        KILN_INLINE static T quiet_NaN() { return NAN; } \
    };
KILN_FLOAT_LIMITS(float, 24, 0x1p-126f, 0x1.fffffep127f, 0x1p-23f)
KILN_FLOAT_LIMITS(double, 53, 0x1p-1022, 0x1.fffffffffffffp1023, 0x1p-52)
} // namespace std
