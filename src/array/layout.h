/* Changes of a view that move no data. */
#ifndef KL_ARRAY_LAYOUT_H
#define KL_ARRAY_LAYOUT_H

#include "array/storage.h"

/* Turns an axis that may count from the end into one that does not. */
kiln_status kl_layout_axis(int64_t given, int ndim, int *axis);
/* The same for an index along `axis`. */
kiln_status kl_layout_index(const kl_shape *shape, int axis, int64_t given, int64_t *index);

/* The axes in the opposite order, which turns Fortran order into C order. */
kl_view kl_layout_reversed(const kl_view *view);
/* Repeats `view` to fill `shape`; false where NumPy's rule does not allow it. */
bool kl_layout_broadcast(const kl_view *view, const kl_shape *shape, kl_view *repeated);
/* The real (0) or imaginary (1) parts of a complex view. */
kl_view kl_layout_part(const kl_view *view, int part);

#endif
