/* The functions that take tuples. Each tuple is flattened into the items of the call's node, so
 * that no later pass meets one. */
#include "expr/parser.h"

/* A tuple's items, or the node itself as the only one. */
static const int *items_of(const kl_expr_parser *in, const int *place, int *count) {
    const kl_node *node = &in->tree->nodes[*place];
    *count = kl_node_is(node, KL_OP_TUPLE) ? node->item_count : 1;
    return kl_node_is(node, KL_OP_TUPLE) ? node->items : place;
}

static void flatten(const kl_expr_parser *in, kl_node *call, int list) {
    const int *items = items_of(in, &list, &call->item_count);
    for (int k = 0; k < call->item_count; k++)
        call->items[k] = items[k];
}

/* Its arguments after the first are its items already. */
static kiln_status add_reshape(kl_expr_parser *in, kl_node *call) {
    int first = call->items[0];
    call->operands[1] = call->operands[2] = 0;
    if (call->item_count == 1 && kl_node_is(&in->tree->nodes[first], KL_OP_SHAPE)) {
        KL_TRY(kl_expr_check_value(in, call->operands[0], call->offset));
        return kl_tree_add(in->tree, call, &in->operand);
    }
    if (call->item_count == 1)
        flatten(in, call, first);
    call->setting_count = call->item_count;
    return kl_expr_add(in, call);
}

/* Appends (before, after) for all axes or for each, from any of n, (b, a) and ((b, a), ...). */
static kiln_status add_pairs(kl_expr_parser *in, kl_node *call, int list, const char *name) {
    int row_count, count;
    const int *rows = items_of(in, &list, &row_count);
    if (!row_count || !kl_node_is(&in->tree->nodes[rows[0]], KL_OP_TUPLE)) {
        rows = &list;
        row_count = 1;
    }
    for (int row = 0; row < row_count; row++) {
        const int *sides = items_of(in, &rows[row], &count);
        if (count < 1 || count > 2 || row == KILN_MAX_DIMS)
            return kl_expr_error_at(
                in, call->offset,
                "%s must be a number, (before, after), or such a pair for each axis", name);
        call->items[call->item_count++] = sides[0];
        call->items[call->item_count++] = sides[count - 1];
    }
    return KILN_OK;
}

static kiln_status add_pad(kl_expr_parser *in, kl_node *call) {
    KL_TRY(add_pairs(in, call, call->operands[1], "pad_width"));
    call->setting_count = call->item_count;
    in->operand = call->operands[2];
    if (call->setting != KL_PAD_CONSTANT)
        return in->operand < 0
                   ? kl_expr_add(in, call)
                   : kl_expr_error_at(in, call->offset, "constant_values needs mode='constant'");
    if (in->operand < 0)
        KL_TRY(kl_expr_add_integer(in, call, 0));
    KL_TRY(add_pairs(in, call, in->operand, "constant_values"));
    return kl_expr_add(in, call);
}

static kiln_status add_join(kl_expr_parser *in, kl_node *call) {
    const kl_node *pieces = &in->tree->nodes[call->operands[0]];
    const char *name = call->function->names[0];
    if (!kl_node_is(pieces, KL_OP_TUPLE) || !pieces->item_count)
        return kl_expr_error_at(
            in, call->offset, "%s takes a tuple or a list of arrays, as in %s((a, b))", name, name);
    if (kl_node_is(call, KL_OP_STACK) && call->axis_count < 0)
        return kl_expr_error_at(in, call->offset, "stack needs an axis");
    flatten(in, call, call->operands[0]);
    return kl_expr_add(in, call);
}

kiln_status kl_expr_add_with_lists(kl_expr_parser *in, kl_node *call) {
    if (kl_node_is(call, KL_OP_RESHAPE))
        return add_reshape(in, call);
    if (kl_node_is(call, KL_OP_PAD))
        return add_pad(in, call);
    if (!kl_node_is(call, KL_OP_ROLL))
        return add_join(in, call);
    flatten(in, call, call->operands[1]);
    call->setting_count = call->item_count;
    return kl_expr_add(in, call);
}
