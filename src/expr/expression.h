/* The kernel that kiln_expression makes. */
#ifndef KL_EXPR_EXPRESSION_H
#define KL_EXPR_EXPRESSION_H

#include "expr/lower.h"
#include "os/lock.h"
#include "run/kernel.h"

/* The lowerings and splits so far. Calls read them without the lock, which is held to add one. */
typedef struct kl_lowered_list {
    kl_lock lock;
    _Atomic(struct kl_lowered *) first;
    _Atomic(struct kl_split *) splits;
} kl_lowered_list;

typedef struct kl_expression {
    kiln_kernel base;
    kl_tree tree;
    kiln_kernel_options options; /* for the kernels that it is lowered to */
    kl_lowered_list *lowered;
    _Atomic(void *) *spare_frame; /* the last call's working memory, for the next to use */
} kl_expression;

/* A call's working memory. The extra words of its key follow the values, and then the types. */
typedef struct kl_expression_frame {
    struct kiln_array views[KILN_MAX_ARGS]; /* for inputs that change their array's shape */
    kl_typing *types;          /* found only as far as it takes to tell masks from indices */
    int mask;                  /* the node that the call must first select by, or -1 */
    size_t mask_offset;        /* of the first use of that */
    bool learns_key;           /* `mask` is no mask, but the largest key of a bincount */
    kl_operand_value values[]; /* one for each node */
} kl_expression_frame;

/* Makes an expression with an empty tree, which borrows the text and options of `whole`. */
kiln_status kl_expression_derive(const kl_expression *whole, kl_expression **part);

/* The launches for a call with these values, in order. They live as long as the expression.
 * `dense_results` is as for kl_schedule. */
kiln_status kl_expression_launches(const kl_expression *expression, const kl_operand_value *values,
                                   uint64_t dense_results, const kl_expr_launch **launches);
void kl_lowered_list_free(kl_lowered_list *list);

/* Each refuses an argument that is not made of numbers. */
kiln_status kl_expression_check_dtype(const char *name, kiln_dtype dtype);
kiln_status kl_expression_read_number(const char *name, const kiln_arg *scalar, kl_number *number);

/* Sets a node's number from those of its operands, or leaves it with no kind. */
kiln_status kl_expression_find_number(const kl_tree *tree, const kiln_arg *args,
                                      kl_operand_value *values, int place);
/* Checks the arguments for the names, and gives every node its number or its shape. Where a shape
 * depends on the elements, it sets the frame's `mask` and fails with no message. */
kiln_status kl_expression_find_values(const kl_tree *tree, const kl_request *request,
                                      kl_expression_frame *frame);

/* Its kl_kernel_kind. An invocation's context is the frame, with the numbers set that are not
 * settled. */
kiln_status kl_expression_execute(const kiln_kernel *kernel, const kl_request *request);
kiln_status kl_expression_plan(const kl_invocation *invocation, kl_builder *builder);
kiln_status kl_expression_store_scalar(const kl_invocation *invocation, const kl_scalar_slot *slot,
                                       void *place);

#endif
