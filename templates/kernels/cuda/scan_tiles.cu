%# A scan in one launch, which reads its input from global memory once. Each block takes a tile:
%#   1. It runs `map`, with coalesced loads, and keeps the results in shared memory.
%#   2. Each thread totals a stretch of consecutive items, and the block scans those totals.
%#   3. It publishes the tile's total, and learns that of the earlier tiles; see look_back.cuh.
%#   4. Each thread scans its stretch in place, now that it knows the total before it.
%#   5. It runs `post` on the totals, with coalesced stores.
%include kernels/user_code.cu
constexpr int THREADS = ${threads}, MAP_UNROLL = ${unroll}, POST_UNROLL = ${post_unroll};

// The positions make a matrix of `rows` by `inner`, which is scanned downwards and restarts every
// `length` rows; a flat scan has one column. A block takes a tile of `tile_rows` by `width`, and
// each thread scans a `stretch` of one of its columns.
//   strips, tiles   how many tiles lie across the matrix, and down it
//   step            the positions from one of a thread's packs to its next
//   tiles_ahead     how far ahead the tile is that a block prefetches; 0 for none
//   tree_words      the words in one look-back tree
//   pitch           the words from one node of a tree to the next
//   pause           the nanoseconds between two polls of a node
//   period          `length`, capped at more than a tile's rows so that it fits an int
%include kernels/geometry.cuh

%include kernels/stages.cu
%include kernels/item.cuh
%include kernels/cuda/warp.cuh
%include kernels/cuda/look_back.cuh
constexpr int WARPS = THREADS / WARP, MOST_WIDTH = ${columns?64}${!columns?1};

// The mapped elements wait in shared memory, which holds more of them than registers could.
extern __shared__ Words<16> tile_memory[];

struct Tile {
    int number, strip;
    int rows, width, columns; // the last strip has fewer columns than its width
    index first;              // the position of its first element
    // No tile before `first_needed` affects this one. Row r restarts if (phase + r) % period is 0.
    int first_needed, phase;
    Accumulator *values;
    bool *starts;

    KILN_INLINE Tile(const Geometry &geometry) {
%if columns
        number = geometry.strips.quotient(int(blockIdx.x));
        strip = blockIdx.x - number * int(geometry.strips.value);
        width = geometry.width.value;
        const index left = index(strip) * width, inner = geometry.inner;
        columns = inner - left < width ? inner - left : width;
%else
        number = blockIdx.x, strip = 0, width = columns = 1;
        const index left = 0, inner = 1;
%end
        const index top = number * geometry.tile_rows;
        rows = geometry.rows - top < geometry.tile_rows ? geometry.rows - top : geometry.tile_rows;
        first = top * inner + left;
        first_needed = phase = 0;
%if by_rows
        const index passed = geometry.length.remainder(top), to_go = geometry.length.value - passed;
        first_needed = passed > geometry.tile_rows ? 0 : number - (passed > 0);
        phase = !passed ? 0 : geometry.period.value - (to_go < geometry.tile_rows ? to_go : geometry.tile_rows);
%end
        values = (Accumulator *)tile_memory;
        starts = (bool *)(values + int(geometry.tile_rows) * width);
    }

    KILN_INLINE int row_of(const Geometry &geometry, int slot) const {
        return ${columns?geometry.width.quotient(slot)}${!columns?slot};
    }

    KILN_INLINE Item item(int slot, bool starts_row) const {
%if has_segment
        return {values[slot], starts[slot] || starts_row};
%else
        return {values[slot]${segmented?, starts_row}};
%end
    }
};

// Loads a Stage for every pack of the tile, and calls `use` with it and the slot of its first
// element. Neighbouring threads take neighbouring packs, so the accesses are coalesced.
template <template <int> class Stage, int UNROLL, bool PREFETCHES, class F>
KILN_INLINE void each_pack(const Arguments &args, const Tile &tile, F use) {
    constexpr int STRIDE = THREADS * LANES;
    const Geometry &geometry = args.geometry;
    const int slots = tile.rows * tile.width, packed = slots & -LANES;
    int slot = threadIdx.x * LANES;
%if columns
    const int row = tile.row_of(geometry, slot), column = slot - row * tile.width;
    if (column >= tile.columns)
        return;
    index position = tile.first + row * geometry.inner + column;
    const index step = geometry.step;
%else
    index position = tile.first + slot;
    const index step = STRIDE;
%end
    // A block loads nothing while it looks back, so it prefetches a later tile into the L2 cache.
    const bool prefetches = PREFETCHES && geometry.tiles_ahead && tile.number + geometry.tiles_ahead < geometry.tiles - 1;
    const index ahead = geometry.tiles_ahead * geometry.tile_rows * geometry.inner;
    #pragma unroll 1
    for (; slot < packed; slot += UNROLL * STRIDE, position += UNROLL * step) {
        Stage<LANES> packs[UNROLL] = {};
        #pragma unroll
        for (int u = 0; u < UNROLL; u++) {
            // A checked pack needs its place until it reports, and computing that outside the `if`
            // saves registers. But with columns, where `step` is no constant, it would make the
            // compiler split the wide stores.
            if constexpr (${checked} && !${columns})
                packs[u].place = Stage<LANES>::space(args).template place<LANES>(position + u * step);
            if (slot + u * STRIDE < packed)
                packs[u].load(args, position + u * step);
        }
        if (prefetches)
            #pragma unroll
            for (int u = 0; u < UNROLL; u++)
                if (slot + u * STRIDE < packed)
                    Map<LANES>::prefetch(args, position + u * step + ahead);
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            if (slot + u * STRIDE < packed)
                use(packs[u], slot + u * STRIDE);
    }
    if (LANES > 1 && threadIdx.x < slots - packed) {
        Stage<1> edge;
        edge.load(args, tile.first + packed + threadIdx.x);
        use(edge, packed + threadIdx.x);
    }
}

template <int V> KILN_INLINE void map_pack(const Arguments &args, const Tile &tile, Map<V> &elements, int slot) {
    elements.each_lane(args, [&](int v) {
        const Item item = item_of(args, elements, v, false);
        tile.values[slot + v] = item.value;
%if has_segment
        tile.starts[slot + v] = item.restarts;
%end
    });
    elements.store(args);
}

// The tile now holds inclusive totals. If `post` uses no `before`, the compiler drops `befores`.
template <int V>
KILN_INLINE void post_pack(const Arguments &args, const Tile &tile, Item *above, Post<V> &results, int slot) {
    Accumulator totals[V], befores[V];
    bool inside = true;
    #pragma unroll
    for (int v = 0; v < V; v++) {
        const int at = slot + v;
        totals[v] = tile.values[at];
        befores[v] = ${!columns?v ? totals[v - 1] : }at < tile.width ? above[at].value : tile.values[at - tile.width];
%if segmented
        const int phase = args.geometry.period.remainder(tile.phase + tile.row_of(args.geometry, at));
        if (tile.item(at, ${by_rows?phase == 0}${!by_rows?false}).restarts)
            befores[v] = neutral(args);
%end
        inside &= results.is_interior_total(args, totals[v]) && results.is_interior_total(args, befores[v]);
    }
    results.each_lane(args, [&](int v) { results.post(args, v, totals[v], befores[v]); }, inside);
    results.store(args);
}

// The rows of one column that a thread scans. Their number is odd, and with several columns it is
// one less than a power of two. That keeps the threads of a warp clear of bank conflicts.
struct Stretch {
    int x, y, top, rows;

    KILN_INLINE Stretch(const Geometry &geometry, const Tile &tile) {
        y = tile.row_of(geometry, threadIdx.x);
        x = threadIdx.x - y * tile.width;
        top = y * int(geometry.stretch);
        rows = x < tile.columns ? min(tile.rows - top, int(geometry.stretch)) : 0;
    }

    // Joins its items to `running`, and with STORES leaves each total in the item's place.
    template <bool STORES> KILN_INLINE Item fold(const Arguments &args, const Tile &tile, Item running) const {
        const int period = args.geometry.period.value;
        int slot = top * tile.width + x, to_start = period - 1 - args.geometry.period.remainder(tile.phase + top + period - 1);
        auto take = [&](auto &items) {
            #pragma unroll
            for (int k = 0; k < sizeof items / sizeof(Item); k++) {
                items[k] = tile.item(slot + k * tile.width, ${by_rows?to_start == 0}${!by_rows?false});
                to_start = (to_start ? to_start : period) - 1;
            }
            #pragma unroll
            for (Item &item : items) {
                running = join(args, running, item);
                if (STORES)
                    tile.values[slot] = running.value;
                slot += tile.width;
            }
        };
        // A batch is read before any of it is stored, so that the reads overlap.
        constexpr int BATCH = sizeof(Accumulator) <= 16 ? 4 : 1;
        Item batch[BATCH], one[1];
        int left = rows;
        #pragma unroll 1
        for (; left >= BATCH; left -= BATCH)
            take(batch);
        #pragma unroll 1
        for (; BATCH > 1 && left > 0; left--)
            take(one);
        return running;
    }
};

// Gives each thread the total of the stretches above its own, and `of_tile` that of each column.
KILN_INLINE Item scan_stretches(const Arguments &args, const Tile &tile, const Stretch &stretch, Item own, Item *of_tile) {
    // The board has a row for each warp. In a tile wider than a warp, each row of threads has one.
    __shared__ Shared<Item, ${columns?THREADS + MOST_WIDTH}${!columns?WARPS}> board;
    const int lane = threadIdx.x % WARP, width = tile.width;
    const int row = width <= WARP ? threadIdx.x / WARP : stretch.y, rows = width <= WARP ? WARPS : THREADS / width;
%if columns
    #pragma unroll 1
    for (int distance = width; distance < WARP; distance *= 2) {
        const Item earlier = from_lane(own, lane - distance);
        if (lane >= distance)
            own = join(args, earlier, own);
    }
%else
    own = scan_lanes(args, own);
%end
    const Item in_warp = from_lane(own, lane - width);
    if (lane >= WARP - width)
        board[row * width + stretch.x] = own;
    __syncthreads();

    Item before = nothing(args);
    #pragma unroll 4
    for (int k = 0; k < row; k++)
        before = join(args, before, board[k * width + stretch.x]);
    if (row == rows - 1 && lane >= WARP - width)
        of_tile[stretch.x] = join(args, before, own);
    __syncthreads();
    return lane >= width ? join(args, before, in_warp) : before;
}

// Gives `above` the total of each column over all the tiles above this one. Each Group of columns
// has a tree.
KILN_INLINE void look_up(const Arguments &args, const Tile &tile, Item *of_tile, Item *above) {
    const Geometry &geometry = args.geometry;
    const int groups = (tile.width + Group::COLUMNS - 1) / Group::COLUMNS;
    auto tree_of = [&](int group) {
        return Tree{args.scratch.tagged + (index(tile.strip) * groups + group) * geometry.tree_words,
                    int(geometry.tiles), int(geometry.pitch), tile.first_needed};
    };
    auto total_of = [&](int group) {
        return Group(args, of_tile + group * Group::COLUMNS, tile.width - group * Group::COLUMNS);
    };
%if chained
    // With many strips, the tile above has a head start. So a leaf holds the total of all tiles up to
    // its own, and only that one is read.
    if (const int group = threadIdx.x; group < groups) {
        const Group earlier = tile.number > tile.first_needed ? tree_of(group).await(args, 0, tile.number - 1) : Group(args, nullptr, 0);
        Group total = total_of(group);
        #pragma unroll
        for (int c = 0; c < Group::COLUMNS; c++) {
            total.column[c] = join(args, earlier.column[c], total.column[c]);
            if (group * Group::COLUMNS + c < tile.width)
                above[group * Group::COLUMNS + c] = earlier.column[c];
        }
        tree_of(group).publish(args, 0, tile.number, total);
    }
%else
    __shared__ Shared<Item, Tree::MOST_LEVELS * MOST_WIDTH> of_levels;
    const int levels = Tree::levels_of(tile.number);
    if (threadIdx.x < groups)
        tree_of(threadIdx.x).publish(args, 0, tile.number, total_of(threadIdx.x));
    // A warp reads one level of one tree at a time. Low levels come first, so that what this tile
    // publishes never waits for more than it needs.
    #pragma unroll 1
    for (int job = threadIdx.x / WARP; job < levels * groups; job += WARPS) {
        const int level = job / groups, group = job % groups;
        const Group earlier = tree_of(group).look_back(args, level, tile.number, total_of(group));
        #pragma unroll
        for (int c = 0; c < Group::COLUMNS; c++)
            if (threadIdx.x % WARP == 0 && group * Group::COLUMNS + c < tile.width)
                of_levels[level * MOST_WIDTH + group * Group::COLUMNS + c] = earlier.column[c];
    }
    __syncthreads();
    if (threadIdx.x < tile.width) {
        Item total = nothing(args);
        #pragma unroll 1
        for (int level = 0; level < levels; level++)
            total = join(args, of_levels[level * MOST_WIDTH + threadIdx.x], total);
        above[threadIdx.x] = total;
    }
%end
    __syncthreads();
}

KILN_INLINE void run(const Arguments &args) {
    __shared__ Shared<Item, MOST_WIDTH> of_tile, above;
    const Tile tile(args.geometry);
    each_pack<Map, MAP_UNROLL, true>(args, tile, [&](auto &elements, int slot) { map_pack(args, tile, elements, slot); });
    __syncthreads();

    const Stretch stretch(args.geometry, tile);
    const Item own = stretch.fold<false>(args, tile, nothing(args));
    const Item before = scan_stretches(args, tile, stretch, own, &of_tile[0]);
    look_up(args, tile, &of_tile[0], &above[0]);
    stretch.fold<true>(args, tile, join(args, above[stretch.x], before));
    __syncthreads();

    each_pack<Post, POST_UNROLL, false>(args, tile, [&](auto &results, int slot) { post_pack(args, tile, &above[0], results, slot); });
}
%include kernels/cuda/entry.cu
