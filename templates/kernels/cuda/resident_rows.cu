%# A reduction that goes over its elements more than once, as a softmax does. A team of threads
%# loads a row into its registers, and keeps it there through every round and `each`. So memory is
%# read once, and since all of it is inlined, the compiler also keeps what two passes both compute.
%include kernels/user_code.cu
constexpr int THREADS = ${threads}, UNROLL = ${unroll}, ROWS = ${team_rows};

// There are `rows` of `length` elements. Packs start at the positions that are `head` past a
// multiple of LANES. A team prefetches the row that is `ahead` of its own.
%include kernels/geometry.cuh

%include kernels/stages.cu
%include kernels/cuda/warp.cuh
%include kernels/cuda/fold.cuh
%include kernels/cuda/team.cuh
// One thread's share of a row: up to UNROLL packs, and one of the elements around the packs.
//
// An expression's `map` has no effects. Where a thread has no element it runs on a stand-in, and its
// result is dropped: behind a branch, its values could not be kept for the next pass.
struct Share {
    static constexpr bool STANDS_IN = ${rounds?true}${!rounds?false};
    Map<LANES> packs[UNROLL];
    bool has_pack[UNROLL];
%if ragged
    Map<1> edge;
    bool has_edge;
%end

    template <int V> static KILN_INLINE void load_at(const Arguments &args, const Map<1>::At &start, int column, Map<V> &elements) {
%if straight_rows
        elements.load(args, args.map_space.along<V>(start, column));
%else
        elements.load(args, start.flat + column);
%end
    }

    KILN_INLINE void load(const Arguments &args, const Team &team, index row) {
        const Geometry &geometry = args.geometry;
        const bool exists = ${!team?true || }row < geometry.rows;
        const int length = geometry.length;
        const Map<1>::At start = args.map_space.place<1>(exists ? row * length : 0);
        const int head = ${ragged?(geometry.head - start.flat) & (LANES - 1)}${!ragged?0};
        const int count = unsigned(length - head) / LANES;
        #pragma unroll
        for (int u = 0; u < UNROLL; u++) {
            const int pack = team.rank + u * team.size;
            has_pack[u] = exists && pack < count;
            if (has_pack[u] || STANDS_IN)
                load_at(args, start, head + (pack < count ? pack : 0) * LANES, packs[u]);
        }
%if ragged
        has_edge = exists && team.rank < length - count * LANES;
        if (has_edge || STANDS_IN)
            load_at(args, start, !has_edge ? 0 : team.rank < head ? team.rank : team.rank + count * LANES, edge);
%end
        // While this row is worked on, memory would have nothing to do.
        if (geometry.ahead && row + geometry.ahead < geometry.rows)
            #pragma unroll
            for (int u = 0; u < UNROLL; u++)
                if (has_pack[u])
                    Map<LANES>::prefetch(args, packs[u].place.flat + geometry.ahead * length);
    }

    template <int R, int V>
    static KILN_INLINE Total<R> add(const Arguments &args, Total<R> total, Map<V> &elements, bool exists, const Row &known) {
%if rounds
        kiln_mapped<R> values[V];
        elements.each_lane(args, [&](int v) { values[v] = elements.template map_in<R>(args, v, known); });
        if (exists)
            elements.store(args);
        const Total<R> both = combine(args, total, kiln_fold(values));
        return exists ? both : total;
%else
        return exists ? combine(args, total, fold_pack(args, elements)) : total;
%end
    }

    template <int R> KILN_INLINE Total<R> fold(const Arguments &args, const Team &team, const Row &known) {
        const Total<R> none = neutral${rounds?<R>}(args);
        Total<R> total = none;
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            total = add<R>(args, total, packs[u], has_pack[u], known);
%if ragged
        total = add<R>(args, total, edge, has_edge, known);
%end
        return team.fold<R>(args, total, none);
    }
%if has_each

    template <int V> static KILN_INLINE void finish(const Arguments &args, Map<V> &elements, const Row &known) {
        elements.each_lane(args, [&](int v) { elements.each(args, v, known); });
        elements.store_late(args);
    }

    // No load can pass a store that may overlap it, so each pack's come before the last one's stores.
    KILN_INLINE void run_each(const Arguments &args, const Row &known) {
        #pragma unroll
        for (int u = 0; u <= UNROLL; u++) {
            if (u < UNROLL && (has_pack[u] || STANDS_IN))
                packs[u].load_late(args);
            if (u > 0 && has_pack[u - 1])
                finish(args, packs[u - 1], known);
        }
    %if ragged
        if (has_edge) {
            edge.load_late(args);
            finish(args, edge, known);
        }
    %end
    }
%end
};

KILN_INLINE void run(const Arguments &args) {
    const Team team;
    Share shares[ROWS];
    #pragma unroll
    for (int r = 0; r < ROWS; r++)
        shares[r].load(args, team, team.first_row + r * TEAMS);
    #pragma unroll
    for (int r = 0; r < ROWS; r++) {
        const index row = team.first_row + r * TEAMS;
        const bool exists = ${!team?true || }row < args.geometry.rows;
%if rounds
        Row known{};
        Post<1> result;
        result.load(args, exists ? row : 0);
    %for rounds
        result.post_in<${number}>(args, 0, shares[r].fold<${number}>(args, team, known), known);
    %end
        if (exists && team.rank == 0)
            result.store(args);
%else
        const Row known = shares[r].fold<0>(args, team, Row());
        if (exists && team.rank == 0)
            post_row(args, row, known);
%end
%if has_each
        shares[r].run_each(args, known);
%end
    }
}
%include kernels/cuda/entry.cu
