%# How a tile of a scan learns the total of all the tiles before it, within one launch.
%#
%# The totals form a tree in global memory. Its leaves are the tiles, and each node above is the
%# total of 32 below. A tile's prefix is made of its earlier siblings at each level, which a warp
%# reads at once. The last tile under a node publishes that node's total.
%#
%# Unlike in a decoupled look-back, no tile waits for another's prefix, so there is no chain. The
%# order of every fold is fixed too, so floating-point results are the same on every run.
%if segmented
KILN_INLINE Item from_lane(const Item &item, int source) {
    return {from_lane(item.value, source), bool(__ballot_sync(~0u, item.restarts) >> (source & (WARP - 1)) & 1)};
}

%end
// Each lane gets the total of the lanes up to its own.
KILN_INLINE Item scan_lanes(const Arguments &args, Item item) {
    const int lane = threadIdx.x % WARP;
    int reach = lane;
%if segmented
    const unsigned restarts = __ballot_sync(~0u, item.restarts) << (WARP - 1 - lane);
    item.restarts = restarts;
    reach = restarts ? __clz(restarts) : lane;
%end
    #pragma unroll
    for (int distance = 1; distance < WARP; distance *= 2) {
        const Accumulator earlier = from_lane(item.value, lane - distance);
        if (distance <= reach)
            item.value = combine(args, earlier, item.value);
    }
    return item;
}

// The totals of neighbouring columns, which look back together.
struct Group {
    static constexpr int COLUMNS = ${columns?sizeof(Item) < 16 ? 16 / sizeof(Item) : }1;
    Item column[COLUMNS];

    KILN_INLINE Group() {}
    KILN_INLINE Group(const Arguments &args, const Item *totals, int count) {
        #pragma unroll
        for (int c = 0; c < COLUMNS; c++)
            column[c] = c < count ? totals[c] : nothing(args);
    }
};

// The tree of totals for one Group of columns.
struct Tree {
    static constexpr int RADIX_BITS = 5, MOST_LEVELS = 7, WORDS = Spread<Group>::COUNT;

    // Each word holds 32 bits of a total, tagged with this launch's epoch. So a word shows by
    // itself whether it is ready, and the memory needs no clearing. Words are loaded and stored in
    // pairs; an odd last word fills both halves of its pair.
    unsigned long long *words;
    int tiles, pitch; // the words from one node to the next
    int first; // tiles before this one do not matter, as the scan restarts after them

    static KILN_INLINE int levels_of(int tile) { return (32 - __clz(tile) + RADIX_BITS - 1) / RADIX_BITS; }

    KILN_INLINE unsigned long long *node(int level, int number) const {
        index before = 0;
        #pragma unroll 1
        for (int lower = 0; lower < level; lower++)
            before += ((tiles - 1) >> RADIX_BITS * lower) + 1;
        return words + (before + number) * pitch;
    }

    KILN_INLINE void publish(const Arguments &args, int level, int tile, Group total) const {
        if (tile == tiles - 1)
            return;
        unsigned long long *to = node(level, tile >> RADIX_BITS * level);
        const Spread<Group> spread(total);
        #pragma unroll
        for (int w = 0; w < WORDS; w += 2)
            asm volatile("st.volatile.global.v2.u64 [%0], {%1, %2};" : : "l"(to + w),
                         "l"(args.scratch.epoch << 32 | spread.word[w]),
                         "l"(args.scratch.epoch << 32 | spread.word[w + (w + 1 < WORDS)]));
    }

    KILN_INLINE Group await(const Arguments &args, int level, int number) const {
        const unsigned long long *from = node(level, number);
        Spread<Group> spread;
        for (bool ready = false; !ready;) {
            ready = true;
            #pragma unroll
            for (int w = 0; w < WORDS; w += 2) {
                unsigned long long even, odd;
                asm volatile("ld.volatile.global.v2.u64 {%0, %1}, [%2];" : "=l"(even), "=l"(odd) : "l"(from + w));
                spread.word[w + (w + 1 < WORDS)] = unsigned(odd);
                spread.word[w] = unsigned(even);
                ready &= unsigned(even >> 32) == unsigned(args.scratch.epoch);
                ready &= unsigned(odd >> 32) == unsigned(args.scratch.epoch);
            }
#if __CUDA_ARCH__ >= 700
            if (!ready)
                __nanosleep(args.geometry.pause); // constant polling slows the awaited tile
#endif
        }
        return spread.gather();
    }

    // The total of the tile's earlier siblings at one level. A whole warp calls this.
    KILN_INLINE Group siblings(const Arguments &args, int level, int tile) const {
        const int number = tile >> RADIX_BITS * level, lane = threadIdx.x % WARP;
        Group total(args, nullptr, 0);
        const int sibling = number / WARP * WARP + lane;
        if (sibling < number && sibling >= first >> RADIX_BITS * level)
            total = await(args, level, sibling);
        #pragma unroll
        for (Item &item : total.column)
            item = from_lane(scan_lanes(args, item), number % WARP ? number % WARP - 1 : 0);
        return total;
    }

    // The same, and if the tile is the last under a node of the next level, it publishes that node.
    KILN_INLINE Group look_back(const Arguments &args, int level, int tile, Group of_tile) const {
        const bool ends_group = __ffs(~tile) > RADIX_BITS * (level + 1);
        Group earlier;
        #pragma unroll 1
        for (int at = ends_group ? 0 : level; at <= level; at++) {
            earlier = siblings(args, at, tile);
            #pragma unroll
            for (int c = 0; c < Group::COLUMNS; c++)
                of_tile.column[c] = join(args, earlier.column[c], of_tile.column[c]);
        }
        if (ends_group && threadIdx.x % WARP == 0)
            publish(args, level + 1, tile, of_tile);
        return earlier;
    }
};

