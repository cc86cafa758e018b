%# provides: erff erfcf lgammaf tgammaf j0f j1f y0f y1f
%# overloads: erf erfc lgamma tgamma j0 j1 y0 y1
%# only: cpu
%# needs: libm
KILN_LIBM_1(erf) KILN_LIBM_1(erfc) KILN_LIBM_1(lgamma) KILN_LIBM_1(tgamma) KILN_LIBM_1(j0)
KILN_LIBM_1(j1) KILN_LIBM_1(y0) KILN_LIBM_1(y1)
