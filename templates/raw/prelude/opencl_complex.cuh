%# headers: pyopencl-complex.h
%# needs: complex complex_exp complex_log complex_polar complex_pow complex_sqrt complex_trig
// PyOpenCL's complex numbers, whose parts are fields with two names each.
#undef real
#undef imag
namespace kiln {
template <class T> struct ClComplex {
    union { T x, real; };
    union { T y, imag; };
    ClComplex() = default;
    KILN_INLINE ClComplex(T re, T im) : x(re), y(im) {}
    KILN_INLINE ClComplex(Complex<T> z) : x(z.x), y(z.y) {}
    KILN_INLINE operator Complex<T>() const { return {x, y}; }
};
} // namespace kiln

// C is the type that is given back, and Z the one to compute in.
#define KILN_CL_UNARY(R, name, A, result) KILN_INLINE R name(A a) { return result; }
#define KILN_CL_BINARY(R, name, A, B, result) KILN_INLINE R name(A a, B b) { return result; }
#define KILN_CL_FUNCTION(c, C, Z, name) KILN_CL_UNARY(C, c##_##name, Z, name(a))
#define KILN_CL_COMPLEX(c, C, Z, T) \
    typedef kiln::ClComplex<T> C; \
    template <class Other> KILN_INLINE C c##_cast(Other a) { return {T(a.x), T(a.y)}; } \
    KILN_INLINE C c##_fma(Z a, Z b, Z sum) { return a * b + sum; } \
    KILN_CL_BINARY(C, c##_new, T, T, Z(a, b)) KILN_CL_UNARY(C, c##_fromreal, T, Z(a)) \
    KILN_CL_UNARY(T, c##_real, Z, a.x) KILN_CL_UNARY(T, c##_imag, Z, a.y) \
    KILN_CL_UNARY(C, c##_neg, Z, -a) KILN_CL_UNARY(C, c##_conj, Z, Z(a.x, -a.y)) \
    KILN_CL_UNARY(T, c##_abs, Z, abs(a)) KILN_CL_UNARY(T, c##_abs_squared, Z, a.x * a.x + a.y * a.y) \
    KILN_CL_BINARY(C, c##_add, Z, Z, a + b) KILN_CL_BINARY(C, c##_sub, Z, Z, a - b) \
    KILN_CL_BINARY(C, c##_addr, Z, T, a + b) KILN_CL_BINARY(C, c##_radd, T, Z, a + b) \
    KILN_CL_BINARY(C, c##_mul, Z, Z, a * b) KILN_CL_BINARY(C, c##_divide, Z, Z, a / b) \
    KILN_CL_BINARY(C, c##_mulr, Z, T, a * b) KILN_CL_BINARY(C, c##_rmul, T, Z, a * b) \
    KILN_CL_BINARY(C, c##_divider, Z, T, a / b) KILN_CL_BINARY(C, c##_rdivide, T, Z, a / b) \
    KILN_CL_BINARY(C, c##_pow, Z, Z, pow(a, b)) KILN_CL_BINARY(C, c##_powr, Z, T, pow(a, b)) \
    KILN_CL_BINARY(C, c##_rpow, T, Z, pow(a, b)) \
    KILN_CL_FUNCTION(c, C, Z, sqrt) KILN_CL_FUNCTION(c, C, Z, exp) KILN_CL_FUNCTION(c, C, Z, log) \
    KILN_CL_FUNCTION(c, C, Z, sin) KILN_CL_FUNCTION(c, C, Z, cos) KILN_CL_FUNCTION(c, C, Z, tan) \
    KILN_CL_FUNCTION(c, C, Z, sinh) KILN_CL_FUNCTION(c, C, Z, cosh) KILN_CL_FUNCTION(c, C, Z, tanh)
KILN_CL_COMPLEX(cfloat, cfloat_t, kiln::Complex<float>, float)
KILN_CL_COMPLEX(cdouble, cdouble_t, kiln::Complex<double>, double)
