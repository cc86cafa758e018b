%# One step of a radix sort within a block. A warp holds a stretch of the tile, with neighbouring lanes
%# on neighbouring slots. It ranks its keys among those with the same digit, and the warps' counts then
%# give each key its place in the tile.
constexpr int WARPS = THREADS / WARP, TILE = THREADS * UNROLL;
static_assert(THREADS >= RADIX, "a thread looks after each value of a digit");

KILN_INLINE int slot_of(int u) { return threadIdx.x / WARP * (WARP * UNROLL) + u * WARP + threadIdx.x % WARP; }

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

// The lanes whose digit has the same value as this one's.
KILN_INLINE unsigned lanes_alike(unsigned value) {
    unsigned alike = ~0u;
    #pragma unroll
    for (int bit = 1; bit < RADIX; bit *= 2)
        asm volatile("{ .reg .pred p; .reg .b32 votes; and.b32 votes, %1, %2; setp.ne.u32 p, votes, 0;"
                     "vote.sync.ballot.b32 votes, p, 0xffffffff; @!p not.b32 votes, votes; and.b32 %0, %0, votes; }"
                     : "+r"(alike) : "r"(value), "r"(bit));
    return alike;
}

// The sum of `count` over the threads before this one. Every thread calls it, and the first RADIX count.
template <class T> KILN_INLINE T sum_before(T count, T (&of_warps)[RADIX / WARP]) {
    const int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    T sum = count;
    if (threadIdx.x < RADIX) {
        #pragma unroll
        for (int distance = 1; distance < WARP; distance *= 2)
            if (const T earlier = from_lane(sum, lane - distance); lane >= distance)
                sum += earlier;
        if (lane == WARP - 1)
            of_warps[warp] = sum;
    }
    __syncthreads();
    #pragma unroll
    for (int k = 0; k < RADIX / WARP - 1; k++)
        sum += k < warp && threadIdx.x < RADIX ? of_warps[k] : 0;
    return sum - count;
}

// What the thread that looks after one value of the digit learns.
struct Bucket {
    unsigned start, count;
};

// Turns each key's digit into its place. `counted` is told a bucket's count as early as can be.
template <class F> KILN_INLINE Bucket rank_tile(unsigned (&places)[UNROLL], F counted) {
    __shared__ unsigned counts[WARPS][RADIX], of_warps[RADIX / WARP];
    const int lane = threadIdx.x % WARP;
    unsigned *own = counts[threadIdx.x / WARP];
    #pragma unroll
    for (int k = 0; k < RADIX; k += WARP)
        own[k + lane] = 0;
    __syncwarp();
    #pragma unroll
    for (int u = 0; u < UNROLL; u++) {
        const unsigned alike = lanes_alike(places[u]), leader = 31 - __clz(alike);
        const unsigned below = __popc(alike & ((1u << lane) - 1));
        unsigned earlier = 0;
        if (lane == leader)
            earlier = atomicAdd(&own[places[u]], below + 1);
        places[u] += (__shfl_sync(~0u, earlier, leader) + below) * RADIX;
    }
    __syncthreads();

    Bucket bucket = {};
    if (threadIdx.x < RADIX) {
        #pragma unroll
        for (int warp = 0; warp < WARPS; warp++)
            bucket.count += counts[warp][threadIdx.x];
        counted(bucket.count);
    }
    bucket.start = sum_before(bucket.count, of_warps);
    if (threadIdx.x < RADIX) {
        unsigned place = bucket.start;
        #pragma unroll
        for (int warp = 0; warp < WARPS; warp++) {
            const unsigned count = counts[warp][threadIdx.x];
            counts[warp][threadIdx.x] = place;
            place += count;
        }
    }
    __syncthreads();
    #pragma unroll
    for (int u = 0; u < UNROLL; u++)
        places[u] = places[u] / RADIX + own[places[u] % RADIX];
    __syncwarp();
    return bucket;
}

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

