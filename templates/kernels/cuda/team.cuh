%# The threads that hold one row between them: some lanes of a warp, a block, or a cluster of blocks.

// Folds each group of SIZE neighbouring lanes. They meet their operands in different orders, so all
// then take the first one's total.
template <int SIZE, class T> KILN_INLINE T fold_to_all(const Arguments &args, T total) {
    #pragma unroll
    for (int distance = SIZE / 2; distance > 0; distance /= 2)
        total = combine(args, total, from_lane(total, threadIdx.x ^ distance));
    return SIZE > 1 ? from_lane(total, threadIdx.x & -SIZE) : total;
}

%if team
constexpr int TEAM = ${team}, TEAMS = THREADS / TEAM;

struct Team {
    int size = TEAM, rank = threadIdx.x % TEAM;
    index first_row = blockIdx.x * index(TEAMS * ROWS) + threadIdx.x / TEAM;

    // Gives every thread the total, with the same bits.
    template <int R, class T> KILN_INLINE T fold(const Arguments &args, T total, T) const {
        return fold_to_all<TEAM>(args, total);
    }
};
%else
constexpr int BLOCKS = ${cluster?${cluster}}${!cluster?1}, TEAMS = 1;

struct Team {
    int size = BLOCKS * blockDim.x, rank = blockIdx.x % BLOCKS * blockDim.x + threadIdx.x;
    index first_row = blockIdx.x / BLOCKS;

    %if cluster
    // A block may write to another's shared memory only once that one has started.
    KILN_INLINE Team() { asm volatile("barrier.cluster.arrive.relaxed.aligned;"); }

    // Each block sends its total to all, so none reads from a block that may have ended.
    template <int R, class T> KILN_INLINE T fold_blocks(const Arguments &args, T total) const {
        __shared__ Shared<T, BLOCKS> of_blocks;
        if (R == 0)
            asm volatile("barrier.cluster.wait.aligned;" ::: "memory");
        if (threadIdx.x < BLOCKS) {
            T *slot = &of_blocks[blockIdx.x % BLOCKS];
            asm volatile("mapa.u64 %0, %0, %1;" : "+l"(slot) : "r"(threadIdx.x));
            *slot = total;
        }
        __syncwarp();
        if (threadIdx.x < WARP)
            asm volatile("barrier.cluster.arrive.release;" ::: "memory");
        else
            asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
        asm volatile("barrier.cluster.wait.aligned;" ::: "memory");
        return fold_to_all<BLOCKS>(args, of_blocks[threadIdx.x % BLOCKS]);
    }

    %end
    // Gives every thread the total, with the same bits. Each round R has shared memory of its own,
    // and so needs one barrier.
    template <int R, class T> KILN_INLINE T fold(const Arguments &args, T total, T none) const {
        constexpr int WARPS = THREADS / WARP;
        __shared__ Shared<T, WARPS> of_warps;
        total = fold_to_all<WARP>(args, total);
        if (threadIdx.x % WARP == 0)
            of_warps[threadIdx.x / WARP] = total;
        __syncthreads();
        const int warp = threadIdx.x % WARPS;
        total = fold_to_all<WARPS>(args, warp * WARP < blockDim.x ? of_warps[warp] : none);
        return ${cluster?fold_blocks<R>(args, total)}${!cluster?total};
    }
};
%end

