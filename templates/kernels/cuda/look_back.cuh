// Each lane gets the total of the lanes up to its own.
KILN_INLINE Item scan_lanes(const Arguments &args, Item item) {
    const int lane = threadIdx.x % WARP;
    #pragma unroll
    for (int distance = 1; distance < WARP; distance *= 2) {
        Item earlier = from_lane(item, lane - distance);
        if (lane >= distance)
            item = join(args, earlier, item);
    }
    return item;
}

// How a tile learns the total of all the tiles before it, within one launch.
//
// The totals of tiles, of groups of 32, of groups of those, and so on form a tree. A tile's prefix
// is made of its earlier siblings at each level, which a warp reads at once, and the last tile of
// a group publishes the group's total. No tile waits for another's prefix, so there is no chain;
// and the order of every fold is fixed, so floating-point results are the same on every run.
struct Tree {
    static constexpr int RADIX_BITS = 5, MOST_LEVELS = 7, WORDS = Spread<Item>::COUNT;

    // Half of each word is this launch's epoch, so a word shows by itself whether it is ready, and
    // the memory needs no clearing.
    volatile unsigned long long *words;
    int tiles;

    static KILN_INLINE int levels_of(int tile) { return (32 - __clz(tile) + RADIX_BITS - 1) / RADIX_BITS; }

    KILN_INLINE volatile unsigned long long *node(int level, int number) const {
        index before = 0;
        #pragma unroll 1
        for (int lower = 0; lower < level; lower++)
            before += ((tiles - 1) >> RADIX_BITS * lower) + 1;
        return words + (before + number) * WORDS;
    }

    KILN_INLINE void publish(const Arguments &args, int level, int tile, Item total) const {
        if (tile == tiles - 1)
            return;
        volatile unsigned long long *to = node(level, tile >> RADIX_BITS * level);
        const Spread<Item> spread(total);
        #pragma unroll
        for (int w = 0; w < WORDS; w++)
            to[w] = args.scratch.epoch << 32 | spread.word[w];
    }

    // The total of the tile's earlier siblings at one level. A whole warp calls this.
    KILN_INLINE Item siblings(const Arguments &args, int level, int tile) const {
        const int number = tile >> RADIX_BITS * level, lane = threadIdx.x % WARP;
        Item item = nothing(args);
        if (lane < number % WARP) {
            const volatile unsigned long long *from = node(level, number / WARP * WARP + lane);
            Spread<Item> spread;
            for (bool ready = false; !ready;) {
                ready = true;
                #pragma unroll
                for (int w = 0; w < WORDS; w++) {
                    const unsigned long long word = from[w];
                    spread.word[w] = unsigned(word);
                    ready &= unsigned(word >> 32) == unsigned(args.scratch.epoch);
                }
            }
            item = spread.gather();
        }
        return from_lane(scan_lanes(args, item), number % WARP ? number % WARP - 1 : 0);
    }

    // The same; and where the tile ends a group of the next level, it publishes that group's total.
    KILN_INLINE Item look_back(const Arguments &args, int level, int tile, Item of_tile) const {
        const bool ends_group = __ffs(~tile) > RADIX_BITS * (level + 1);
        Item earlier;
        #pragma unroll 1
        for (int at = ends_group ? 0 : level; at <= level; at++) {
            earlier = siblings(args, at, tile);
            of_tile = join(args, earlier, of_tile);
        }
        if (ends_group && threadIdx.x % WARP == 0)
            publish(args, level + 1, tile, of_tile);
        return earlier;
    }
};

