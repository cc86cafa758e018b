/* Kernels in other libraries' styles, with only the changes that docs/porting.md lists. */
#ifndef TESTS_PORTING_PORTED_H
#define TESTS_PORTING_PORTED_H

#include "support.h"

#define VECTOR(type, ...) ARRAY(type, KILN_SHAPE(COUNT(((type[]){__VA_ARGS__}))), __VA_ARGS__)

/* Compiles the call for an old GPU too, and runs it on the suite's queue. */
#define RUN(kernel, call, ...) run_ported(kernel, call, KILN_ARGS(__VA_ARGS__))
static inline void run_ported(kiln_kernel *kernel, const kiln_call *call, size_t count,
                              const kiln_arg *args) {
    kiln_queue **architectures;
    if (test_architectures(&architectures))
        assert_ok(kiln_prepare(architectures[0], kernel, call, count, args));
    assert_ok(kiln_run(test_queue(), kernel, call, count, args));
    kiln_kernel_free(kernel);
}

#endif
