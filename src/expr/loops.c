/* Finds the short reductions inside others, such as the squared distance under an argmin. As a loop
 * in the code that reads it, such a reduction needs no launch and no temporary. It qualifies if
 * each of its elements is then computed just once. */
#include "expr/schedule.h"

#include "plan/variant.h"

#include <stdlib.h>

enum {
    MOST_STEPS = 16,          /* past this, neighbouring threads read too far apart */
    MOST_BROADCAST_STEPS = 64 /* where the arrays are small, and come from cache */
};

typedef struct context {
    bool is_repeated; /* something broadcasts or gathers it */
    bool is_reduced;
    bool has_obstacle;     /* below it lies a gather or a loop */
    int64_t largest_array; /* below it */
} context;

static int64_t size_of(const kl_operand_value *value) {
    return kl_shape_size(kl_value_shape(value));
}

static void find_uses(const kl_tree *tree, const kl_operand_value *values, context *contexts) {
    for (int place = tree->count - 1; place >= 0; place--) {
        const kl_node *node = &tree->nodes[place];
        if (!kl_node_is_needed(tree, values, place))
            continue;
        bool reduces = kl_node_reduces(tree, values, place) && !values[place].flattens;
        bool passes = kl_node_is_pointwise(tree, values, place) &&
                      !kl_node_is(node, KL_OP_RESHAPE) && !contexts[place].is_repeated;
        kl_shape shape =
            reduces ? kl_fold_shape(tree, values, place) : *kl_value_shape(&values[place]);
        for (int k = 0; k < kl_node_use_count(node); k++) {
            int used = kl_node_use(node, k);
            if (used < 0)
                continue;
            contexts[used].is_repeated |=
                !(reduces || passes) || kl_shape_size(&shape) > size_of(&values[used]);
            contexts[used].is_reduced |= reduces || contexts[place].is_reduced;
        }
    }
}

/* 0 unless the reduction should be a loop. */
static int loop_length(const kl_tree *tree, const kl_operand_value *values, int place,
                       const context *own) {
    const kl_operand_value *value = &values[place];
    if (!kl_node_reduces(tree, values, place) || value->flattens || own->is_repeated ||
        !own->is_reduced || own->has_obstacle || __builtin_popcount(value->axes) != 1)
        return 0;
    int64_t length = kl_fold_shape(tree, values, place).lengths[__builtin_ctz(value->axes)];
    return length <= (own->largest_array <= size_of(value) ? MOST_BROADCAST_STEPS : MOST_STEPS)
               ? (int)length
               : 0;
}

static int packed_row_length(const kl_view *view) {
    int last = view->shape.ndim - 1;
    if (last < 0 || view->strides[last] != 1 || view->shape.lengths[last] > MOST_BROADCAST_STEPS)
        return 0;
    uint64_t steps = (uint64_t)view->shape.lengths[last];
    for (int axis = 0; axis < last; axis++)
        steps |= view->shape.lengths[axis] > 1 ? (uint64_t)view->strides[axis] : 0;
    return ((uintptr_t)view->data | steps * kiln_dtype_size(view->dtype)) % KL_PACK_BYTES
               ? 0
               : (int)view->shape.lengths[last];
}

kiln_status kl_find_loops(const kl_tree *tree, const kl_operand_value *values,
                          kl_placement *placements) {
    context *contexts = calloc((size_t)tree->count, sizeof *contexts);
    if (!contexts)
        return kl_out_of_memory();
    find_uses(tree, values, contexts);
    bool has_loops = false;
    for (int place = 0; place < tree->count; place++) {
        const kl_node *node = &tree->nodes[place];
        context *own = &contexts[place];
        if (!kl_node_is_needed(tree, values, place))
            continue;
        for (int k = 0; k < kl_node_arity(node); k++) {
            const context *operand = &contexts[node->operands[k]];
            own->has_obstacle |= operand->has_obstacle;
            own->largest_array = operand->largest_array > own->largest_array
                                     ? operand->largest_array
                                     : own->largest_array;
        }
        int length = loop_length(tree, values, place, own);
        if (length)
            placements[place] = (kl_placement){KL_FATE_LOOP, .length = length};
        has_loops |= length > 0;
        if (node->argument || (values[place].launches && !length))
            *own = (context){.largest_array = size_of(&values[place])};
        else
            own->has_obstacle |= !kl_node_is_pointwise(tree, values, place);
    }
    for (int place = 0; has_loops && place < tree->count; place++)
        if (tree->nodes[place].argument && !values[place].number.kind)
            placements[place].length = packed_row_length(&values[place].array.view);
    free(contexts);
    return KILN_OK;
}
