// Calls add(bin, value) for this thread's elements. The blocks take the tiles in turn, and packs start
// at position `head`.
template <class F> KILN_INLINE void bin_share(const Arguments &args, F add) {
    const index count = args.geometry.count, head = args.geometry.head, packs = (unsigned long long)(count - head) / LANES;
    index first = blockIdx.x * index(THREADS * UNROLL) + threadIdx.x;
    #pragma unroll 1
    for (; first + (UNROLL - 1) * THREADS < packs; first += gridDim.x * index(THREADS * UNROLL)) {
        Map<LANES> elements[UNROLL];
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            elements[u].load(args, head + (first + u * THREADS) * LANES);
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            elements[u].add_to_bins(args, add);
    }
    // What is left goes singly: the packs of the last tile, and the elements on either side of the packs.
    const int left = first < packs ? (int(packs - first) + THREADS - 1) / THREADS * LANES : 0;
    const bool has_edge = blockIdx.x == 0 && threadIdx.x < count - packs * LANES;
    #pragma unroll 1
    for (int k = 0; k < left + has_edge; k++) {
        Map<1> one;
        one.load(args, k < left ? head + (first + k / LANES * THREADS) * LANES + k % LANES
                                : threadIdx.x + (threadIdx.x < head ? 0 : packs * LANES));
        one.add_to_bins(args, add);
    }
}

