#include "skeleton/layout_keys.h"

#include "skeleton/skeleton.h"

static void describe_cpu_tuning(kl_scope *top, const kl_tuning *tuning) {
    kl_scope_set(top, "band", "%d", tuning->cpu.band);
    kl_scope_set(top, "byte_patch", "%d", tuning->cpu.byte_patch);
    kl_scope_set(top, "patch", "%d", tuning->cpu.patch);
    kl_scope_set(top, "wide_patch", "%d", tuning->cpu.wide_patch);
    kl_scope_set(top, "interior_piece", "%d", tuning->cpu.interior_piece);
    kl_scope_set(top, "edge_piece", "%d", tuning->cpu.edge_piece);
}

static void describe_passes(kl_scope *top, const kl_program *program, const kl_variant *variant) {
    int count = kl_program_round_count(program);
    kl_scope_set(top, "round_count", "%d", count);
    kl_scope_set(top, "round", "%d", variant->pass % count);
    kl_scope_set(top, "row_size", "%zu", program->rounds.row_bytes);
    for (int round = 0; round < program->rounds.count; round++) {
        kl_scope *item = kl_scope_add(top, "rounds");
        kl_scope_set(item, "number", "%d", round);
        kl_scope_set(item, "size", "%zu", program->rounds.total_bytes[round]);
    }
    bool speculates = program->rounds.count;
    for (int p = 0; p < program->param_count; p++)
        speculates &= variant->params[p].stages[KL_STAGE_MAP].use <= KL_USE_REGISTER;
    kl_scope_flag(top, "speculates", speculates);
    kl_scope_flag(top, "has_each", program->parts[KL_PART_EACH].text);
    kl_scope_flag(top, "is_each_pass", variant->pass == count);
    kl_scope_flag(top, "fuses_passes", variant->skeleton->fuses_passes);
    kl_scope_flag(top, "keeps_rows", variant->keeps_rows);
    if (variant->row_step)
        kl_scope_set(top, "row_step", "%s", kl_step_name(variant->row_step));
    kl_scope_set(top, "row_ndim", "%d", variant->spaces[KL_STAGE_MAP].ndim);
    kl_scope_flag(top, "straight_rows", variant->straight_rows);
    kl_scope_flag(top, "staged", variant->staged);
    kl_scope_flag(top, "filled", variant->filled);
    kl_scope_flag(top, "ragged", variant->ragged);
    if (variant->team)
        kl_scope_set(top, "team", "%d", variant->team);
    kl_scope_set(top, "team_rows", "%d", variant->team_rows);
    if (variant->cluster)
        kl_scope_set(top, "cluster", "%d", variant->cluster);
}

static void describe_sort(kl_scope *top, const kl_program *program, const kl_variant *variant) {
    if (!kl_program_sorts(program))
        return;
    kiln_dtype dtype = variant->accumulator;
    static const char *const words[] = {[0] = "unsigned",
                                        [1] = "unsigned char",
                                        [2] = "unsigned short",
                                        [4] = "unsigned",
                                        [8] = "unsigned long long"};
    kl_scope_set(top, "Bits", "%s", words[kiln_dtype_size(dtype)]);
    kl_scope_set(top, "Code", "%s", words[kiln_dtype_size(dtype) & sizeof(uint64_t)]);
    kl_scope_set(top, "Index", "%s", words[variant->index_bytes]);
    kl_scope_set(top, "StoredKey", "%s",
                 kl_dtype_is_short_float(dtype) ? kl_short_float_class(dtype) : "kiln_accumulator");
    kl_scope_flag(top, "has_indices", variant->index_bytes);
    kl_scope_flag(top, "has_float_keys", kl_dtype_kind(dtype) == KL_KIND_FLOAT);
    kl_scope_flag(top, "has_signed_keys", kl_dtype_kind(dtype) == KL_KIND_SIGNED);
    if (kl_dtype_kind(dtype) == KL_KIND_FLOAT)
        kl_scope_set(top, "greatest_bits", "%#llx",
                     (unsigned long long)kl_dtype_greatest_bits(dtype));
    kl_scope_flag(top, "descending", program->descending);
    if (variant->spare_output)
        kl_scope_set(top, "output", "%s_in_post",
                     program->params[variant->spare_output - 1].code_name);
}

static void describe_bins(kl_scope *top, const kl_program *program, const kl_variant *variant) {
    kl_scope_flag(top, "has_bins", kl_program_has_bins(program));
    if (!kl_program_has_bins(program))
        return;
    kl_scope_flag(top, "counts", program->counts);
    kl_scope_flag(top, "rounds_off", !kl_variant_is_whole(variant));
    kl_scope_flag(top, "caches_bins", variant->cached_bins);
    kl_scope_set(top, "cached_bins", "%d", variant->cached_bins);
    kl_scope_set(top, "Word", "%s",
                 kiln_dtype_size(variant->accumulator) > sizeof(uint32_t) ? "unsigned long long"
                                                                          : "unsigned");
}

/* Whether it reads neighbours, and its elements are sure to write only to places of their own. */
static bool is_independent_stencil(const kl_program *program, const kl_variant *variant) {
    bool has_neighbours = false;
    for (int p = 0; p < program->param_count; p++) {
        const kl_param *param = &program->params[p];
        has_neighbours |= param->neighbours_in != 0;
        if (param->output && (!kl_param_is_shaped(param) || param->addressed))
            return false;
    }
    return has_neighbours && !variant->skeleton->has_workers && !kl_program_keeps_order(program) &&
           !kl_program_has_bins(program);
}

/* Whether it is elementwise and checked, and has no effect until its packs are stored. */
static bool may_repeat(const kl_program *program, const kl_variant *variant) {
    for (int p = 0; p < program->param_count; p++)
        if (program->params[p].output &&
            variant->params[p].stages[KL_STAGE_MAP].use != KL_USE_REGISTER)
            return false;
    return program->is_generated && variant->checked && !kl_program_has_post(program);
}

void kl_describe_layout(kl_scope *top, const kl_generation *generation) {
    const kl_program *program = generation->program;
    const kl_variant *variant = generation->variant;
    kl_scope_set(top, "lanes", "%d", variant->lanes);
    kl_scope_set(top, "unroll", "%d", variant->unroll);
    kl_scope_set(top, "threads", "%d", variant->threads);
    if (variant->occupancy)
        kl_scope_set(top, "occupancy", "%d", variant->occupancy);
    kl_scope_set(top, "post_unroll", "%d", variant->post_unroll);
    kl_scope_flag(top, "far_subscripts", variant->far_subscripts);
    kl_scope_flag(top, "has_bands", variant->band_axis);
    kl_scope_flag(top, "may_repeat", may_repeat(program, variant));
    kl_scope_set(top, "band_axis", "%d", variant->band_axis - 1);
    kl_scope_set(top, "width", "%d", variant->width);
    kl_scope_flag(top, "segmented", variant->segmented);
    kl_scope_flag(top, "by_rows", variant->by_rows);
    kl_scope_flag(top, "chained", variant->chained);
    kl_scope_flag(top, "columns", variant->columns);
    kl_scope_set(top, "geometry", "%s", variant->skeleton->geometry);
    kl_scope_flag(top, "prefetches_early", variant->skeleton->prefetches_early);
    kl_scope_flag(top, "prefetches", variant->skeleton->prefetches);
    kl_scope_flag(top, "independent", is_independent_stencil(program, variant));
    describe_passes(top, program, variant);
    describe_sort(top, program, variant);
    describe_bins(top, program, variant);
    if (generation->dialect == KL_DIALECT_CPU)
        describe_cpu_tuning(top, generation->tuning);
}
