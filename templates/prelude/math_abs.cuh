%# provides: labs llabs
%# overloads: abs
%# needs: promotion
%if cpu
extern "C" long labs(long) noexcept;
extern "C" long long llabs(long long) noexcept;
%end
KILN_PROMOTING(class X) kiln::Promoted<X> abs(X value, None...) {
    typedef kiln::Promoted<X> T;
    T x = value;
    if constexpr (T(0.5) == 0) return x > 0 || T(-1) > 0 ? x : T(0) - x;
    else if constexpr (sizeof x == 4) return ${cpu?__builtin_}fabsf(x);
    else return ${cpu?__builtin_}fabs(x);
}
KILN_ALSO_IN_STD(abs)
