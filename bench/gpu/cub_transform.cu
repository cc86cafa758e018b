#include "cub_peers.h"

#include <cub/device/device_transform.cuh>
#include <cuda/functional>
#include <cuda_fp16.h>

namespace {

// Copyable arguments let CUB load with bulk copies, which is its fastest way.
template <class Out, class Operation, class... In>
void transform(const Device &device, const Operands &at, Operation operation, const In *...inputs) {
    require(cub::DeviceTransform::Transform(cuda::std::make_tuple(inputs...), (Out *)at.z, at.n,
                                            cuda::proclaim_copyable_arguments(operation),
                                            device.stream));
}

struct ScaleAndAdd {
    float factor;
    __device__ float operator()(float x, float y) const {
        return factor * x + y;
    }
};

struct Equal {
    __device__ bool operator()(int x, int y) const {
        return x == y;
    }
};

struct SaturatingAdd {
    __device__ uint8_t operator()(uint8_t x, uint8_t y) const {
        return min(x + y, 255);
    }
};

struct LeakyRelu {
    __device__ __half operator()(__half stored) const {
        float x = __half2float(stored);
        return __float2half(x > 0 ? x : 0.1F * x);
    }
};

// The textbook formula, with no care for overflow or special values.
struct ComplexExp {
    __device__ float2 operator()(float2 x) const {
        float2 unit;
        sincosf(x.y, &unit.y, &unit.x);
        float radius = expf(x.x);
        return make_float2(radius * unit.x, radius * unit.y);
    }
};

} // namespace

void cub_axpy(const Device &device, const Operands &at) {
    transform<float>(device, at, ScaleAndAdd{axpy_factor}, (float *)at.x, (float *)at.y);
}

void cub_eq(const Device &device, const Operands &at) {
    transform<bool>(device, at, Equal{}, (int *)at.x, (int *)at.y);
}

void cub_satadd(const Device &device, const Operands &at) {
    transform<uint8_t>(device, at, SaturatingAdd{}, (uint8_t *)at.x, (uint8_t *)at.y);
}

void cub_leaky(const Device &device, const Operands &at) {
    transform<__half>(device, at, LeakyRelu{}, (__half *)at.x);
}

void cub_cexp(const Device &device, const Operands &at) {
    transform<float2>(device, at, ComplexExp{}, (float2 *)at.x);
}
