// Whether this block is the last of `splits` to have stored its partial results, and so may read
// them all. The ticket is left at zero for the next launch.
KILN_INLINE bool finishes_last(unsigned *ticket, unsigned splits) {
    __syncthreads();
    unsigned earlier = splits;
    if (threadIdx.x == 0) {
#if __CUDA_ARCH__ >= 700
        asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                     : "=r"(earlier) : "l"(ticket), "r"(splits - 1) : "memory");
#else
        __threadfence();
        earlier = atomicInc(ticket, splits - 1);
        __threadfence();
#endif
    }
    return __syncthreads_or(earlier == splits - 1);
}

