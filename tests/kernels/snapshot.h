/* Copies of real arrays on the host, for tests whose oracle is plain C. */
#ifndef TESTS_SNAPSHOT_H
#define TESTS_SNAPSHOT_H

#include "kernels.h"

typedef struct snapshot {
    kiln_dtype dtype;
    int64_t count;
    size_t size;          /* of one element */
    unsigned char *bytes; /* in C order; the caller frees them */
} snapshot;

snapshot snapshot_of(const kiln_array *array);
/* The same for an array that is then freed. */
snapshot snapshot_taking(kiln_array *array);

uint64_t bits_at(const snapshot *of, int64_t index);
/* Exact for every real dtype. */
long double value_at(const snapshot *of, int64_t index);

/* Names the case that is running in the failures below: the array's dtype and layout, and more. */
__attribute__((format(printf, 2, 3))) void name_case(const kiln_array *x, const char *format, ...);
void expect_case_ok(kiln_status status);
void expect_case_shape(const kiln_array *array, int ndim, const int64_t *shape);
void expect_number(const char *what, int64_t place, int64_t got, int64_t wanted);
/* The bits must be the same, but a 16-bit NaN has been a float and may come back as any NaN. */
void expect_element(const char *what, const snapshot *got, int64_t place, const snapshot *source,
                    int64_t index);

#endif
