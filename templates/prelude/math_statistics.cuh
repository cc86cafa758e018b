%# overloads: erfinv erfcinv erfcx normcdf normcdfinv cyl_bessel_i0 cyl_bessel_i1
%# needs: math libm_statistics
KILN_MATH_1(erfinv) KILN_MATH_1(erfcinv) KILN_MATH_1(erfcx) KILN_MATH_1(normcdf)
KILN_MATH_1(normcdfinv) KILN_MATH_1(cyl_bessel_i0) KILN_MATH_1(cyl_bessel_i1)
