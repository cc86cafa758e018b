%include kernels/user_code.cu
constexpr int THREADS = ${threads}, UNROLL = ${unroll};

// Packs start at `head`, where memory is aligned. The few positions before and after go one by one.
%include kernels/geometry.cuh

%include kernels/stages.cu
// The grid covers the packs once. Every load is issued before the first is needed.
KILN_INLINE void run(const Arguments &args) {
    const Geometry &geometry = args.geometry;
    const index first = blockIdx.x * index(THREADS * UNROLL) + threadIdx.x;

    Map<LANES> packs[UNROLL];
%if has_neighbours
    // The user's code has loads of its own, which no branch or store may hold back.
    if (first + (UNROLL - 1) * THREADS < geometry.packs) {
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            packs[u].load(args, geometry.head + (first + u * THREADS) * LANES);
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            packs[u].each_lane(args, [&](int v) { packs[u].operation(args, v); });
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            packs[u].store(args);
    } else if (UNROLL > 1) {
        #pragma unroll 1
        for (index pack = first; pack < geometry.packs; pack += THREADS) {
            packs[0].load(args, geometry.head + pack * LANES);
            packs[0].each_lane(args, [&](int v) { packs[0].operation(args, v); });
            packs[0].store(args);
        }
    }
%else
    #pragma unroll
    for (int u = 0; u < UNROLL; u++)
        if (first + u * THREADS < geometry.packs)
            packs[u].load(args, geometry.head + (first + u * THREADS) * LANES);
    #pragma unroll
    for (int u = 0; u < UNROLL; u++)
        if (first + u * THREADS < geometry.packs) {
            packs[u].each_lane(args, [&](int v) { packs[u].operation(args, v); });
            packs[u].store(args);
        }
%end

    const index packed = geometry.packs * LANES;
    if (LANES > 1 && first < geometry.count - packed) {
        Map<1> edge;
        edge.load(args, first < geometry.head ? first : first + packed);
        edge.operation(args, 0);
        edge.store(args);
    }
}
%include kernels/cuda/entry.cu
