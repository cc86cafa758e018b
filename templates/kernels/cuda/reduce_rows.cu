%# A reduction of long rows, or of a whole array as one row. The blocks of a row take its tiles in
%# turn. Each thread folds its packs in registers, and the block folds those totals with shuffles.
%include kernels/user_code.cu
constexpr int THREADS = ${threads}, UNROLL = ${unroll};

// Each row has `splits` blocks. Packs start at the positions that are `head` past a multiple of LANES.
%include kernels/geometry.cuh

%include kernels/stages.cu
%include kernels/cuda/warp.cuh
%include kernels/cuda/fold.cuh
%include kernels/cuda/split.cuh
// A block's row, and which of that row's blocks it is.
struct Share {
    int row, split;
    index start, head, packs; // of the row

    KILN_INLINE Share(const Geometry &geometry) {
        row = geometry.splits.quotient(int(blockIdx.x));
        split = blockIdx.x - row * int(geometry.splits.value);
        start = row * geometry.length;
        head = (geometry.head - start) & (LANES - 1);
        head = head < geometry.length ? head : geometry.length;
        packs = (unsigned long long)(geometry.length - head) / LANES;
    }
};

%if prefetches_early
// Prefetches the block's first tile while the kernel before this one ends and memory would be idle.
KILN_INLINE void prefetch(const Arguments &args) {
    const Share share(args.geometry);
    const index pack = (index(share.split) * blockDim.x + threadIdx.x) * UNROLL;
    if (pack < share.packs)
        Map<LANES>::prefetch(args, share.start + share.head + pack * LANES);
}

%end
%if has_bands
    %include kernels/cuda/band.cuh
// There is one row, and it is a stencil's.
KILN_INLINE Accumulator fold_share(const Arguments &args, const Share &share) {
    Accumulator total = neutral(args);
    #pragma unroll 1
    for (index number = share.split * index(THREADS) + threadIdx.x; number < args.geometry.bands;
         number += args.geometry.splits.value * THREADS) {
        Accumulator of_band = neutral(args);
        Band(args, number).each_pack(args, [&](Map<LANES> &pack) { of_band = combine(args, of_band, fold_pack<false>(args, pack)); });
        total = combine(args, total, of_band);
    }
    return total;
}
%else
KILN_INLINE Accumulator fold_share(const Arguments &args, const Share &share) {
    const Geometry &geometry = args.geometry;
    const index start = share.start, head = share.head, packs = share.packs;
    const int threads = blockDim.x, tile = threads * UNROLL;

    Accumulator total = neutral(args);
    index first = index(share.split) * tile + threadIdx.x;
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

    if (LANES > 1 && share.split == 0 && threadIdx.x < geometry.length - packs * LANES) {
        Map<1> edge;
        edge.load(args, start + threadIdx.x + (threadIdx.x < head ? 0 : packs * LANES));
        total = combine(args, total, fold_pack(args, edge));
    }
    return total;
}
%end

// Gives thread 0 the block's total, in two rounds: within each warp, and then across the warps.
// This and `run` are loops, since each inlined copy of the user's code takes time to compile.
KILN_INLINE Accumulator fold_block(const Arguments &args, Accumulator total) {
    __shared__ Shared<Accumulator, THREADS / WARP> of_warps;
    const int warps = blockDim.x / WARP;
    #pragma unroll 1
    for (int round = 0;; round = afresh(1)) {
        total = fold_lanes(args, total, round ? warps : WARP);
        if (round)
            return total;
        if (threadIdx.x % WARP == 0)
            of_warps[threadIdx.x / WARP] = total;
        __syncthreads();
        if (threadIdx.x >= WARP)
            return total;
        total = of_warps[threadIdx.x & (warps - 1)];
    }
}

// One launch: the last block of a row to finish folds the row's partial results, in a fixed order.
KILN_INLINE void run(const Arguments &args) {
    const Share share(args.geometry);
    Accumulator total = fold_share(args, share);
    #pragma unroll 1
    for (int splits = args.geometry.splits.value;; splits = afresh(1)) {
        total = fold_block(args, total);
        if (splits == 1)
            break;
        Accumulator *partials = (Accumulator *)args.scratch.partials + share.row * splits;
        if (threadIdx.x == 0)
            partials[share.split] = total;
        if (!finishes_last(args.scratch.tickets + share.row, splits))
            return;
        total = neutral(args);
        #pragma unroll 1
        for (int k = threadIdx.x; k < splits; k += blockDim.x)
            total = combine(args, total, partials[k]);
    }
    if (threadIdx.x == 0)
        post_row(args, share.row, total);
}
%include kernels/cuda/entry.cu
