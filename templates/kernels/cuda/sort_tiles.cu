%# A sort of rows that fit a block, which takes as many as it can. It sorts them as one, by each digit
%# of the key and then by the number of the row, without leaving the chip.
%include kernels/user_code.cu
constexpr int THREADS = ${threads}, UNROLL = ${unroll};

%include kernels/geometry.cuh

%include kernels/stages.cu
%include kernels/cuda/warp.cuh
%include kernels/cuda/key_tile.cuh
KILN_INLINE void run(const Arguments &args) {
    __shared__ Seen seen;
    unsigned short *tile_origins = (unsigned short *)(tile_memory + TILE);
    const Geometry &geometry = args.geometry;
    const index first_row = blockIdx.x * geometry.tile_rows, first = first_row * geometry.length.value;
    const int rows = geometry.rows - first_row < geometry.tile_rows ? geometry.rows - first_row : geometry.tile_rows;
    const int count = rows * int(geometry.length.value);
    if (threadIdx.x == 0)
        seen = {};
    __syncthreads();

    Bits keys[UNROLL];
    compute_keys(args, first, count, keys);
    Code ones = 0, zeros = 0;
    #pragma unroll
    for (int u = 0; u < UNROLL; u++) {
        if (slot_of(u) < count)
            ones |= code_of(keys[u]), zeros |= ~code_of(keys[u]);
        tile_memory[slot_of(u)] = keys[u];
        tile_origins[slot_of(u)] = slot_of(u);
    }
    seen.add(ones, zeros);
    __syncthreads();

    const int steps = DIGITS + (rows > 1) + (rows > RADIX);
    #pragma unroll 1
    for (int step = 0; step < steps; step++) {
        if (step < DIGITS && !seen.varies(step))
            continue;
        unsigned places[UNROLL], origins[UNROLL];
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            keys[u] = tile_memory[slot_of(u)], origins[u] = tile_origins[slot_of(u)];
        if (step < DIGITS)
            #pragma unroll
            for (int u = 0; u < UNROLL; u++)
                places[u] = digit_of(keys[u], step);
        else
            #pragma unroll
            for (int u = 0; u < UNROLL; u++)
                places[u] = min(geometry.length.quotient(int(origins[u])), rows - 1) >> 8 * (step - DIGITS) & (RADIX - 1);
        rank_tile(places, [](unsigned) {});
        #pragma unroll
        for (int u = 0; u < UNROLL; u++)
            tile_memory[places[u]] = keys[u], tile_origins[places[u]] = origins[u];
        __syncthreads();
    }
    post_tile(args, count, [&](int slot, index &position, index &rank) {
        position = first + tile_origins[slot];
        rank = geometry.length.remainder(slot);
    });
}
%include kernels/cuda/entry.cu
