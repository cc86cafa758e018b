%# overloads: rsqrt rcbrt sinpi cospi
%# needs: math libm_cuda
KILN_MATH_1(rsqrt) KILN_MATH_1(rcbrt) KILN_MATH_1(sinpi) KILN_MATH_1(cospi)
