/* Turns bincount and histogram into nodes. Each is a keyed reduction of its operand, the bin. */
#include "expr/parser.h"

static int given(const kl_expr_parser *in, int operand) {
    return operand < 0 || kl_node_is(&in->tree->nodes[operand], KL_OP_NONE) ? KL_ITEM_NONE
                                                                            : operand;
}

/* With no elements, it is the far end of the dtype. */
static kiln_status add_extreme(kl_expr_parser *in, const kl_node *call, kl_op op, int x) {
    kl_node extreme = kl_expr_part_of(call, op, x, 0);
    extreme.setting = true;
    return kl_expr_add(in, &extreme);
}

/* As unsigned numbers, negative keys are the largest. So one reduction finds them too. */
static kiln_status add_largest_key(kl_expr_parser *in, const kl_node *call, int x) {
    KL_TRY(kl_expr_add_cast(in, call, x, KILN_UINT64));
    KL_TRY(add_extreme(in, call, KL_OP_MAX, in->operand));
    KL_TRY(kl_expr_add_cast(in, call, in->operand, KILN_INT64));
    kl_node largest = kl_expr_part_of(call, KL_OP_LARGEST_KEY, in->operand, 0);
    largest.items = &x;
    largest.item_count = 1;
    return kl_expr_add(in, &largest);
}

kiln_status kl_expr_add_bincount(kl_expr_parser *in, kl_node *call) {
    KL_TRY(add_largest_key(in, call, call->operands[0]));
    call->items[KL_BINS_LARGEST_KEY] = in->operand;
    call->items[KL_BINS_COUNT] = given(in, call->operands[2]);
    call->items[KL_BINS_WEIGHTS] = given(in, call->operands[1]);
    call->item_count = KL_BINS_ITEMS;
    call->setting_count = KL_BINS_WEIGHTS;
    return kl_expr_add(in, call);
}

/* A list of edges becomes an array. */
static kiln_status add_bins(kl_expr_parser *in, const kl_node *call) {
    enum { DEFAULT_BINS = 10 };
    if (call->operands[1] < 0)
        return kl_expr_add_integer(in, call, DEFAULT_BINS);
    in->operand = call->operands[1];
    const kl_node *list = &in->tree->nodes[in->operand];
    if (!kl_node_is(list, KL_OP_TUPLE) || !list->item_count)
        return KILN_OK;
    kl_node stack = kl_expr_part_of(call, KL_OP_STACK, 0, 0);
    stack.axis_count = 1;
    stack.items = list->items;
    stack.item_count = list->item_count;
    return kl_expr_add(in, &stack);
}

static kiln_status add_range(kl_expr_parser *in, const kl_node *call, int range, int *ends) {
    if (range < 0) {
        KL_TRY(add_extreme(in, call, KL_OP_MIN, call->operands[0]));
        ends[0] = in->operand;
        KL_TRY(add_extreme(in, call, KL_OP_MAX, call->operands[0]));
        ends[1] = in->operand;
        return KILN_OK;
    }
    const kl_node *pair = &in->tree->nodes[range];
    if (!kl_node_is(pair, KL_OP_TUPLE) || pair->item_count != 2)
        return kl_expr_error_at(in, call->offset, "range must be two numbers, as in range=(0, 1)");
    ends[0] = pair->items[0];
    ends[1] = pair->items[1];
    return KILN_OK;
}

kiln_status kl_expr_add_histogram(kl_expr_parser *in, kl_node *call) {
    int range = given(in, call->operands[2]), ends[2];
    KL_TRY(add_range(in, call, range, ends));
    KL_TRY(add_bins(in, call));
    int bins = in->operand, items[] = {ends[0], ends[1], bins};
    kl_node lookup = kl_expr_part_of(call, KL_OP_EDGES, call->operands[0], bins);
    lookup.items = items;
    lookup.item_count = lookup.setting_count = KL_COUNT(items);
    lookup.setting = range >= 0;
    KL_TRY(kl_expr_add(in, &lookup));
    int edges = in->operand;
    lookup.function = &kl_functions[KL_OP_HAS_BIN];
    KL_TRY(kl_expr_add(in, &lookup));
    call->items[KL_BINS_WHERE] = in->operand;
    lookup.function = &kl_functions[KL_OP_BIN];
    KL_TRY(kl_expr_add(in, &lookup));
    call->operands[0] = in->operand;
    call->items[KL_BINS_COUNT] = bins;
    call->items[KL_BINS_WEIGHTS] = given(in, call->operands[3]);
    call->item_count = KL_BINS_ITEMS;
    KL_TRY(kl_expr_add(in, call));
    return kl_expr_add_two(in, call, in->operand, edges);
}
