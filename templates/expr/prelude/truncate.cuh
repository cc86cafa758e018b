%# provides: kiln_truncate
// A float as an integer from ~most to most. It saturates, and NaN gives 0.
template <class T, class Real> KILN_INLINE T kiln_truncate(Real a, T most) {
    const T least = ~most;
    return a != a ? T(0) : a <= least ? least : a >= most ? most : T(a);
}
%if cuda
// Up to 32 bits, a GPU's own conversion does just that.
#define KILN_TRUNCATE(T, type)                                   \
    KILN_INLINE T kiln_truncate(float a, T) {                    \
        int whole;                                               \
        asm("cvt.rzi." type ".f32 %0, %1;" : "=r"(whole) : "f"(a)); \
        return whole;                                            \
    }
KILN_TRUNCATE(signed char, "s8") KILN_TRUNCATE(short, "s16") KILN_TRUNCATE(int, "s32")
KILN_TRUNCATE(unsigned char, "u8") KILN_TRUNCATE(unsigned short, "u16") KILN_TRUNCATE(unsigned, "u32")
#undef KILN_TRUNCATE
%end
