/* An expression as kernels of the other kinds, for arguments of given dtypes and dimensions. */
#ifndef KL_EXPR_LOWER_H
#define KL_EXPR_LOWER_H

#include "expr/schedule.h"
#include "expr/types.h"

/* What a launch is passed. In these comments, "its" means that of the input's node, and "the axes"
 * are its axes from `axis` up to `end`. */
typedef enum kl_input_role {
    KL_INPUT_ELEMENTS, /* its array, seen through the chain */
    KL_INPUT_GATHERED, /* the same, broadcast to the frame's shape and subscripted */
    /* The same, with the launch's number of axes: `end` more before `axis`, and the rest in front.
     * Its neighbours are read. */
    KL_INPUT_NEIGHBOURS,
    KL_INPUT_STEPPED, /* as KL_INPUT_ELEMENTS, with the first element of each run of a loop */
    KL_INPUT_NUMBER,  /* its weak number, by `fit` */
    KL_INPUT_LENGTH,  /* the number of elements in the axes */
    KL_INPUT_STRIDE,  /* from one element of such a run to the next */
    KL_INPUT_SHIFT,   /* how far it moves its source along the axes */
    KL_INPUT_OFFSET,  /* the shortest way back, along `axis` */
    KL_INPUT_GUARD,   /* an array with no memory and that length at `axis`, to check an index on */
    KL_INPUT_WALK,    /* an array with no memory, whose offsets count through the axes */
    KL_INPUT_START,   /* what to add to those offsets */
    KL_INPUT_COUNTER  /* that sum for the kernel's own element, which needs no division */
} kl_input_role;

/* The frames that are no nodes: the launch's elements, and the results of its reduction. */
enum { KL_IN_ELEMENTS = -1, KL_IN_ROWS = -2 };

/* The `axis` of a walk that counts through the node's source, with every index array as 0. */
enum { KL_IN_SOURCE = -1 };

/* The `axis` of the neighbours below a pad, which may look past any edge but those in front. */
enum { KL_OF_PAD = -1 };

/* One argument of a launch. Two are the same if their bytes are. */
typedef struct kl_input {
    kl_input_role role;
    int node;
    int frame, chain; /* as in a kl_place */
    int axis, end;
    kl_fit fit;
    kiln_dtype dtype;
} kl_input;

typedef enum kl_link_kind {
    KL_LINK_VIEW,    /* a strided view */
    KL_LINK_INDICES, /* a take or subscript, which appends axes to its indices */
    KL_LINK_MATRIX,  /* a product with a matrix, which appends an axis to its first operand */
    KL_LINK_STACK,   /* a stack, which repeats its pieces along a new axis */
    KL_LINK_LOOP,    /* a reduction that is a loop, which takes its axis away */
    KL_LINK_ROWS     /* what is stored for each row, whose axes of length 1 become the launch's */
} kl_link_kind;

/* A chain is the views between a node and its frame. It is 1 + the number of the innermost one's
 * link, or 0 for none. */
typedef struct kl_link {
    kl_link_kind kind;
    int node;
    int parent; /* the rest of the chain */
} kl_link;

enum { KL_MAX_LINKS = 256 };

enum { KL_TEMPORARY = -1 };

/* A node that a launch stores. Later launches load it only from a temporary. */
typedef struct kl_output {
    int node;
    int result; /* which of the tree's, or KL_TEMPORARY */
    kiln_dtype dtype;
    bool for_rows; /* it has an element for each result of the launch's reduction or scan */
} kl_output;

/* Its kernel takes the inputs and then the outputs. */
typedef struct kl_expr_launch {
    struct kl_expr_launch *next;
    kiln_kernel *kernel;
    int node;
    bool folds; /* along the node's axes; otherwise it runs over the node's shape */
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
    const kl_placement *placements;
    uint8_t *uses; /* of each node that is known for a row, by the code so far */
} kl_lowering;

enum {
    KL_USED_LATER = 1,     /* by a later group */
    KL_USED_IN_GROUP = 2,  /* by a later pass of its own */
    KL_USED_AS_DIVISOR = 4 /* likewise */
};

static inline bool kl_is_known_for_rows(const kl_lowering *lowering, int node, int group) {
    return lowering->placements[node].fate == KL_FATE_ROW &&
           lowering->placements[node].group == group;
}

/* Makes the list of launches, which the caller frees after a failure too. */
kiln_status kl_lower_groups(const kl_lowering *lowering, kl_expr_launch **launches);

/* Gives its kernel and its inputs to a launch whose node and outputs are chosen. */
kiln_status kl_lower_launch(const kl_lowering *lowering, int group, kl_expr_launch *launch);

/* The shape over which it runs. */
static inline kl_shape kl_launch_shape(const kl_tree *tree, const kl_operand_value *values,
                                       const kl_expr_launch *launch) {
    return launch->folds ? kl_fold_shape(tree, values, launch->node)
                         : *kl_value_shape(&values[launch->node]);
}

/* That of its reduction's results, with the reduced axes kept. */
static inline kl_shape kl_launch_row_shape(const kl_tree *tree, const kl_operand_value *values,
                                           const kl_expr_launch *launch) {
    kl_shape shape = kl_launch_shape(tree, values, launch);
    for (uint32_t left = values[launch->node].axes; left; left &= left - 1)
        shape.lengths[__builtin_ctz(left)] = 1;
    return shape;
}

static inline bool kl_input_has_memory(const kl_input *input) {
    return input->role < KL_INPUT_NUMBER;
}

/* The value of a KL_INPUT_NUMBER; one that does not fit is refused. */
kiln_status kl_input_number(const kl_tree *tree, const kl_operand_value *values,
                            const kl_input *input, void *element);

static inline kiln_dtype kl_input_dtype(const kl_input *input) {
    return kl_fitted_dtype(input->dtype, input->fit);
}

#endif
