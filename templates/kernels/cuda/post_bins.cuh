// The last launch. Each bin's `splits` partial results are folded by a `team` of threads, in a fixed order.
KILN_INLINE void post_bins(const Arguments &args) {
    const Geometry &geometry = args.geometry;
    const int team = geometry.team, member = threadIdx.x & (team - 1);
    const index bin = blockIdx.x * index(THREADS / team) + threadIdx.x / team;
    Accumulator total = neutral(args);
    #pragma unroll 1
    for (index split = member; bin < geometry.bins && split < geometry.splits; split += team)
        total = combine(args, total, ((const Accumulator *)args.buffers)[split * geometry.bins + bin]);
    total = fold_lanes(args, total, team);
    if (bin < geometry.bins && member == 0)
        post_row(args, bin, total);
}

