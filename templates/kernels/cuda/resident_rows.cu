%# A reduction that goes over its elements more than once, as a softmax does. A team of threads
%# loads a row into its registers, and keeps it there through every round and `each`. So memory is
%# read once, and since all of it is inlined, the compiler also keeps what two passes both compute.
%#
%# Code that kiln wrote itself `speculates`, in two ways that keep branches out of it. Where a thread
%# has no pack, it works on zeros and drops the result. And it may try a shortcut that is nearly
%# always right; in the rare case that the trial fails, the thread does that work again in full.
%include kernels/user_code.cu
constexpr int THREADS = ${threads}, UNROLL = ${unroll}, ROWS = ${team_rows};

// There are `rows` of `length` elements. Packs start at the positions that are `head` past a
// multiple of LANES. A block has about `share` positions, and prefetches those `ahead` of them.
%include kernels/geometry.cuh

%include kernels/stages.cu
%include kernels/cuda/warp.cuh
%include kernels/cuda/fold.cuh
%include kernels/cuda/team.cuh
// One thread's share of a row: up to UNROLL packs, and one of the elements around the packs.
struct Share {
    Map<1>::At start;
    int first_column, packs_left; // from its first pack on
    Map<LANES> packs[UNROLL];
%if ragged
    Map<1> edge;
    bool has_edge;
%end

    KILN_INLINE bool has_pack(int u) const { return ${filled?0}${!filled?u * STEP} < packs_left; }

    template <int V> KILN_INLINE typename Map<V>::At place_at(const Arguments &args, int column) const {
%if straight_rows
        return args.map_space.along<V>(start, column);
%else
        return args.map_space.place<V>(start.flat + column);
%end
    }

    KILN_INLINE Map<LANES>::At place_of_pack(const Arguments &args, int u) const {
%if straight_rows
        return args.map_space.along<LANES>(place_at<1>(args, first_column), u * STEP * LANES);
%else
        return place_at<LANES>(args, first_column + u * STEP * LANES);
%end
    }

    KILN_INLINE void load(const Arguments &args, const Team &team, index row, bool exists) {
        const int length = ${staged?UNROLL * LANES}${!staged?args.geometry.length};
        start = args.map_space.place<1>(row * length);
        const int head = ${ragged?(args.geometry.head - start.flat) & (LANES - 1)}${!ragged?0};
        const int count = unsigned(length - head) / LANES;
        first_column = head + team.first_pack * LANES;
        packs_left = exists ? ${filled?UNROLL * STEP}${!filled?count - team.first_pack} : 0;
        #pragma unroll
        for (int u = 0; u < UNROLL; u++) {
            packs[u].place = place_of_pack(args, u);
            ${speculates?packs[u].clear();}
            if (has_pack(u))
                packs[u].load(args, packs[u].place);
        }
%if ragged
        has_edge = exists && team.rank < length - count * LANES;
        if (has_edge)
            edge.load(args, place_at<1>(args, team.rank < head ? team.rank : team.rank + count * LANES));
%end
    }

    template <int R, int V> static KILN_INLINE Total<R> fold_one(const Arguments &args, Map<V> &elements, const Row &known) {
%if rounds
        kiln_mapped<R> values[V];
        elements.each_lane(args, [&](int v) { values[v] = elements.template map_in<R>(args, v, known); });
        elements.store(args);
        return kiln_fold(values);
%else
        return fold_pack(args, elements);
%end
    }

    template <int R> KILN_INLINE Total<R> fold_packs(const Arguments &args, const Row &known) {
        Total<R> total = neutral${rounds?<R>}(args);
%if speculates
        kiln_mapped<R> values[UNROLL * LANES];
        bool failed = false;
        #pragma unroll
        for (int u = 0; u < UNROLL; u++) {
            packs[u].trial = {true};
            packs[u].each_lane(args, [&](int v) { values[u * LANES + v] = packs[u].template map_in<R>(args, v, known); });
            failed |= packs[u].trial.failed;
            if (has_pack(u))
                packs[u].store(args);
        }
        if (has_pack(0))
            total = kiln_fold<LANES>(values, has_pack(UNROLL - 1) ? UNROLL : unsigned(packs_left + STEP - 1) / STEP);
        if (R > 0 && kiln_row::HAS_SHORTCUTS && failed) {
            total = neutral<R>(args);
            #pragma unroll 1
            for (int u = 0; u < UNROLL && has_pack(u); u++) {
                Map<LANES> again;
                again.load(args, place_of_pack(args, u));
                total = combine(args, total, fold_one<R>(args, again, known));
            }
        }
%else
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            if (has_pack(u))
                total = combine(args, total, fold_one<R>(args, packs[u], known));
%end
        return total;
    }

    template <int R> KILN_INLINE void run_round(const Arguments &args, const Team &team, index row, bool exists, Row &known) {
        Total<R> total = fold_packs<R>(args, known);
%if ragged
        if (has_edge)
            total = combine(args, total, fold_one<R>(args, edge, known));
%end
        team.finish<R>(args, total, neutral${rounds?<R>}(args), known, [&](Total<R> of_row, bool stores) {
%if rounds
            Post<1> result;
            result.load(args, exists ? row : 0);
            result.post_in<R>(args, 0, of_row, known);
            if (R == ${round_count} - 1 && exists && stores)
                result.store(args);
%else
            known = of_row;
            if (exists && stores)
                post_row(args, row, of_row);
%end
        });
    }
%if has_each

    // False if a trial failed, and nothing was stored.
    template <int V> static KILN_INLINE bool finish(const Arguments &args, Map<V> &elements, const Row &known) {
        elements.each_lane(args, [&](int v) { elements.each(args, v, known); });
    %if speculates
        if (elements.trial.failed)
            return false;
    %end
        elements.store_late(args);
        return true;
    }

    KILN_INLINE void run_each(const Arguments &args, const Row &known) {
        unsigned${staged? long long} failed = 0; // a bit for each pack
        static_assert(UNROLL <= 8 * sizeof failed);
        // The compiler cannot move a load above a store, so pack u is loaded before pack u - 1 is stored.
        #pragma unroll
        for (int u = 0; u <= UNROLL; u++) {
            if (u < UNROLL && has_pack(u))
                packs[u].load_late(args);
            if (u > 0 && has_pack(u - 1)) {
                ${speculates?packs[u - 1].trial = {true};}
                failed |= decltype(failed)(!finish(args, packs[u - 1], known)) << (u - 1);
            }
        }
    %if speculates
        #pragma unroll 1
        for (; kiln_row::HAS_SHORTCUTS && failed; failed &= failed - 1) {
            Map<LANES> again;
            again.load(args, place_of_pack(args, __ffs${staged?ll}(failed) - 1));
            again.load_late(args);
            finish(args, again, known);
        }
    %end
    %if ragged
        if (has_edge) {
            edge.load_late(args);
            finish(args, edge, known);
        }
    %end
    }
%end
};

// While a block works on its rows, memory would have nothing to do.
KILN_INLINE void prefetch_ahead(const Arguments &args) {
%if has_each
#if __CUDA_ARCH__ >= 900
    const Geometry &geometry = args.geometry;
    const index next = blockIdx.x * geometry.share + geometry.ahead;
    if (threadIdx.x == 0 && geometry.ahead && next + geometry.share <= geometry.rows * geometry.length)
        Map<LANES>::prefetch_run(args, next, geometry.share);
#endif
%end
}

KILN_INLINE void ${staged?run_rows}${!staged?run}(const Arguments &args) {
    const Geometry &geometry = args.geometry;
    const Team team;
    ${cluster?open_cluster();}
    Share shares[ROWS];
    #pragma unroll
    for (int r = 0; r < ROWS; r++) {
        const index row = team.first_row + r * TEAMS;
        shares[r].load(args, team, row, ${!team?true || }row < geometry.rows);
    }
    ${!staged?prefetch_ahead(args);}
    ${cluster?await_cluster();}
    #pragma unroll
    for (int r = 0; r < ROWS; r++) {
        const index row = team.first_row + r * TEAMS;
        const bool exists = ${!team?true || }row < geometry.rows;
        Row known{};
%for rounds
        shares[r].run_round<${number}>(args, team, row, exists, known);
%end
%if !rounds
        shares[r].run_round<0>(args, team, row, exists, known);
%end
%if has_each
        shares[r].run_each(args, known);
%end
    }
}
%if staged

    %include kernels/cuda/staging.cuh
%end
%include kernels/cuda/entry.cu
