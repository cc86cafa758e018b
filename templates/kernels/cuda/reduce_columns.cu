%# A reduction down columns. Neighbouring threads take neighbouring columns, so loads are coalesced.
%# Each thread folds some rows of its columns in registers, and the block then folds those totals in
%# shared memory. Several blocks may share a tall strip of columns.
%include kernels/user_code.cu
constexpr int THREADS = ${threads}, UNROLL = ${unroll};
constexpr int CHAIN = 16; // steps that are folded on their own first, to bound rounding error

%include kernels/cuda/strips.cuh
%include kernels/stages.cu
%include kernels/cuda/warp.cuh
%include kernels/cuda/split.cuh
struct Totals {
    Accumulator lane[LANES];

    KILN_INLINE void clear(const Arguments &args) {
        #pragma unroll
        for (int v = 0; v < LANES; v++)
            lane[v] = neutral(args);
    }
    KILN_INLINE void add(const Arguments &args, Totals other) {
        #pragma unroll
        for (int v = 0; v < LANES; v++)
            lane[v] = combine(args, lane[v], other.lane[v]);
    }
};

// This thread's share of its columns.
KILN_INLINE Totals fold_share(const Arguments &args, const Column &column) {
    const index length = column.exists ? args.geometry.length : 0;
    const int down = args.geometry.down;
    index row = index(column.part) * down * UNROLL + column.y;
    Totals totals;
    totals.clear(args);
    #pragma unroll 1
    while (row < length) {
        Totals of_chain;
        of_chain.clear(args);
        #pragma unroll 1
        for (int link = 0; link < CHAIN && row < length; link++) {
            const int left = length - row < THREADS * UNROLL ? length - row : THREADS * UNROLL;
            Map<LANES> elements[UNROLL];
            #pragma unroll
            for (int u = 0; u < UNROLL; u++)
                if (u * down < left)
                    elements[u].load(args, column.top + (row + u * down) * column.step);
%if rounds
            // A column's elements are folded together where all are there, which may be cheaper.
            if (UNROLL > 1 && (UNROLL - 1) * down < left) {
                kiln_mapped<ROUND> values[LANES][UNROLL];
                #pragma unroll
                for (int u = 0; u < UNROLL; u++) {
                    elements[u].each_lane(args, [&](int v) { values[v][u] = elements[u].mapped(args, v); });
                    elements[u].store(args);
                }
                #pragma unroll
                for (int v = 0; v < LANES; v++)
                    of_chain.lane[v] = combine(args, of_chain.lane[v], kiln_fold(values[v]));
            } else
%end
            #pragma unroll
            for (int u = 0; u < UNROLL; u++)
                if (u * down < left) {
                    elements[u].each_lane(args, [&](int v) {
                        of_chain.lane[v] = combine(args, of_chain.lane[v], elements[u].map(args, v));
                    });
                    elements[u].store(args);
                }
            row += args.geometry.splits * down * UNROLL;
        }
        totals.add(args, of_chain);
    }
    return totals;
}

// Gives the threads of the top row their columns' totals.
KILN_INLINE void fold_down(const Arguments &args, const Column &column, Totals &totals) {
    __shared__ Shared<Totals, THREADS> of_threads;
    #pragma unroll 1
    for (int rows = args.geometry.down; rows > 1;) {
        const int kept = (rows + 1) / 2;
        if (column.y >= kept && column.y < rows)
            of_threads[threadIdx.x] = totals;
        __syncthreads();
        if (column.y + kept < rows)
            totals.add(args, of_threads[threadIdx.x + kept * int(args.geometry.across.value)]);
        rows = kept;
    }
}

// One launch: the last block of a strip to finish folds its partial results, in a fixed order.
KILN_INLINE void run(const Arguments &args) {
    const Geometry &strips = args.geometry;
    const int splits = args.geometry.splits;
    const Column column(strips);
    Totals totals = fold_share(args, column);
    fold_down(args, column, totals);
    if (splits > 1) {
        Totals *partials = (Totals *)args.scratch.partials + column.pack;
        if (column.exists && column.y == 0)
            partials[column.part * strips.all_packs] = totals;
        if (!finishes_last(args.scratch.tickets + column.strip, splits))
            return;
        totals.clear(args);
        #pragma unroll 4
        for (int k = column.exists ? column.y : splits; k < splits; k += strips.down)
            totals.add(args, partials[k * strips.all_packs]);
        fold_down(args, column, totals);
    }
    if (column.exists && column.y == 0) {
        Post<LANES> results;
        results.load(args, column.pack * LANES);
        #pragma unroll
        for (int v = 0; v < LANES; v++)
            results.post(args, v, totals.lane[v]);
        results.store(args);
    }
}
%include kernels/cuda/entry.cu
