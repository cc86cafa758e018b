#include "device.h"

namespace {

constexpr int widest_element = 8;

} // namespace

Device open_device(cudaStream_t stream) {
    Device device{stream, {}, nullptr, size_t{64} << 20};
    require(cudaMalloc(&device.scratch, device.scratch_bytes));
    return device;
}

void reserve(Device &device, int64_t elements) {
    Operands &memory = device.memory;
    if (elements <= memory.n)
        return;
    memory.n = 0;
    for (char **buffer : {&memory.x, &memory.y, &memory.z}) {
        require(cudaFree(*buffer));
        *buffer = nullptr;
        require(cudaMalloc(buffer, elements * widest_element));
    }
    memory.n = elements;
}
