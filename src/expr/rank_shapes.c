/* The shapes of sorts and selects, and of what is looked up in a sorted array. */
#include "expr/site.h"

#include <inttypes.h>

static kiln_status keep_first(const kl_site *at, int64_t *length) {
    KL_TRY(kl_site_check_integer(at, at->node->items[0], "k"));
    int64_t k = kl_value_integer(&at->values[at->node->items[0]]);
    if (k < 0)
        return kl_site_refuse(at, "k is %" PRId64 ", but it cannot be negative", k);
    if (k > *length)
        return kl_site_refuse(
            at, "k is %" PRId64 ", but topk has only %" PRId64 " elements to pick from in shape %s",
            k, *length, KL_SHAPE_TEXT(kl_value_shape(at->operands[0])));
    *length = k;
    return KILN_OK;
}

kiln_status kl_infer_sort(const kl_site *at) {
    const kl_shape *whole = kl_value_shape(at->operands[0]);
    int axis = 0;
    KL_TRY(kl_site_read_axes(at, whole));
    *at->shape = (kl_shape){1, {kl_shape_size(whole)}};
    if (at->node->axis_count >= 0) {
        KL_TRY(kl_site_check_axis(at, 0, whole->ndim));
        axis = kl_node_axis(at->node, 0, whole->ndim);
        *at->shape = *whole;
    }
    return at->node->item_count ? keep_first(at, &at->shape->lengths[axis]) : KILN_OK;
}

kiln_status kl_infer_select(const kl_site *at) {
    if (kl_node_is(at->node, KL_OP_KEPT))
        *at->shape = (kl_shape){1, {kl_shape_size(kl_value_shape(at->operands[0]))}};
    return KILN_OK;
}

static kiln_status check_fractions(const kl_site *at) {
    for (int k = 1; k < at->node->item_count; k++) {
        const kl_number *q = &at->values[at->node->items[k]].number;
        if (q->kind && !(q->real >= 0 && q->real <= 1))
            return kl_site_refuse(at, "q is %g, but it must be from 0 to 1", q->real);
    }
    return KILN_OK;
}

/* The axes of q come first, and then those that a reduction would leave. */
static kiln_status quantile(const kl_site *at) {
    const kl_shape *sorted = kl_value_shape(at->operands[0]);
    int64_t unsorted_ndim = kl_value_integer(&at->values[at->node->items[0]]);
    KL_TRY(kl_site_read_axes(at, sorted));
    KL_TRY(check_fractions(at));
    if (kl_node_is(at->node, KL_OP_QUANTILE))
        *at->shape = *kl_value_shape(at->operands[1]);
    for (int axis = 0; axis < unsorted_ndim; axis++) {
        bool is_sorted = at->node->axis_count < 0 || at->value->axes >> axis & 1;
        if (is_sorted && !at->node->keepdims)
            continue;
        if (at->shape->ndim == KILN_MAX_DIMS)
            return kl_site_refuse(
                at, "the result of quantile would pass the limit of %d dimensions", KILN_MAX_DIMS);
        at->shape->lengths[at->shape->ndim++] = is_sorted ? 1 : sorted->lengths[axis];
        at->value->trailing++;
    }
    return kl_site_check_size(at);
}

kiln_status kl_infer_lookup(const kl_site *at) {
    if (!kl_node_is(at->node, KL_OP_SEARCHSORTED))
        return quantile(at);
    const kl_shape *sorted = kl_value_shape(at->operands[0]);
    if (sorted->ndim != 1)
        return kl_site_refuse(at,
                              "searchsorted searches an array of one dimension, not of shape %s",
                              KL_SHAPE_TEXT(sorted));
    *at->shape = *kl_value_shape(at->operands[1]);
    return KILN_OK;
}
