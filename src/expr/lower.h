/* An expression as kernels of the other kinds, for arguments of given dtypes and dimensions. */
#ifndef KL_EXPR_LOWER_H
#define KL_EXPR_LOWER_H

#include "expr/types.h"

/* What a launch is passed. In these comments, "its" means that of the input's node, and "the axes"
 * are its axes from `axis` up to `end`. */
typedef enum kl_input_role {
    KL_INPUT_ELEMENTS, /* its array, seen through the chain and with `trailing` axes appended */
    KL_INPUT_GATHERED, /* the same, broadcast to the frame's shape and subscripted */
    KL_INPUT_NUMBER,   /* its weak number, by `fit` */
    KL_INPUT_LENGTH,   /* the number of elements in the axes */
    KL_INPUT_SHIFT,    /* how far it moves its source along the axes */
    KL_INPUT_GUARD,    /* an array with no memory and that length at `axis`, to check an index on */
    KL_INPUT_WALK, /* as if gathered, an array with no memory whose offsets count through the axes
                    */
    KL_INPUT_START /* what to add to that walk's offsets */
} kl_input_role;

/* The `axis` of a walk that counts through the node's source, with every index array as 0. */
enum { KL_IN_SOURCE = -1 };

/* One argument of a launch. Two are the same if their bytes are. */
typedef struct kl_input {
    kl_input_role role;
    int node;
    int frame, chain, trailing; /* as in a kl_place */
    int axis, end;
    kl_fit fit;
    kiln_dtype dtype;
} kl_input;

/* A chain is the views between a node and its frame. It is 1 + the number of the innermost one's
 * link, or 0 for none. */
typedef struct kl_link {
    int node;   /* a strided view, or a take or subscript that appends axes to its indices */
    int parent; /* the rest of the chain */
} kl_link;

enum { KL_MAX_LINKS = 256 };

enum { KL_TEMPORARY = -1 };

/* A node that a launch stores. Later launches load it only from a temporary. */
typedef struct kl_output {
    int node;
    int result; /* which of the tree's, or KL_TEMPORARY */
    kiln_dtype dtype;
} kl_output;

/* Its kernel takes the inputs and then the outputs. */
typedef struct kl_expr_launch {
    struct kl_expr_launch *next;
    kiln_kernel *kernel;
    int node;
    bool folds; /* it is the node's reduction or scan; otherwise it runs over the node's shape */
    int input_count, output_count, link_count;
    kl_input inputs[KILN_MAX_ARGS - 1];
    kl_output outputs[KILN_MAX_ARGS];
    kl_link links[KL_MAX_LINKS];
} kl_expr_launch;

typedef struct kl_lowering {
    const kl_tree *tree;
    const kl_operand_value *values;
    const kl_typing *types;
    const kiln_kernel_options *options;
} kl_lowering;

/* Makes the list of launches, which the caller frees after a failure too. */
kiln_status kl_schedule(const kl_lowering *lowering, kl_expr_launch **launches);

/* Gives its kernel and its inputs to a launch whose node and outputs are chosen. */
kiln_status kl_lower_launch(const kl_lowering *lowering, kl_expr_launch *launch);

/* The shape over which it runs. */
static inline kl_shape kl_launch_shape(const kl_tree *tree, const kl_operand_value *values,
                                       const kl_expr_launch *launch) {
    return launch->folds ? kl_fold_shape(tree, values, launch->node)
                         : *kl_value_shape(&values[launch->node]);
}

static inline bool kl_input_has_memory(const kl_input *input) {
    return input->role == KL_INPUT_ELEMENTS || input->role == KL_INPUT_GATHERED;
}

/* The value of a KL_INPUT_NUMBER; one that does not fit is refused. */
kiln_status kl_input_number(const kl_tree *tree, const kl_operand_value *values,
                            const kl_input *input, void *element);

static inline kiln_dtype kl_input_dtype(const kl_input *input) {
    return input->fit == KL_FIT_SIDE ? KILN_INT32 : input->dtype;
}

#endif
