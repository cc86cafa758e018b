// CUB's sorts, its select and its histogram, on memory that the caller brings.
#pragma once

#include "device.h"

// workers/harness.py has the same layout.
struct Move {
    const void *x;
    void *z;
    int64_t *count; // select: how many were kept
    int64_t n;
    double below;  // select: what is less than this is kept
    int64_t bins;  // histogram
    char *scratch; // if null, nothing runs and `scratch_bytes` is set to what the call needs
    size_t scratch_bytes;
};

// All leave `x` as it is.
template <class Key> void cub_sort(cudaStream_t stream, Move &move);
// The int32 indices that put floats in the order of their magnitudes.
void cub_argsort_abs(cudaStream_t stream, Move &move);
void cub_select(cudaStream_t stream, Move &move);
// Of int32 keys, into 32-bit counts.
void cub_histogram(cudaStream_t stream, Move &move);
