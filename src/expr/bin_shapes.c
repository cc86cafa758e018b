/* The shapes of bincount and histogram, and the checks of their settings. */
#include "expr/site.h"

#include <inttypes.h>
#include <math.h>

static kiln_status check_range(const kl_site *at) {
    const kl_number *low = &at->values[at->node->items[0]].number,
                    *high = &at->values[at->node->items[1]].number;
    if (!low->kind || !high->kind || low->kind == KL_KIND_COMPLEX || high->kind == KL_KIND_COMPLEX)
        return kl_site_refuse(
            at, "range must be two real numbers, not arrays or the results of functions");
    if (!isfinite(high->real - low->real) || low->real > high->real)
        return kl_site_refuse(at, "range is (%g, %g), but it must be finite and may not fall",
                              low->real, high->real);
    return KILN_OK;
}

/* Only edges that are written out can be checked without waiting for them. */
static kiln_status check_written_edges(const kl_site *at) {
    const kl_node *list = &at->tree->nodes[at->node->operands[1]];
    for (int k = 1; kl_node_is(list, KL_OP_STACK) && list->is_constant && k < list->item_count;
         k++) {
        const kl_number *before = &at->values[list->items[k - 1]].number,
                        *edge = &at->values[list->items[k]].number;
        if (before->kind && edge->kind && edge->real < before->real)
            return kl_site_refuse(at, "the edges may not fall, but %g follows %g", edge->real,
                                  before->real);
    }
    return KILN_OK;
}

static kiln_status check_bins(const kl_site *at) {
    const kl_operand_value *bins = at->operands[1];
    const kl_shape *edges = kl_value_shape(bins);
    if (!bins->number.kind) {
        if (edges->ndim != 1 || edges->lengths[0] < 2 || edges->lengths[0] > INT32_MAX)
            return kl_site_refuse(at,
                                  "bins must be a number, or from 2 to %d edges in one dimension, "
                                  "not an array of shape %s",
                                  INT32_MAX, KL_SHAPE_TEXT(edges));
        return check_written_edges(at);
    }
    KL_TRY(kl_site_check_integer(at, at->node->operands[1], "bins"));
    if (kl_value_integer(bins) < 1 || kl_value_integer(bins) > INT32_MAX)
        return kl_site_refuse(at, "bins is %" PRId64 ", but it must be from 1 to %d",
                              kl_value_integer(bins), INT32_MAX);
    return at->node->setting ? check_range(at) : KILN_OK;
}

static int64_t count_bins(const kl_operand_value *bins) {
    return bins->number.kind ? kl_value_integer(bins) : kl_value_shape(bins)->lengths[0] - 1;
}

kiln_status kl_infer_edge_lookup(const kl_site *at) {
    KL_TRY(check_bins(at));
    *at->shape = kl_node_is(at->node, KL_OP_EDGES)
                     ? (kl_shape){1, {count_bins(at->operands[1]) + 1}}
                     : *kl_value_shape(at->operands[0]);
    return KILN_OK;
}

static kiln_status find_bincount_length(const kl_site *at, int64_t *length) {
    int64_t largest = kl_value_integer(&at->values[at->node->items[KL_BINS_LARGEST_KEY]]);
    int minlength = at->node->items[KL_BINS_COUNT];
    if (largest < 0 || largest >= INT32_MAX)
        return kl_site_refuse(at, "bincount takes keys from 0 to %d, but one is %" PRId64,
                              INT32_MAX - 1, largest);
    *length = kl_shape_size(kl_value_shape(at->operands[0])) ? largest + 1 : 0;
    if (minlength < 0)
        return KILN_OK;
    KL_TRY(kl_site_check_integer(at, minlength, "minlength"));
    int64_t least = kl_value_integer(&at->values[minlength]);
    if (least < 0 || least > INT32_MAX)
        return kl_site_refuse(at, "minlength is %" PRId64 ", but it must be from 0 to %d", least,
                              INT32_MAX);
    *length = least > *length ? least : *length;
    return KILN_OK;
}

kiln_status kl_infer_bins(const kl_site *at) {
    const kl_shape *keys = kl_value_shape(at->operands[0]);
    int weights = at->node->items[KL_BINS_WEIGHTS];
    if (weights >= 0 && !kl_shape_equal(kl_value_shape(&at->values[weights]), keys))
        return kl_site_refuse(at, "the weights have shape %s, but what %s counts has shape %s",
                              KL_SHAPE_TEXT(kl_value_shape(&at->values[weights])), at->name,
                              KL_SHAPE_TEXT(keys));
    KL_TRY(kl_site_read_axes(at, keys));
    at->shape->ndim = 1;
    if (kl_node_is(at->node, KL_OP_BINCOUNT))
        return find_bincount_length(at, &at->shape->lengths[0]);
    at->shape->lengths[0] = count_bins(&at->values[at->node->items[KL_BINS_COUNT]]);
    return KILN_OK;
}
