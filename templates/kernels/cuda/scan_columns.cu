%include kernels/user_code.cu
constexpr int THREADS = ${threads}, UNROLL = ${unroll};

%include kernels/cuda/strips.cuh
// A strip is cut into `tiles` of down * UNROLL rows. A block takes all of them in turn, or just
// one; then each column has a tree of `tree_words` words to look back through.
struct Geometry {
    Strips strips;
    index tiles, tiles_per_block, tree_words;
};

%include kernels/stages.cu
%include kernels/item.cuh
%include kernels/cuda/warp.cuh
%include kernels/cuda/look_back.cuh
using Board = Shared<Item, THREADS * LANES>; // an item for each column of each thread

// Leaves on the board each thread's totals together with those of the threads above it.
KILN_INLINE void scan_down(const Arguments &args, const Column &column, Item *totals, Board &board) {
    const int across = args.geometry.strips.across.value, down = args.geometry.strips.down;
    #pragma unroll 1
    for (int distance = 1;; distance *= 2) {
        __syncthreads();
        #pragma unroll
        for (int v = 0; v < LANES; v++)
            board[threadIdx.x * LANES + v] = totals[v];
        __syncthreads();
        if (distance >= down)
            return;
        if (column.y >= distance)
            #pragma unroll
            for (int v = 0; v < LANES; v++)
                totals[v] = join(args, board[(threadIdx.x - distance * across) * LANES + v], totals[v]);
    }
}

// Finds the total above the tile for every column, with a warp to each column in turn. The board's
// bottom row holds the tile's own totals, and its top row is given the answers.
KILN_INLINE void look_up(const Arguments &args, const Column &column, Board &board, Item *above) {
    const Strips &strips = args.geometry.strips;
    const index first_pack = column.strip * strips.across.value, packs = strips.all_packs - first_pack;
    const int columns = (packs < strips.across.value ? packs : strips.across.value) * LANES;
    const int bottom = (strips.down - 1) * strips.across.value * LANES, tile = column.part;
    auto tree_of = [&](int c) {
        return Tree{args.scratch.tagged + (first_pack * LANES + c) * args.geometry.tree_words,
                    int(args.geometry.tiles)};
    };
    #pragma unroll 1
    for (int c = threadIdx.x; c < columns; c += blockDim.x)
        tree_of(c).publish(args, 0, tile, board[bottom + c]);

    // Level by level, so that what this tile publishes never waits for more than it needs.
    #pragma unroll 1
    for (int level = 0; level < Tree::levels_of(tile); level++) {
        __syncthreads();
        #pragma unroll 1
        for (int c = threadIdx.x / WARP; c < columns; c += blockDim.x / WARP) {
            const Item earlier = tree_of(c).look_back(args, level, tile, board[bottom + c]);
            if (threadIdx.x % WARP == 0)
                board[c] = earlier;
        }
        __syncthreads();
        if (column.exists)
            #pragma unroll
            for (int v = 0; v < LANES; v++)
                above[v] = join(args, board[column.x * LANES + v], above[v]);
    }
}

// Each thread takes UNROLL neighbouring rows of its pack of columns.
KILN_INLINE void run(const Arguments &args) {
    __shared__ Board board;
    const Geometry &geometry = args.geometry;
    const Column column(geometry.strips);
    const int across = geometry.strips.across.value, down = geometry.strips.down;
    const index length = column.exists ? geometry.strips.length : 0;

    Item above[LANES];
    #pragma unroll
    for (int v = 0; v < LANES; v++)
        above[v] = nothing(args);
    #pragma unroll 1
    for (index tile = 0; tile < geometry.tiles_per_block; tile++) {
        const index row = ((column.part + tile) * down + column.y) * UNROLL;
        const index position = column.top + row * column.step;
        const int left = length - row < 0 ? 0 : length - row < UNROLL ? length - row : UNROLL;

        Map<LANES> elements[UNROLL];
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            if (u < left)
                elements[u].load(args, position + u * column.step);
        Item items[UNROLL][LANES], running[LANES];
        #pragma unroll
        for (int v = 0; v < LANES; v++)
            running[v] = nothing(args);
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            if (u < left)
                #pragma unroll
                for (int v = 0; v < LANES; v++) {
                    items[u][v] = item_of(args, elements[u], v, false);
                    running[v] = join(args, running[v], items[u][v]);
                }

        if (down > 1)
            scan_down(args, column, running, board);
        #pragma unroll
        for (int v = 0; v < LANES; v++)
            running[v] = column.y > 0 ? board[(threadIdx.x - across) * LANES + v] : nothing(args);
        if (geometry.tiles_per_block < geometry.tiles)
            look_up(args, column, board, above);
        #pragma unroll
        for (int v = 0; v < LANES; v++)
            running[v] = join(args, above[v], running[v]);

        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            if (u < left) {
                Post<LANES> results;
                results.load(args, position + u * column.step);
                #pragma unroll
                for (int v = 0; v < LANES; v++)
                    running[v] = post_item(args, results, v, running[v], items[u][v]);
                results.store(args);
            }
        #pragma unroll
        for (int v = 0; v < LANES; v++)
            above[v] = down > 1 ? join(args, above[v], board[((down - 1) * across + column.x) * LANES + v]) : running[v];
    }
}
%include kernels/cuda/entry.cu
