#include "cub_movers.h"

#include <cub/device/device_histogram.cuh>

void cub_histogram(cudaStream_t stream, Move &move) {
    const int bins = int(move.bins);
    require(cub::DeviceHistogram::HistogramEven(move.scratch, move.scratch_bytes,
                                                (const int *)move.x, (unsigned *)move.z, bins + 1,
                                                0, bins, move.n, stream));
}
