/* Decides what each launch computes. A reduction or scan whose result is needed again stores it in
 * a temporary. After those, each result of the expression has a launch. */
#include "expr/lower.h"

#include "run/plan.h"

#include <stdlib.h>

typedef struct schedule {
    const kl_lowering *lowering;
    kl_expr_launch **end;
    int count;
} schedule;

static kiln_status add_launch(schedule *list, int place, bool folds, int result) {
    const kl_lowering *lowering = list->lowering;
    if (++list->count > KL_MAX_LAUNCHES)
        return kl_node_refuse(
            lowering->tree, &lowering->tree->nodes[place],
            "the expression would take more than the limit of %d launches; split it",
            KL_MAX_LAUNCHES);
    kl_expr_launch *launch = *list->end = calloc(1, sizeof *launch);
    if (!launch)
        return kl_out_of_memory();
    list->end = &launch->next;
    launch->node = place;
    launch->folds = folds;
    launch->outputs[launch->output_count++] =
        (kl_output){place, result, lowering->types[place].result};
    return kl_lower_launch(lowering, launch);
}

static bool needs_temporary(const kl_lowering *lowering, int place) {
    const kl_tree *tree = lowering->tree;
    if (!lowering->values[place].launches)
        return false;
    int stores = 0;
    for (int k = 0; k < tree->result_count; k++)
        stores += tree->results[k] == place;
    return tree->nodes[place].readers || stores > 1;
}

kiln_status kl_schedule(const kl_lowering *lowering, kl_expr_launch **launches) {
    const kl_tree *tree = lowering->tree;
    schedule list = {lowering, launches, 0};
    for (int place = 0; place < tree->count; place++)
        if (needs_temporary(lowering, place))
            KL_TRY(add_launch(&list, place, true, KL_TEMPORARY));
    for (int result = 0; result < tree->result_count; result++) {
        int place = tree->results[result];
        bool folds = lowering->values[place].launches && !needs_temporary(lowering, place);
        KL_TRY(add_launch(&list, place, folds, result));
    }
    return KILN_OK;
}
