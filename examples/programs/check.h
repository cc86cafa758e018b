/* These programs end at the first error. */
#ifndef EXAMPLES_PROGRAMS_CHECK_H
#define EXAMPLES_PROGRAMS_CHECK_H

#include <kiln.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(kiln_status status) {
    if (status != KILN_OK) {
        fprintf(stderr, "%s\n", kiln_error());
        exit(EXIT_FAILURE);
    }
}

/* Ends the program unless a result is as close as it should be to what plain C computes. */
static inline void expect_near(const char *what, double got, double wanted, double tolerance) {
    if (!(got >= wanted - tolerance && got <= wanted + tolerance)) {
        fprintf(stderr, "%s is %.9g, where plain C gives %.9g\n", what, got, wanted);
        exit(EXIT_FAILURE);
    }
}

#endif
