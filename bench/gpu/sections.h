#pragma once

#include "workloads.h"

// How many sets of operands the calls on `n` elements take turns on.
int64_t operand_sets(int64_t n);
// How many of those calls are timed together.
int64_t batch_calls(int64_t n);

void measure_throughput(const Device &device, const Workload &workload, int64_t n, bool peers);
// Counts 1 if the checks on subscripts change the workload's PTX.
void compare_code(const Device &device, const Workload &workload, int64_t n);
// A launch, a softmax, and a sum to a host scalar, on 1024 elements.
void measure_latency(const Device &device, bool peers);
// From the strings to the first result, with nothing cached and the compiler loaded.
void measure_cold(const Device &device, const Workload &workload, int64_t n, bool peers);
// The same for the first kernel of the process, with whatever the disk cache holds.
void measure_start(const Device &device, const Workload &workload, int64_t n);
