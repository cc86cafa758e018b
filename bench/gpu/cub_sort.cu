#include "cub_movers.h"

#include <cub/device/device_radix_sort.cuh>

namespace {

constexpr int block_threads = 256, thread_items = 4;
constexpr size_t alignment = 256;

// CUB sorts only what is stored, so the keys and the first indices take a pass of their own.
__global__ void store_pairs(const float *__restrict__ x, float *__restrict__ keys,
                            int *__restrict__ indices, int n) {
    const int first = blockIdx.x * block_threads * thread_items + threadIdx.x;
    float values[thread_items];
    for (int k = 0; k < thread_items; k++)
        if (const int i = first + k * block_threads; i < n)
            values[k] = x[i];
    for (int k = 0; k < thread_items; k++) {
        if (const int i = first + k * block_threads; i < n) {
            keys[i] = fabsf(values[k]);
            indices[i] = i;
        }
    }
}

} // namespace

template <class Key> void cub_sort(cudaStream_t stream, Move &move) {
    require(cub::DeviceRadixSort::SortKeys(move.scratch, move.scratch_bytes, (const Key *)move.x,
                                           (Key *)move.z, int(move.n), 0, 8 * sizeof(Key), stream));
}

template void cub_sort<uint32_t>(cudaStream_t, Move &);
template void cub_sort<float>(cudaStream_t, Move &);
template void cub_sort<uint64_t>(cudaStream_t, Move &);

// Double buffers need the least memory: two of keys, and one of indices besides the output.
void cub_argsort_abs(cudaStream_t stream, Move &move) {
    const int n = int(move.n);
    const size_t pitch = cuda::round_up(n * sizeof(float), alignment), buffers = 3 * pitch;
    cub::DoubleBuffer<float> keys;
    cub::DoubleBuffer<int> indices;
    auto sort = [&](void *scratch, size_t room) {
        require(cub::DeviceRadixSort::SortPairs(scratch, room, keys, indices, n, 0, 32, stream));
        return room;
    };
    if (!move.scratch) {
        move.scratch_bytes = buffers + sort(nullptr, 0);
        return;
    }

    keys = {(float *)move.scratch, (float *)(move.scratch + pitch)};
    indices = {(int *)move.z, (int *)(move.scratch + 2 * pitch)};
    store_pairs<<<cuda::ceil_div(n, block_threads * thread_items), block_threads, 0, stream>>>(
        (const float *)move.x, keys.Current(), indices.Current(), n);
    require(cudaGetLastError());
    sort(move.scratch + buffers, move.scratch_bytes - buffers);
    // Only an odd number of passes ends in the other buffer.
    if (indices.Current() != move.z)
        require(cudaMemcpyAsync(move.z, indices.Current(), n * sizeof(int),
                                cudaMemcpyDeviceToDevice, stream));
}
