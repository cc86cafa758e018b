%# A keyed sum of integers, which is the same in any order and so may use atomics. A block adds up in
%# shared memory, and then adds its sums to those in device memory. A second launch runs `post`.
%include kernels/user_code.cu
constexpr int THREADS = ${threads}, UNROLL = ${unroll};

// A block has `copies` of each bin, so that fewer lanes meet in a bank.
%include kernels/geometry.cuh

%include kernels/stages.cu
%include kernels/cuda/warp.cuh
%include kernels/cuda/fold.cuh
%include kernels/cuda/bin_share.cuh
using Word = ${Word};
using Cell = ${counts?unsigned}${!counts?Word}; // no block counts to 2^32
extern __shared__ Cell cells[];

// Shared memory adds only 32 bits at a time, so a wider sum carries by hand.
KILN_INLINE void add_to_cell(Cell *cell, Cell value) {
    unsigned *halves = (unsigned *)cell;
    const unsigned before = atomicAdd(halves, unsigned(value));
    if constexpr (sizeof value > sizeof before)
        if (const unsigned high = ((unsigned long long)value + before) >> 32)
            atomicAdd(halves + 1, high);
}

KILN_INLINE void run(const Arguments &args) {
    const Geometry &geometry = args.geometry;
    Word *sums = (Word *)args.counts;
    if (geometry.pass) {
        if (const index bin = blockIdx.x * index(THREADS) + threadIdx.x; bin < geometry.bins)
            post_row(args, bin, Accumulator(sums[bin]));
        return;
    }
%if caches_bins
    // The bins do not all fit. A cell goes to the first that asks for it, so the busiest bins get theirs.
    constexpr unsigned CELLS = ${cached_bins}, FREE = ~0u;
    __shared__ unsigned owners[CELLS];
    for (int k = threadIdx.x; k < CELLS; k += THREADS)
        owners[k] = FREE, cells[k] = 0;
    __syncthreads();
    auto add = [&](unsigned bin, Cell value) {
        const unsigned k = __umulhi(bin * 0x9e3779b1u, CELLS), owner = atomicCAS(owners + k, FREE, bin);
        if (owner == FREE || owner == bin)
            add_to_cell(cells + k, value);
        else
            atomicAdd(sums + bin, Word(value));
    };
    // Lanes that meet in a cell take turns. So each thread also holds one bin in registers, and changes
    // it whenever others have outnumbered it, as in Boyer and Moore's majority vote.
    unsigned held = 0, lead = 0;
    Cell sum = 0;
    bin_share(args, [&](unsigned bin, Accumulator value) {
        if (bin == held) {
            sum += Cell(value), lead += lead < 8;
            return;
        }
        const unsigned leaving = lead ? bin : held;
        const Cell amount = lead ? Cell(value) : sum;
        if (lead)
            lead--;
        else
            held = bin, sum = Cell(value);
        if (amount)
            add(leaving, amount);
    });
    if (sum)
        add(held, sum);
    __syncthreads();
    for (int k = threadIdx.x; k < CELLS; k += THREADS)
        if (cells[k])
            atomicAdd(sums + owners[k], Word(cells[k]));
%else
    const int bins = geometry.bins, copies = geometry.copies;
    for (int k = threadIdx.x; k < bins * copies; k += THREADS)
        cells[k] = 0;
    __syncthreads();
    Cell *own = cells + (threadIdx.x & (copies - 1));
    bin_share(args, [&](unsigned bin, Accumulator value) { add_to_cell(own + bin * copies, Cell(value)); });
    __syncthreads();
    for (int bin = threadIdx.x; bin < bins; bin += THREADS) {
        Cell sum = 0;
        for (int k = 0; k < copies; k++)
            sum += cells[bin * copies + ((bin + k) & (copies - 1))];
        if (sum)
            atomicAdd(sums + bin, Word(sum));
    }
%end
}
%include kernels/cuda/entry.cu
