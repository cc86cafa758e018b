#include "expr/site.h"

#include <inttypes.h>

kiln_status kl_site_check_size(const kl_site *at) {
    kl_shape copy;
    if (kl_shape_read(at->shape->ndim, at->shape->lengths, &copy) != KILN_OK)
        return kl_site_refuse(at, "%s", kiln_error());
    return KILN_OK;
}

kiln_status kl_site_check_axis(const kl_site *at, int k, int ndim) {
    int axis = (int)at->node->axes[k];
    if (axis < -ndim || axis >= ndim)
        return kl_site_refuse(at, "axis %d of %s is outside the %d dimensions", axis, at->name,
                              ndim);
    return KILN_OK;
}

kiln_status kl_site_check_integer(const kl_site *at, int item, const char *what) {
    kl_kind kind = at->values[item].number.kind;
    if (kind == KL_KIND_NONE)
        return kl_site_refuse(at, "%s must be a number, not an array or the result of a function",
                              what);
    return kind < KL_KIND_FLOAT ? KILN_OK
                                : kl_site_refuse(at, "%s must be an integer; divide with //", what);
}

static const char *operand_name(const kl_site *at, int k) {
    const char *place = k == 0   ? "the first operand"
                        : k == 1 ? "the second operand"
                                 : "the third operand";
    int argument = at->tree->nodes[at->node->operands[k]].argument;
    return argument ? at->tree->names[argument - 1] : place;
}

static kiln_status refuse_broadcast(const kl_site *at, int late) {
    kl_shape joined = *kl_value_shape(at->operands[0]);
    int early = kl_shape_broadcast(&joined, kl_value_shape(at->operands[late])) ? 1 : 0;
    return kl_site_refuse(
        at,
        "%s has shape %s, which does not broadcast with %s of %s; reshape one, or reduce "
        "with keepdims=true",
        operand_name(at, late), KL_SHAPE_TEXT(kl_value_shape(at->operands[late])),
        KL_SHAPE_TEXT(kl_value_shape(at->operands[early])), operand_name(at, early));
}

static kiln_status broadcast(const kl_site *at) {
    bool grown = false;
    for (int k = 0; k < at->node->function->arity; k++) {
        const kl_shape *shape = kl_value_shape(at->operands[k]);
        if (!shape->ndim || kl_shape_equal(at->shape, shape))
            continue;
        grown = at->shape->ndim > 0;
        if (!grown)
            *at->shape = *shape;
        else if (!kl_shape_broadcast(at->shape, shape))
            return refuse_broadcast(at, k);
    }
    return grown ? kl_site_check_size(at) : KILN_OK;
}

kiln_status kl_site_read_axes(const kl_site *at, const kl_shape *shape) {
    const kl_node *node = at->node;
    uint32_t *axes = &at->value->axes;
    *axes = node->axis_count < 0 ? (1U << shape->ndim) - 1 : 0;
    /* As in NumPy, the one axis that a 0-d operand is said to have is all of it. */
    if (!shape->ndim && node->axis_count == 1 && (node->axes[0] == 0 || node->axes[0] == -1))
        return KILN_OK;
    for (int k = 0; k < node->axis_count; k++) {
        int axis = (int)node->axes[k];
        if (axis < -shape->ndim || axis >= shape->ndim)
            return kl_site_refuse(at, "axis %d of %s is outside the %d dimensions of shape %s",
                                  axis, at->name, shape->ndim, KL_SHAPE_TEXT(shape));
        uint32_t bit = 1U << (axis < 0 ? axis + shape->ndim : axis);
        if (*axes & bit)
            return kl_site_refuse(at, "axis %d of %s is repeated", axis, at->name);
        *axes |= bit;
    }
    return KILN_OK;
}

static void append(kl_shape *shape, const int64_t *lengths, int count) {
    for (int k = 0; k < count; k++)
        shape->lengths[shape->ndim++] = lengths[k];
}

static kiln_status reduce(const kl_site *at) {
    const kl_shape *whole = kl_value_shape(at->operands[0]);
    kl_op combine = at->node->function->combine;
    KL_TRY(kl_site_read_axes(at, whole));
    for (int axis = 0; axis < whole->ndim; axis++) {
        bool is_reduced = at->value->axes >> axis & 1;
        if (is_reduced && !whole->lengths[axis] && !at->node->setting &&
            (combine == KL_OP_MINIMUM || combine == KL_OP_MAXIMUM))
            return kl_site_refuse(at,
                                  "%s needs at least one element, but axis %d of shape %s is empty",
                                  at->name, axis, KL_SHAPE_TEXT(whole));
        if (!is_reduced || at->node->keepdims)
            at->shape->lengths[at->shape->ndim++] = is_reduced ? 1 : whole->lengths[axis];
    }
    return KILN_OK;
}

static kiln_status scan(const kl_site *at) {
    const kl_shape *whole = kl_value_shape(at->operands[0]);
    if (at->node->function->options & KL_OPTION_NEEDS_AXIS && at->node->axis_count < 0 &&
        whole->ndim > 1)
        return kl_site_refuse(at, "%s needs an axis for shape %s", at->name, KL_SHAPE_TEXT(whole));
    if (at->node->axis_count < 0 || !whole->ndim)
        at->shape->lengths[at->shape->ndim++] = kl_shape_size(whole);
    else
        *at->shape = *whole;
    return kl_site_read_axes(at, whole);
}

kiln_status kl_check_take_index(const kl_tree *tree, const kl_node *node, const kl_number *index,
                                int64_t length) {
    if (index->kind != KL_KIND_SIGNED || node->setting != KL_TAKE_RAISE ||
        (index->whole >= -length && index->whole < length))
        return KILN_OK;
    return kl_node_refuse(tree, node,
                          "the index %.0f is outside the %" PRId64 " elements that take picks from",
                          index->real, length);
}

static kiln_status take(const kl_site *at) {
    const kl_shape *source = kl_value_shape(at->operands[0]),
                   *picks = kl_value_shape(at->operands[1]);
    KL_TRY(kl_site_read_axes(at, source));
    bool is_flat = at->node->axis_count < 0 || !source->ndim;
    int before = is_flat ? 0 : __builtin_ctz(at->value->axes),
        after = is_flat ? 0 : source->ndim - before - 1;
    int64_t length = is_flat ? kl_shape_size(source) : source->lengths[before];
    if (before + picks->ndim + after > KILN_MAX_DIMS)
        return kl_site_refuse(at, "the result of take would pass the limit of %d dimensions",
                              KILN_MAX_DIMS);
    append(at->shape, source->lengths, before);
    append(at->shape, picks->lengths, picks->ndim);
    append(at->shape, source->lengths + before + 1, after);
    KL_TRY(kl_site_check_size(at));
    if (!length && kl_shape_size(at->shape))
        return kl_site_refuse(at, "take finds nothing to take in shape %s", KL_SHAPE_TEXT(source));
    at->value->trailing = after;
    kl_operand_value *index = at->operands[1];
    if (at->node->setting == KL_TAKE_RAISE && (!index->limit || length < index->limit))
        index->limit = length;
    return kl_check_take_index(at->tree, at->node, &index->number, length);
}

static kiln_status vdot(const kl_site *at, const kl_shape *a, const kl_shape *b) {
    if (kl_shape_size(a) != kl_shape_size(b))
        return kl_site_refuse(at, "vdot needs operands of one size, not of shapes %s and %s",
                              KL_SHAPE_TEXT(a), KL_SHAPE_TEXT(b));
    at->value->flattens = !kl_shape_equal(a, b);
    at->value->axes = (1U << a->ndim) - 1;
    return KILN_OK;
}

/* The axis counts in each operand, and is never broadcast. */
static kiln_status vecdot(const kl_site *at, const kl_shape *a, const kl_shape *b) {
    const kl_node *node = at->node;
    int axis = node->axis_count < 0 ? -1 : node->axes[0];
    if (axis >= 0 && a->ndim != b->ndim)
        return kl_site_refuse(at,
                              "vecdot of shapes %s and %s needs an axis that counts from the end",
                              KL_SHAPE_TEXT(a), KL_SHAPE_TEXT(b));
    int back = axis < 0 ? -axis : a->ndim - axis;
    if (back < 1 || back > a->ndim || back > b->ndim ||
        a->lengths[a->ndim - back] != b->lengths[b->ndim - back])
        return kl_site_refuse(at, "vecdot needs axis %d to have one length in shapes %s and %s",
                              axis, KL_SHAPE_TEXT(a), KL_SHAPE_TEXT(b));
    KL_TRY(broadcast(at));
    axis = at->shape->ndim - back;
    at->value->axes = 1U << axis;
    at->shape->lengths[axis] = 1;
    at->shape->ndim -= !node->keepdims;
    for (; !node->keepdims && axis < at->shape->ndim; axis++)
        at->shape->lengths[axis] = at->shape->lengths[axis + 1];
    return KILN_OK;
}

static kiln_status product(const kl_site *at) {
    const kl_shape *a = kl_value_shape(at->operands[0]), *b = kl_value_shape(at->operands[1]);
    if (kl_function_is(at->node->function, KL_OP_VDOT))
        return vdot(at, a, b);
    if (kl_function_is(at->node->function, KL_OP_VECDOT))
        return vecdot(at, a, b);
    if (!a->ndim || !b->ndim) {
        at->value->launches = false;
        if (kl_function_is(at->node->function, KL_OP_MATMUL))
            return kl_site_refuse(at, "matmul takes no scalar or 0-d operand; use *");
        return broadcast(at);
    }
    if (b->ndim > 2 || a->ndim + b->ndim > KILN_MAX_DIMS + 1)
        return kl_site_refuse(
            at,
            "%s takes a vector or a matrix second, within %d dimensions in all, not "
            "shapes %s and %s; "
            "write it as sum(a * b, axis=...)",
            at->name, KILN_MAX_DIMS, KL_SHAPE_TEXT(a), KL_SHAPE_TEXT(b));
    if (a->lengths[a->ndim - 1] != b->lengths[0])
        return kl_site_refuse(at,
                              "%s needs the last axis of shape %s to be as long as the first of %s",
                              at->name, KL_SHAPE_TEXT(a), KL_SHAPE_TEXT(b));
    append(at->shape, a->lengths, a->ndim - 1);
    append(at->shape, b->lengths + 1, b->ndim - 1);
    at->value->axes = 1U << (a->ndim - 1);
    return kl_site_check_size(at);
}

static kiln_status find_length(const kl_site *at, const kl_shape *shape, int64_t *length) {
    const kl_node *node = at->node;
    if (node->setting && node->setting != shape->ndim)
        return kl_site_refuse(at, "%d names are given for the lengths of shape %s", node->setting,
                              KL_SHAPE_TEXT(shape));
    KL_TRY(kl_site_check_integer(at, node->items[0], "an axis"));
    int64_t axis = kl_value_integer(&at->values[node->items[0]]);
    if (axis < -shape->ndim || axis >= shape->ndim)
        return kl_site_refuse(at, "axis %" PRId64 " is outside the %d dimensions of shape %s", axis,
                              shape->ndim, KL_SHAPE_TEXT(shape));
    *length = shape->lengths[axis < 0 ? axis + shape->ndim : axis];
    return KILN_OK;
}

static kiln_status measure(const kl_site *at) {
    const kl_shape *shape = kl_value_shape(at->operands[0]);
    int64_t found = kl_node_is(at->node, KL_OP_SIZE) ? kl_shape_size(shape) : shape->ndim;
    if (kl_node_is(at->node, KL_OP_LENGTH))
        KL_TRY(find_length(at, shape, &found));
    at->value->number = kl_number_whole(found);
    return KILN_OK;
}

kiln_status kl_infer_shape(const kl_tree *tree, kl_operand_value *values, int place) {
    const kl_node *node = &tree->nodes[place];
    kl_operand_value *value = &values[place];
    kl_site at = {tree,   node,           kl_node_name(tree, node),
                  values, .value = value, .shape = &value->array.view.shape};
    for (int k = 0; k < KL_MAX_OPERANDS; k++)
        at.operands[k] = &values[node->operands[k < node->function->arity ? k : 0]];
    value->launches = node->function->form > KL_FORM_TAKE;
    switch (node->function->form) {
    case KL_FORM_ELEMENTWISE:
        return broadcast(&at);
    case KL_FORM_MEASURE:
        return measure(&at);
    case KL_FORM_VIEW:
        return kl_infer_view(&at);
    case KL_FORM_GATHER:
        return kl_infer_gather(&at);
    case KL_FORM_TAKE:
        return take(&at);
    case KL_FORM_PRODUCT:
        return product(&at);
    case KL_FORM_SCAN:
        return scan(&at);
    case KL_FORM_SORT:
        return kl_infer_sort(&at);
    case KL_FORM_SELECT:
        return kl_infer_select(&at);
    case KL_FORM_LOOKUP:
        return kl_node_reads_edges(node) ? kl_infer_edge_lookup(&at) : kl_infer_lookup(&at);
    case KL_FORM_BINS:
        return kl_infer_bins(&at);
    default:
        return reduce(&at);
    }
}

kl_shape kl_fold_shape(const kl_tree *tree, const kl_operand_value *values, int place) {
    const kl_node *node = &tree->nodes[place];
    kl_shape shape = *kl_value_shape(&values[node->operands[0]]);
    const kl_shape *second = kl_value_shape(&values[node->operands[1]]);
    if (kl_function_is(node->function, KL_OP_VECDOT))
        kl_shape_broadcast(&shape, second);
    else if (node->function->form == KL_FORM_PRODUCT && !kl_function_is(node->function, KL_OP_VDOT))
        append(&shape, second->lengths + 1, second->ndim - 1);
    return shape;
}

int kl_fold_trailing(const kl_tree *tree, const kl_operand_value *values, int place) {
    const kl_node *node = &tree->nodes[place];
    bool multiplies_matrices = kl_node_is(node, KL_OP_DOT) || kl_node_is(node, KL_OP_MATMUL);
    return multiplies_matrices ? kl_value_shape(&values[node->operands[1]])->ndim - 1 : 0;
}
