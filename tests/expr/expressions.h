/* Adds expressions to the short forms of tests/kernels. */
#ifndef TESTS_EXPRESSIONS_H
#define TESTS_EXPRESSIONS_H

#include "../kernels/kernels.h"

static inline kiln_kernel *expression(const char *names, const char *text) {
    kiln_kernel *kernel;
    assert_ok(kiln_expression(names, text, NULL, &kernel));
    return keep_kernel(kernel);
}

#endif
