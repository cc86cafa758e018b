/* From one group of the schedule to the strings of an elementwise kernel, a scan, a sort, a select,
 * a keyed reduction, or a reduction in rounds (see kl_rounds). Its passes are written from the last
 * to the first, since the code of later passes shows which values the earlier ones must leave in
 * `row`. */
#include "expr/steps.h"
#include "run/program_kernel.h"

typedef enum part {
    SIGNATURE,
    PREAMBLE,
    MAP,
    OUTPUTS,
    POST,
    EACH,
    KEY,
    WHERE,
    WEIGHT,
    PART_COUNT
} part;

static const kl_place in_elements = {.frame = KL_IN_ELEMENTS, .position = {"i", KILN_INT64}};

/* What templates/expr tests. Most name an operation, and are set only for its function. */
static const char optional_keys[] =
    "abs add angle array assigned bitwise_and bitwise_or bitwise_xor callee ceil closes_loop "
    "closes_search condition confine conj convert correct_bin count_from_start definitions "
    "degrees divide divisor each earlier_axes equal exp2 expm1 fields first_edge floor "
    "floor_divide fma fmax fmin fmod folds frexp frexp_exponent functions greater greater_equal "
    "guard guess_bin has_bin has_quantile hypot imag imaginary interpolate invert is_binary "
    "is_bool is_complex is_float is_output is_raw is_signed is_stepped is_whole is_within "
    "isfinite isinf isnan key last_edge ldexp left_shift less less_equal literal log10 log1p log2 "
    "logaddexp logical_and logical_not logical_or logical_xor map maximum mean memo memos "
    "midpoint minimum modf modf_whole moments multiply negative not_equal "
    "opens_loop opens_search order_number order_unsigned outputs parameters positive post power "
    "radians real reciprocal reflect remainder right_shift rint round round_coarser round_finer "
    "rounds saturate scalar_power search sign signature signbit sorts_before square "
    "starts_below_zero std stepped steps stored subtract to_bfloat16 total trunc walk where "
    "wrap_around ";

typedef struct writer {
    kl_steps steps;
    kl_rounds rounds;
    kl_scope *round_scopes[KL_MAX_ROUNDS];
    kl_scope *part_scopes[PART_COUNT]; /* of those that have their own */
    kl_struct_layout row;
    bool has_each;
} writer;

static void store_outputs(kl_steps *steps, bool for_rows) {
    const kl_expr_launch *launch = steps->launch;
    for (int k = 0; k < launch->output_count; k++) {
        const kl_output *output = &launch->outputs[k];
        kl_place place = in_elements;
        if (output->for_rows != for_rows)
            continue;
        if (for_rows) {
            place.frame = KL_IN_ROWS;
            place.chain = kl_steps_link(steps, KL_LINK_ROWS, output->node, 0);
        }
        kl_steps_store(steps, kl_steps_name(steps, output->dtype, "out%d", k),
                       kl_steps_element(steps, output->node, output->dtype, place));
    }
}

static void add_field(writer *out, int node, bool is_divisor) {
    kl_steps *steps = &out->steps;
    kiln_dtype dtype = kl_dtype_in_code(steps->lowering->types[node].result);
    const char *name =
        kl_steps_name(steps, dtype, "%s%d", is_divisor ? "divisor" : "value", node).name;
    if (is_divisor)
        kl_scope_flag(steps->scope, "has_divisors", true);
    kl_scope *field = kl_scope_add(steps->scope, "fields");
    kl_scope_set(field, "round", "%d", steps->rounds_done - 1);
    kl_scope_set(field, "name", "%s", name);
    kl_scope_set(field, "type", "%s", is_divisor ? "kiln_divisor" : kl_dtype_spelling(dtype));
    kl_struct_add(&out->row, is_divisor ? (kl_struct_layout){4 * sizeof(float), sizeof(float)}
                                        : kl_struct_of(dtype));
    kl_variable value = kl_steps_element(steps, node, dtype, in_elements);
    kl_steps_store(steps, kl_steps_name(steps, dtype, "row.%s", name),
                   is_divisor ? kl_steps_name(steps, dtype, "kiln_divisor::of(%s)", value.name)
                              : value);
}

static bool is_of_round(const kl_steps *steps, int node, int round) {
    return kl_is_known_for_rows(steps->lowering, node, steps->group) &&
           steps->lowering->placements[node].rounds == round + 1;
}

static void write_post(writer *out, int round) {
    kl_steps *steps = &out->steps;
    steps->body = kl_scope_add(out->round_scopes[round], "post");
    steps->rounds_done = round + 1;
    if (round == out->rounds.count - 1)
        store_outputs(steps, true);
    for (int node = 0; node < steps->lowering->tree->count; node++) {
        unsigned uses = is_of_round(steps, node, round) ? steps->lowering->uses[node] : 0;
        if (uses & KL_USED_AS_DIVISOR)
            add_field(out, node, true);
        if (uses & KL_USED_IN_GROUP)
            add_field(out, node, false);
    }
    steps->rounds_done = 0;
}

static void write_map(writer *out, int round) {
    kl_steps *steps = &out->steps;
    const kl_lowering *lowering = steps->lowering;
    kl_struct_layout total = {0};
    steps->body = kl_scope_add(out->round_scopes[round], "map");
    for (int node = 0; node < lowering->tree->count; node++) {
        if (!is_of_round(steps, node, round) || !lowering->values[node].launches ||
            kl_find_twin(lowering, node) != node)
            continue;
        kl_struct_add(&total, kl_steps_define_fold(steps, node));
        kl_scope_set(kl_scope_add(out->round_scopes[round], "folds"), "number", "%d", node);
        kl_steps_store(steps, kl_steps_name(steps, 0, "mapped.of%d", node),
                       kl_steps_fold_operand(steps, node, in_elements, "j"));
    }
    if (!out->has_each)
        store_outputs(steps, false);
    out->rounds.total_bytes[round] = kl_struct_closed(total).size;
}

/* A result that needs nothing of a single round is stored by `map`, which saves going back. */
static void count_passes(writer *out) {
    const kl_lowering *lowering = out->steps.lowering;
    const kl_tree *tree = lowering->tree;
    for (int node = 0; node < tree->count; node++)
        if (kl_is_known_for_rows(lowering, node, out->steps.group) &&
            lowering->placements[node].rounds > out->rounds.count)
            out->rounds.count = lowering->placements[node].rounds;
    for (int result = 0; result < tree->result_count; result++) {
        const kl_placement *placed = &lowering->placements[tree->count + result];
        out->has_each |= placed->group == out->steps.group &&
                         placed->fate == KL_FATE_STORED_FOR_ELEMENTS &&
                         (placed->rounds || out->rounds.count != 1);
    }
}

static void write_passes(writer *out) {
    kl_steps *steps = &out->steps;
    count_passes(out);
    steps->revisits = out->rounds.count + out->has_each > 1;
    for (int round = 0; round < out->rounds.count; round++) {
        out->round_scopes[round] = kl_scope_add(steps->scope, "rounds");
        kl_scope_set(out->round_scopes[round], "round", "%d", round);
    }
    if (out->has_each) {
        steps->body = kl_scope_add(steps->scope, "each");
        store_outputs(steps, false);
    }
    for (int round = out->rounds.count - 1; round >= 0; round--) {
        write_post(out, round);
        write_map(out, round);
    }
    out->rounds.steps = steps->count;
    /* Where it goes through memory, it does so in wide loads. */
    while (out->row.alignment < out->row.size && out->row.alignment < KL_PACK_BYTES)
        out->row.alignment *= 2;
    out->rounds.row_bytes = out->row.size ? kl_struct_closed(out->row).size : 1;
    kl_scope_set(steps->scope, "row_alignment", "%zu", out->row.alignment);
}

static const kl_node *main_node(const kl_steps *steps) {
    return &steps->lowering->tree->nodes[steps->launch->node];
}

/* The part is an expression for the node's element. */
static void write_value(writer *out, part which, int node, kiln_dtype dtype) {
    kl_steps *steps = &out->steps;
    out->part_scopes[which] = kl_scope_new(&steps->arena);
    kl_scope_allow(out->part_scopes[which], optional_keys);
    kl_scope *key = steps->body = kl_scope_add(out->part_scopes[which], "key");
    kl_scope_set(key, "value", "%s", kl_steps_element(steps, node, dtype, in_elements).name);
}

static void write_placed_outputs(kl_steps *steps) {
    steps->body = kl_scope_add(steps->scope, "each");
    steps->rounds_done = 1;
    store_outputs(steps, true);
}

static void write_bins(writer *out) {
    const kl_node *node = main_node(&out->steps);
    const kl_typing *types = out->steps.lowering->types;
    /* Every key is known to be a bin, and so to fit. */
    write_value(out, KEY, node->operands[0], KILN_INT32);
    if (kl_node_is(node, KL_OP_HISTOGRAM))
        write_value(out, WHERE, node->items[KL_BINS_WHERE], KILN_BOOL);
    if (node->items[KL_BINS_WEIGHTS] >= 0)
        write_value(out, WEIGHT, node->items[KL_BINS_WEIGHTS], types[out->steps.launch->node].loop);
    write_placed_outputs(&out->steps);
}

/* The operand is a sort's `key` or a select's `where`. A select's outputs are its default ones. */
static void write_ranking(writer *out) {
    kl_steps *steps = &out->steps;
    write_value(out, KEY, main_node(steps)->operands[0],
                steps->lowering->types[steps->launch->node].loop);
    if (kl_node_has_form(main_node(steps), KL_FORM_SORT))
        write_placed_outputs(steps);
}

static void declare_outputs(kl_steps *steps) {
    for (int k = 0; k < steps->launch->output_count; k++) {
        const kl_output *output = &steps->launch->outputs[k];
        kl_scope *item = kl_scope_add(steps->scope, output->for_rows ? "outputs" : "signature");
        kl_scope_set(item, "type", "%s", kl_dtype_spelling(output->dtype));
        kl_scope_set(item, "name", "out%d", k);
        kl_scope_flag(item, "is_output", true);
    }
}

/* Such a sort can use its default output as one of its buffers. */
static bool stores_only_keys(const kl_steps *steps) {
    return steps->launch->output_count == 1 &&
           steps->launch->outputs[0].node == steps->launch->node &&
           main_node(steps)->function->yield == KL_YIELD_SAME;
}

static kiln_status create(writer *out, const kl_source *parts) {
    kl_steps *steps = &out->steps;
    const kl_lowering *lowering = steps->lowering;
    int node = steps->launch->node;
    kiln_kernel_options options = *lowering->options;
    kl_program_text text = {KL_ELEMENTWISE, parts[SIGNATURE].text.data,
                            .operation = parts[EACH].text.data, .is_generated = true};
    options.preamble = parts[PREAMBLE].text.data;
    if (steps->launch->folds && kl_node_has_form(main_node(steps), KL_FORM_SELECT)) {
        text = (kl_program_text){KL_SELECT, text.signature, .where = parts[KEY].text.data,
                                 .is_generated = true};
    } else if (steps->launch->folds && kl_node_has_form(main_node(steps), KL_FORM_SORT)) {
        text = (kl_program_text){KL_SORT, text.signature,
                                 .type = kl_dtype_spelling(lowering->types[node].loop),
                                 .key = parts[KEY].text.data, .is_generated = true};
        options.flags = main_node(steps)->setting ? KILN_SORT_DESCENDING : 0;
        options.outputs = stores_only_keys(steps) ? NULL : parts[OUTPUTS].text.data;
        options.post = stores_only_keys(steps) ? NULL : parts[EACH].text.data;
    } else if (steps->launch->folds && kl_node_has_form(main_node(steps), KL_FORM_BINS)) {
        text = (kl_program_text){KL_REDUCTION,
                                 text.signature,
                                 .type = kl_dtype_spelling(lowering->types[node].loop),
                                 .map = out->part_scopes[WEIGHT] ? parts[WEIGHT].text.data : "1",
                                 .combine = "a + b",
                                 .neutral = "0",
                                 .is_generated = true};
        options.key = parts[KEY].text.data;
        options.where = out->part_scopes[WHERE] ? parts[WHERE].text.data : NULL;
        options.outputs = parts[OUTPUTS].text.data;
        options.post = parts[EACH].text.data;
    } else if (steps->launch->folds) {
        bool reduces = kl_node_reduces(lowering->tree, lowering->values, node);
        text = (kl_program_text){reduces ? KL_REDUCTION : KL_SCAN, text.signature,
                                 .map = parts[MAP].text.data, .is_generated = true};
        text.type =
            reduces ? NULL : kl_dtype_spelling(kl_dtype_in_code(lowering->types[node].loop));
        text.combine = reduces ? "a.with(b)" : "scanned::join(a, b)";
        text.neutral = reduces ? "kiln_total<kiln_round>::none()" : "scanned::none()";
        text.rounds = reduces ? out->rounds : (kl_rounds){0};
        options.outputs = parts[OUTPUTS].text.data;
        options.post = parts[POST].text.data;
        options.each = parts[EACH].text.data;
    }
    return kl_program_kernel_create(text, &options, &steps->launch->kernel);
}

static kiln_status render(writer *out) {
    static const char *const paths[PART_COUNT] = {
        "expr/signature.cuh", "expr/preamble.cuh", "expr/map.cuh",
        "expr/outputs.cuh",   "expr/post.cuh",     "expr/each.cuh",
        "expr/key.cuh",       "expr/key.cuh",      "expr/key.cuh"};
    kl_source parts[PART_COUNT] = {0};
    kiln_status status = KILN_OK;
    for (int k = 0; k < PART_COUNT && status == KILN_OK; k++)
        status = kl_render(&parts[k], paths[k],
                           out->part_scopes[k] ? out->part_scopes[k] : out->steps.scope);
    if (status == KILN_OK)
        status = create(out, parts);
    for (int k = 0; k < PART_COUNT; k++)
        kl_source_free(&parts[k]);
    return status;
}

kiln_status kl_lower_launch(const kl_lowering *lowering, int group, kl_expr_launch *launch) {
    writer out = {{.lowering = lowering, .launch = launch, .group = group}, .row = {0, 1}};
    kl_steps *steps = &out.steps;
    for (int node = 0; node < lowering->tree->count; node++)
        lowering->uses[node] &= KL_USED_LATER;
    steps->scope = kl_scope_new(&steps->arena);
    kl_scope_allow(steps->scope, optional_keys);
    kl_scope_flag(steps->scope, "reduces",
                  launch->folds && kl_node_reduces(lowering->tree, lowering->values, launch->node));
    kl_scope_flag(steps->scope, "has_divisors", false);
    if (launch->folds && kl_node_ranks(main_node(steps)))
        write_ranking(&out);
    else if (launch->folds && kl_node_has_form(main_node(steps), KL_FORM_BINS))
        write_bins(&out);
    else
        write_passes(&out);
    declare_outputs(steps);
    kiln_status status = steps->status == KILN_OK ? render(&out) : steps->status;
    for (int k = 0; status == KILN_OK && k < launch->input_count; k++) {
        int source = lowering->tree->nodes[launch->inputs[k].node].argument;
        if (launch->inputs[k].role == KL_INPUT_COUNTER)
            kl_program_kernel_make_counter(launch->kernel, k);
        if (launch->inputs[k].role == KL_INPUT_GUARD)
            kl_program_kernel_rename(launch->kernel, k,
                                     source ? lowering->tree->names[source - 1]
                                            : "the source of take");
    }
    kl_arena_free(&steps->arena);
    return status;
}
