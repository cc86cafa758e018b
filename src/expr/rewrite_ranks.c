/* Turns the calls that stand on a sort or a select into nodes. */
#include "expr/parser.h"

static kiln_status add_part(kl_expr_parser *in, const kl_node *call, kl_op op, int a, int b,
                            int *added) {
    kl_node part = kl_expr_part_of(call, op, a, b);
    KL_TRY(kl_expr_add(in, &part));
    *added = in->operand;
    return KILN_OK;
}

static kiln_status add_integer(kl_expr_parser *in, const kl_node *call, int value, int *added) {
    KL_TRY(kl_expr_add_integer(in, call, value));
    *added = in->operand;
    return KILN_OK;
}

kiln_status kl_expr_add_topk(kl_expr_parser *in, kl_node *call) {
    call->items[0] = call->operands[1];
    call->item_count = call->setting_count = 1;
    call->setting = true;
    return kl_expr_add_pair(in, call);
}

/* The numbers of q are its settings too, so that each new value is checked. */
static kiln_status add_fractions(kl_expr_parser *in, kl_node *call) {
    const kl_node *q = &in->tree->nodes[call->operands[1]];
    bool is_list = kl_node_is(q, KL_OP_TUPLE) && q->item_count;
    int count = is_list ? q->item_count : 1;
    for (int k = 0; k < count; k++)
        call->items[call->item_count++] = is_list ? q->items[k] : call->operands[1];
    call->setting_count = call->item_count;
    if (!is_list)
        return KILN_OK;
    kl_node stack = kl_expr_part_of(call, KL_OP_STACK, 0, 0);
    stack.axis_count = 1;
    stack.items = call->items + 1;
    stack.item_count = count;
    KL_TRY(kl_expr_add(in, &stack));
    call->operands[1] = in->operand;
    return KILN_OK;
}

/* Its first item is the operand's number of dimensions, which a flat sort does not keep. */
kiln_status kl_expr_add_quantile(kl_expr_parser *in, kl_node *call) {
    KL_TRY(add_part(in, call, KL_OP_NDIM, call->operands[0], 0, &call->items[call->item_count++]));
    kl_node sort = kl_expr_part_of(call, KL_OP_SORT, call->operands[0], 0);
    sort.axis_count = call->axis_count;
    sort.axes[0] = call->axes[0];
    KL_TRY(kl_expr_add(in, &sort));
    call->operands[0] = in->operand;
    if (kl_node_is(call, KL_OP_QUANTILE))
        KL_TRY(add_fractions(in, call));
    return kl_expr_add(in, call);
}

kiln_status kl_expr_add_coordinate(kl_expr_parser *in, int nonzero, int axis, int ndim) {
    const kl_node call = in->tree->nodes[nonzero];
    int flat, size;
    KL_TRY(add_part(in, &call, KL_OP_FLATNONZERO, call.operands[0], 0, &flat));
    KL_TRY(add_part(in, &call, KL_OP_SIZE, call.operands[0], 0, &size));
    kl_node coordinate = kl_expr_part_of(&call, KL_OP_COORDINATE, flat, 0);
    coordinate.items = &size;
    coordinate.item_count = coordinate.axis_count = 1;
    coordinate.axes[0] = (int8_t)(axis < KILN_MAX_DIMS ? axis : 0);
    coordinate.setting = ndim;
    return kl_expr_add(in, &coordinate);
}

/* pad(x, (0, 1), constant_values=last) */
static kiln_status add_appended(kl_expr_parser *in, const kl_node *call, int x, int last) {
    int items[] = {0, 0, last, last};
    KL_TRY(add_integer(in, call, 0, &items[0]));
    KL_TRY(add_integer(in, call, 1, &items[1]));
    kl_node pad = kl_expr_part_of(call, KL_OP_PAD, x, 0);
    pad.items = items;
    pad.item_count = KL_COUNT(items);
    pad.setting_count = 2;
    return kl_expr_add(in, &pad);
}

/* Whether each element differs from the one before it. As in NumPy, all NaNs are one value to
 * unique, and each is its own to unique_counts. */
static kiln_status add_changes(kl_expr_parser *in, const kl_node *call, int sorted, int *changes) {
    int one, is_number;
    KL_TRY(add_integer(in, call, 1, &one));
    kl_node roll = kl_expr_part_of(call, KL_OP_ROLL, sorted, 0);
    roll.items = &one;
    roll.item_count = roll.setting_count = 1;
    KL_TRY(kl_expr_add(in, &roll));
    int previous = in->operand;
    KL_TRY(add_part(in, call, KL_OP_NOT_EQUAL, sorted, previous, changes));
    if (kl_node_is(call, KL_OP_UNIQUE_COUNTS))
        return KILN_OK;
    KL_TRY(add_part(in, call, KL_OP_EQUAL, previous, previous, &is_number));
    return add_part(in, call, KL_OP_AND, *changes, is_number, changes);
}

/* flatnonzero(changes | (arange(size) == 0)): where each run of equal elements starts. */
static kiln_status add_starts(kl_expr_parser *in, const kl_node *call, int sorted, int size,
                              int *starts) {
    int changes, zero, is_first, mask;
    KL_TRY(add_changes(in, call, sorted, &changes));
    KL_TRY(add_integer(in, call, 0, &zero));
    kl_node range = kl_expr_part_of(call, KL_OP_ARANGE, size, -1);
    range.operands[2] = -1;
    KL_TRY(kl_expr_add_call(in, &range));
    KL_TRY(add_part(in, call, KL_OP_EQUAL, in->operand, zero, &is_first));
    KL_TRY(add_part(in, call, KL_OP_OR, changes, is_first, &mask));
    return add_part(in, call, KL_OP_FLATNONZERO, mask, 0, starts);
}

kiln_status kl_expr_add_unique(kl_expr_parser *in, const kl_node *call) {
    int sorted, size, starts;
    KL_TRY(add_part(in, call, KL_OP_SORT, call->operands[0], 0, &sorted));
    KL_TRY(add_part(in, call, KL_OP_SIZE, sorted, 0, &size));
    KL_TRY(add_starts(in, call, sorted, size, &starts));
    kl_node take = kl_expr_part_of(call, KL_OP_TAKE, sorted, starts);
    take.setting = KL_TAKE_CLIP; /* which needs no check */
    KL_TRY(kl_expr_add(in, &take));
    int values = in->operand;
    if (kl_node_is(call, KL_OP_UNIQUE))
        return KILN_OK;
    KL_TRY(add_appended(in, call, starts, size));
    kl_node counts = kl_expr_part_of(call, KL_OP_DIFF, in->operand, 0);
    kl_expr_set_defaults(&counts);
    KL_TRY(kl_expr_add_call(in, &counts));
    return kl_expr_add_two(in, call, values, in->operand);
}
