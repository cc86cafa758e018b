/* What the tests on a real GPU share. They play an application that uses the runtime API. */
#ifndef TESTS_CUDA_GPU_H
#define TESTS_CUDA_GPU_H

#include "harness.h"

#include <cuda_runtime_api.h>

#define CUDA(call) assert_string_equal(cudaGetErrorName(call), "cudaSuccess")

static inline bool has_gpu(void) {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

/* A non-blocking stream, and a queue on it. */
typedef struct lane {
    cudaStream_t stream;
    kiln_queue *queue;
} lane;

static inline lane open_lane(const kiln_queue_options *options) {
    lane opened;
    CUDA(cudaStreamCreateWithFlags(&opened.stream, cudaStreamNonBlocking));
    assert_ok(kiln_queue_wrap(opened.stream, options, &opened.queue));
    return opened;
}

static inline void close_lane(lane old) {
    kiln_queue_close(old.queue);
    CUDA(cudaStreamSynchronize(old.stream));
    CUDA(cudaStreamDestroy(old.stream));
}

static inline void *device_memory(size_t bytes) {
    void *memory = NULL;
    CUDA(cudaMalloc(&memory, bytes));
    return memory;
}

/* Waits for that stream alone. */
static inline void copy_on(cudaStream_t stream, void *to, const void *from, size_t bytes) {
    CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
    CUDA(cudaStreamSynchronize(stream));
}

static inline int int_at(cudaStream_t stream, const int *address) {
    int value = -1;
    copy_on(stream, &value, address, sizeof value);
    return value;
}

static inline kiln_kernel *elementwise(const char *signature, const char *operation) {
    kiln_kernel *kernel;
    assert_ok(kiln_elementwise(signature, operation, NULL, &kernel));
    return kernel;
}

static inline kiln_kernel *int_sum(void) {
    kiln_kernel *kernel;
    assert_ok(kiln_reduction("const int *x", "int", "x[i]", "a + b", "0", NULL, &kernel));
    return kernel;
}

static inline kiln_kernel *int_running_sum(void) {
    kiln_kernel *kernel;
    assert_ok(kiln_scan("const int *x", "int", "x[i]", "a + b", "0", NULL, &kernel));
    return kernel;
}

#endif
