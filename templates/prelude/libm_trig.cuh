%# provides: sinf cosf tanf asinf acosf atanf sinhf coshf tanhf asinhf acoshf atanhf atan2f
%# overloads: sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh atan2
%# only: cpu
%# needs: libm
KILN_LIBM_1(sin) KILN_LIBM_1(cos) KILN_LIBM_1(tan) KILN_LIBM_1(asin) KILN_LIBM_1(acos)
KILN_LIBM_1(atan) KILN_LIBM_1(sinh) KILN_LIBM_1(cosh) KILN_LIBM_1(tanh) KILN_LIBM_1(asinh)
KILN_LIBM_1(acosh) KILN_LIBM_1(atanh)
KILN_LIBM_2(atan2)
