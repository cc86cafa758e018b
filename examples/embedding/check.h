/* These examples end at the first error. */
#ifndef EXAMPLES_EMBEDDING_CHECK_H
#define EXAMPLES_EMBEDDING_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) stop_on((call) == KILN_OK ? NULL : kiln_error(), __LINE__)
#define CHECK_CUDA(call)                                                                           \
    stop_on((call) == cudaSuccess ? NULL : cudaGetErrorString(cudaGetLastError()), __LINE__)

static inline void stop_on(const char *error, int line) {
    if (error) {
        fprintf(stderr, "line %d: %s\n", line, error);
        exit(EXIT_FAILURE);
    }
}

#endif
