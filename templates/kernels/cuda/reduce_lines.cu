%# A reduction in which all rows share an array, as do a matrix times a vector, and every point with
%# every centre. A row is one line of the space, and belongs to a team of 1 << team_shift lanes, so its
%# place is found once. What belongs to the row is loaded once, and what rows share stays in the cache.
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
    const int length = row < geometry.rows ? geometry.length : 0;
    const int batched = UNROLL > 1 ? length & -(team * BATCH) : length;
    const Map<1>::At start = args.map_space.place<1>(row * length);
    Accumulator total = neutral(args);
    #pragma unroll 1
    for (int column = lane * LANES; column < batched;) {
        Accumulator of_chain = neutral(args);
        #pragma unroll 1
        for (const int end = min(column + team * CHAIN, batched); column < end; column += team * BATCH) {
            Map<LANES> packs[UNROLL];
            #pragma unroll
            for (int u = 0; u < UNROLL; u++)
                packs[u].load(args, args.map_space.along<LANES>(start, column + u * team * LANES));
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
