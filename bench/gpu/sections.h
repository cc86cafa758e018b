#pragma once

#include "workloads.h"

// How many sets of operands the calls on `n` elements take turns on.
int64_t operand_sets(int64_t n);

void measure_throughput(const Device &device, const Workload &workload, int64_t n, bool peers);
// A launch, and a sum to a host scalar, on 1024 elements.
void measure_latency(const Device &device, bool peers);
// From the strings to the first result, with a cold cache and with a warm disk cache.
void measure_first_call(const Device &device, const Workload &workload, int64_t n, bool peers);
