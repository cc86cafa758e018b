/* Views that are only strides. They leave no trace in the code: each array below one is passed to
 * the launch already sliced, transposed or reshaped. */
#ifndef KL_EXPR_VIEWS_H
#define KL_EXPR_VIEWS_H

#include "expr/shapes.h"

/* For each axis of a strided view's operand, the axis of its result that runs over that one whole
 * and in order, or -1. A slice counts only if it has no bounds and no step. The answer follows from
 * a lowering's traits. */
void kl_view_axes(const kl_tree *tree, const kl_operand_value *values, int place,
                  int axes[KILN_MAX_DIMS]);

/* Applies a strided view to an array that broadcasts to the view's operand. */
void kl_apply_view(const kl_tree *tree, const kl_operand_value *values, int place, kl_view *view);

/* Sets `merges` and `has_strides` for a node that has its shape. */
void kl_find_merges(const kl_tree *tree, kl_operand_value *values, int place);

#endif
