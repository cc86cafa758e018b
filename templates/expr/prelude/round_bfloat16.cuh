%# provides: kiln_round_bfloat16
%# needs: bfloat16
// The nearest bfloat16, as a float. A GPU converts a pair faster than a single number, and with a
// zero for the lower of the two, the pair is that float.
KILN_INLINE float kiln_round_bfloat16(float a) {
%if cuda
#if __CUDA_ARCH__ >= 800
    unsigned pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(a), "f"(0.f));
    return kiln::bit_cast<float>(pair);
#else
%end
    return kiln::BFloat16(a);
%if cuda
#endif
%end
}
