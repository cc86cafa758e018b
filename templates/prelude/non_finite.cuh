%# provides: HUGE_VAL HUGE_VALF INFINITY NAN
#ifndef HUGE_VALF
%if cuda
// Anywhere but in a constant, NVRTC would leave these divisions to run time.
constexpr float kiln_infinity = 1.0f / 0.0f, kiln_nan = -(0.0f / 0.0f);
#define INFINITY ((float)kiln_infinity)
#define NAN ((float)kiln_nan)
%else
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
%end
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#endif
