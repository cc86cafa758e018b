%# provides: kiln_raw_threads
%# overloads: dim3 warpSize
%# with: raw_threads
%# needs: vectors
%# only: cpu
// CUDA's thread hierarchy. A block stays on one host thread, so what it shares is thread-local.
#define __global__
#define __shared__ thread_local
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};
constexpr int warpSize = 32;
static thread_local uint3 threadIdx, blockIdx;
static thread_local dim3 blockDim, gridDim;
