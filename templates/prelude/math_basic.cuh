%# overloads: sqrt fabs floor ceil trunc round rint nearbyint copysign fmod remainder fdim
%# overloads: nextafter hypot
%# needs: math libm_basic
KILN_MATH_1(sqrt) KILN_MATH_1(fabs) KILN_MATH_1(floor) KILN_MATH_1(ceil) KILN_MATH_1(trunc)
KILN_MATH_1(round) KILN_MATH_1(rint) KILN_MATH_1(nearbyint)
KILN_MATH_2(copysign) KILN_MATH_2(fmod) KILN_MATH_2(remainder) KILN_MATH_2(fdim)
KILN_MATH_2(nextafter) KILN_MATH_2(hypot)
