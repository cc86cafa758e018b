/* The shapes and strides of transpose, flip and reshape.
 *
 * Any array can have an axis split, but two axes merge only where its strides allow. A reshape of a
 * computed value is a view if that holds for all the arrays below it, so each node notes which of
 * its axes can merge. Any other reshape is gathered. */
#include "expr/views.h"

#include "array/layout.h"
#include "expr/indexing.h"
#include "expr/site.h"

#include <inttypes.h>

/* The axis of the operand that becomes `axis` of a transpose. */
static int axis_before(const kl_node *transpose, int axis, int ndim) {
    return transpose->axis_count < 0 ? ndim - 1 - axis : kl_node_axis(transpose, axis, ndim);
}

static kiln_status transpose(const kl_site *at, const kl_shape *source) {
    if (at->node->axis_count >= 0 && at->node->axis_count != source->ndim)
        return kl_site_refuse(at, "transpose is given %d axes for shape %s", at->node->axis_count,
                              KL_SHAPE_TEXT(source));
    KL_TRY(kl_site_read_axes(at, source));
    at->shape->ndim = source->ndim;
    for (int axis = 0; axis < source->ndim; axis++)
        at->shape->lengths[axis] = source->lengths[axis_before(at->node, axis, source->ndim)];
    return KILN_OK;
}

/* The lengths as they are written, with any -1. */
static kiln_status read_lengths(const kl_site *at, kl_shape *asked) {
    const kl_node *node = at->node, *nodes = at->tree->nodes;
    if (node->item_count && kl_node_is(&nodes[*node->items], KL_OP_SHAPE)) {
        *asked = *kl_value_shape(&at->values[nodes[*node->items].operands[0]]);
        return KILN_OK;
    }
    if (node->item_count > KILN_MAX_DIMS)
        return kl_site_refuse(at, "the shape passes the limit of %d dimensions", KILN_MAX_DIMS);
    asked->ndim = node->item_count;
    for (int axis = 0; axis < asked->ndim; axis++) {
        KL_TRY(kl_site_check_integer(at, node->items[axis], "a length"));
        asked->lengths[axis] = kl_value_integer(&at->values[node->items[axis]]);
    }
    return KILN_OK;
}

/* An axis is kept if both shapes have its length, with as many elements behind it. */
static void mark_kept_axes(const kl_site *at, const kl_shape *source) {
    int64_t behind_from = 1, behind_to = 1;
    for (int from = source->ndim - 1, to = at->shape->ndim - 1; from >= 0 && to >= 0;) {
        int64_t with_from = behind_from * source->lengths[from];
        int64_t with_to = behind_to * at->shape->lengths[to];
        bool is_kept = behind_from == behind_to && with_from == with_to;
        if (is_kept)
            at->value->axes |= 1U << from | 1U << (KILN_MAX_DIMS + to);
        /* The one that ends first moves on. A length of 1 waits for a partner if the other lags. */
        bool moves_from = with_from < with_to || (with_from == with_to && behind_from < behind_to);
        if (is_kept || moves_from) {
            behind_from = with_from;
            from--;
        }
        if (!moves_from) {
            behind_to = with_to;
            to--;
        }
    }
}

static bool is_boundary(const kl_shape *shape, int64_t elements) {
    int64_t behind = 1;
    for (int axis = shape->ndim - 1; axis >= 0 && behind < elements; axis--)
        behind *= shape->lengths[axis];
    return behind == elements;
}

/* Two axes of the operand must merge unless two axes of the result meet at the same place. */
static bool strides_suffice(const kl_site *at, const kl_shape *source) {
    int64_t behind = 1;
    for (int axis = source->ndim - 1; axis >= 0; behind *= source->lengths[axis--])
        if (source->lengths[axis] > 1 && !(at->operands[0]->merges >> axis & 1) &&
            !is_boundary(at->shape, behind))
            return false;
    return true;
}

static kiln_status reshape(const kl_site *at, const kl_shape *source) {
    kl_shape asked;
    KL_TRY(read_lengths(at, &asked));
    *at->shape = asked;
    int64_t *open = NULL;
    for (int axis = 0; axis < asked.ndim; axis++) {
        if (asked.lengths[axis] != -1)
            continue;
        if (open)
            return kl_site_refuse(at, "only one length of a reshape may be -1");
        open = &at->shape->lengths[axis];
        *open = 1;
    }
    KL_TRY(kl_site_check_size(at));
    int64_t size = kl_shape_size(source), known = kl_shape_size(at->shape);
    if (open ? !known || size % known : size != known)
        return kl_site_refuse(at, "the %" PRId64 " elements of shape %s cannot be reshaped to %s",
                              size, KL_SHAPE_TEXT(source), KL_SHAPE_TEXT(&asked));
    if (open)
        *open = size / known;
    at->value->is_view = !size || strides_suffice(at, source);
    if (size && at->value->is_view)
        mark_kept_axes(at, source);
    return KILN_OK;
}

kiln_status kl_infer_view(const kl_site *at) {
    const kl_shape *source = kl_value_shape(at->operands[0]);
    if (kl_node_is(at->node, KL_OP_SUBSCRIPT))
        return kl_infer_subscript(at);
    if (kl_node_is(at->node, KL_OP_RESHAPE))
        return reshape(at, source);
    at->value->is_view = true;
    if (kl_node_is(at->node, KL_OP_TRANSPOSE))
        return transpose(at, source);
    *at->shape = *source;
    return kl_site_read_axes(at, source);
}

void kl_view_axes(const kl_tree *tree, const kl_operand_value *values, int place,
                  int axes[KILN_MAX_DIMS]) {
    const kl_node *node = &tree->nodes[place];
    int ndim = kl_value_shape(&values[node->operands[0]])->ndim;
    uint32_t marked = values[place].axes, kept = marked >> KILN_MAX_DIMS;
    for (int axis = 0; axis < KILN_MAX_DIMS; axis++)
        axes[axis] = -1;
    if (kl_node_is(node, KL_OP_SUBSCRIPT)) {
        kl_index_list list;
        kl_list_indices(tree, values, place, &list);
        for (int k = 0; k < list.count; k++)
            if (list.items[k].kind == KL_INDEX_WHOLE)
                axes[list.items[k].axis] = list.items[k].result_axis;
        return;
    }
    for (int axis = 0; axis < ndim; axis++) {
        if (kl_node_is(node, KL_OP_TRANSPOSE)) {
            axes[axis_before(node, axis, ndim)] = axis;
        } else if (kl_node_is(node, KL_OP_FLIP)) {
            axes[axis] = marked >> axis & 1 ? -1 : axis;
        } else if (marked >> axis & 1) {
            axes[axis] = __builtin_ctz(kept);
            kept &= kept - 1;
        }
    }
}

/* The offset of the element at `position` in C order. */
static int64_t offset_at(const kl_view *view, int64_t position) {
    int64_t offset = 0;
    for (int axis = view->shape.ndim - 1; axis >= 0; position /= view->shape.lengths[axis--])
        offset += position % view->shape.lengths[axis] * view->strides[axis];
    return offset;
}

void kl_apply_view(const kl_tree *tree, const kl_operand_value *values, int place, kl_view *view) {
    const kl_node *node = &tree->nodes[place];
    kl_view from;
    kl_layout_broadcast(view, kl_value_shape(&values[node->operands[0]]), &from);
    if (kl_node_is(node, KL_OP_SUBSCRIPT)) {
        kl_apply_indices(tree, values, place, &from, view);
        return;
    }
    *view = (kl_view){from.data, from.dtype, *kl_value_shape(&values[place]), {0}};
    int64_t behind = kl_shape_size(&view->shape);
    for (int axis = 0; behind && axis < view->shape.ndim; axis++) {
        int64_t length = view->shape.lengths[axis], *stride = &view->strides[axis];
        behind /= length;
        if (length == 1)
            continue;
        *stride = kl_node_is(node, KL_OP_RESHAPE) ? offset_at(&from, behind)
                  : kl_node_is(node, KL_OP_FLIP)
                      ? from.strides[axis]
                      : from.strides[axis_before(node, axis, from.shape.ndim)];
        if (kl_node_is(node, KL_OP_FLIP) && values[place].axes >> axis & 1) {
            view->data = kl_view_at(view, *stride * (length - 1));
            *stride = -*stride;
        }
    }
}

/* The next axis that is longer than 1, or -1. */
static int next_long_axis(const kl_shape *shape, int axis) {
    while (++axis < shape->ndim)
        if (shape->lengths[axis] > 1)
            return axis;
    return -1;
}

static uint32_t merges_of_strides(const kl_view *view) {
    uint32_t merges = 0;
    for (int axis = 0; axis < view->shape.ndim; axis++) {
        int next = next_long_axis(&view->shape, axis);
        if (next >= 0 &&
            view->strides[axis] == (kl_whole)view->strides[next] * view->shape.lengths[next])
            merges |= 1U << axis;
    }
    return merges;
}

/* Axes that an operand is repeated along merge with each other, but not with its own. */
static uint32_t merges_when_broadcast(const kl_operand_value *operand, const kl_shape *shape) {
    const kl_shape *own = kl_value_shape(operand);
    int missing = shape->ndim - own->ndim;
    uint32_t merges = 0, moving = 0;
    for (int axis = 0; axis < own->ndim; axis++)
        moving |= (uint32_t)(own->lengths[axis] > 1) << (missing + axis);
    for (int axis = 0; axis < shape->ndim; axis++) {
        int next = next_long_axis(shape, axis);
        uint32_t pair = next < 0 ? 0 : 1U << axis | 1U << next;
        if (!(moving & pair) ||
            ((moving & pair) == pair && operand->merges >> (axis - missing) & 1))
            merges |= 1U << axis;
    }
    return merges;
}

void kl_find_merges(const kl_tree *tree, kl_operand_value *values, int place) {
    const kl_node *node = &tree->nodes[place];
    kl_operand_value *value = &values[place];
    kl_view *view = &value->array.view;
    if (node->argument) {
        /* It may yet be copied, which keeps what merges but changes other strides. */
        value->has_strides = kl_view_is_contiguous(view);
    } else if (value->launches) {
        kl_shape_c_strides(&view->shape, view->strides);
        value->has_strides = true;
    } else if (value->is_view && values[node->operands[0]].has_strides) {
        kl_view seen = values[node->operands[0]].array.view;
        kl_apply_view(tree, values, place, &seen);
        for (int axis = 0; axis < seen.shape.ndim; axis++)
            view->strides[axis] = seen.strides[axis];
        value->has_strides = true;
    } else {
        value->merges = node->function->form == KL_FORM_ELEMENTWISE ? UINT32_MAX : 0;
        for (int k = 0; value->merges && k < node->function->arity; k++)
            value->merges &= merges_when_broadcast(&values[node->operands[k]], &view->shape);
        return;
    }
    value->merges = merges_of_strides(view);
}
