#include "base/view.h"

#include <inttypes.h>
#include <stdio.h>

/* Leaves room for index arithmetic to round a count up without overflowing. */
static const int64_t most_elements = INT64_C(1) << 62;

kiln_status kl_shape_read(int64_t ndim, const int64_t *lengths, kl_shape *shape) {
    if (ndim < 0 || ndim > KILN_MAX_DIMS)
        return kl_refuse("a shape of %" PRId64 " dimensions is outside the limit of 0 to %d", ndim,
                         KILN_MAX_DIMS);
    if (ndim && !lengths)
        return kl_refuse("the lengths of a shape of %" PRId64 " dimensions are NULL", ndim);
    shape->ndim = (int)ndim;
    int64_t size = 1;
    bool too_large = false;
    for (int axis = 0; axis < ndim; axis++) {
        int64_t length = shape->lengths[axis] = lengths[axis];
        if (length < 0)
            return kl_refuse("axis %d has the negative length %" PRId64, axis, length);
        too_large |= length && __builtin_mul_overflow(size, length, &size);
    }
    if (too_large || size > most_elements)
        return kl_refuse("shape %s is too large: the limit is 2^62 elements",
                         kl_shape_text(shape).text);
    return KILN_OK;
}

int64_t kl_shape_size(const kl_shape *shape) {
    int64_t size = 1;
    for (int axis = 0; axis < shape->ndim; axis++)
        size *= shape->lengths[axis];
    return size;
}

bool kl_shape_equal(const kl_shape *a, const kl_shape *b) {
    if (a->ndim != b->ndim)
        return false;
    for (int axis = 0; axis < a->ndim; axis++)
        if (a->lengths[axis] != b->lengths[axis])
            return false;
    return true;
}

bool kl_shape_broadcast(kl_shape *shape, const kl_shape *other) {
    kl_shape joined = {.ndim = shape->ndim > other->ndim ? shape->ndim : other->ndim};
    for (int back = 1; back <= joined.ndim; back++) {
        int64_t ours = back <= shape->ndim ? shape->lengths[shape->ndim - back] : 1;
        int64_t theirs = back <= other->ndim ? other->lengths[other->ndim - back] : 1;
        if (ours != theirs && ours != 1 && theirs != 1)
            return false;
        joined.lengths[joined.ndim - back] = ours == 1 ? theirs : ours;
    }
    *shape = joined;
    return true;
}

kl_shape_label kl_shape_text(const kl_shape *shape) {
    kl_shape_label label = {"("};
    size_t used = 1;
    for (int axis = 0; axis < shape->ndim; axis++)
        used += (size_t)snprintf(label.text + used, sizeof label.text - used, "%s%" PRId64,
                                 axis ? ", " : "", shape->lengths[axis]);
    snprintf(label.text + used, sizeof label.text - used, shape->ndim == 1 ? ",)" : ")");
    return label;
}

void kl_shape_c_strides(const kl_shape *shape, int64_t *strides) {
    int64_t stride = 1;
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        strides[axis] = stride;
        stride *= shape->lengths[axis] ? shape->lengths[axis] : 1;
    }
}

bool kl_view_is_contiguous(const kl_view *view) {
    int64_t stride = 1;
    bool dense = true;
    for (int axis = view->shape.ndim - 1; axis >= 0; axis--) {
        dense &= view->shape.lengths[axis] == 1 || view->strides[axis] == stride;
        stride *= view->shape.lengths[axis];
    }
    return dense || stride == 0;
}

bool kl_view_extent(const kl_view *view, kl_extent *extent) {
    int64_t size = (int64_t)kiln_dtype_size(view->dtype);
    *extent = (kl_extent){(uintptr_t)view->data, (uintptr_t)view->data};
    if (kl_shape_size(&view->shape) == 0)
        return true;
    bool overflow = __builtin_add_overflow(extent->end, size, &extent->end);
    for (int axis = 0; axis < view->shape.ndim; axis++) {
        int64_t reach;
        overflow |=
            __builtin_mul_overflow(view->shape.lengths[axis] - 1, view->strides[axis], &reach);
        overflow |= __builtin_mul_overflow(reach, size, &reach);
        uintptr_t *side = reach < 0 ? &extent->first : &extent->end;
        overflow |= __builtin_add_overflow(*side, reach, side);
    }
    return !overflow;
}
