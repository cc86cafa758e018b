%# provides: expf exp2f exp10f expm1f logf log2f log10f log1pf logbf cbrtf powf
%# overloads: exp exp2 exp10 expm1 log log2 log10 log1p logb cbrt pow
%# only: cpu
%# needs: libm
KILN_LIBM_1(exp) KILN_LIBM_1(exp2) KILN_LIBM_1(exp10) KILN_LIBM_1(expm1) KILN_LIBM_1(log)
KILN_LIBM_1(log2) KILN_LIBM_1(log10) KILN_LIBM_1(log1p) KILN_LIBM_1(logb) KILN_LIBM_1(cbrt)
KILN_LIBM_2(pow)
