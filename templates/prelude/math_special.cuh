%# overloads: erf erfc lgamma tgamma j0 j1 y0 y1
%# needs: math libm_special
KILN_MATH_1(erf) KILN_MATH_1(erfc) KILN_MATH_1(lgamma) KILN_MATH_1(tgamma) KILN_MATH_1(j0)
KILN_MATH_1(j1) KILN_MATH_1(y0) KILN_MATH_1(y1)
