/* Sorts, held to a stable qsort. */
#ifndef TESTS_SORTING_H
#define TESTS_SORTING_H

#include "snapshot.h"

#define SORT(signature, type, key, ...) sort_kernel(signature, type, key, OPTIONS(__VA_ARGS__))
kiln_kernel *sort_kernel(const char *signature, const char *type, const char *key,
                         const kiln_kernel_options *options);

typedef enum key_pattern {
    ANY_BITS,
    TIES,  /* a few values, many times each */
    EDGES, /* the ends of the range; for floats, also both zeros, infinities and NaNs */
    RISING,
    FALLING,
    CONSTANT,
    LOW_BYTE, /* the other bytes are the same in every key */
    HIGH_BYTE,
    ODD_BYTES,
    ONE_OUTLIER,
    PATTERN_COUNT
} key_pattern;

typedef struct keys {
    kiln_array *array;
    key_pattern pattern;
} keys;

#define KEYS(dtype, pattern, ...) make_keys(dtype, pattern, KILN_SHAPE(__VA_ARGS__))
keys make_keys(kiln_dtype dtype, key_pattern pattern, int ndim, const int64_t *shape);

typedef struct sort_case {
    const kiln_call *call; /* with the axis and the limit, if any */
    bool descending;
    bool with_post;   /* stores all that `post` sees, and not only the keys */
    kiln_array *into; /* takes the keys, in place of a new array */
} sort_case;

/* The last arguments are fields of sort_case. */
#define CHECK_SORT(x, ...) check_sort(x, (sort_case){__VA_ARGS__})
void check_sort(keys x, sort_case how);

#endif
