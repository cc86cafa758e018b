%# overloads: char2 char3 char4 uchar2 uchar3 uchar4 short2 short3 short4 ushort2 ushort3 ushort4
%# overloads: int2 int3 int4 uint2 uint3 uint4 long2 long3 long4 ulong2 ulong3 ulong4 float2
%# overloads: float3 float4 double2 double3 double4 dot cross length distance normalize
%# with: opencl
%# needs: vectors math_basic math_exp math_extremes math_trig
// OpenCL's arithmetic on CUDA's vector types. float2_(a, b) stands where the source had a literal.
namespace kiln::cl {
template <class V> struct Lanes {};
template <class T, int N> struct LanesOf {
    typedef T type;
    static constexpr int count = N;
};
template <class V> using Lane = typename Lanes<V>::type;

template <class X, class = Promoted<X>> KILN_INLINE X lane(X scalar, int) { return scalar; }
template <class V> KILN_INLINE Lane<V> lane(const V &v, int k) { return (&v.x)[k]; }
template <class X, class = X> constexpr int lane_count = 1;
template <class V> constexpr int lane_count<V, decltype(Lane<V>(), V())> = Lanes<V>::count;

template <class V, class Make> KILN_INLINE V by_lane(Make make) {
    V v;
    for (int k = 0; k < lane_count<V>; k++) (&v.x)[k] = Lane<V>(make(k));
    return v;
}

template <class V, class Part> KILN_INLINE void append(V &v, int &filled, Part part) {
    for (int k = 0; k < lane_count<Part>; k++) (&v.x)[filled++] = Lane<V>(cl::lane(part, k));
}

template <class V, class... Parts> KILN_INLINE V literal(Parts... parts) {
    constexpr int given = (lane_count<Parts> + ... + 0);
    static_assert(given == 1 || given == lane_count<V>, "a vector literal takes one value, or one for each lane");
    V v;
    int filled = 0;
    while (filled < lane_count<V>) (cl::append(v, filled, parts), ...);
    return v;
}
} // namespace kiln::cl

#define KILN_CL_VECTOR(V, N) \
    namespace kiln::cl { template <> struct Lanes<V> : LanesOf<decltype(V::x), N> {}; } \
    template <class... Parts> KILN_INLINE V V##_(Parts... parts) { return kiln::cl::literal<V>(parts...); }
#define KILN_CL_VECTORS(name) KILN_CL_VECTOR(name##2, 2) KILN_CL_VECTOR(name##3, 3) KILN_CL_VECTOR(name##4, 4)
KILN_CL_VECTORS(char) KILN_CL_VECTORS(uchar) KILN_CL_VECTORS(short) KILN_CL_VECTORS(ushort)
KILN_CL_VECTORS(int) KILN_CL_VECTORS(uint) KILN_CL_VECTORS(long) KILN_CL_VECTORS(ulong)
KILN_CL_VECTORS(float) KILN_CL_VECTORS(double)

#define KILN_CL_GIVING(result) template <class V, class T = kiln::cl::Lane<V>> KILN_INLINE result
#define KILN_CL_OPERATOR(op) \
    KILN_CL_GIVING(V) operator op(V a, V b) { \
        return kiln::cl::by_lane<V>([&](int k) { return kiln::cl::lane(a, k) op kiln::cl::lane(b, k); }); \
    } \
    KILN_CL_GIVING(V) operator op(V a, kiln::cl::Lane<V> b) { return a op kiln::cl::literal<V>(b); } \
    KILN_CL_GIVING(V) operator op(kiln::cl::Lane<V> a, V b) { return kiln::cl::literal<V>(a) op b; } \
    template <class V, class X, class = kiln::cl::Lane<V>> \
    KILN_INLINE V &operator op##=(V &a, X b) { return a = a op b; }
KILN_CL_OPERATOR(+) KILN_CL_OPERATOR(-) KILN_CL_OPERATOR(*) KILN_CL_OPERATOR(/)
KILN_CL_GIVING(V) operator-(V a) { return a * T(-1); }

#define KILN_CL_BY_LANE_1(name) \
    KILN_CL_GIVING(V) name(V a) { \
        return kiln::cl::by_lane<V>([&](int k) { return name(kiln::cl::lane(a, k)); }); \
    }
#define KILN_CL_BY_LANE_2(name) \
    template <class V, class X, class T = kiln::cl::Lane<V>> KILN_INLINE V name(V a, X b) { \
        return kiln::cl::by_lane<V>([&](int k) { return name(kiln::cl::lane(a, k), T(kiln::cl::lane(b, k))); }); \
    }
KILN_CL_BY_LANE_1(sqrt) KILN_CL_BY_LANE_1(fabs) KILN_CL_BY_LANE_1(floor) KILN_CL_BY_LANE_1(ceil)
KILN_CL_BY_LANE_1(exp) KILN_CL_BY_LANE_1(log) KILN_CL_BY_LANE_1(sin) KILN_CL_BY_LANE_1(cos)
KILN_CL_BY_LANE_2(min) KILN_CL_BY_LANE_2(max) KILN_CL_BY_LANE_2(fmin) KILN_CL_BY_LANE_2(fmax)

KILN_CL_GIVING(T) dot(V a, V b) {
    T sum = 0;
    for (int k = 0; k < kiln::cl::lane_count<V>; k++) sum += kiln::cl::lane(a, k) * kiln::cl::lane(b, k);
    return sum;
}
KILN_CL_GIVING(T) length(V a) { return sqrt(dot(a, a)); }
KILN_CL_GIVING(T) distance(V a, V b) { return length(a - b); }
KILN_CL_GIVING(V) normalize(V a) { return dot(a, a) == 0 ? a : a / length(a); }
KILN_CL_GIVING(V) cross(V a, V b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
