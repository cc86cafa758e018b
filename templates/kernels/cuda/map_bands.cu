%# An elementwise kernel whose elements take much work to find, as in a stencil or a gather. A thread
%# takes one band.
%include kernels/user_code.cu
constexpr int THREADS = ${threads}, UNROLL = ${unroll};

%include kernels/geometry.cuh

%include kernels/stages.cu
%include kernels/cuda/band.cuh
KILN_INLINE void run(const Arguments &args) {
    const index number = blockIdx.x * index(THREADS) + threadIdx.x;
    if (number < args.geometry.bands)
        Band(args, number).each_pack(args, [&](Map<LANES> &pack) {
            pack.each_lane(args, [&](int v) { pack.operation(args, v); });
        });
}
%include kernels/cuda/entry.cu
