/* Making, describing and freeing an expression. */
#include "expr/expression.h"

#include "base/options.h"
#include "expr/split.h"

#include <stdlib.h>
#include <string.h>

static const kl_tree *tree_of(const kiln_kernel *kernel) {
    return &((const kl_expression *)kernel)->tree;
}

static kiln_status arity(const kiln_kernel *kernel, kiln_queue *queue, size_t *count) {
    (void)queue;
    *count = kl_tree_parameter_count(tree_of(kernel));
    return KILN_OK;
}

static kiln_status parameter(const kiln_kernel *kernel, kiln_queue *queue, size_t index,
                             kiln_parameter *described) {
    (void)queue;
    bool is_result = index >= (size_t)tree_of(kernel)->name_count;
    described->name = kl_tree_parameter_name(tree_of(kernel), index);
    described->flags =
        KILN_PARAMETER_ARRAY |
        (is_result ? KILN_PARAMETER_OUTPUT | KILN_PARAMETER_SHAPED : KILN_PARAMETER_SCALAR);
    return KILN_OK;
}

static void destroy(kiln_kernel *kernel) {
    kl_expression *expression = (kl_expression *)kernel;
    if (expression->lowered)
        kl_splits_free(atomic_load(&expression->lowered->splits));
    kl_lowered_list_free(expression->lowered);
    if (expression->spare_frame)
        free(*expression->spare_frame);
    kl_tree_free(&expression->tree);
    free(expression);
}

static kiln_status check_options(const kiln_kernel_options *options) {
    const struct {
        bool is_set;
        const char *name;
    } others[] = {{options->flags, "flags"},
                  {options->preamble, "preamble"},
                  {options->include_dirs && *options->include_dirs, "include_dirs"},
                  {options->loop_prep, "loop_prep"},
                  {options->after_loop, "after_loop"},
                  {options->outputs, "outputs"},
                  {options->post, "post"},
                  {options->each, "each"},
                  {options->where, "where"},
                  {options->key, "key"},
                  {options->segment, "segment"},
                  {options->constants, "constants"}};
    for (size_t k = 0; k < KL_COUNT(others); k++)
        if (others[k].is_set)
            return kl_refuse("an expression takes no %s, only a name and compiler options",
                             others[k].name);
    /* So that a bad name or option is refused now, and not by the first call. */
    kl_unit unit;
    kiln_status status = kl_unit_init(&unit, "expression", "preamble", NULL, options, NULL, 0);
    kl_unit_free(&unit);
    return status;
}

static kiln_status keep_options(kl_expression *expression, const kiln_kernel_options *options) {
    kl_arena *arena = &expression->tree.arena;
    const char *name = options->name ? options->name : "expression";
    size_t count = 0;
    while (options->compiler_options && options->compiler_options[count])
        count++;
    const char **copies = kl_arena_alloc(arena, (count + 2) * sizeof *copies);
    for (size_t k = 0; copies && k < count; k++)
        copies[k] = kl_arena_copy(arena, options->compiler_options[k],
                                  strlen(options->compiler_options[k]));
    /* Each operation rounds by itself, so that a value is the same wherever it appears. */
    bool chooses_fusing = false;
    for (size_t k = 0; k < count; k++)
        chooses_fusing |= strstr(options->compiler_options[k], "-fmad") != NULL;
    if (copies && !chooses_fusing)
        copies[count] = "--fmad=false";
    expression->options = (kiln_kernel_options){.size = sizeof *options,
                                                .name = kl_arena_copy(arena, name, strlen(name)),
                                                .compiler_options = copies};
    return arena->failed ? kl_out_of_memory() : KILN_OK;
}

static kiln_status add_caches(kl_expression *expression) {
    kl_arena *arena = &expression->tree.arena;
    expression->lowered = kl_arena_alloc(arena, sizeof *expression->lowered);
    expression->spare_frame = kl_arena_alloc(arena, sizeof *expression->spare_frame);
    if (arena->failed)
        return kl_out_of_memory();
    *expression->lowered = (kl_lowered_list){.lock = KL_LOCK_INITIALIZER};
    return KILN_OK;
}

static kiln_status build(kl_expression *expression, const char *names, const char *text,
                         const kiln_kernel_options *options) {
    KL_TRY(kl_tree_parse(names, text, &expression->tree));
    KL_TRY(keep_options(expression, options));
    return add_caches(expression);
}

static const kl_kernel_kind kind = {kl_expression_execute,
                                    kl_expression_plan,
                                    kl_expression_store_scalar,
                                    arity,
                                    parameter,
                                    destroy};

kiln_status kl_expression_derive(const kl_expression *whole, kl_expression **part) {
    kl_expression *made = *part = calloc(1, sizeof *made);
    if (!made)
        return kl_out_of_memory();
    kl_kernel_init(&made->base, &kind);
    made->tree.text = whole->tree.text;
    made->options = whole->options;
    return add_caches(made);
}

kiln_status kiln_expression(const char *names, const char *expression,
                            const kiln_kernel_options *options, kiln_kernel **kernel) {
    if (!kernel)
        return kl_refuse("the place for the kernel is NULL");
    *kernel = NULL;
    kiln_kernel_options ours;
    KL_TRY(kl_options_read("kiln_kernel_options", options, &ours, sizeof ours));
    KL_TRY(check_options(&ours));
    kl_expression *made = calloc(1, sizeof *made);
    if (!made)
        return kl_out_of_memory();
    kl_kernel_init(&made->base, &kind);
    kiln_status status = build(made, names, expression, &ours);
    if (status == KILN_OK)
        *kernel = &made->base;
    else
        destroy(&made->base);
    return status;
}
