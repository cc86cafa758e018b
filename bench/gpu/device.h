// What kiln and its peers share: one stream, and the memory that a call works on.
#pragma once

#include <cstdint>
#include <cuda_runtime.h>
#include <stdexcept>

// A call's two inputs and its output.
struct Operands {
    char *x, *y, *z;
    int64_t n;

    // As a matrix, the elements are square where they can be.
    int64_t columns() const {
        return int64_t{1} << (__builtin_ctzll(n) / 2);
    }
    int64_t rows() const {
        return n / columns();
    }
};

struct Device {
    cudaStream_t stream;
    Operands memory; // room for n of the widest element in each
    void *scratch;
    size_t scratch_bytes;
};

Device open_device(cudaStream_t stream);
// Makes `memory.n` at least that.
void reserve(Device &device, int64_t elements);

constexpr float axpy_factor = 2.5F;
// Where kiln and CUB store the largest value, in bytes after its index. Other peers store none.
constexpr int argmax_value_offset = 8;

inline void require(cudaError_t error) {
    if (error != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(error));
}
