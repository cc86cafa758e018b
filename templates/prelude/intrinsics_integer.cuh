%# provides: __popc __popcll __clz __clzll __ffs __ffsll __brev __brevll __mul24 __umul24 __mulhi
%# provides: __umulhi __mul64hi __umul64hi __sad __usad __byte_perm __funnelshift_l __funnelshift_r
%# provides: __rhadd __uhadd __urhadd umin umax llmin llmax ullmin ullmax
%# only: cpu
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned __brev(unsigned x) {
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    return __builtin_bswap32((x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f));
}
inline unsigned long long __brevll(unsigned long long x) {
    return (unsigned long long)__brev(x) << 32 | __brev(x >> 32);
}

inline int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return (unsigned __int128)a * b >> 64;
}

inline unsigned __sad(int a, int b, unsigned sum) { return a > b ? sum + a - b : sum + b - a; }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) {
    return a > b ? sum + a - b : sum + b - a;
}
inline int __rhadd(int a, int b) { return (1LL + a + b) >> 1; }
inline unsigned __uhadd(unsigned a, unsigned b) { return (0ULL + a + b) >> 1; }
inline unsigned __urhadd(unsigned a, unsigned b) { return (1ULL + a + b) >> 1; }

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned picks) {
    unsigned long long bytes = (unsigned long long)high << 32 | low;
    unsigned result = 0;
    for (int k = 0; k < 4; k++) result |= (bytes >> 8 * (picks >> 4 * k & 7) & 0xff) << 8 * k;
    return result;
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return ((unsigned long long)high << 32 | low) << (shift & 31) >> 32;
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return ((unsigned long long)high << 32 | low) >> (shift & 31);
}

#define KILN_TYPED_EXTREMES(prefix, T) \
    inline T prefix##min(T a, T b) { return a < b ? a : b; } \
    inline T prefix##max(T a, T b) { return a > b ? a : b; }
KILN_TYPED_EXTREMES(u, unsigned)
KILN_TYPED_EXTREMES(ll, long long)
KILN_TYPED_EXTREMES(ull, unsigned long long)
