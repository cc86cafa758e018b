/* What one call's arguments make of each node: a weak number, or a shape. */
#ifndef KL_EXPR_SHAPES_H
#define KL_EXPR_SHAPES_H

#include "array/array.h"
#include "expr/tree.h"

typedef struct kl_operand_value {
    kl_number number; /* its kind is KL_KIND_NONE unless the node is weak */
    int64_t limit;    /* the least length that it must be an index in, or 0 */
    /* The shape always; the rest for an argument, and for a launch once it has been planned. */
    struct kiln_array array;
    bool launches; /* it is a reduction or a scan */
    bool flattens; /* it is a vdot of two shapes */
    uint32_t axes; /* a bit for each axis that it reduces, scans or takes along */
    int binding;   /* of its array, in the plan */
} kl_operand_value;

static inline const kl_shape *kl_value_shape(const kl_operand_value *value) {
    return &value->array.view.shape;
}

/* Fills the value of a function that gives no weak number, from those of its operands. */
kiln_status kl_infer_shape(const kl_tree *tree, kl_operand_value *values, int place);

/* Refuses a number that is outside the `length` elements that the take at `node` picks from, unless
 * that clips or wraps. */
kiln_status kl_check_take_index(const kl_tree *tree, const kl_node *node, const kl_number *index,
                                int64_t length);

/* The shape over which the reduction or scan at `place` runs. */
kl_shape kl_fold_shape(const kl_tree *tree, const kl_operand_value *values, int place);

#endif
