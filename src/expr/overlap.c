/* Arguments and results that share memory. Every result is computed from the arguments as the call
 * found them. Each launch sees to that for its own outputs, but it knows nothing of what earlier
 * launches have stored, so that is dealt with here. */
#include "expr/evaluation.h"

#include "plan/argument.h"
#include "plan/overlap.h"

/* False for a result that has no memory yet. A span of NULL stands for memory of its own. */
static bool find_result(const kl_evaluation *run, int result, kl_view *view) {
    const kiln_arg *arg = &run->request->args[run->tree->name_count + result];
    return kl_arg_is_array(arg) && kl_argument_view(run->request, arg, "", true, view) == KILN_OK &&
           view->data;
}

/* The first of `results`, which has a bit for each, that shares memory with the view; or -1. */
static int first_overlap(const kl_evaluation *run, const kl_view *view, uint64_t results) {
    for (; results; results &= results - 1) {
        kl_view other;
        if (find_result(run, __builtin_ctzll(results), &other) && kl_views_overlap(view, &other))
            return __builtin_ctzll(results);
    }
    return -1;
}

static kiln_status check_results(const kl_evaluation *run) {
    const char *const *names = run->tree->result_names;
    for (int result = 0; result < run->tree->result_count; result++) {
        kl_view view;
        if (!find_result(run, result, &view))
            continue;
        if (kl_view_overlaps_itself(&view))
            return kl_refuse("the result %s overlaps itself: several of its elements share memory; "
                             "pass a copy",
                             names[result]);
        int other = first_overlap(run, &view, (UINT64_C(1) << result) - 1);
        if (other >= 0)
            return kl_refuse("the results %s and %s overlap; give each memory of its own",
                             names[other], names[result]);
    }
    return KILN_OK;
}

static uint64_t results_of(const kl_expr_launch *launch) {
    uint64_t results = 0;
    for (int k = 0; k < launch->output_count; k++)
        if (launch->outputs[k].result != KL_TEMPORARY)
            results |= UINT64_C(1) << launch->outputs[k].result;
    return results;
}

static kiln_status read_from_copy(const kl_evaluation *run, kl_operand_value *value) {
    kl_view *view = &value->array.view;
    KL_TRY(kl_builder_add_copy(run->builder, value->binding, view, &value->binding));
    view->data = NULL;
    kl_shape_c_strides(&view->shape, view->strides);
    return KILN_OK;
}

static kiln_status protect_inputs(const kl_evaluation *run, const kl_expr_launch *launch,
                                  uint64_t stored) {
    for (int k = 0; k < launch->input_count; k++) {
        const kl_input *input = &launch->inputs[k];
        kl_operand_value *value = &run->values[input->node];
        if (!kl_input_has_memory(input) || !run->tree->nodes[input->node].argument ||
            !value->array.view.data)
            continue;
        /* A launch can make its own copy only of a view that starts where the argument does, and
         * that shows all which it reads. */
        kl_view view = value->array.view;
        bool is_stepped = input->role == KL_INPUT_STEPPED;
        if (!is_stepped)
            kl_input_view(run, launch, input, &view);
        uint64_t own = view.data == value->array.view.data && !is_stepped ? 0 : results_of(launch);
        if (first_overlap(run, &view, stored | own) >= 0)
            KL_TRY(read_from_copy(run, value));
    }
    return KILN_OK;
}

kiln_status kl_expression_avoid_overlap(const kl_evaluation *run, const kl_expr_launch *launches) {
    KL_TRY(check_results(run));
    uint64_t stored = 0;
    for (const kl_expr_launch *launch = launches; launch; launch = launch->next) {
        KL_TRY(protect_inputs(run, launch, stored));
        stored |= results_of(launch);
    }
    return KILN_OK;
}
