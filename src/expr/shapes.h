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
    bool launches;    /* it is a reduction, a scan, a sort or a select */
    bool flattens;    /* it is a vdot of two shapes */
    bool is_view;     /* strides express it */
    bool has_strides; /* it is an array in C order or a view of one, and `array` has its strides */
    /* A bit for each axis that it works along. A reshape has one for each axis of its operand that
     * it keeps, and KILN_MAX_DIMS places higher one for each that those become. */
    uint32_t axes;
    /* A bit for each axis that, in every array below, runs on into the next one longer than 1. */
    uint32_t merges;
    int trailing; /* of a take, subscript or quantile: its axes after those of its indices or q */
    int binding;  /* of its array, in the plan */
} kl_operand_value;

static inline const kl_shape *kl_value_shape(const kl_operand_value *value) {
    return &value->array.view.shape;
}

/* Of a setting. One too large for any array is as good as a larger one. */
static inline int64_t kl_value_integer(const kl_operand_value *value) {
    return kl_saturate(value->number.whole);
}

/* Fills the value of a function from those of its operands, unless it is an operator on numbers. */
kiln_status kl_infer_shape(const kl_tree *tree, kl_operand_value *values, int place);

/* Refuses a number that is outside the `length` elements that the take at `node` picks from, unless
 * that clips or wraps. */
kiln_status kl_check_take_index(const kl_tree *tree, const kl_node *node, const kl_number *index,
                                int64_t length);

/* How far a roll or a pad moves its source along `axis`. A roll's is below the axis's length. */
int64_t kl_shift_along(const kl_tree *tree, const kl_operand_value *values, int place, int axis);

/* The shape over which the reduction, scan, sort or select at `place` runs. */
kl_shape kl_fold_shape(const kl_tree *tree, const kl_operand_value *values, int place);
/* The axes of length 1 that its first operand gains there, as a matrix does before another. */
int kl_fold_trailing(const kl_tree *tree, const kl_operand_value *values, int place);

#endif
