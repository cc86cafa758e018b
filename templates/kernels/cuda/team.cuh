%# The threads that hold one row between them: some lanes of a warp, a block, or a cluster of blocks.
%# A thread's packs start at number `first_pack`, and lie STEP apart. `rank` counts the threads.
%#
%# `finish` folds the threads' totals, and has `settle` add the result to what is known of the row.
%# Afterwards all know the same bits. `settle` is told whether its thread is the one to store.

// Folds each group of SIZE neighbouring lanes into the first of them.
template <int SIZE, class T> KILN_INLINE T fold_group(const Arguments &args, T total) {
    #pragma unroll
    for (int distance = SIZE / 2; distance > 0; distance /= 2)
        total = combine(args, total, from_lane(total, threadIdx.x ^ distance));
    return total;
}

%if team
constexpr int STEP = ${team}, TEAMS = THREADS / STEP;

struct Team {
    int rank = threadIdx.x % STEP, first_pack = rank;
    index first_row = blockIdx.x * index(TEAMS * ROWS) + threadIdx.x / STEP;

    template <int R, class T, class F> KILN_INLINE void finish(const Arguments &args, T total, T, Row &, F settle) const {
        total = fold_group<STEP>(args, total);
        settle(STEP > 1 ? from_lane(total, threadIdx.x & -STEP) : total, rank == 0);
    }
};
%else
constexpr int STEP = WARP, TEAMS = 1, BLOCKS = ${cluster?${cluster}}${!cluster?1};
    %if cluster

        %include kernels/cuda/cluster.cuh
    %end

// Only one warp folds across the threads and settles the row, since that can take as many
// instructions as all the elements do. The others leave it at most PARTIALS totals.
constexpr int PARTIALS = 4 * WARP, GROUP = THREADS > PARTIALS ? THREADS / PARTIALS : 1;
__shared__ Shared<Words<(${widest_total} + 15) / 16 * 16>, PARTIALS> partial_memory;
__shared__ Shared<Row, 1> settled;

struct Team {
    int rank = blockIdx.x % BLOCKS * blockDim.x + threadIdx.x;
    int first_pack = rank / WARP * (WARP * UNROLL) + rank % WARP;
    index first_row = blockIdx.x / BLOCKS;

    template <int R, class T, class F> KILN_INLINE void finish(const Arguments &args, T total, T none, Row &known, F settle) const {
        T *partials = (T *)&partial_memory;
        total = fold_group<GROUP>(args, total);
        if (threadIdx.x % GROUP == 0)
            partials[threadIdx.x / GROUP] = total;
        __syncthreads();
        // A warp's number picks its scheduler, so blocks take different warps. The vote shows the
        // compiler that a whole warp goes this way.
        if (__all_sync(~0u, threadIdx.x / WARP == __umulhi(blockIdx.x * 0x9e3779b1, blockDim.x / WARP))) {
            const int lane = threadIdx.x % WARP;
            total = partials[lane];
            #pragma unroll
            for (int k = WARP; k < THREADS / GROUP; k += WARP)
                total = combine(args, total, lane + k < blockDim.x / GROUP ? partials[lane + k] : none);
            total = fold_group<WARP>(args, total);
    %if cluster
            total = exchange<R>(from_lane(total, 0));
            total = fold_group<(BLOCKS > 4 ? 8 : BLOCKS > 2 ? 4 : 2)>(args, lane < BLOCKS ? total : none);
    %end
            if (lane == 0) {
                settle(total, blockIdx.x % BLOCKS == 0);
                settled[0] = known;
            }
        }
    %if !has_each
        if (R == ${round_count} - 1)
            return;
    %end
        __syncthreads();
        ${rounds?known.learn<R>(settled[0])}${!rounds?known = settled[0]};
    }
};
%end

