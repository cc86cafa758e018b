%# A tile of a sort's keys: how they come into a block, and how they leave it.
%include kernels/sort_keys.cuh
%include kernels/cuda/radix.cuh
// The tile's keys, and after them its indices.
extern __shared__ Code tile_memory[];

// The `count` keys from `first` on. The slots past them get keys that go last.
KILN_INLINE void compute_keys(const Arguments &args, index first, int count, Bits (&keys)[UNROLL]) {
    Map<1> elements[UNROLL];
    #pragma unroll
    for (int u = 0; u < UNROLL; u++)
        if (slot_of(u) < count)
            elements[u].load(args, first + slot_of(0) + u * WARP);
    #pragma unroll
    for (int u = 0; u < UNROLL; u++) {
        keys[u] = LAST_BITS;
        if (slot_of(u) < count) {
            keys[u] = bits_of(elements[u].key(args, 0));
            elements[u].store(args);
        }
    }
}

// The bits that are 1 in some code, and those that are 0 in some. A digit that is the same in all the
// codes needs no step.
struct Seen {
    unsigned long long ones, zeros;

    KILN_INLINE bool varies(int digit) const { return (ones & zeros) >> 8 * digit & (RADIX - 1); }

    // For a whole warp.
    KILN_INLINE void add(Code with_ones, Code with_zeros) {
        #pragma unroll
        for (int distance = WARP / 2; distance > 0; distance /= 2) {
            with_ones |= from_lane(with_ones, threadIdx.x ^ distance);
            with_zeros |= from_lane(with_zeros, threadIdx.x ^ distance);
        }
        if (threadIdx.x % WARP == 0 && (with_ones & ~*(volatile Code *)&ones || with_zeros & ~*(volatile Code *)&zeros))
            atomicOr(&ones, (unsigned long long)with_ones), atomicOr(&zeros, (unsigned long long)with_zeros);
    }
};

// Runs `post` for the sorted slots below `count`. `find` gives one's position and rank.
template <class F> KILN_INLINE void post_tile(const Arguments &args, int count, F find) {
    constexpr int BATCH = 4;
    #pragma unroll 1
    for (int first = threadIdx.x; first < count; first += THREADS * BATCH) {
        Post<1> results[BATCH];
        bool is_kept[BATCH] = {};
        #pragma unroll
        for (int b = 0; b < BATCH; b++)
            if (const int slot = first + b * THREADS; slot < count) {
                index position, rank;
                find(slot, position, rank);
                is_kept[b] = (unsigned long long)rank < args.geometry.limit;
                if (is_kept[b])
                    results[b].load_ranked(args, position, rank);
            }
        #pragma unroll
        for (int b = 0; b < BATCH; b++)
            if (is_kept[b]) {
                results[b].post(args, 0, key_of(tile_memory[first + b * THREADS]));
                results[b].store(args);
            }
    }
}

