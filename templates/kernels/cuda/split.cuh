// Whether this block is the last of `splits` to have stored its partial results, and so may read
// them all. The ticket is left at zero for the next launch.
KILN_INLINE bool finishes_last(unsigned *ticket, unsigned splits) {
    __syncthreads();
    bool last = false;
    if (threadIdx.x == 0) {
        __threadfence();
        last = atomicInc(ticket, splits - 1) == splits - 1;
        __threadfence();
    }
    return __syncthreads_or(last);
}

