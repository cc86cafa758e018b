/* Reads what stands between the square brackets after an operand. */
#include "expr/parser.h"

kiln_status kl_expr_start_index(kl_expr_parser *in, bool *is_read) {
    (void)in;
    *is_read = false;
    return KILN_OK;
}

kiln_status kl_expr_end_index(kl_expr_parser *in) {
    const kl_node *subscript = &in->pending->node;
    const kl_node *tuple = &in->tree->nodes[subscript->operands[0]];
    const kl_number *index = &in->tree->nodes[in->operand].literal;
    if (!kl_node_is(tuple, KL_OP_TUPLE))
        return kl_expr_error_at(in, subscript->offset, "there are no subscripts; use take()");
    if (index->kind != KL_KIND_SIGNED || index->whole >= tuple->item_count ||
        !kl_expr_accept(in, "]"))
        return kl_expr_error_at(in, subscript->offset, "pick an item by its number, from 0");
    in->operand = tuple->items[index->whole];
    kl_expr_pop(in);
    return KILN_OK;
}
