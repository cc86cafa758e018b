%# provides: kiln_greater kiln_lesser
// The operators of max and min on floats, where a NaN wins. Newer GPUs have instructions for that.
%if cuda
#if __CUDA_ARCH__ >= 800
KILN_INLINE float kiln_greater(float a, float b) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}
KILN_INLINE float kiln_lesser(float a, float b) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}
#else
%end
KILN_INLINE float kiln_greater(float a, float b) { return a > b || a != a ? a : b; }
KILN_INLINE float kiln_lesser(float a, float b) { return a < b || a != a ? a : b; }
%if cuda
#endif
%end
