/* One step of the power method, captured in a CUDA graph and replayed. The matrix is diagonal, with
 * one entry of 3 among smaller ones, so the norm tends to 3. */
#include <cuda_runtime_api.h>
#include <kiln.h>
#include <stdio.h>

#include "check.h"

enum { LENGTH = 1000000, STEPS = 100 };

int main(void) {
    cudaStream_t stream;
    kiln_queue *queue;
    CHECK_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(kiln_queue_wrap(stream, NULL, &queue));

    kiln_kernel *multiply, *norm, *divide;
    kiln_kernel_options root = {
        .size = sizeof root, .outputs = "double *out", .post = "out[i] = sqrt(a)"};
    CHECK(kiln_elementwise("double *x", "x[i] *= i == 7 ? 3 : 2.0 * i / n", NULL, &multiply));
    CHECK(kiln_reduction("const double *x", "double", "x[i] * x[i]", "a + b", "0", &root, &norm));
    CHECK(kiln_elementwise("double *x, double by", "x[i] /= by", NULL, &divide));

    /* Arrays are made before the capture. The norm stays on the GPU, in a 0-d array. */
    kiln_array *x, *length;
    CHECK(kiln_array_ones(queue, KILN_FLOAT64, KILN_SHAPE(LENGTH), &x));
    CHECK(kiln_array_empty(queue, KILN_FLOAT64, 0, NULL, &length));

    cudaGraph_t graph;
    cudaGraphExec_t step;
    CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(KILN_RUN(queue, multiply, x));
    CHECK(KILN_RUN(queue, norm, x, length));
    CHECK(KILN_RUN(queue, divide, x, length));
    CHECK_CUDA(cudaStreamEndCapture(stream, &graph));
    CHECK_CUDA(cudaGraphInstantiate(&step, graph, 0));

    for (int k = 0; k < STEPS; k++)
        CHECK_CUDA(cudaGraphLaunch(step, stream));
    double eigenvalue;
    CHECK(kiln_array_download(length, &eigenvalue, sizeof eigenvalue));
    printf("largest eigenvalue %.6f\n", eigenvalue);

    CHECK_CUDA(cudaGraphExecDestroy(step));
    CHECK_CUDA(cudaGraphDestroy(graph));
    kiln_array_free(x);
    kiln_array_free(length);
    kiln_kernel_free(multiply);
    kiln_kernel_free(norm);
    kiln_kernel_free(divide);
    kiln_queue_close(queue);
    CHECK_CUDA(cudaStreamDestroy(stream));
    return 0;
}
