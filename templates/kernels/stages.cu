%# The glue between the user's functions and a skeleton, which has already declared Geometry.
%#
%# `Arguments` is what the host passes at launch. A stage with positions becomes a struct, Map<V> or
%# Post<V>, that holds a pack of V elements of each operand. A skeleton calls its `load`, runs the
%# user's code for each lane, and calls `store`, so it need know nothing of the user's parameters.
%# The operator and its neutral have no position, and become the functions `combine` and `neutral`.
%if accumulator
using Accumulator = kiln_accumulator;
    %if rounds
// Each round has an accumulator of its own, and adds to what is known of a row.
constexpr int ROUND = ${round};
template <int R> using Total = kiln_total<R>;
using Row = kiln_row;
static_assert(
        %for rounds
    sizeof(Total<${number}>) == ${size} &&
        %end
    sizeof(Row) == ${row_size}, "kiln sized its accumulators differently");
    %elif has_each
template <int> using Total = Accumulator;
using Row = Accumulator;
    %end

%end
%if has_post
struct Scratch {
    void *partials;
    unsigned *tickets;
    unsigned long long *tagged, epoch;
};

%end
struct Arguments {
    Geometry geometry;
%if has_post
    Scratch scratch;
%end
%if has_buffers
    char *buffers, *counts; // from one launch to the next; the counts start at zero
%end
%if keeps_rows
    // What one pass leaves for the launch of the next.
    Operand<Row, Row, Transfer::each, Step::${row_step?${row_step}}${!row_step?dense}, ${row_ndim}> rows;
%end
%if reports
    FaultSink sink;
%end
%for stages
    alignas(8) index ${stage}_n;
    %if has_space
    Space<${ndim}, ${offset}, ${whole_rows}> ${stage}_space;
        %if i_step
    Counter<Step::${i_step}, ${ndim}> ${stage}_i;
        %end
        %if j_step
    Counter<Step::${j_step}, ${ndim}> ${stage}_j;
        %end
        %if axes
    Axes<${axes}> ${stage}_axes;
        %end
        %for coordinates
            %if is_used
    Counter<Step::${step}, ${ndim}${band_step?, Step::${band_step}}> ${stage}_coordinate${axis};
            %end
        %end
    %end
    %if has_proofs
    Interior ${stage}_interior;
    %end
    %if has_middle
    Middle ${stage}_middle;
    %end
    %for operands
        %if scalar
    alignas(8) alignas(${stored}) ${stored} ${field};
        %elif as_array
    Array<${!written?const }${stored}, ${indexed_ndim}, ${indexed_dense}> ${field};
            %if has_snapshot
    Snapshot<${stored}> ${field}_snapshot;
            %end
        %elif pointer
    ${!written?const }${stored} *${field};
        %elif ranked
    Ranked<Operand<${stored}, ${value}, Transfer::each, Step::${step}, ${ndim}>> ${field};
        %else
    Operand<${stored}, ${value}, Transfer::${transfer}, Step::${step}, ${ndim}${band_step?, Step::${band_step}}> ${field};
        %end
        %if with_neighbours
    Grid<${axes}> ${field}_grid;
        %end
    %end
%end
};
static_assert(sizeof(Arguments) == ${arguments_size}, "kiln packed its arguments differently");

%if has_where
    %if reduction
KILN_INLINE Accumulator neutral(const Arguments &args);

    %end
%end
%for stages
    %if has_space
// V neighbouring elements of every array that ${purpose} uses.
template <int V> struct ${Stage} {
    using At = Place<${ndim}, ${offset}, V>;
    At place;
        %if ranks
            %if !is_map
    index rank;
            %end
        %end
        %if has_checks
    Checker checker;
        %end
        %if has_middle
    bool in_middle = false;
        %end
        %if rounds
    kiln_trial trial = {};
    kiln_memo memo[V] = {};
        %end
        %for operands
            %if as_words
    Words<V * sizeof(${stored})> ${name}_;
            %elif in_register
    Pack<${value}, V> ${name}_;
            %end
        %end

    static KILN_INLINE const auto &space(const Arguments &args) { return args.${stage}_space; }

    KILN_INLINE void load(const Arguments &args, const At &at) {
        place = at;
        %for operands
            %if loaded
        args.${field}${ranked?.at(rank)}.load(place, ${name}_);
            %end
        %end
    }

    KILN_INLINE void load(const Arguments &args, index position) {
        load(args, args.${stage}_space.place<V>(position));
    }

        %if prefetches
        %if is_map
    static KILN_INLINE void prefetch(const Arguments &args, index position) {
        const At at = args.${stage}_space.place<V>(position);
            %for operands
                %if prefetched
        asm volatile("prefetch.global.L2 [%0];" : : "l"(&args.${field}.element(at, 0)));
                %end
            %end
    }

        %end
        %end
        %if axes
    KILN_INLINE Coordinates<${axes}> coordinates(const Arguments &args, int v) const {
        return {{
            %for coordinates
            ${is_used?args.${stage}_coordinate${axis}.at(place, v)}${!is_used?0},
            %end
        }};
    }
            %if has_neighbours

    KILN_INLINE Centre<${axes}> centre(const Arguments &args, int v) const {
        return {coordinates(args, v), coordinates(args, 0), v, V == LANES, ${has_middle?in_middle}${!has_middle?false}};
    }
            %end

        %end
    // In the interior, subscripts that the host has proven need no checks, and neighbours no edges.
    static constexpr bool HAS_INTERIOR = ${has_proofs} || ${has_middle};

    static KILN_INLINE bool is_interior(const Arguments &args, const At &at, int v) {
        %if has_middle
        if (!args.${stage}_middle.has(at.at[0][${ndim} - 1] + v))
            return false;
        %end
        %if proven_by_i
        return args.${stage}_interior.has(args.${stage}_i.at(at, v));
        %else
        return ${has_proofs?args.${stage}_interior.count}${!has_proofs?HAS_INTERIOR};
        %end
    }
        %if cpu

    // How many of the `length` positions from `at` come before the middle of the row starts or ends.
    static KILN_INLINE index cut_at_middle(const Arguments &args, const At &at, index length) {
        return ${has_middle?args.${stage}_middle.cut(at.at[0][${ndim} - 1], length)}${!has_middle?length};
    }
        %end
        %if accumulator

    static KILN_INLINE bool is_interior_total(const Arguments &args, const Accumulator &total) {
        return ${proven_by_totals?args.${stage}_interior.has_total(total)}${!proven_by_totals?true};
    }
        %end

    KILN_INLINE void set_interior(bool inside) { ${has_proofs?checker.in_interior = inside; }${has_middle?in_middle = inside; }}

        %if cuda
    // Calls `visit` for each lane. A pack in the interior runs a second copy of the user's code.
    template <class F> KILN_INLINE void each_lane(const Arguments &args, F visit, bool inside = true) {
            %if has_interior
        inside &= V == LANES;
        #pragma unroll
        for (int v = 0; v < V; v += (${whole_rows} || ${has_middle}) && V > 1 ? V - 1 : 1)
            inside &= is_interior(args, place, v);
        set_interior(inside);
        if (inside) {
                %if has_middle
            place.straighten();
                %end
                %if proven_by_i
            // This stops the compiler from sharing i with the checked copy. It can then see where
            // two lanes load the same element, as in a stencil.
            asm volatile("" : "+l"(place.flat));
                %end
            #pragma unroll
            for (int v = 0; v < V; v++)
                visit(v);
            return;
        }
            %end
        #pragma unroll
        for (int v = 0; v < V; v++)
            visit(v);
    }

        %end
    // Ends the work on these elements.
    KILN_INLINE void store(const Arguments &args) {
        %if has_checks
        if (__builtin_expect(checker.site, 0))
            report(args);
        %end
        %for operands
            %if stores
        args.${field}${ranked?.at(rank)}.store(place, ${name}_);
            %end
        %end
    }
        %if is_map
            %if fuses_passes

                %if cuda
    // Has the L2 cache fetch the arrays that stream, for `count` positions. It needs sm_90.
    static KILN_INLINE void prefetch_run(const Arguments &args, index position, unsigned count) {
                    %for operands
                        %if streams
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;"
                     : : "l"(index(args.${field}.data + position) & -16), "r"(count * unsigned(sizeof(${stored})) & -16));
                        %end
                    %end
    }

    KILN_INLINE void clear() {
                    %for operands
                        %if loaded
        ${name}_ = {};
                        %end
                    %end
    }

                %end
    // What `each` loads and stores besides.
    KILN_INLINE void load_late(const Arguments &args) {
                %for operands
                    %if loaded_late
        args.${field}.load(place, ${name}_);
                    %end
                %end
    }

    KILN_INLINE void store_late(const Arguments &args) {
                %if has_checks
        if (__builtin_expect(checker.site, 0))
            report(args);
                %end
                %for operands
                    %if stores_late
        args.${field}.store(place, ${name}_);
                    %end
                %end
    }
            %end
        %end
        %if has_checks

    KILN_INLINE void report(const Arguments &args) const {
        index at = -1;
        ${cuda?#pragma unroll}
        for (int v = 0; v < V; v++)
            at = v == checker.lane ? args.${stage}_i.at(place, v) : at;
            %include kernels/report.cu
    }
        %end
        %for calls

            %if is_lambda
    template <class F> KILN_INLINE void operation(const Arguments &args, int v, F &user) {
            %elif by_round
    template <int R> KILN_INLINE auto ${function}_in(const Arguments &args, int v, ${is_post?Total<R> a, }${!is_post?const }Row &row) {
            %elif is_each
    KILN_INLINE void each(const Arguments &args, int v, const Row &row) {
            %elif is_post
    KILN_INLINE void post(const Arguments &args, int v${accumulator?, Accumulator a}${scan?, Accumulator before}) {
                %if keeps_rows
        args.rows.data[place.flat + v] = a;
                %end
            %else
    KILN_INLINE ${result} ${function}(const Arguments &args, int v) {
                %if is_filtered
        if (!where(args, v))
            return neutral(args);
                %end
            %end
            %if has_checks
        checker.start_lane(v);
            %end
        return ${is_lambda?user}${!is_lambda?kiln_${function}}${by_round?<R>}(
            %include kernels/arguments.cu
            ${is_post?${accumulator?a, }}${with_rank?rank, }${with_before?before, }${by_round?row, }${is_each?row, }${rounds?${is_map?trial, memo[v], }}${i});
    }
        %end
        %include kernels/passes.cuh
        %if has_bins
            %if is_map
                %include kernels/bins.cuh
            %end
        %end
        %if ranks
            %if !is_map
                %include kernels/ranks.cuh
            %end
        %end
};

    %else
        %for calls
            %if by_round
template <int kiln_round = ROUND>
            %end
KILN_INLINE ${total} ${function}(const Arguments &args${is_combine?, ${total} a, ${total} b}) {
            %if has_checks
    Checker checker;
            %end
    const auto result = kiln_${function}${by_round?<kiln_round>}(
            %include kernels/arguments.cu
            ${is_combine?a, b}${is_neutral?0});
            %if has_checks
    if (const index at = -1; __builtin_expect(checker.site, 0)) {
                %include kernels/report.cu
    }
            %end
            %if !saturates
    return result;
            %elif tries_operator
    // A neutral that does not fit may be meant to saturate (INT_MAX for an int8) or to wrap (~0 for
    // an unsigned type). The saturated value wins if the operator treats it as neutral.
    const Accumulator nearest = result.nearest, wrapped = result.wrapped;
    if (nearest == wrapped)
        return wrapped;
    return combine(args, nearest, wrapped) == wrapped && combine(args, wrapped, nearest) == wrapped ? nearest : wrapped;
            %else
    return result.wrapped;
            %end
}

        %end
    %end
%end
%if tests_operator
    %include kernels/operator_test.cuh
%end
%for worker
template <class Elements> KILN_INLINE void work(const Arguments &args, Elements elements) {
    %if has_checks
    Checker checker;
    %end
    kiln_worker(
    %include kernels/arguments.cu
            elements);
    %if has_checks
    if (const index at = -1; __builtin_expect(checker.site, 0)) {
        %include kernels/report.cu
    }
    %end
}

%end
