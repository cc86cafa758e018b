#include "cub_peers.h"

#include <cub/device/device_scan.cuh>

void cub_cumsum(const Device &device, const Operands &at) {
    size_t room = device.scratch_bytes;
    require(cub::DeviceScan::InclusiveSum(device.scratch, room, (int *)at.x, (int *)at.z, int(at.n),
                                          device.stream));
}
