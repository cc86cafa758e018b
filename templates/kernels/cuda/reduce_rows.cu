%include kernels/user_code.cu
constexpr int THREADS = ${threads}, UNROLL = ${unroll};

// Each row has `splits` blocks. Packs start at the positions that are `head` past a multiple of LANES.
struct Geometry {
    index length, head;
    Divisor splits;
};

%include kernels/stages.cu
%include kernels/cuda/warp.cuh
%include kernels/cuda/fold.cuh
%include kernels/cuda/split.cuh
// This thread's share of the row.
KILN_INLINE Accumulator fold_share(const Arguments &args, index row, int split) {
    const Geometry &geometry = args.geometry;
    const index start = row * geometry.length;
    index head = (geometry.head - start) & (LANES - 1);
    head = head < geometry.length ? head : geometry.length;
    const index packs = (unsigned long long)(geometry.length - head) / LANES;
    const int threads = blockDim.x, tile = threads * UNROLL;

    Accumulator total = neutral(args);
    index first = index(split) * tile + threadIdx.x;
    #pragma unroll 1
    for (; first + (tile - threads) < packs; first += geometry.splits.value * tile) {
        Map<LANES> elements[UNROLL];
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            elements[u].load(args, start + head + (first + u * threads) * LANES);
        Accumulator of_tile = fold_pack(args, elements[0]);
        #pragma unroll
        for (int u = 1; u < UNROLL; u++)
            of_tile = combine(args, of_tile, fold_pack(args, elements[u]));
        total = combine(args, total, of_tile);
    }
    #pragma unroll 1
    for (; UNROLL > 1 && first < packs; first += threads) {
        Map<LANES> elements;
        elements.load(args, start + head + first * LANES);
        total = combine(args, total, fold_pack(args, elements));
    }

    if (LANES > 1 && split == 0 && threadIdx.x < geometry.length - packs * LANES) {
        Map<1> edge;
        edge.load(args, start + threadIdx.x + (threadIdx.x < head ? 0 : packs * LANES));
        total = combine(args, total, fold_pack(args, edge));
    }
    return total;
}

// Gives thread 0 the block's total.
KILN_INLINE Accumulator fold_block(const Arguments &args, Accumulator total) {
    __shared__ Shared<Accumulator, THREADS / WARP> of_warps;
    const int warps = blockDim.x / WARP;
    total = fold_lanes(args, total, WARP);
    if (threadIdx.x % WARP == 0)
        of_warps[threadIdx.x / WARP] = total;
    __syncthreads();
    return threadIdx.x < WARP ? fold_lanes(args, of_warps[threadIdx.x & (warps - 1)], warps) : total;
}

// One launch: the last block of a row to finish folds the row's partial results, in a fixed order.
KILN_INLINE void run(const Arguments &args) {
    const int splits = args.geometry.splits.value;
    const int row = args.geometry.splits.quotient(int(blockIdx.x)), split = blockIdx.x - row * splits;
    Accumulator total = fold_block(args, fold_share(args, row, split));
    if (splits > 1) {
        Accumulator *partials = (Accumulator *)args.scratch.partials + row * splits;
        if (threadIdx.x == 0)
            partials[split] = total;
        if (!finishes_last(args.scratch.tickets + row, splits))
            return;
        total = neutral(args);
        #pragma unroll 2
        for (int k = threadIdx.x; k < splits; k += blockDim.x)
            total = combine(args, total, partials[k]);
        total = fold_block(args, total);
    }
    if (threadIdx.x == 0)
        post_row(args, row, total);
}
%include kernels/cuda/entry.cu
