%# provides: KILN_UNROLL
#define KILN_UNROLL _Pragma("${cuda?unroll}${cpu?GCC unroll 64}")
