%# A keyed reduction into any number of bins, in a fixed order and with no atomics. It takes three launches.
%#  1. A block sorts a tile by bin and folds each bin's elements, which leaves a short list of records.
%#  2. A warp owns a band of bins, in one split of the results. It takes that band's records from the
%#     split's tiles in turn. No two records of a tile have the same bin, so its lanes never meet.
%#  3. The splits are folded, and `post` runs.
%include kernels/user_code.cu
constexpr int THREADS = ${threads}, UNROLL = ${unroll}, RADIX = 256;

// A bin's number has `digits` bytes, and `bands` of `band` bins cover them all. A tile has room for
// `pitch` records. Those at `records`, `starts` and `values` are offsets in the buffers.
%include kernels/geometry.cuh

%include kernels/stages.cu
%include kernels/cuda/warp.cuh
%include kernels/cuda/fold.cuh
%include kernels/cuda/radix.cuh
%include kernels/cuda/post_bins.cuh
struct Record {
    unsigned bin;
    Accumulator total;
};

KILN_INLINE Record *records_of(const Arguments &args, index tile) {
    return (Record *)(args.buffers + args.geometry.records) + tile * args.geometry.pitch;
}

// Where each band's records start in the tile, and where the last ends.
KILN_INLINE unsigned short *starts_of(const Arguments &args, index tile) {
    return (unsigned short *)(args.buffers + args.geometry.starts) + tile * (args.geometry.bands + 1);
}

// Sorting moves `bins` and `origins`, and the values stay where they are. An element that is left out
// gets the bin after the last.
struct Tile {
    unsigned bins[TILE];
    unsigned short origins[TILE];
    ${staged?Shared<Accumulator, TILE> values;}

    KILN_INLINE Accumulator &value(const Arguments &args, int origin) {
        return ${staged?values[origin]}${!staged?((Accumulator *)(args.buffers + args.geometry.values))[blockIdx.x * index(TILE) + origin]};
    }

    KILN_INLINE void load(const Arguments &args) {
        constexpr int BATCH = UNROLL % 4 ? 1 : 4;
        const index first = blockIdx.x * index(TILE), count = args.geometry.count - first;
        #pragma unroll 1
        for (int u = 0; u < UNROLL; u += BATCH) {
            Map<1> elements[BATCH];
            #pragma unroll
            for (int b = 0; b < BATCH; b++)
                if (slot_of(u + b) < count)
                    elements[b].load(args, first + slot_of(u + b));
            #pragma unroll
            for (int b = 0; b < BATCH; b++) {
                const int slot = slot_of(u + b);
                unsigned own = args.geometry.bins;
                if (slot < count)
                    elements[b].add_to_bins(args, [&](unsigned bin, Accumulator mapped) { own = bin, value(args, slot) = mapped; });
                bins[slot] = own, origins[slot] = slot;
            }
        }
    }

    KILN_INLINE void sort_by(int digit) {
        unsigned own[UNROLL], from[UNROLL], places[UNROLL];
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            own[u] = bins[slot_of(u)], from[u] = origins[slot_of(u)], places[u] = own[u] >> 8 * digit & (RADIX - 1);
        rank_tile(places, [](unsigned) {});
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            bins[places[u]] = own[u], origins[places[u]] = from[u];
        __syncthreads();
    }

    // The first slot from `low` up to `high` whose bin is no less than `bin`.
    KILN_INLINE int search(int low, int high, index bin) const {
        while (low < high)
            if (const int middle = (low + high) / 2; bins[middle] < bin)
                low = middle + 1;
            else
                high = middle;
        return low;
    }

    // Folds each run of one bin into its first slot, by joining ever longer stretches of the tile.
    KILN_INLINE void fold_runs(const Arguments &args) {
        #pragma unroll 1
        for (int stretch = 1; stretch < TILE; stretch *= 2) {
            #pragma unroll 1
            for (int seam = (2 * threadIdx.x + 1) * stretch; seam < TILE; seam += 2 * THREADS * stretch)
                if (const unsigned bin = bins[seam]; bin == bins[seam - 1] && bin < args.geometry.bins) {
                    Accumulator &total = value(args, origins[search(seam - stretch, seam - 1, bin)]);
                    total = combine(args, total, value(args, origins[seam]));
                }
            __syncthreads();
        }
    }

    KILN_INLINE void store(const Arguments &args) {
        __shared__ int of_warps[WARPS];
        const int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
        const unsigned no_bin = args.geometry.bins;
        unsigned own[UNROLL]; // where a run starts
        int in_warp = 0, place = 0, count = 0;
        #pragma unroll
        for (int u = 0; u < UNROLL; u++) {
            own[u] = slot_of(u) && bins[slot_of(u)] == bins[slot_of(u) - 1] ? no_bin : bins[slot_of(u)];
            in_warp += __popc(__ballot_sync(~0u, own[u] != no_bin));
        }
        if (lane == 0)
            of_warps[warp] = in_warp;
        __syncthreads();
        for (int k = 0; k < WARPS; k++)
            place += k < warp ? of_warps[k] : 0, count += of_warps[k];
        #pragma unroll
        for (int u = 0; u < UNROLL; u++) {
            const unsigned starting = __ballot_sync(~0u, own[u] != no_bin), to = place + __popc(starting & ((1u << lane) - 1));
            if (own[u] != no_bin)
                records_of(args, blockIdx.x)[to] = {bins[to] = own[u], value(args, origins[slot_of(u)])};
            place += __popc(starting);
        }
        __syncthreads();
        for (int band = threadIdx.x; band <= args.geometry.bands; band += THREADS)
            starts_of(args, blockIdx.x)[band] = search(0, count, band * args.geometry.band);
    }
};
extern __shared__ Tile tiles[];

KILN_INLINE void fold_band(const Arguments &args, int band, int split) {
    const Geometry &geometry = args.geometry;
    const int lane = threadIdx.x % WARP;
    Accumulator *totals = (Accumulator *)args.buffers + split * geometry.bins;
    for (index bin = band * geometry.band + lane; bin < (band + 1) * geometry.band && bin < geometry.bins; bin += WARP)
        totals[bin] = neutral(args);
    // Each lane looks up one tile, and has its records fetched while the warp works on earlier ones.
    #pragma unroll 1
    for (index first = split; first < geometry.tiles; first += WARP * geometry.splits) {
        int from = 0, to = 0;
        if (const index tile = first + lane * geometry.splits; tile < geometry.tiles) {
            from = starts_of(args, tile)[band], to = starts_of(args, tile)[band + 1];
            for (int k = from; k < to && k < from + WARP; k += (64 + sizeof(Record) - 1) / sizeof(Record))
                asm volatile("prefetch.global.L2 [%0];" : : "l"(records_of(args, tile) + k));
        }
        #pragma unroll 1
        for (unsigned left = __ballot_sync(~0u, from < to); left; left &= left - 1) {
            const int source = __ffs(left) - 1, start = from_lane(from, source), end = from_lane(to, source);
            __syncwarp();
            #pragma unroll 1
            for (int k = start + lane; k < end; k += WARP) {
                const Record record = records_of(args, first + source * geometry.splits)[k];
                totals[record.bin] = combine(args, totals[record.bin], record.total);
            }
        }
    }
}

KILN_INLINE void run(const Arguments &args) {
    const Geometry &geometry = args.geometry;
    if (geometry.pass == 2)
        return post_bins(args);
    if (geometry.pass == 1) {
        if (const int warp = blockIdx.x * WARPS + threadIdx.x / WARP, bands = geometry.bands; warp < bands * geometry.splits)
            fold_band(args, warp % bands, warp / bands);
        return;
    }
    Tile &tile = tiles[0];
    tile.load(args);
    #pragma unroll 1
    for (int digit = 0; digit < geometry.digits; digit++)
        tile.sort_by(digit);
    tile.fold_runs(args);
    tile.store(args);
}
%include kernels/cuda/entry.cu
