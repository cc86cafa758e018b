%include kernels/user_code.cu
constexpr int THREADS = ${threads}, SIDE = ${side};
constexpr int ROWS = THREADS / SIDE, UNROLL = SIDE / ROWS;

// Square tiles over the space's last two axes.
struct Geometry {
    Divisor tiles_across, tiles_down;
};

%include kernels/stages.cu
%for map_stage
constexpr int ACROSS = ${ndim} - 1, DOWN = ${ndim} - 2;

// The transposed inputs are read down a tile's columns and used along its rows. The odd width keeps
// both ways free of bank conflicts.
struct Tiles {
    %for operands
        %if turned
    ${value} ${name}_[SIDE][SIDE + 1];
        %end
    %end
};

KILN_INLINE void run(const Arguments &args) {
    __shared__ Words<16> memory[(sizeof(Tiles) + 15) / 16];
    Tiles &tiles = *(Tiles *)memory;

    const index width = args.map_space.length[ACROSS].value, height = args.map_space.length[DOWN].value;
    const int strip = args.geometry.tiles_across.quotient(int(blockIdx.x));
    const index left = args.geometry.tiles_across.remainder(int(blockIdx.x)) * index(SIDE);
    const index top = args.geometry.tiles_down.remainder(strip) * index(SIDE);
    const Map<1>::At corner = args.map_space.place<1>(
        (args.geometry.tiles_down.quotient(strip) * height + top) * width + left);
    const int columns = width - left < SIDE ? width - left : SIDE;
    const int rows = height - top < SIDE ? height - top : SIDE;
    auto at = [&](int row, int column) {
        Map<1>::At place = corner;
        place.flat += row * width + column;
        place.at[0][DOWN] += row;
        place.at[0][ACROSS] += column;
        return place;
    };

    const int fast = threadIdx.x % SIDE, slow = threadIdx.x / SIDE;
    Map<1> elements[UNROLL];
    #pragma unroll
    for (int u = 0; u < UNROLL; u++)
        if (fast < rows && slow + u * ROWS < columns) {
    %for operands
        %if turned
            args.${field}.load(at(fast, slow + u * ROWS), elements[u].${name}_);
        %end
    %end
        }
    #pragma unroll
    for (int u = 0; u < UNROLL; u++)
        if (slow + u * ROWS < rows && fast < columns)
            elements[u].load(args, at(slow + u * ROWS, fast));
    #pragma unroll
    for (int u = 0; u < UNROLL; u++) {
    %for operands
        %if turned
        tiles.${name}_[slow + u * ROWS][fast] = elements[u].${name}_.lane[0];
        %end
    %end
    }
    __syncthreads();

    #pragma unroll
    for (int u = 0; u < UNROLL; u++)
        if (slow + u * ROWS < rows && fast < columns) {
    %for operands
        %if turned
            elements[u].${name}_.lane[0] = tiles.${name}_[fast][slow + u * ROWS];
        %end
    %end
            elements[u].place = at(slow + u * ROWS, fast);
            elements[u].operation(args, 0);
            elements[u].store(args);
        }
}
%end
%include kernels/cuda/entry.cu
