/* Random layouts, and device memory with a model of it on the host, for property tests. */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include "kernels.h"

enum { MOST_AXES = 5 };

typedef struct layout {
    int ndim;
    int64_t shape[MOST_AXES], strides[MOST_AXES];
    int64_t offset; /* of element [0, 0, ...] */
    int64_t reach;  /* the elements of memory that it needs, with a margin on both sides */
} layout;

/* `usual` times KILN_TEST_ROUNDS. */
int rounds(int usual);

/* The next two fill only `ndim` and `shape`. Lengths favour powers of two and their neighbours. */
layout random_shape(uint64_t *random, int64_t most_elements);
layout shape_of(int ndim, const int64_t *shape);

layout dense_layout(layout shape, int64_t offset);
/* Perhaps permuted, padded, stepped, reversed and misaligned; it never overlaps itself. */
layout random_layout(uint64_t *random, layout shape);
/* The same, and perhaps with axes that are missing, of length 1 or of stride 0. */
layout random_broadcast_layout(uint64_t *random, layout shape);

int64_t layout_size(const layout *of);
/* Where each element lies, in C order, once broadcast to `shape`. The caller frees the list. */
int64_t *layout_places(const layout *of, const layout *shape);
void layout_print(const char *name, const layout *of);

typedef struct model {
    kiln_array *memory;
    int64_t *values; /* what each element should be */
} model;

/* Random whole numbers below 32. */
model model_make(uint64_t *random, kiln_dtype dtype, int64_t count);
/* The caller frees the view. */
kiln_array *model_view(const model *of, const layout *as);
/* Whether every byte of the memory is as it should be; says where not. */
bool model_holds(const model *of);
void model_free(model *of);

#endif
