// Counts are ints, for which CUB picks its faster 32-bit offsets.
#include "cub_peers.h"

#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>

namespace {

struct ConjugateProduct {
    const float2 *x, *y;
    __host__ __device__ float2 operator()(int k) const {
        float2 p = x[k], q = y[k];
        return make_float2(p.x * q.x + p.y * q.y, p.y * q.x - p.x * q.y);
    }
};

struct ComplexSum {
    __host__ __device__ float2 operator()(float2 p, float2 q) const {
        return make_float2(p.x + q.x, p.y + q.y);
    }
};

} // namespace

void cub_sum(const Device &device, const Operands &at) {
    size_t room = device.scratch_bytes;
    require(cub::DeviceReduce::Sum(device.scratch, room, (float *)at.x, (float *)at.z, int(at.n),
                                   device.stream));
}

void cub_vdot(const Device &device, const Operands &at) {
    size_t room = device.scratch_bytes;
    require(cub::DeviceReduce::TransformReduce(
        device.scratch, room, thrust::make_counting_iterator(0), (float2 *)at.z, int(at.n),
        ComplexSum{}, ConjugateProduct{(float2 *)at.x, (float2 *)at.y}, make_float2(0, 0),
        device.stream));
}

void cub_maxu8(const Device &device, const Operands &at) {
    size_t room = device.scratch_bytes;
    require(cub::DeviceReduce::Max(device.scratch, room, (uint8_t *)at.x, (uint8_t *)at.z,
                                   int(at.n), device.stream));
}

void cub_argmax(const Device &device, const Operands &at) {
    size_t room = device.scratch_bytes;
    require(cub::DeviceReduce::ArgMax(device.scratch, room, (float *)at.x,
                                      (float *)(at.z + argmax_value_offset), (int64_t *)at.z, at.n,
                                      device.stream));
}
