#include "cub_movers.h"

#include <cub/device/device_select.cuh>

namespace {

struct Below {
    float bound;

    __device__ bool operator()(float x) const {
        return x < bound;
    }
};

} // namespace

void cub_select(cudaStream_t stream, Move &move) {
    require(cub::DeviceSelect::If(move.scratch, move.scratch_bytes, (const float *)move.x,
                                  (float *)move.z, move.count, move.n, Below{float(move.below)},
                                  stream));
}
