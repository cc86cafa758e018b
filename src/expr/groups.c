/* Makes a launch of each group of the schedule. It starts with the last, since the code of later
 * groups shows which values the earlier ones must store. */
#include "expr/lower.h"

#include "run/plan.h"

#include <stdlib.h>

static kiln_status add_output(const kl_lowering *lowering, kl_expr_launch *launch, int node,
                              int result, bool for_rows) {
    if (launch->output_count == KILN_MAX_ARGS)
        return kl_node_refuse(
            lowering->tree, &lowering->tree->nodes[node],
            "one launch would take more than the limit of %d arguments; split the expression",
            KILN_MAX_ARGS);
    launch->outputs[launch->output_count++] =
        (kl_output){node, result, lowering->types[node].result, for_rows};
    return KILN_OK;
}

/* Those for elements come first, as the kernel takes them. */
static kiln_status list_outputs(const kl_lowering *lowering, int group, kl_expr_launch *launch) {
    const kl_tree *tree = lowering->tree;
    for (int for_rows = 0; for_rows <= 1; for_rows++)
        for (int result = 0; result < tree->result_count; result++) {
            const kl_placement *placed = &lowering->placements[tree->count + result];
            if (placed->group == group && (placed->fate == KL_FATE_STORED_FOR_ROWS) == for_rows)
                KL_TRY(add_output(lowering, launch, placed->node, result, for_rows));
        }
    launch->node = launch->outputs[0].node;
    for (int place = tree->count - 1; place >= 0; place--) {
        if (!kl_is_known_for_rows(lowering, place, group))
            continue;
        if (lowering->uses[place] & KL_USED_LATER)
            KL_TRY(add_output(lowering, launch, place, KL_TEMPORARY, true));
        if (lowering->values[place].launches) {
            launch->node = place;
            launch->folds = true;
        }
    }
    return KILN_OK;
}

kiln_status kl_lower_groups(const kl_lowering *lowering, kl_expr_launch **launches) {
    const kl_tree *tree = lowering->tree;
    int last = 0;
    for (int k = 0; k < tree->count + tree->result_count; k++) {
        last = lowering->placements[k].group > last ? lowering->placements[k].group : last;
        if (last >= KL_MAX_LAUNCHES)
            return kl_node_refuse(
                tree, &tree->nodes[k < tree->count ? k : lowering->placements[k].node],
                "the expression would take more than the limit of %d launches; split it",
                KL_MAX_LAUNCHES);
    }
    for (int group = last; group >= 0; group--) {
        kl_expr_launch *launch = calloc(1, sizeof *launch);
        if (!launch)
            return kl_out_of_memory();
        kiln_status status = list_outputs(lowering, group, launch);
        if (status != KILN_OK || !launch->output_count) {
            free(launch);
            KL_TRY(status);
            continue;
        }
        launch->next = *launches;
        *launches = launch;
        KL_TRY(kl_lower_launch(lowering, group, launch));
    }
    return KILN_OK;
}
