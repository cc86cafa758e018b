%# A transposition whose rows or columns are not whole packs. Both sides still move aligned packs, so
%# each of a tile's columns, and each of its rows, starts a little early, by a `skew` of its own.
%# The few elements at the ends of the matrix's rows and columns go one by one.
%include kernels/user_code.cu
constexpr int THREADS = ${threads}, UNROLL = ${unroll}, WIDTH = ${width};

// Tiles lie over the space's last two axes. The output's sectors start at the positions that are
// `head` past a multiple of SECTOR.
%include kernels/geometry.cuh

%include kernels/stages.cu
%include kernels/cuda/warp.cuh
%for map_stage
constexpr int ACROSS = ${ndim} - 1, DOWN = ${ndim} - 2;
using At = Map<1>::At;
using Offset = ${offset};

constexpr int SECTOR = 2 * LANES, ROW_PACKS = WIDTH / LANES;
// A thread's rows are STEP apart, and so have the same skew.
constexpr int STEP = THREADS / ROW_PACKS, HEIGHT = STEP * UNROLL;
static_assert(STEP % SECTOR == 0 && WIDTH % SECTOR == 0);
// What is loaded leaves room for the skews.
constexpr int COLUMNS = WIDTH + SECTOR - 1, COLUMN_PACKS = HEIGHT / LANES + 1;

template <int V> KILN_INLINE typename Map<V>::At place_in(const At &corner, int row, int column, index width) {
    typename Map<V>::At place;
    place.flat = corner.flat + row * width + column;
    #pragma unroll
    for (int v = 0; v < V; v++)
        #pragma unroll
        for (int axis = 0; axis <= ACROSS; axis++)
            place.at[v][axis] = corner.at[0][axis] + (axis == DOWN ? row : axis == ACROSS ? column + v : 0);
    return place;
}

    %for operands
        %if transposed
using Input = ${stored};
using Cell = Words<LANES * sizeof(Input)>;

// Rows and columns count from the tile's corner, and those in the matrix lie within these bounds.
struct Tile {
    Cell *cells;
    At corner;
    const Input *input; // at the corner
    Offset stride;
    int least_row, rows, least_column, columns;

    KILN_INLINE int skew(int column) const { return (unsigned(index(input)) / unsigned(sizeof(Input)) + column * unsigned(stride)) % LANES; }

    // A spare cell after each LANES columns keeps the threads along a row in different banks.
    KILN_INLINE Cell *cells_of(int column) const {
        const unsigned number = column + SECTOR - 1;
        return cells + (number * COLUMN_PACKS + number / LANES);
    }
    KILN_INLINE Input *top_of(int column) const { return (Input *)cells_of(column) + skew(column); }

    KILN_INLINE void fill() const {
        constexpr int COUNT = (COLUMNS * COLUMN_PACKS + THREADS - 1) / THREADS;
        Cell loaded[COUNT];
        auto each_cell = [&](auto visit) {
            #pragma unroll
            for (int u = 0; u < COUNT; u++) {
                const unsigned number = threadIdx.x + u * THREADS, pack = number % COLUMN_PACKS;
                visit(loaded[u], number / COLUMN_PACKS - (SECTOR - 1), pack);
            }
        };
        each_cell([&](Cell &cell, int column, int pack) {
            const int row = pack * LANES - skew(column);
            cell = {};
            if (column >= least_column && column < columns && row >= least_row && row + LANES <= rows)
                cell = *(const Cell *)(input + (column * stride + row));
        });
        each_cell([&](Cell &cell, int column, int pack) {
            if (column < WIDTH)
                cells_of(column)[pack] = cell;
        });
        __syncthreads();
        if (least_row < 0 && rows >= HEIGHT + LANES)
            return;
        // The cells that reach past the top or the bottom of the matrix were not loaded.
        #pragma unroll 1
        for (int k = threadIdx.x; k < (columns - least_column) * 2 * LANES; k += THREADS) {
            const int column = least_column + k / (2 * LANES), end = k % (2 * LANES);
            const int row = end < LANES ? end : rows - 2 * LANES + end;
            if (row >= (end & LANES) && row < rows && row < HEIGHT)
                ((Words<sizeof(Input)> *)top_of(column))[row] = *(const Words<sizeof(Input)> *)(input + (column * stride + row));
        }
        __syncthreads();
    }

    template <int V> KILN_INLINE void finish(const Arguments &args, Map<V> &pack, const Input *const *tops, int row) const {
        #pragma unroll
        for (int v = 0; v < V; v++)
            pack.${name}_.lane[v] = tops[v][row];
        pack.each_lane(args, [&](int v) { pack.operation(args, v); });
        pack.store(args);
    }
};

KILN_INLINE void run(const Arguments &args) {
    __shared__ Cell cells[COLUMNS * COLUMN_PACKS + COLUMNS / LANES];
    const Geometry &geometry = args.geometry;
    const index width = args.map_space.length[ACROSS].value, height = args.map_space.length[DOWN].value;
    const int strip = geometry.tiles_across.quotient(int(blockIdx.x));
    const index left = geometry.tiles_across.remainder(int(blockIdx.x)) * index(WIDTH);
    const index top = geometry.tiles_down.remainder(strip) * index(HEIGHT);
    // The last tile's corner may be past the end of its row.
    At corner = args.map_space.place<1>((geometry.tiles_down.quotient(strip) * height + top) * width);
    const index stride = args.${field}.stride[ACROSS];
    const Input *input = &args.${field}.element(corner, 0) + left * stride;
    corner.flat += left, corner.at[0][ACROSS] = left;
    const Tile tile = {cells, corner, input, Offset(stride),
                       top ? -LANES : 0, int(height - top < HEIGHT + LANES ? height - top : HEIGHT + LANES),
                       left ? 1 - SECTOR : 0, int(width - left < WIDTH ? width - left : WIDTH)};

    const int y = threadIdx.x / ROW_PACKS;
    const int column = threadIdx.x % ROW_PACKS * LANES - int((corner.flat + y * width - geometry.head) & (SECTOR - 1));
    const bool is_whole = column >= tile.least_column && column + LANES <= tile.columns;
    Map<LANES> packs[UNROLL];
    #pragma unroll
    for (int u = 0; u < UNROLL; u++)
        if (is_whole && y + u * STEP < tile.rows)
            packs[u].load(args, place_in<LANES>(corner, y + u * STEP, column, width));
    tile.fill();

    if (is_whole) {
        const Input *tops[LANES];
        #pragma unroll
        for (int v = 0; v < LANES; v++)
            tops[v] = tile.top_of(column + v) + y;
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            if (y + u * STEP < tile.rows) {
                packs[u].place = place_in<LANES>(corner, y + u * STEP, column, width);
                packs[u].place.flat = afresh(packs[u].place.flat); // or the compiler splits the wide stores
                tile.finish(args, packs[u], tops, u * STEP);
            }
        return;
    }
    #pragma unroll 1
    for (int lone = max(column, tile.least_column); lone < min(column + LANES, tile.columns); lone++) {
        const Input *lone_top = tile.top_of(lone);
        #pragma unroll 1
        for (int row = y; row < min(tile.rows, HEIGHT); row += STEP) {
            Map<1> edge;
            edge.load(args, place_in<1>(corner, row, lone, width));
            tile.finish(args, edge, &lone_top, row);
        }
    }
}
        %end
    %end
%end
%include kernels/cuda/entry.cu
