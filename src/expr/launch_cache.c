/* An expression's lowerings, each kept for the calls whose values have the same traits. */
#include "expr/expression.h"

#include <stdlib.h>

typedef struct kl_lowered {
    struct kl_lowered *next;
    kl_expr_launch *launches;
    uint64_t traits[];
} kl_lowered;

/* All that lowering reads of a value, other than what the text or its operands' traits decide. */
static uint64_t traits_of(const kl_operand_value *value) {
    const kl_view *view = &value->array.view;
    return (uint64_t)value->axes << 32 | (unsigned)view->shape.ndim << 24 | view->dtype << 8 |
           value->number.kind << 2 | value->is_view << 1 | value->flattens;
}

static const kl_lowered *find(const kl_expression *expression, const kl_operand_value *values) {
    int count = expression->tree.count;
    for (const kl_lowered *lowered = atomic_load(&expression->lowered->first); lowered;
         lowered = lowered->next) {
        int same = 0;
        while (same < count && lowered->traits[same] == traits_of(&values[same]))
            same++;
        if (same == count)
            return lowered;
    }
    return NULL;
}

static void free_lowered(kl_lowered *lowered) {
    while (lowered && lowered->launches) {
        kl_expr_launch *launch = lowered->launches;
        lowered->launches = launch->next;
        kiln_kernel_free(launch->kernel);
        free(launch);
    }
    free(lowered);
}

static kiln_status add(const kl_expression *expression, const kl_operand_value *values,
                       const kl_lowered **added) {
    const kl_tree *tree = &expression->tree;
    kl_lowered *lowered =
        calloc(1, sizeof *lowered + (size_t)tree->count * sizeof *lowered->traits);
    kl_typing *types = calloc((size_t)tree->count, sizeof *types);
    kiln_status status =
        lowered && types ? kl_infer_types(tree, values, types) : kl_out_of_memory();
    if (status == KILN_OK)
        status = kl_schedule(&(kl_lowering){tree, values, types, &expression->options},
                             &lowered->launches);
    free(types);
    if (status != KILN_OK) {
        free_lowered(lowered);
        return status;
    }
    for (int place = 0; place < tree->count; place++)
        lowered->traits[place] = traits_of(&values[place]);
    lowered->next = atomic_load(&expression->lowered->first);
    atomic_store(&expression->lowered->first, lowered);
    *added = lowered;
    return KILN_OK;
}

kiln_status kl_expression_launches(const kl_expression *expression, const kl_operand_value *values,
                                   const kl_expr_launch **launches) {
    const kl_lowered *lowered = find(expression, values);
    if (!lowered) {
        kl_lock_take(&expression->lowered->lock);
        lowered = find(expression, values);
        kiln_status status = lowered ? KILN_OK : add(expression, values, &lowered);
        kl_lock_drop(&expression->lowered->lock);
        KL_TRY(status);
    }
    *launches = lowered->launches;
    return KILN_OK;
}

void kl_lowered_list_free(kl_lowered_list *list) {
    for (kl_lowered *lowered = list ? atomic_load(&list->first) : NULL, *next; lowered;
         lowered = next) {
        next = lowered->next;
        free_lowered(lowered);
    }
}
