/* What shares a launch. A group is the work of one kernel: reductions over the same axes of the
 * same shape, with whatever can be computed beside them; or a scan, a sort or a select; or results
 * of one shape. */
#ifndef KL_EXPR_SCHEDULE_H
#define KL_EXPR_SCHEDULE_H

#include "expr/shapes.h"

typedef enum kl_fate {
    KL_FATE_INLINE, /* each element is loaded or computed where it is needed */
    KL_FATE_LOOP,   /* the same, for a short reduction */
    /* A group's reduction, scan or sort, or what follows from those and numbers alone. The group
     * works it out once for each row, and later groups load it from a temporary. */
    KL_FATE_ROW,
    /* The fates of a result. */
    KL_FATE_STORED_FOR_ROWS,
    KL_FATE_STORED_FOR_ELEMENTS
} kl_fate;

/* What becomes of a node or a result. Lowerings are told apart by these bytes. */
typedef struct kl_placement {
    kl_fate fate;
    int group;
    int rounds; /* of its group, that must be done before it is known */
    int length; /* of a loop; or of an argument's rows, if a loop may load them in aligned packs */
    int node;   /* that a result takes its elements from, in C order */
} kl_placement;

/* Places each node and then each result. `dense_results` has a bit for each that is in C order.
 * Unless it `shares`, every reduction and result has a launch to itself. */
kiln_status kl_schedule(const kl_tree *tree, const kl_operand_value *values, uint64_t dense_results,
                        bool shares, kl_placement *placements);

/* Gives the fate of a loop to the reductions that could be one, and their length to arguments. */
kiln_status kl_find_loops(const kl_tree *tree, const kl_operand_value *values,
                          kl_placement *placements);

/* Whether some result needs the node's elements. */
static inline bool kl_node_is_needed(const kl_tree *tree, const kl_operand_value *values,
                                     int place) {
    bool is_needed = tree->nodes[place].readers > 0;
    for (int k = 0; !is_needed && k < tree->result_count; k++)
        is_needed = tree->results[k] == place;
    return is_needed && !values[place].number.kind;
}

static inline bool kl_node_reduces(const kl_tree *tree, const kl_operand_value *values, int place) {
    return values[place].launches && tree->nodes[place].function->form < KL_FORM_SCAN;
}

/* Whether each of its elements comes from one element of each operand, by strides alone. */
static inline bool kl_node_is_pointwise(const kl_tree *tree, const kl_operand_value *values,
                                        int place) {
    const kl_function *function = tree->nodes[place].function;
    return function && !values[place].launches &&
           (values[place].is_view || function->form == KL_FORM_ELEMENTWISE ||
            function->form == KL_FORM_PRODUCT);
}

/* Whether one sort or select gives both, as it does the values and the indices of a topk. */
static inline bool kl_nodes_rank_alike(const kl_tree *tree, const kl_operand_value *values,
                                       int first, int second) {
    const kl_node *a = &tree->nodes[first], *b = &tree->nodes[second];
    return kl_node_has_form(a, b->function->form) && a->operands[0] == b->operands[0] &&
           values[first].axes == values[second].axes && a->axis_count == b->axis_count &&
           a->setting == b->setting && a->item_count == b->item_count &&
           (!a->item_count || a->items[0] == b->items[0]);
}

#endif
