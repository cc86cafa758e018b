%# A keyed reduction into few bins. Every thread has bins of its own in shared memory, so no two meet,
%# and the order of the additions is fixed. A block is one warp, and leaves one split of the results.
%include kernels/user_code.cu
constexpr int THREADS = ${threads}, UNROLL = ${unroll};

%include kernels/geometry.cuh

%include kernels/stages.cu
%include kernels/cuda/warp.cuh
%include kernels/cuda/fold.cuh
%include kernels/cuda/bin_share.cuh
%include kernels/cuda/post_bins.cuh
static_assert(THREADS == WARP);
extern __shared__ Shared<Accumulator, THREADS> totals[];

KILN_INLINE void run(const Arguments &args) {
    if (args.geometry.pass)
        return post_bins(args);
    const int bins = args.geometry.bins, lane = threadIdx.x;
    const Accumulator none = neutral(args);
    for (int bin = 0; bin < bins; bin++)
        totals[bin][lane] = none;
    bin_share(args, [&](unsigned bin, Accumulator value) { totals[bin][lane] = combine(args, totals[bin][lane], value); });
    __syncwarp();
    for (int bin = lane; bin < bins; bin += THREADS) {
        Accumulator total = none;
        // Each lane starts in a bank of its own.
        #pragma unroll 4
        for (int k = 0; k < THREADS; k++)
            total = combine(args, total, totals[bin][k ^ lane]);
        ((Accumulator *)args.buffers)[blockIdx.x * index(bins) + bin] = total;
    }
}
%include kernels/cuda/entry.cu
