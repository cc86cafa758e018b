%# provides: I _Complex_I CMPLX CMPLXF creal crealf cimag cimagf conjf
%# needs: complex
static __device__ constexpr kiln::Complex<float> I(0, 1), _Complex_I(0, 1);
#define CMPLXF(re, im) kiln::Complex<float>(re, im)
#define CMPLX(re, im) kiln::Complex<double>(re, im)
KILN_INLINE float crealf(kiln::Complex<float> z) { return z.x; }
KILN_INLINE float cimagf(kiln::Complex<float> z) { return z.y; }
KILN_INLINE double creal(kiln::Complex<double> z) { return z.x; }
KILN_INLINE double cimag(kiln::Complex<double> z) { return z.y; }
KILN_INLINE kiln::Complex<float> conjf(kiln::Complex<float> z) { return {z.x, -z.y}; }
