#include "stopwatch.h"

namespace {

// Some 50 ms. A contestant that waits for the device would otherwise wait for ever.
constexpr long long most_cycles = 100'000'000;

__global__ void hold(const volatile int *released) {
    const long long since = clock64();
    while (!*released && clock64() - since < most_cycles)
        continue;
}

} // namespace

Stopwatch::Stopwatch(cudaStream_t stream) : stream_(stream) {
    require(cudaEventCreate(&start_));
    require(cudaEventCreate(&stop_));
    require(cudaHostAlloc((void **)&released_, sizeof *released_, cudaHostAllocMapped));
}

Stopwatch::~Stopwatch() {
    cudaFreeHost((void *)released_);
    cudaEventDestroy(start_);
    cudaEventDestroy(stop_);
}

void Stopwatch::start() const {
    *released_ = 0;
    hold<<<1, 1, 0, stream_>>>(released_);
    require(cudaEventRecord(start_, stream_));
}

double Stopwatch::stop() const {
    require(cudaEventRecord(stop_, stream_));
    *released_ = 1;
    require(cudaEventSynchronize(stop_));
    float milliseconds;
    require(cudaEventElapsedTime(&milliseconds, start_, stop_));
    return 1e3 * milliseconds;
}
