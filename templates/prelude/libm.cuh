%# only: cpu
// The compiler knows the C library's functions, and inlines the simple ones.
#define KILN_LIBM_1(name) \
    extern "C" float name##f(float) noexcept; \
    extern "C" double name(double) noexcept;
#define KILN_LIBM_2(name) \
    extern "C" float name##f(float, float) noexcept; \
    extern "C" double name(double, double) noexcept;
