%# A reduction over all pairs, such as every point with every centre, which arithmetic bounds and not
%# memory. A thread takes a whole row, or where rows are few a team of 1 << team_shift lanes does. What
%# belongs to that row is then loaded once, and what all rows share is one load for a whole warp.
%include kernels/user_code.cu
constexpr int THREADS = ${threads}, UNROLL = ${unroll};
constexpr int CHAIN = 256; // elements that are folded on their own first, to bound rounding error

%include kernels/geometry.cuh

%include kernels/stages.cu
%include kernels/cuda/warp.cuh
%include kernels/cuda/fold.cuh
constexpr int BATCH = UNROLL * LANES;

KILN_INLINE void run(const Arguments &args) {
    const Geometry &geometry = args.geometry;
    const int team = 1 << geometry.team_shift, lane = threadIdx.x & (team - 1);
    const index row = (blockIdx.x * index(THREADS) + threadIdx.x) >> geometry.team_shift;
    const int length = row < geometry.rows ? geometry.length : 0, batched = length & -BATCH;
    const Map<1>::At start = args.map_space.place<1>(row * length);
    Accumulator total = neutral(args);
    #pragma unroll 1
    for (int column = lane * BATCH; column < batched;) {
        Accumulator of_chain = neutral(args);
        #pragma unroll 1
        for (const int end = min(column + team * CHAIN, batched); column < end; column += team * BATCH) {
            Map<LANES> packs[UNROLL];
            #pragma unroll
            for (int u = 0; u < UNROLL; u++)
                packs[u].load(args, args.map_space.along<LANES>(start, column + u * LANES));
            #pragma unroll
            for (int u = 0; u < UNROLL; u++)
                of_chain = combine(args, of_chain, fold_pack(args, packs[u]));
        }
        total = combine(args, total, of_chain);
    }
    #pragma unroll 1
    for (int column = batched + lane * LANES; UNROLL > 1 && column < length; column += team * LANES) {
        Map<LANES> pack;
        pack.load(args, args.map_space.along<LANES>(start, column));
        total = combine(args, total, fold_pack(args, pack));
    }
    total = fold_lanes(args, total, team);
    if (lane == 0 && length)
        post_row(args, row, total);
}
%include kernels/cuda/entry.cu
