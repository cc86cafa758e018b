/* A program on the CUDA runtime API gains one kiln kernel: on its own stream, over its own memory,
 * between its own copies. */
#include <cuda_runtime_api.h>
#include <kiln.h>
#include <stdio.h>

#include "check.h"

enum { LENGTH = 5 };

int main(void) {
    float values[LENGTH] = {-2, -1, 0, 1, 2}, *device_values;
    cudaStream_t stream;
    CHECK_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK_CUDA(cudaMalloc((void **)&device_values, sizeof values));

    kiln_queue *queue;
    kiln_kernel *leaky_relu;
    CHECK(kiln_queue_wrap(stream, NULL, &queue));
    CHECK(kiln_elementwise("float slope, float *x", "if (x[i] < 0) x[i] *= slope", NULL,
                           &leaky_relu));

    CHECK_CUDA(cudaMemcpyAsync(device_values, values, sizeof values, cudaMemcpyDefault, stream));
    CHECK(KILN_RUN(queue, leaky_relu, 0.25f, KILN_SPAN(device_values, LENGTH)));
    CHECK_CUDA(cudaMemcpyAsync(values, device_values, sizeof values, cudaMemcpyDefault, stream));
    CHECK_CUDA(cudaStreamSynchronize(stream));
    for (int k = 0; k < LENGTH; k++)
        printf("%g%c", values[k], k + 1 < LENGTH ? ' ' : '\n');

    kiln_kernel_free(leaky_relu);
    kiln_queue_close(queue);
    CHECK_CUDA(cudaFree(device_values));
    CHECK_CUDA(cudaStreamDestroy(stream));
    return 0;
}
