/* Turns a call as it is written into the nodes that the later passes know. Several functions are
 * only short for others. */
#include "expr/parser.h"

kiln_status kl_expr_check_value(const kl_expr_parser *in, int place, size_t offset) {
    const kl_node *node = &in->tree->nodes[place];
    if (kl_node_is(node, KL_OP_NONE))
        return kl_expr_error_at(in, offset, "None stands where an array or a number must");
    if (kl_node_is(node, KL_OP_SHAPE))
        return kl_expr_error_at(
            in, offset,
            "a shape stands where an array or a number must; pick one length, as in x.shape[0]");
    if (kl_node_is(node, KL_OP_NONZERO))
        return kl_expr_error_at(in, offset,
                                "nonzero has a result for each axis; pick one, as nonzero(x)[0], "
                                "or name them, as in rows, columns = nonzero(x)");
    if (!kl_node_is(node, KL_OP_TUPLE))
        return KILN_OK;
    const kl_function *first = node->item_count ? in->tree->nodes[*node->items].function : NULL;
    if (first && (first->has_pair || kl_function_is(first, KL_OP_HISTOGRAM)))
        return kl_expr_error_at(in, offset, "%s has two results; pick one, as %s(x)[0] or %s(x)[1]",
                                first->names[0], first->names[0], first->names[0]);
    return kl_expr_error_at(in, offset,
                            "a tuple or a list stands where an array or a number must; pick one "
                            "item, or make an array with stack()");
}

kiln_status kl_expr_add(kl_expr_parser *in, const kl_node *node) {
    kl_node tidy = *node;
    for (int k = 0; k < KL_MAX_OPERANDS; k++)
        if (k < kl_node_arity(node))
            KL_TRY(kl_expr_check_value(in, node->operands[k], node->offset));
        else
            tidy.operands[k] = 0;
    for (int k = 0; k < node->item_count; k++)
        if (node->items[k] >= 0)
            KL_TRY(kl_expr_check_value(in, node->items[k], node->offset));
    return kl_tree_add(in->tree, &tidy, &in->operand);
}

kiln_status kl_expr_add_cast(kl_expr_parser *in, const kl_node *call, int operand,
                             kiln_dtype dtype) {
    kl_node cast = kl_expr_part_of(call, KL_OP_CAST, operand, 0);
    cast.dtype = dtype;
    return kl_expr_add(in, &cast);
}

static kiln_status add_with_cast_operand(kl_expr_parser *in, kl_node *call, kiln_dtype dtype) {
    KL_TRY(kl_expr_add_cast(in, call, call->operands[0], dtype));
    call->operands[0] = in->operand;
    return kl_expr_add(in, call);
}

/* sum(x, dtype=t) is t(sum(t(x))). */
static kiln_status add_typed_call(kl_expr_parser *in, kl_node *call) {
    kiln_dtype dtype = call->dtype;
    call->dtype = 0;
    KL_TRY(add_with_cast_operand(in, call, dtype));
    return kl_expr_add_cast(in, call, in->operand, dtype);
}

/* count_nonzero(x) is sum(bool(x)). */
static kiln_status add_count(kl_expr_parser *in, kl_node *call) {
    call->function = &kl_functions[KL_OP_SUM];
    return add_with_cast_operand(in, call, KILN_BOOL);
}

static bool is_left_out(const kl_expr_parser *in, int operand) {
    return operand < 0 || kl_node_is(&in->tree->nodes[operand], KL_OP_NONE);
}

/* clip(x, None, b) is clip(x, x, b), and clip(x, a, None) is maximum(x, a). */
static kiln_status add_clip(kl_expr_parser *in, kl_node *clip) {
    if (is_left_out(in, clip->operands[1]))
        clip->operands[1] = clip->operands[0];
    if (is_left_out(in, clip->operands[2]))
        clip->function = &kl_functions[KL_OP_MAXIMUM];
    return kl_expr_add(in, clip);
}

kiln_status kl_expr_add_two(kl_expr_parser *in, const kl_node *call, int first, int second) {
    kl_node tuple = kl_expr_part_of(call, KL_OP_TUPLE, 0, 0);
    tuple.items = (int[]){first, second};
    tuple.item_count = 2;
    return kl_tree_add(in->tree, &tuple, &in->operand);
}

kiln_status kl_expr_add_pair(kl_expr_parser *in, kl_node *call) {
    KL_TRY(kl_expr_add(in, call));
    int first = in->operand;
    call->function++;
    KL_TRY(kl_expr_add(in, call));
    return kl_expr_add_two(in, call, first, in->operand);
}

kiln_status kl_expr_add_integer(kl_expr_parser *in, const kl_node *blamed, int value) {
    kl_node literal = {
        .literal = kl_number_whole(value), .axis_count = -1, .offset = blamed->offset};
    return kl_expr_add(in, &literal);
}

kiln_status kl_expr_add_length(kl_expr_parser *in, int shape, int axis, int ndim) {
    const kl_node *whole = &in->tree->nodes[shape];
    kl_node length = kl_expr_part_of(whole, KL_OP_LENGTH, whole->operands[0], 0);
    KL_TRY(kl_expr_add_integer(in, &length, axis));
    length.items = (int[]){in->operand};
    length.item_count = 1;
    length.setting = ndim;
    return kl_expr_add(in, &length);
}

static kiln_status add_operation(kl_expr_parser *in, const kl_node *call, kl_op op, int a, int b) {
    kl_node node = kl_expr_part_of(call, op, a, b);
    node.is_operator = op != KL_OP_DIFFERENCE;
    return kl_expr_add(in, &node);
}

/* The call's operand without the first `head` and the last `tail` elements along its axis. */
static kiln_status add_trimmed(kl_expr_parser *in, const kl_node *call, int head, int tail) {
    kl_node slice = kl_expr_part_of(call, KL_OP_SUBSCRIPT, call->operands[0], 0);
    int items[] = {KL_ITEM_SLICE, KL_ITEM_NONE, KL_ITEM_NONE, KL_ITEM_NONE};
    KL_TRY(kl_expr_add_integer(in, call, head));
    items[1] = in->operand;
    KL_TRY(kl_expr_add_integer(in, call, -tail));
    items[2] = tail ? in->operand : KL_ITEM_NONE;
    slice.items = items;
    slice.item_count = KL_COUNT(items);
    slice.axis_count = 1;
    slice.axes[0] = call->axes[0];
    return kl_expr_add(in, &slice);
}

/* The differences of n + 1 slices. A diff of a diff would read 2^n of them. */
static kiln_status add_diff(kl_expr_parser *in, const kl_node *call) {
    if (call->axis_count < 0)
        return kl_expr_error_at(in, call->offset, "diff needs an axis");
    int order = call->setting, terms[KL_MAX_DIFF_ORDER + 1];
    in->operand = call->operands[0];
    for (int k = 0; order && k <= order; k++) {
        KL_TRY(add_trimmed(in, call, k, order - k));
        terms[k] = in->operand;
    }
    for (int left = order; left > 0; left--)
        for (int k = 0; k < left; k++) {
            KL_TRY(add_operation(in, call, KL_OP_DIFFERENCE, terms[k + 1], terms[k]));
            terms[k] = in->operand;
        }
    return KILN_OK;
}

/* Casts the operand just read to the call's dtype, if it names one. */
static kiln_status apply_dtype(kl_expr_parser *in, const kl_node *call) {
    return call->dtype ? kl_expr_add_cast(in, call, in->operand, call->dtype) : KILN_OK;
}

/* As in NumPy, the spacing is the difference of the first two elements, after they are rounded. */
static kiln_status space_out(kl_expr_parser *in, const kl_node *call, int start, int step) {
    int count = in->operand;
    in->operand = start;
    KL_TRY(apply_dtype(in, call));
    int first = in->operand;
    KL_TRY(add_operation(in, call, KL_OP_ADD, start, step));
    KL_TRY(apply_dtype(in, call));
    KL_TRY(add_operation(in, call, KL_OP_SUBTRACT, in->operand, first));
    KL_TRY(add_operation(in, call, KL_OP_MULTIPLY, count, in->operand));
    return add_operation(in, call, KL_OP_ADD, first, in->operand);
}

static kiln_status add_range(kl_expr_parser *in, const kl_node *call) {
    int bounds[] = {call->operands[0], call->operands[1], call->operands[2]};
    if (is_left_out(in, bounds[1])) {
        bounds[1] = bounds[0];
        bounds[0] = -1;
    }
    if (bounds[1] < 0)
        return kl_expr_error(in, "arange needs a stop");
    bool only_counts = is_left_out(in, bounds[0]) && is_left_out(in, bounds[2]);
    for (int k = 0; k <= 2; k += 2)
        if (is_left_out(in, bounds[k])) {
            KL_TRY(kl_expr_add_integer(in, call, k ? 1 : 0));
            bounds[k] = in->operand;
        }
    kl_node count = kl_expr_part_of(call, KL_OP_ARANGE, 0, 0);
    count.items = bounds;
    count.item_count = count.setting_count = KL_COUNT(bounds);
    KL_TRY(kl_expr_add(in, &count));
    KL_TRY(apply_dtype(in, call));
    return only_counts ? KILN_OK : space_out(in, call, bounds[0], bounds[2]);
}

kiln_status kl_expr_add_call(kl_expr_parser *in, kl_node *call) {
    switch (call->function - kl_functions) {
    case KL_OP_CAST:
        return kl_expr_add(in, call);
    case KL_OP_CLIP:
        return add_clip(in, call);
    case KL_OP_COUNT_NONZERO:
        return add_count(in, call);
    case KL_OP_T:
        call->function = &kl_functions[KL_OP_TRANSPOSE];
        return kl_expr_add(in, call);
    case KL_OP_DIFF:
        return add_diff(in, call);
    case KL_OP_ARANGE:
        return add_range(in, call);
    case KL_OP_TOPK:
        return kl_expr_add_topk(in, call);
    case KL_OP_MEDIAN:
    case KL_OP_QUANTILE:
        return kl_expr_add_quantile(in, call);
    case KL_OP_UNIQUE:
    case KL_OP_UNIQUE_COUNTS:
        return kl_expr_add_unique(in, call);
    case KL_OP_BINCOUNT:
        return kl_expr_add_bincount(in, call);
    case KL_OP_HISTOGRAM:
        return kl_expr_add_histogram(in, call);
    default:
        if (call->function->has_pair)
            return kl_expr_add_pair(in, call);
        if (call->function->lists)
            return kl_expr_add_with_lists(in, call);
        return call->dtype ? add_typed_call(in, call) : kl_expr_add(in, call);
    }
}
