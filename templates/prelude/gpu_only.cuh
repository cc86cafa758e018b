%# provides: __syncthreads __syncthreads_count __syncthreads_and __syncthreads_or __syncwarp
%# provides: __activemask __all_sync __any_sync __ballot_sync __shfl_sync __shfl_up_sync
%# provides: __shfl_down_sync __shfl_xor_sync __match_any_sync __match_all_sync __reduce_add_sync
%# provides: __reduce_min_sync __reduce_max_sync __reduce_and_sync __reduce_or_sync
%# provides: __reduce_xor_sync
%# only: cpu
#if __has_attribute(unavailable)
#define KILN_REFUSED unavailable
#else
#define KILN_REFUSED error
#endif
#define KILN_GPU_ONLY(name) \
    int name(...) __attribute__((KILN_REFUSED("barriers and warp operations are for the GPU only")));
KILN_GPU_ONLY(__syncthreads) KILN_GPU_ONLY(__syncthreads_count) KILN_GPU_ONLY(__syncthreads_and)
KILN_GPU_ONLY(__syncthreads_or) KILN_GPU_ONLY(__syncwarp) KILN_GPU_ONLY(__activemask)
KILN_GPU_ONLY(__all_sync) KILN_GPU_ONLY(__any_sync) KILN_GPU_ONLY(__ballot_sync)
KILN_GPU_ONLY(__shfl_sync) KILN_GPU_ONLY(__shfl_up_sync) KILN_GPU_ONLY(__shfl_down_sync)
KILN_GPU_ONLY(__shfl_xor_sync) KILN_GPU_ONLY(__match_any_sync) KILN_GPU_ONLY(__match_all_sync)
KILN_GPU_ONLY(__reduce_add_sync) KILN_GPU_ONLY(__reduce_min_sync) KILN_GPU_ONLY(__reduce_max_sync)
KILN_GPU_ONLY(__reduce_and_sync) KILN_GPU_ONLY(__reduce_or_sync) KILN_GPU_ONLY(__reduce_xor_sync)
