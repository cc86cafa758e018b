%# provides: HUGE_VAL HUGE_VALF INFINITY NAN
#ifndef HUGE_VALF
%if cuda
#define INFINITY (1.0f / 0.0f)
#define NAN (-(0.0f / 0.0f))
%else
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
%end
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#endif
