%# provides: cuComplex cuFloatComplex cuDoubleComplex make_cuComplex make_cuFloatComplex
%# provides: make_cuDoubleComplex cuComplexFloatToDouble cuComplexDoubleToFloat
%# provides: cuCreal cuCimag cuConj cuCadd cuCsub cuCmul cuCdiv cuCfma cuCabs
%# provides: cuCrealf cuCimagf cuConjf cuCaddf cuCsubf cuCmulf cuCdivf cuCfmaf cuCabsf
%# headers: cuComplex.h
%# needs: complex
typedef kiln::Complex<float> cuFloatComplex, cuComplex;
typedef kiln::Complex<double> cuDoubleComplex;
KILN_INLINE cuComplex make_cuComplex(float re, float im) { return {re, im}; }
KILN_INLINE cuComplex make_cuFloatComplex(float re, float im) { return {re, im}; }
KILN_INLINE cuDoubleComplex make_cuDoubleComplex(double re, double im) { return {re, im}; }
KILN_INLINE cuDoubleComplex cuComplexFloatToDouble(cuComplex z) { return z; }
KILN_INLINE cuComplex cuComplexDoubleToFloat(cuDoubleComplex z) { return z; }

// They are templates so that the unused ones cost nothing.
#define KILN_CU_COMPLEX(Part, Z, f) \
    KILN_INLINE Part cuCreal##f(Z z) { return z.x; } \
    KILN_INLINE Part cuCimag##f(Z z) { return z.y; } \
    KILN_INLINE Z cuConj##f(Z z) { return {z.x, -z.y}; } \
    template <class W = Z> KILN_INLINE Z cuCadd##f(Z a, Z b) { return W(a) + b; } \
    template <class W = Z> KILN_INLINE Z cuCsub##f(Z a, Z b) { return W(a) - b; } \
    template <class W = Z> KILN_INLINE Z cuCmul##f(Z a, Z b) { return W(a) * b; } \
    template <class W = Z> KILN_INLINE Z cuCdiv##f(Z a, Z b) { return W(a) / b; } \
    template <class W = Z> KILN_INLINE Z cuCfma##f(Z a, Z b, Z c) { return W(a) * b + c; } \
    template <class T = Part> KILN_INLINE T cuCabs##f(Z z) { return KILN_REAL(hypot, T(z.x), z.y); }
KILN_CU_COMPLEX(float, cuComplex, f)
KILN_CU_COMPLEX(double, cuDoubleComplex, )
