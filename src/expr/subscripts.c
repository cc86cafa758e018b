/* Reads what stands between the square brackets after an operand. */
#include "expr/parser.h"

/* False unless the index is an integer that is written out. */
static bool read_written(const kl_node *nodes, int index, kl_whole *number) {
    bool is_negative = index >= 0 && kl_node_is(&nodes[index], KL_OP_NEGATIVE);
    index = is_negative ? nodes[index].operands[0] : index;
    if (index < 0 || nodes[index].literal.kind != KL_KIND_SIGNED)
        return false;
    *number = is_negative ? -nodes[index].literal.whole : nodes[index].literal.whole;
    return true;
}

static kiln_status pick_coordinate(kl_expr_parser *in, const kl_node *subscript, int index) {
    kl_whole axis;
    if (!read_written(in->tree->nodes, index, &axis) || axis < -KILN_MAX_DIMS ||
        axis >= KILN_MAX_DIMS)
        return kl_expr_error_at(in, subscript->offset,
                                "pick a result of nonzero by its axis, written out");
    return kl_expr_add_coordinate(in, subscript->operands[0], (int)axis, 0);
}

/* An item of a tuple is picked here and now, so its number must be written out. */
static kiln_status pick_item(kl_expr_parser *in, const kl_node *subscript, int index) {
    const kl_node *tuple = &in->tree->nodes[subscript->operands[0]];
    kl_whole item = -1;
    if (read_written(in->tree->nodes, index, &item) && item < 0)
        item += tuple->item_count;
    if (item < 0 || item >= tuple->item_count)
        return kl_expr_error_at(in, subscript->offset,
                                "pick one of the %d values by its number, written out",
                                tuple->item_count);
    in->operand = tuple->items[item];
    return KILN_OK;
}

static kiln_status add_subscript(kl_expr_parser *in, kl_node *subscript) {
    const kl_node *operand = &in->tree->nodes[subscript->operands[0]];
    int only = subscript->item_count == 1 ? subscript->items[0] : -1;
    subscript->setting_count = subscript->item_count;
    if (kl_node_is(operand, KL_OP_TUPLE))
        return pick_item(in, subscript, only);
    if (kl_node_is(operand, KL_OP_NONZERO))
        return pick_coordinate(in, subscript, only);
    if (!kl_node_is(operand, KL_OP_SHAPE))
        return kl_expr_add(in, subscript);
    if (only < 0)
        return kl_expr_error_at(in, subscript->offset, "pick one length, as in x.shape[0]");
    subscript->function = &kl_functions[KL_OP_LENGTH];
    subscript->operands[0] = operand->operands[0];
    return kl_expr_add(in, subscript);
}

static kiln_status finish(kl_expr_parser *in) {
    KL_TRY(add_subscript(in, &in->pending->node));
    kl_expr_pop(in);
    kl_expr_advance(in);
    return KILN_OK;
}

/* Takes an index, or one part of a slice, and what follows it. `slot` is the part's number. */
static kiln_status add_part(kl_expr_parser *in, int item) {
    kl_pending *top = in->pending;
    bool goes_on =
        kl_word_is(in->word, ":") && item != KL_ITEM_ELLIPSIS && top->slot < KL_SLICE_PARTS - 1;
    if (goes_on && top->slot < 0) {
        KL_TRY(kl_expr_add_item(in, KL_ITEM_SLICE));
        top->slot = 0;
    }
    KL_TRY(kl_expr_add_item(in, item));
    in->operand = -1;
    if (goes_on) {
        top->slot++;
        kl_expr_advance(in);
        return KILN_OK;
    }
    for (; top->slot >= 0 && top->slot < KL_SLICE_PARTS - 1; top->slot++)
        KL_TRY(kl_expr_add_item(in, KL_ITEM_NONE));
    top->slot = -1;
    if (!kl_expr_accept(in, ",") && !kl_word_is(in->word, "]"))
        return kl_expr_unexpected(in, "',' or ']'");
    return kl_word_is(in->word, "]") ? finish(in) : KILN_OK;
}

static kiln_status read_ellipsis(kl_expr_parser *in) {
    const kl_node *subscript = &in->pending->node;
    for (int k = 0; k < subscript->item_count; k++)
        if (subscript->items[k] == KL_ITEM_ELLIPSIS)
            return kl_expr_error(in, "a subscript may have only one ...");
    kl_expr_advance(in);
    return add_part(in, KL_ITEM_ELLIPSIS);
}

kiln_status kl_expr_start_index(kl_expr_parser *in, bool *is_read) {
    bool in_slice = in->pending->slot >= 0;
    *is_read = true;
    if (!in_slice && kl_word_is(in->word, "..."))
        return read_ellipsis(in);
    if (kl_word_is(in->word, ":") ||
        (in_slice && (kl_word_is(in->word, ",") || kl_word_is(in->word, "]"))))
        return add_part(in, KL_ITEM_NONE);
    *is_read = false;
    return KILN_OK;
}

kiln_status kl_expr_end_index(kl_expr_parser *in) {
    bool is_none = kl_node_is(&in->tree->nodes[in->operand], KL_OP_NONE);
    return add_part(in, is_none ? KL_ITEM_NONE : in->operand);
}
