%# How the blocks of a cluster swap their totals. Each stores its own into the shared memory of all, and
%# waits at a barrier there that counts the bytes. So no block reaches into one that has ended, and none
%# needs the cluster's own barrier in between, whose fence would wait for the device's memory.
__shared__ unsigned long long arrivals[${round_count}];

KILN_INLINE unsigned shared_address(const void *pointer) { return __cvta_generic_to_shared(pointer); }

KILN_INLINE unsigned in_block(unsigned address, unsigned block) {
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(block));
    return address;
}

KILN_INLINE void open_cluster() {
    if (threadIdx.x < ${round_count}) {
        asm volatile("mbarrier.init.shared.b64 [%0], %1;" : : "r"(shared_address(&arrivals[threadIdx.x])), "n"(BLOCKS) : "memory");
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    __syncwarp();
    asm volatile("barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
}

// Once for every thread, before any exchange.
KILN_INLINE void await_cluster() { asm volatile("barrier.cluster.wait.aligned;" ::: "memory"); }

// For one whole warp in each round R. Gives lane k the total of block k.
template <int R, class T> KILN_INLINE T exchange(T total) {
    __shared__ Shared<Spread<T>, BLOCKS> of_blocks;
    const Spread<T> mine(total);
    const unsigned lane = threadIdx.x % WARP, barrier = shared_address(&arrivals[R]);
    if (lane < BLOCKS) {
        const unsigned slot = in_block(shared_address(&of_blocks[blockIdx.x % BLOCKS]), lane), theirs = in_block(barrier, lane);
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1201
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" : : "r"(barrier), "n"(sizeof mine) : "memory");
        #pragma unroll
        for (int w = 0; w < mine.COUNT; w++)
            asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];"
                         : : "r"(slot + 4 * w), "r"(mine.word[w]), "r"(theirs) : "memory");
#else
        #pragma unroll
        for (int w = 0; w < mine.COUNT; w++)
            asm volatile("st.shared::cluster.u32 [%0], %1;" : : "r"(slot + 4 * w), "r"(mine.word[w]) : "memory");
        asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" : : "r"(theirs) : "memory");
#endif
    }
    for (unsigned done = 0; !done;)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                     : "=r"(done) : "r"(barrier) : "memory");
    return of_blocks[lane % BLOCKS].gather();
}
