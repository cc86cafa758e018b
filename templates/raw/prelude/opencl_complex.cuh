%# headers: pyopencl-complex.h
%# needs: complex complex_exp complex_log complex_polar complex_pow complex_sqrt complex_trig
// PyOpenCL's complex numbers. The parts are .x and .y.
#define KILN_CL_UNARY(Z, name, result) KILN_INLINE auto name(Z a) { return result; }
#define KILN_CL_BINARY(name, A, B, result) KILN_INLINE auto name(A a, B b) { return result; }
#define KILN_CL_COMPLEX(c, Z, T) \
    typedef kiln::Complex<T> Z; \
    KILN_CL_BINARY(c##_new, T, T, Z(a, b)) KILN_CL_UNARY(T, c##_fromreal, Z(a)) \
    KILN_CL_UNARY(Z, c##_real, a.x) KILN_CL_UNARY(Z, c##_imag, a.y) \
    KILN_CL_UNARY(Z, c##_neg, -a) KILN_CL_UNARY(Z, c##_conj, Z(a.x, -a.y)) \
    KILN_CL_UNARY(Z, c##_abs, abs(a)) KILN_CL_UNARY(Z, c##_abs_squared, a.x * a.x + a.y * a.y) \
    KILN_CL_BINARY(c##_add, Z, Z, a + b) KILN_CL_BINARY(c##_sub, Z, Z, a - b) \
    KILN_CL_BINARY(c##_addr, Z, T, a + b) KILN_CL_BINARY(c##_radd, T, Z, a + b) \
    KILN_CL_BINARY(c##_mul, Z, Z, a * b) KILN_CL_BINARY(c##_divide, Z, Z, a / b) \
    KILN_CL_BINARY(c##_mulr, Z, T, a * b) KILN_CL_BINARY(c##_rmul, T, Z, a * b) \
    KILN_CL_BINARY(c##_divider, Z, T, a / b) KILN_CL_BINARY(c##_rdivide, T, Z, a / b) \
    KILN_CL_BINARY(c##_pow, Z, Z, pow(a, b)) KILN_CL_BINARY(c##_powr, Z, T, pow(a, b)) \
    KILN_CL_BINARY(c##_rpow, T, Z, pow(a, b)) KILN_CL_UNARY(Z, c##_sqrt, sqrt(a)) \
    KILN_CL_UNARY(Z, c##_exp, exp(a)) KILN_CL_UNARY(Z, c##_log, log(a)) \
    KILN_CL_UNARY(Z, c##_sin, sin(a)) KILN_CL_UNARY(Z, c##_cos, cos(a)) KILN_CL_UNARY(Z, c##_tan, tan(a)) \
    KILN_CL_UNARY(Z, c##_sinh, sinh(a)) KILN_CL_UNARY(Z, c##_cosh, cosh(a)) KILN_CL_UNARY(Z, c##_tanh, tanh(a))
KILN_CL_COMPLEX(cfloat, cfloat_t, float) KILN_CL_COMPLEX(cdouble, cdouble_t, double)
