/* A plan needs every shape, but the length of x[mask] is learnt only by running. So an expression
 * is split at its first mask, into two that run one after the other.
 *
 * The head selects the flat indices of the mask. It also stores each reduction, scan and sort that
 * it needs for that and the tail needs too. The tail is the whole expression with those arrays as
 * further arguments. If it has another mask, it is split in its turn. Only the last tail stores the
 * caller's results, so a refusal on the way has written nothing.
 *
 * A bincount splits an expression in the same way. Its largest key stands in for the mask: the head
 * stores that on the host, and the tail takes it as a number in place of the indices. */
#ifndef KL_EXPR_SPLIT_H
#define KL_EXPR_SPLIT_H

#include "expr/expression.h"

typedef struct kl_split {
    struct kl_split *next;
    int mask;
    int mask_ndim; /* 0 unless it is of bools, and so is a mask in subscripts too */
    bool learns_key;
    int shared_count;
    int shared[KILN_MAX_ARGS]; /* nodes of the whole */
    /* The head's results are the shared nodes, the indices and their count. The tail takes all but
     * the count, after the arguments of the whole. */
    kl_expression *head, *tail;
} kl_split;

/* The split at the frame's mask. It lives as long as the expression. */
kiln_status kl_expression_split(const kl_expression *whole, const kl_expression_frame *frame,
                                const kl_split **split);
void kl_splits_free(kl_split *first);

/* Makes a call whose frame has a mask. */
kiln_status kl_expression_run_split(const kl_expression *whole, const kl_request *request,
                                    const kl_expression_frame *frame);

#endif
