/* What the tests of raw kernels share. */
#ifndef TESTS_RAW_RAW_H
#define TESTS_RAW_RAW_H

#include "support.h"

/* The harness frees these. */
kiln_kernel *raw_kernel(const char *source, const char *entry);
kiln_kernel *raw_kernel_with(const char *source, const char *entry, const char *constants);
kiln_array *zeros(kiln_dtype dtype, int64_t length);

#define THREADS(count) KILN_WITH(.grid = {1}, .block = {count})

/* Prepares the call for each architecture, and then runs it on the suite's queue. */
#define LAUNCH(kernel, call, ...) launch(kernel, call, KILN_ARGS(__VA_ARGS__))
kiln_status launch(const kiln_kernel *kernel, const kiln_call *call, size_t count,
                   const kiln_arg *args);

/* Only runs it, as suits a call that is to be refused. */
#define RUN(kernel, call, ...) KILN_CALL(test_queue(), kernel, call, __VA_ARGS__)

/* On a GPU the call succeeded, and this is true. On the CPU it was refused for `operation`. */
bool ran_on_gpu(kiln_status status, const char *operation);

#endif
