%include kernels/user_code.cu
constexpr int THREADS = ${threads}, UNROLL = ${unroll};

// All the rows make one flat scan, which restarts at every multiple of `length`.
struct Geometry {
    index count, tiles;
    Divisor length;
};

%include kernels/stages.cu
%include kernels/item.cuh
%include kernels/cuda/warp.cuh
%include kernels/cuda/look_back.cuh
constexpr int WARPS = THREADS / WARP;

template <int V>
KILN_INLINE void map_pack(const Arguments &args, Map<V> &elements, index position, Item *items) {
%if by_rows
    const index length = args.geometry.length.value, passed = args.geometry.length.remainder(position);
    int next_row = passed == 0 ? 0 : length - passed < V ? length - passed : V;
    #pragma unroll
    for (int v = 0; v < V; v++) {
        items[v] = item_of(args, elements, v, v == next_row);
        if (v == next_row)
            next_row += length < V ? length : V;
    }
%else
    #pragma unroll
    for (int v = 0; v < V; v++)
        items[v] = item_of(args, elements, v, false);
%end
}

template <int V>
KILN_INLINE void post_pack(const Arguments &args, index position, Item running, Item *items) {
    Post<V> results;
    results.load(args, position);
    #pragma unroll
    for (int v = 0; v < V; v++)
        running = post_item(args, results, v, running, items[v]);
    results.store(args);
}

// Gives each lane the total before its own, counting from `running`, which moves past them all.
KILN_INLINE Item before_lane(const Arguments &args, Item own, Item &running) {
    const Item through = join(args, running, scan_lanes(args, own));
    const Item shifted = from_lane(through, threadIdx.x - 1);
    const Item before = threadIdx.x % WARP ? shifted : running;
    running = from_lane(through, WARP - 1);
    return before;
}

// A block takes one tile, and each of its warps a stretch of UNROLL * WARP packs of that.
KILN_INLINE void run(const Arguments &args) {
    __shared__ Shared<Item, WARPS> of_warps;
    __shared__ Shared<Item, Tree::MOST_LEVELS> of_levels;
    const int tile = blockIdx.x, warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    const index packs = (unsigned long long)args.geometry.count / LANES;
    const index first = (index(tile) * WARPS + warp) * (UNROLL * WARP) + lane;
    const int left = packs - first < UNROLL * WARP ? packs - first : UNROLL * WARP;

    Map<LANES> elements[UNROLL];
    #pragma unroll
    for (int u = 0; u < UNROLL; u++)
        if (u * WARP < left)
            elements[u].load(args, (first + u * WARP) * LANES);

    Item items[UNROLL][LANES], before_pack[UNROLL], of_warp = nothing(args);
    #pragma unroll
    for (int u = 0; u < UNROLL; u++) {
        Item of_pack = nothing(args);
        if (u * WARP < left) {
            map_pack(args, elements[u], (first + u * WARP) * LANES, items[u]);
            of_pack = items[u][0];
            #pragma unroll
            for (int v = 1; v < LANES; v++)
                of_pack = join(args, of_pack, items[u][v]);
        }
        before_pack[u] = before_lane(args, of_pack, of_warp);
    }
    if (lane == 0)
        of_warps[warp] = of_warp;
    __syncthreads();

    Item before_warp = nothing(args), of_tile = nothing(args);
    #pragma unroll
    for (int w = 0; w < WARPS; w++) {
        before_warp = w == warp ? of_tile : before_warp;
        of_tile = join(args, of_tile, of_warps[w]);
    }
    const Tree tree = {args.scratch.tagged, int(args.geometry.tiles)};
    const int levels = Tree::levels_of(tile);
    if (threadIdx.x == 0)
        tree.publish(args, 0, tile, of_tile);
    #pragma unroll 1
    for (int level = warp; level < levels; level += WARPS) {
        const Item earlier = tree.look_back(args, level, tile, of_tile);
        if (lane == 0)
            of_levels[level] = earlier;
    }
    __syncthreads();

    Item before_tile = nothing(args);
    #pragma unroll 1
    for (int level = 0; level < levels; level++)
        before_tile = join(args, of_levels[level], before_tile);
    before_warp = join(args, before_tile, before_warp);
    #pragma unroll
    for (int u = 0; u < UNROLL; u++)
        if (u * WARP < left)
            post_pack<LANES>(args, (first + u * WARP) * LANES, join(args, before_warp, before_pack[u]), items[u]);

    // The positions past the last whole pack.
    if (LANES > 1 && tile == tree.tiles - 1 && warp == 0 && args.geometry.count % LANES) {
        const index position = packs * LANES + lane;
        Item item = nothing(args), running = join(args, before_tile, of_tile);
        if (position < args.geometry.count) {
            Map<1> edge;
            edge.load(args, position);
            map_pack(args, edge, position, &item);
        }
        const Item before = before_lane(args, item, running);
        if (position < args.geometry.count)
            post_pack<1>(args, position, before, &item);
    }
}
%include kernels/cuda/entry.cu
