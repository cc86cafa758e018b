/* Typed, shaped and strided memory, with no owner. */
#ifndef KL_BASE_VIEW_H
#define KL_BASE_VIEW_H

#include "base/error.h"

typedef struct kl_shape {
    int ndim;
    int64_t lengths[KILN_MAX_DIMS];
} kl_shape;

typedef struct kl_view {
    char *data; /* element [0, 0, ...] */
    kiln_dtype dtype;
    kl_shape shape;
    int64_t strides[KILN_MAX_DIMS]; /* in elements */
} kl_view;

/* The addresses from `first` up to, but not including, `end`. */
typedef struct kl_extent {
    uintptr_t first, end;
} kl_extent;

typedef struct kl_shape_label {
    char text[KILN_MAX_DIMS * 22 + 4];
} kl_shape_label;

/* Refuses too many axes, a negative length, and more elements than any memory could hold. */
kiln_status kl_shape_read(int64_t ndim, const int64_t *lengths, kl_shape *shape);
int64_t kl_shape_size(const kl_shape *shape);
bool kl_shape_equal(const kl_shape *a, const kl_shape *b);
/* Widens `shape` by NumPy's rule; false, leaving it alone, where the two do not broadcast. */
bool kl_shape_broadcast(kl_shape *shape, const kl_shape *other);
/* "(2, 3)", "(3,)" or "()". */
kl_shape_label kl_shape_text(const kl_shape *shape);

void kl_shape_c_strides(const kl_shape *shape, int64_t *strides);
/* Dense and in C order; the strides of axes of length 1 do not matter. */
bool kl_view_is_contiguous(const kl_view *view);
/* The bytes that the view reaches: none for an empty one. False if they leave the address space. */
bool kl_view_extent(const kl_view *view, kl_extent *extent);

#endif
