%# provides: __float2int_rn __float2int_rz __float2int_ru __float2int_rd __float2uint_rn
%# provides: __float2uint_rz __float2uint_ru __float2uint_rd __float2ll_rn __float2ll_rz
%# provides: __float2ll_ru __float2ll_rd __float2ull_rn __float2ull_rz __float2ull_ru
%# provides: __float2ull_rd __double2int_rn __double2int_rz __double2int_ru __double2int_rd
%# provides: __double2uint_rn __double2uint_rz __double2uint_ru __double2uint_rd __double2ll_rn
%# provides: __double2ll_rz __double2ll_ru __double2ll_rd __double2ull_rn __double2ull_rz
%# provides: __double2ull_ru __double2ull_rd __int2float_rn __uint2float_rn __ll2float_rn
%# provides: __ull2float_rn __int2double_rn __uint2double_rn __ll2double_rn __ull2double_rn
%# only: cpu
// As on the GPU, a conversion to an integer saturates, and a NaN gives 0 or else the top bit alone.
namespace kiln {
template <class To, class From> KILN_INLINE To saturated(From x) {
    constexpr To top_bit = To(1) << (8 * sizeof(To) - 1), least = top_bit < 0 ? top_bit : 0;
    if (x != x) return sizeof(To) == 4 && sizeof(From) == 4 ? 0 : top_bit;
    return x <= From(least) ? least : x >= From(To(~least)) ? ~least : To(x);
}
} // namespace kiln
#define KILN_CONVERT(Real, f, name, T) \
    inline T __##Real##2##name##_rn(Real x) { return kiln::saturated<T>(__builtin_rint##f(x)); } \
    inline T __##Real##2##name##_rz(Real x) { return kiln::saturated<T>(x); } \
    inline T __##Real##2##name##_ru(Real x) { return kiln::saturated<T>(__builtin_ceil##f(x)); } \
    inline T __##Real##2##name##_rd(Real x) { return kiln::saturated<T>(__builtin_floor##f(x)); } \
    inline Real __##name##2##Real##_rn(T x) { return x; }
#define KILN_CONVERT_BOTH(name, T) KILN_CONVERT(float, f, name, T) KILN_CONVERT(double, , name, T)
KILN_CONVERT_BOTH(int, int) KILN_CONVERT_BOTH(uint, unsigned)
KILN_CONVERT_BOTH(ll, long long) KILN_CONVERT_BOTH(ull, unsigned long long)
