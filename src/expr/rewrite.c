/* Turns a call as it is written into the nodes that the later passes know. Several functions are
 * only short for others. */
#include "expr/parser.h"

kiln_status kl_expr_check_value(const kl_expr_parser *in, int place, size_t offset) {
    const kl_node *node = &in->tree->nodes[place];
    if (kl_node_is(node, KL_OP_NONE))
        return kl_expr_error_at(in, offset, "None stands where an array or a number must");
    if (!kl_node_is(node, KL_OP_TUPLE))
        return KILN_OK;
    const kl_function *first = node->item_count ? in->tree->nodes[*node->items].function : NULL;
    if (first && first->has_pair)
        return kl_expr_error_at(in, offset, "%s has two results; pick one, as %s(x)[0] or %s(x)[1]",
                                first->names[0], first->names[0], first->names[0]);
    return kl_expr_error_at(in, offset,
                            "a tuple or a list stands where an array or a number must; pick one "
                            "item, or make an array with stack()");
}

kiln_status kl_expr_add(kl_expr_parser *in, const kl_node *node) {
    kl_node tidy = *node;
    for (int k = kl_node_arity(node); k < KL_MAX_OPERANDS; k++)
        tidy.operands[k] = 0;
    for (int k = 0; k < kl_node_use_count(node); k++)
        if (kl_node_use(node, k) >= 0)
            KL_TRY(kl_expr_check_value(in, kl_node_use(node, k), node->offset));
    return kl_tree_add(in->tree, &tidy, &in->operand);
}

/* A node that messages blame on `call`. */
static kl_node part_of(const kl_node *call, kl_op op, int a, int b) {
    return (kl_node){.function = &kl_functions[op],
                     .operands = {a, b},
                     .axis_count = -1,
                     .offset = call->offset};
}

static kiln_status add_cast(kl_expr_parser *in, const kl_node *call, int operand,
                            kiln_dtype dtype) {
    kl_node cast = part_of(call, KL_OP_CAST, operand, 0);
    cast.dtype = dtype;
    return kl_expr_add(in, &cast);
}

static kiln_status add_with_cast_operand(kl_expr_parser *in, kl_node *call, kiln_dtype dtype) {
    KL_TRY(add_cast(in, call, call->operands[0], dtype));
    call->operands[0] = in->operand;
    return kl_expr_add(in, call);
}

/* sum(x, dtype=t) is t(sum(t(x))). */
static kiln_status add_typed_call(kl_expr_parser *in, kl_node *call) {
    kiln_dtype dtype = call->dtype;
    call->dtype = 0;
    KL_TRY(add_with_cast_operand(in, call, dtype));
    return add_cast(in, call, in->operand, dtype);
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

static kiln_status add_pair(kl_expr_parser *in, kl_node *call) {
    int results[2];
    for (size_t k = 0; k < KL_COUNT(results); k++, call->function++) {
        KL_TRY(kl_expr_add(in, call));
        results[k] = in->operand;
    }
    kl_node tuple = part_of(call, KL_OP_TUPLE, 0, 0);
    tuple.items = results;
    tuple.item_count = KL_COUNT(results);
    return kl_tree_add(in->tree, &tuple, &in->operand);
}

kiln_status kl_expr_add_call(kl_expr_parser *in, kl_node *call) {
    if (call->function->has_pair)
        return add_pair(in, call);
    switch (call->function - kl_functions) {
    case KL_OP_CAST:
        return kl_expr_add(in, call);
    case KL_OP_CLIP:
        return add_clip(in, call);
    case KL_OP_COUNT_NONZERO:
        return add_count(in, call);
    default:
        return call->dtype ? add_typed_call(in, call) : kl_expr_add(in, call);
    }
}
