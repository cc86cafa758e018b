/* Describes the user's code, as a variant needs it, to the templates of templates/kernels. */
#include "skeleton/generate.h"

#include "base/dtype.h"
#include "gen/template.h"
#include "skeleton/layout_keys.h"
#include "skeleton/skeleton.h"

#include <inttypes.h>
#include <string.h>

typedef struct writer {
    const kl_program *program;
    const kl_variant *variant;
    kl_dialect dialect;
    kl_source *source;
    kl_scope *top;
} writer;

/* What the templates test, and what is set below only where it applies. */
static const char optional_keys[] =
    "accumulator addressed after_loop as_array as_words axes band_step calls checks cluster "
    "converts "
    "coordinates counter "
    "functions has_axes has_checks has_converting has_counters has_indexed has_middle "
    "has_neighbours has_proofs "
    "has_shifted has_snapshot has_space has_words i_step in_register indexed is_combine "
    "is_lambda is_map is_neutral is_post j_step loaded loop_prep map_stage n named_types "
    "neighbourhoods "
    "occupancy opaque_generics operands operation output parameters pointer proven_by_i "
    "proven_by_totals rounded rounds row_step saturates scalar statements stores subscripted team "
    "transposed "
    "with_before with_coord with_j with_shape with_sink worker written ";

static const char *truth(bool value) {
    return value ? "true" : "false";
}

/* The needs for which the parameter has edits in the source. */
static unsigned edited_for(const kl_program *program, const kl_variant *variant, int p) {
    unsigned needs = 0, edited = 0;
    for (int stage = 0; variant && stage < program->stage_count; stage++)
        needs |= variant->params[p].stages[stage].needs;
    for (int id = 0; needs && id < KL_PART_COUNT; id++)
        for (size_t k = 0; k < program->parts[id].edit_count; k++)
            edited |= program->parts[id].edits[k].param == p ? program->parts[id].edits[k].need : 0;
    return needs & edited;
}

static kl_scope *begin(const kl_generation *generation, kl_source *source) {
    const kl_program *program = generation->program;
    /* The prelude must define the types that are spelled here, and not only those of the user's. */
    const char *names[KL_GENERICS + 2 * KILN_MAX_ARGS + 1];
    size_t count = 0;
    for (int letter = 0; letter < KL_GENERICS; letter++)
        if (kl_dtype_spelling(generation->generics[letter]))
            names[count++] = kl_dtype_spelling(generation->generics[letter]);
    for (int p = 0; p < program->param_count; p++)
        if (program->params[p].type.dtype)
            names[count++] = program->params[p].type.spelling;
    for (int p = 0; p < program->param_count; p++)
        if (edited_for(program, generation->variant, p) & KL_NEED_ATOMICS)
            names[count++] = "atomicAdd";
    if (program->accumulator.dtype)
        names[count++] = program->accumulator.spelling;
    kl_scope *top =
        kl_source_begin(source, &program->unit, generation->dialect, (kl_strings){count, names});

    kl_scope_allow(top, optional_keys);

    for (int letter = 0; letter < KL_GENERICS; letter++) {
        kiln_dtype dtype = generation->generics[letter];
        if (!dtype)
            continue;
        kl_scope *generic = kl_scope_add(top, "generics");
        kl_scope_set(generic, "letter", "%c", 'A' + letter);
        if (kl_dtype_spelling(dtype)) {
            const char *type = kl_dtype_is_short_float(dtype) ? "float" : kl_dtype_spelling(dtype);
            bool hidden = kl_strings_has(&program->unit.declared, type);
            kl_scope_set(generic, "type", "%s%s", hidden ? "kiln_hidden_" : "", type);
        } else {
            kl_scope_set(generic, "type", "kiln::Bytes<%zu>", kiln_dtype_size(dtype));
            kl_scope_flag(top, "opaque_generics", true);
        }
    }
    for (size_t k = 0; k < program->named_types.count; k++) {
        kl_scope *named = kl_scope_add(top, "named_types");
        kl_scope_set(named, "number", "%zu", k + 1);
        kl_scope_set(named, "spelling", "%s", program->named_types.items[k]);
        /* Where a mistake in the type will first show, it is the user's own text. */
        if (!generation->variant && program->accumulator.named == k + 1)
            kl_scope_part(named, "spelling", &program->parts[KL_PART_TYPE]);
    }
    return top;
}

kiln_status kl_generate_types(const void *context, kl_source *source) {
    const kl_generation *generation = context;
    kl_scope *top = begin(generation, source);
    source->symbols.count = 0;
    return kl_render(source, "kernels/types.cu", top);
}

/* Sets how the user's functions and kiln's own code each spell the type: as `stored` in memory, and
 * as a `value` in a register. */
static void describe_type(const writer *out, kl_scope *scope, const kl_param *param,
                          kiln_dtype dtype, bool in_memory) {
    const kl_type *type = &param->type;
    bool is_short = kl_dtype_is_short_float(dtype);
    const char *theirs = type->spelling, *ours = type->spelling;
    if (is_short && (type->generic || !in_memory))
        theirs = ours = kl_short_float_class(dtype);
    else if (type->named)
        ours = kl_arena_printf(&out->source->arena, "kiln_type_%d", type->named);
    else if (type->generic || is_short)
        ours = kl_arena_printf(&out->source->arena, "::%s", type->spelling);
    ours = ours ? ours : ""; /* the arena remembers the failure */
    kl_scope_set(scope, "stored", "%s", ours);
    kl_scope_set(scope, "value", "%s", is_short ? "float" : ours);
    kl_scope_set(scope, "user_stored", "%s", theirs);
    kl_scope_set(scope, "user_element", "%s", is_short && !in_memory ? "float" : theirs);
}

/* When a pack of the operand is loaded and stored. A skeleton that fuses the passes leaves for
 * `each` what is late: its stores, what `map` has stored, and arrays that every row shares. */
static void describe_moves(const writer *out, kl_scope *scope, kl_stage_id stage, int p) {
    const kl_param *param = &out->program->params[p];
    const kl_operand_class *class = &out->variant->params[p].stages[stage];
    kl_parts parts = class->use == KL_USE_REGISTER ? out->program->stages[stage].parts : 0;
    kl_parts late = out->variant->skeleton->fuses_passes ? KL_IN(EACH) : 0;
    kl_parts stores =
        param->written_in & parts & kl_variant_storing_parts(out->program, out->variant);
    kl_parts loads = param->used_in & parts & kl_variant_parts(out->program, out->variant);
    if (param->output && out->program->rounds.count)
        loads = 0;
    bool streams = class->step == KL_STEP_DENSE && !param->output;
    bool is_early = loads & ~late || (loads && streams);
    kl_scope_flag(scope, "loaded", is_early && class->transfer != KL_TRANSFER_TRANSPOSED);
    kl_scope_flag(scope, "loaded_late", loads & late && (!is_early || stores & ~late));
    kl_scope_flag(scope, "prefetched", loads && !param->output);
    kl_scope_flag(scope, "is_staged", parts && class->step == KL_STEP_DENSE);
    kl_scope_flag(scope, "streams", loads && streams);
    kl_scope_flag(scope, "stores", stores & ~late);
    kl_scope_flag(scope, "stores_late", stores & late);
}

static void describe_operand(const writer *out, kl_scope *scope, kl_stage_id stage, int p) {
    static const char *const transfers[] = {"each", "packed", "shifted", "transposed"};
    static const char *const uses[] = {NULL,        "scalar",  "counter", "in_register",
                                       "addressed", "indexed", "pointer"};
    const kl_param *param = &out->program->params[p];
    const kl_operand_class *class = &out->variant->params[p].stages[stage];
    kiln_dtype dtype = out->variant->params[p].dtype;
    bool in_register = class->use == KL_USE_REGISTER, indexed = class->use == KL_USE_INDEXED;
    bool written = param->written_in & out->program->stages[stage].parts;
    bool in_memory = class->use == KL_USE_POINTER || (param->addressed && !in_register);
    bool checks = class->needs & KL_NEED_CHECKS;
    bool as_flags = dtype == KILN_BOOL && (in_register || (indexed && !in_memory && !written));
    bool converts = indexed && !in_memory && (kl_dtype_is_short_float(dtype) || as_flags);
    bool as_words =
        !written && kiln_dtype_size(dtype) < sizeof(uint32_t) &&
        (class->transfer == KL_TRANSFER_PACKED || class->transfer == KL_TRANSFER_SHIFTED);

    describe_type(out, scope, param, dtype, in_memory);
    if (as_flags)
        kl_scope_set(scope, "stored", "kiln_flag");
    if (as_flags && indexed)
        kl_scope_set(scope, "user_stored", "kiln_flag");
    kl_scope_set(scope, "name", "%s", param->code_name);
    kl_scope_set(scope, "field", "%s_in_%s", param->code_name, out->program->stages[stage].name);
    kl_scope_set(scope, "label", "%s", param->name);
    kl_scope_set(scope, "number", "%d", p);
    kl_scope_flag(scope, "checks", checks);
    kl_scope_flag(scope, "ranked", param->ranked);
    kl_scope_flag(scope, "as_array", indexed || checks);
    kl_scope_flag(scope, "proven", class->proven);
    kl_scope_flag(scope, "has_snapshot", class->needs & KL_NEED_SNAPSHOT);
    kl_scope_flag(scope, "with_neighbours", class->neighbours);
    kl_scope_set(scope, "transfer", "%s", transfers[class->transfer]);
    kl_scope_set(scope, "step", "%s", kl_step_name(class->step));
    if (class->band_step)
        kl_scope_set(scope, "band_step", "%s", kl_step_name(class->band_step));
    kl_scope_set(scope, "indexed_ndim", "%d", class->ndim);
    kl_scope_set(scope, "indexed_dense", "%s", truth(class->step != KL_STEP_ANY));
    kl_scope_flag(scope, uses[class->use], true);
    kl_scope_flag(scope, "subscripted", param->role == KL_ROLE_ELEMENT);
    kl_scope_flag(scope, "written", written);
    kl_scope_flag(scope, "transposed", class->transfer == KL_TRANSFER_TRANSPOSED);
    describe_moves(out, scope, stage, p);
    kl_scope_flag(scope, "converts", converts);
    kl_scope_flag(scope, "as_words", as_words);
    if (as_words)
        kl_scope_flag(out->top, "has_words", true);
    if (indexed || checks)
        kl_scope_flag(out->top, "has_indexed", true);
    if (converts)
        kl_scope_flag(out->top, "has_converting", true);
    if (class->transfer == KL_TRANSFER_SHIFTED)
        kl_scope_flag(out->top, "has_shifted", true);
}

/* Gives kiln::Neighbours its Layout. */
static void describe_neighbours(const writer *out, kl_stage_id stage, int p) {
    const kl_param *param = &out->program->params[p];
    const kl_operand_class *class = &out->variant->params[p].stages[stage];
    const kl_space_class *space = &out->variant->spaces[stage];
    kl_scope *scope = kl_scope_add(out->top, "neighbourhoods");
    describe_type(out, scope, param, out->variant->params[p].dtype, false);
    if (out->variant->params[p].dtype == KILN_BOOL)
        kl_scope_set(scope, "user_stored", "kiln_flag");
    kl_scope_set(scope, "stage", "%s", out->program->stages[stage].name);
    kl_scope_set(scope, "number", "%d", p);
    kl_scope_set(scope, "ndim", "%d", space->axes - 1);
    kl_scope_set(scope, "inner", "%d", kl_space_inner_axis(space));
    kl_scope_set(scope, "fitting_axes", "%d", class->fitting_axes);
    kl_scope_set(scope, "width", "%d",
                 class->neighbours & KL_NEIGHBOURS_PACKED ? out->variant->lanes : 1);
    kl_scope_set(scope, "aligned_width", "%d",
                 class->neighbours & KL_NEIGHBOURS_ALIGNED ? out->variant->lanes : 1);
    kl_scope_flag(scope, "is_narrow", class->neighbours & KL_NEIGHBOURS_NARROW);
    kl_scope_flag(scope, "is_unit", class->neighbours & KL_NEIGHBOURS_UNIT);
    kl_scope_flag(scope, "is_bounded", class->neighbours & KL_NEIGHBOURS_BOUNDED);
    kl_scope_flag(out->top, "has_neighbours", true);
}

static bool is_hidden(const kl_program *program, const char *name) {
    for (int p = 0; p < program->param_count; p++)
        if (!strcmp(program->params[p].code_name, name))
            return true;
    const kl_unit *unit = &program->unit;
    return kl_strings_has(&unit->declared, name) || kl_strings_has(&unit->functions, name) ||
           kl_strings_has(&unit->macros, name);
}

/* The part with the edits that this variant needs. */
static const kl_part *edited(const writer *out, kl_stage_id stage, kl_part_id id) {
    const kl_part *part = &out->program->parts[id];
    kl_part *copy = kl_arena_alloc(&out->source->arena, sizeof *copy);
    kl_edit *kept = kl_arena_alloc(&out->source->arena, part->edit_count * sizeof *kept);
    if (!copy || !kept)
        return part; /* the arena remembers the failure */
    *copy = (kl_part){part->label, part->text, part->code, 0, kept};
    for (size_t first = 0, end = 0; first < part->edit_count; first = end) {
        size_t before = copy->edit_count;
        bool needed = false;
        for (; end < part->edit_count && part->edits[end].offset == part->edits[first].offset;
             end++) {
            const kl_edit *edit = &part->edits[end];
            bool applies = out->variant->params[edit->param].stages[stage].needs & edit->need &
                           ~out->program->params[edit->param].subscripts.unmet_needs;
            needed |= applies;
            if (applies || !edit->need)
                kept[copy->edit_count++] = *edit;
        }
        copy->edit_count = needed ? copy->edit_count : before;
    }
    return copy;
}

/* What a function takes: all that its parts use or, around loop_prep, the half that it needs. */
enum { FIXED = 1, MOVING = 2 };

static void describe_parameters(const writer *out, kl_scope *scope, kl_stage_id stage,
                                kl_parts parts, unsigned taken) {
    const kl_program *program = out->program;
    for (int p = 0; p < program->param_count; p++) {
        const kl_operand_class *class = &out->variant->params[p].stages[stage];
        kl_use use = class->use;
        if (!(program->params[p].used_in & parts) || program->params[p].is_count)
            continue;
        /* An indexed array moves too, in that it reports the current i. */
        unsigned needs = use == KL_USE_INDEXED ? FIXED | MOVING
                         : kl_use_moves(use)   ? MOVING
                                               : FIXED;
        kl_scope *parameter = needs & taken ? kl_scope_add(scope, "parameters") : NULL;
        if (parameter)
            describe_operand(out, parameter, stage, p);
        if (parameter && !(taken & MOVING))
            kl_scope_flag(parameter, "with_neighbours", false);
        if (use != KL_USE_POINTER || !(class->needs & KL_NEED_CHECKS))
            continue;
        kl_scope *twin = kl_scope_add(scope, "parameters");
        describe_operand(out, twin, stage, p);
        kl_scope_set(twin, "name", "kiln_array_%s", program->params[p].code_name);
        kl_scope_flag(twin, "pointer", false);
        kl_scope_flag(twin, "indexed", true);
    }
    const kl_space_class *space = stage == KL_STAGE_COMBINE ? NULL : &out->variant->spaces[stage];
    bool axes = space && program->uses_axes & parts;
    kl_scope_set(scope, "stage", "%s", out->program->stages[stage].name);
    kl_scope_set(scope, "axes", "%d", axes ? space->axes - 1 : 0);
    if (space && space->i_step && taken & MOVING)
        kl_scope_set(scope, "i", "args.%s_i.at(place, v)", out->program->stages[stage].name);
    else
        kl_scope_set(scope, "i", "-1");
    kl_scope_flag(scope, "with_sink",
                  taken & FIXED && kl_variant_may_collide(program, out->variant));
    if (taken & FIXED && program->uses_n & parts)
        kl_scope_set(scope, "n", "args.%s_n",
                     program->stages[parts == KL_IN(EACH) ? KL_STAGE_POST : stage].name);
    else
        kl_scope_flag(scope, "n", false); /* or it would be that of the worker around it */
    kl_scope_flag(scope, "with_j", space && space->j_step && program->uses_j & parts);
    kl_scope_flag(scope, "with_shape", axes && taken & FIXED && !is_hidden(program, "shape"));
    kl_scope_flag(scope, "with_coord", axes && taken & MOVING && !is_hidden(program, "coord"));
}

static void describe_limits(kl_scope *scope, kiln_dtype dtype) {
    bool is_signed = kl_dtype_kind(dtype) == KL_KIND_SIGNED;
    uint64_t most = kl_dtype_most(dtype);
    kl_scope_flag(scope, "saturates", true);
    kl_scope_set(scope, "accumulator_most", "%" PRIu64 "ULL", most);
    if (is_signed)
        kl_scope_set(scope, "accumulator_least", "(-%" PRIu64 "LL - 1)", most);
    else
        kl_scope_set(scope, "accumulator_least", "0");
}

static void describe_function(const writer *out, kl_scope *scope, kl_stage_id stage,
                              kl_part_id part) {
    static const char *const names[KL_PART_COUNT] = {[KL_PART_WHERE] = "where",
                                                     [KL_PART_KEY] = "key",
                                                     [KL_PART_OPERATION] = "operation",
                                                     [KL_PART_MAP] = "map",
                                                     [KL_PART_SEGMENT] = "segment",
                                                     [KL_PART_COMBINE] = "combine",
                                                     [KL_PART_NEUTRAL] = "neutral",
                                                     [KL_PART_POST] = "post",
                                                     [KL_PART_EACH] = "each"};
    const kl_program *program = out->program;
    bool is_lambda = out->variant->skeleton->has_workers;
    bool statements = part == KL_PART_OPERATION || part == KL_PART_POST || part == KL_PART_EACH;
    bool by_round = program->rounds.count && part != KL_PART_EACH;
    bool is_bin = part == KL_PART_KEY && kl_program_has_bins(program);
    describe_parameters(out, scope, stage, (kl_parts)(1U << part),
                        is_lambda ? MOVING : FIXED | MOVING);
    kl_scope_set(scope, "function", "%s", names[part]);
    kl_scope_set(scope, "result", "%s",
                 statements                                         ? "void"
                 : is_bin                                           ? "long long"
                 : part == KL_PART_SEGMENT || part == KL_PART_WHERE ? "bool"
                 : !by_round                                        ? "kiln_accumulator"
                 : part == KL_PART_MAP                              ? "kiln_mapped<kiln_round>"
                                                                    : "kiln_total<kiln_round>");
    kl_scope_set(scope, "total", "%s", by_round ? "kiln_total<kiln_round>" : "kiln_accumulator");
    kl_scope_flag(scope, "by_round", by_round);
    kl_scope_flag(scope, "is_filtered",
                  part == KL_PART_MAP && program->parts[KL_PART_WHERE].text &&
                      !kl_program_has_bins(program));
    kl_scope_flag(scope, "is_bin", is_bin);
    kl_scope_flag(scope, "with_rank",
                  program->stages[stage].has_rank && !is_hidden(program, "rank"));
    kl_scope_flag(scope, "is_each", part == KL_PART_EACH);
    kl_scope_part(scope, "text", edited(out, stage, part));
    kl_scope_flag(scope, "statements", statements);
    kl_scope_flag(scope, "is_lambda", is_lambda);
    kl_scope_flag(scope, "is_post", part == KL_PART_POST);
    kl_scope_flag(scope, "is_combine", part == KL_PART_COMBINE);
    kl_scope_flag(scope, "is_neutral", part == KL_PART_NEUTRAL);
    kl_scope_flag(scope, "with_before",
                  program->stages[stage].has_before && !is_hidden(program, "before"));
    if (part == KL_PART_NEUTRAL && kl_variant_is_whole(out->variant) &&
        !strchr(program->parts[part].code, '{'))
        describe_limits(scope, out->variant->accumulator);
}

static void describe_space(const writer *out, kl_scope *scope, kl_stage_id stage) {
    const kl_space_class *space = &out->variant->spaces[stage];
    bool elementwise = out->program->stages[stage].parts & KL_IN(OPERATION);
    kl_scope_flag(scope, "has_space", true);
    unsigned proofs = kl_stage_proofs(out->variant, out->program, stage);
    kl_scope_flag(scope, "has_proofs", proofs);
    kl_scope_flag(scope, "proven_by_i", proofs & KL_PROVEN_BY_I);
    kl_scope_flag(scope, "proven_by_totals", proofs & KL_PROVEN_BY_TOTALS);
    kl_scope_set(scope, "Stage", "%s", stage == KL_STAGE_MAP ? "Map" : "Post");
    kl_scope_set(scope, "purpose", "%s",
                 elementwise ? "the operation" : out->program->stages[stage].name);
    kl_scope_flag(scope, "is_map", stage == KL_STAGE_MAP);
    kl_scope_set(scope, "ndim", "%d", space->ndim);
    kl_scope_set(scope, "offset", "%s", space->narrow ? "int" : "index");
    kl_scope_set(scope, "whole_rows", "%s", truth(space->whole_rows));
    if (space->i_step)
        kl_scope_set(scope, "i_step", "%s", kl_step_name(space->i_step));
    if (space->j_step)
        kl_scope_set(scope, "j_step", "%s", kl_step_name(space->j_step));
    if (space->i_step || space->j_step || space->axes)
        kl_scope_flag(out->top, "has_counters", true);
    if (space->axes) {
        kl_scope_set(scope, "axes", "%d", space->axes - 1);
        kl_scope_flag(out->top, "has_axes", true);
    }
    for (int axis = 0; axis < space->axes - 1; axis++) {
        kl_scope *coordinate = kl_scope_add(scope, "coordinates");
        kl_scope_set(coordinate, "axis", "%d", axis);
        kl_scope_flag(coordinate, "is_used", space->coordinate_steps[axis]);
        if (space->coordinate_steps[axis])
            kl_scope_set(coordinate, "step", "%s", kl_step_name(space->coordinate_steps[axis]));
        if (space->band_steps[axis])
            kl_scope_set(coordinate, "band_step", "%s", kl_step_name(space->band_steps[axis]));
    }
    bool has_middle = kl_stage_has_middle(out->variant, out->program, stage, out->dialect);
    kl_scope_flag(scope, "has_middle", has_middle);
    kl_scope_flag(scope, "has_interior", has_middle || proofs);
}

static void describe_operands(const writer *out, kl_scope *scope, kl_stage_id stage) {
    for (int p = 0; p < out->program->param_count; p++) {
        const kl_operand_class *class = &out->variant->params[p].stages[stage];
        if (class->use != KL_USE_NONE)
            describe_operand(out, kl_scope_add(scope, "operands"), stage, p);
        if (class->needs & KL_NEED_CHECKS ||
            (class->use == KL_USE_INDEXED && out->variant->checked))
            kl_scope_flag(scope, "has_checks", true);
    }
}

static void describe_stage(const writer *out, kl_scope *scope, kl_stage_id stage) {
    kl_scope_set(scope, "stage", "%s", out->program->stages[stage].name);
    if (stage != KL_STAGE_COMBINE)
        describe_space(out, scope, stage);
    describe_operands(out, scope, stage);
}

static void describe_stages(const writer *out) {
    const kl_program *program = out->program;
    kl_scope *worker = NULL;
    if (out->variant->skeleton->has_workers) {
        worker = kl_scope_add(out->top, "worker");
        describe_parameters(out, worker, KL_STAGE_MAP, out->program->stages[KL_STAGE_MAP].parts,
                            FIXED);
        describe_operands(out, worker, KL_STAGE_MAP);
        kl_scope_part(worker, "loop_prep", edited(out, KL_STAGE_MAP, KL_PART_LOOP_PREP));
        kl_scope_part(worker, "after_loop", edited(out, KL_STAGE_MAP, KL_PART_AFTER_LOOP));
    }
    if (out->variant->skeleton->transposes || out->variant->staged)
        describe_stage(out, kl_scope_add(out->top, "map_stage"), KL_STAGE_MAP);

    for (int stage = 0; stage < program->stage_count; stage++) {
        kl_scope *scope = kl_scope_add(out->top, "stages");
        describe_stage(out, scope, stage);
        for (int p = 0; p < program->param_count; p++)
            if (out->variant->params[p].stages[stage].neighbours)
                describe_neighbours(out, stage, p);
        kl_parts functions = out->program->stages[stage].parts & ~KL_AROUND_ELEMENTS;
        for (int part = 0; part < KL_PART_COUNT; part++) {
            if (!(functions >> part & 1) || !program->parts[part].text)
                continue;
            kl_scope *defined =
                worker ? kl_scope_add(worker, "operation") : kl_scope_add(out->top, "functions");
            describe_function(out, defined, stage, part);
            describe_function(out, kl_scope_add(scope, "calls"), stage, part);
        }
    }
}

static void describe_operator_test(kl_scope *top, const kl_program *program,
                                   const kl_variant *variant) {
    kiln_dtype dtype = variant->accumulator;
    kl_kind kind = kl_dtype_kind(dtype);
    bool is_whole = kind != KL_KIND_FLOAT && kind != KL_KIND_COMPLEX;
    kl_scope_flag(top, "tries_operator", program->operator_is_pure);
    kl_scope_flag(top, "tests_operator", kl_variant_tests_operator(program, variant));
    kl_scope_flag(top, "probes_floats", !is_whole);
    kl_scope_flag(top, "probes_parts", kind == KL_KIND_COMPLEX);
    kl_scope_set(top, "probed", "%s",
                 is_whole                                            ? "index"
                 : dtype == KILN_FLOAT64 || dtype == KILN_COMPLEX128 ? "double"
                                                                     : "float");
}

/* Draws in the templates that define what the edits use. */
static void describe_needs(const writer *out) {
    const kl_program *program = out->program;
    unsigned all = 0;
    for (int p = 0; p < program->param_count; p++) {
        unsigned needs = edited_for(program, out->variant, p);
        all |= needs;
        if (!(needs & KL_NEED_ROUNDING))
            continue;
        kl_scope *rounded = kl_scope_add(out->top, "rounded");
        kl_scope_set(rounded, "name", "%s", program->params[p].code_name);
        kl_scope_set(rounded, "stored", "%s", kl_short_float_class(out->variant->params[p].dtype));
    }
    kl_scope_flag(out->top, "has_atomics", all & KL_NEED_ATOMICS);
    kl_scope_flag(out->top, "has_snapshots", all & KL_NEED_SNAPSHOT);
    kl_scope_flag(out->top, "has_periods", all & KL_NEED_WRAPPING);
    kl_scope_flag(out->top, "has_updates", all & (KL_NEED_ATOMICS | KL_NEED_ROUNDING));
}

/* The scan cannot see a write through a reference parameter or a setter. */
static void add_write_hints(const kl_program *program, kl_source *source) {
    source->hints = kl_arena_alloc(&source->arena, KILN_MAX_ARGS * sizeof *source->hints);
    for (int p = 0; source->hints && p < program->param_count; p++) {
        const kl_param *param = &program->params[p];
        if (param->output)
            continue;
        const char *advice = kl_arena_printf(
            &source->arena, "%s is an input; to write to it, declare it as `%s%s %c%s`",
            param->name, param->role == KL_ROLE_VALUE ? "" : "out ", param->type.spelling,
            param->role == KL_ROLE_VALUE ? '&' : '*', param->name);
        source->hints[source->hint_count++] = (kl_write_hint){param->code_name, advice};
    }
}

kiln_status kl_generate_kernel(const void *context, kl_source *source) {
    const kl_generation *generation = context;
    const kl_program *program = generation->program;
    const kl_variant *variant = generation->variant;
    kl_scope *top = begin(generation, source);
    add_write_hints(program, source);

    kl_scope_set(top, "arguments_size", "%zu", generation->arguments_size);
    kl_scope_set(top, "item_size", "%zu", generation->item_size);
    kl_scope_set(top, "spare_bytes", "%zu", generation->spare_bytes);
    kl_scope_set(top, "title", "%s", program->unit.name);
    kl_scope_flag(top, "checked", variant->checked);
    kl_scope_flag(top, "reports", kl_variant_reports(program, variant));
    kl_scope_flag(top, "may_collide", kl_variant_may_collide(program, variant));
    kl_scope_flag(top, "overlaps", !program->unit.loads_early);
    kl_scope_flag(top, "ranged", variant->ranged);
    kl_scope_flag(top, "indirect", variant->indirect);
    kl_scope_flag(top, "has_segment", program->parts[KL_PART_SEGMENT].text);
    kl_scope_flag(top, "reduction", kl_program_drops_axes(program));
    kl_scope_flag(top, "scan", kl_program_scans(program));
    kl_scope_flag(top, "has_post", kl_program_has_post(program));
    kl_scope_flag(top, "ranks", kl_program_ranks(program));
    kl_scope_flag(top, "has_where", program->parts[KL_PART_WHERE].text);
    kl_scope_flag(top, "sorts", kl_program_sorts(program));
    kl_scope_flag(top, "has_buffers", kl_program_has_buffers(program));
    kl_scope_set(top, "widest_total", "%zu", generation->widest_total);
    if (program->rounds.count)
        kl_scope_set(top, "accumulator", "kiln_total<%d>", variant->pass % program->rounds.count);
    else if (kl_program_has_type(program))
        kl_scope_set(top, "accumulator", "%s",
                     kl_dtype_is_short_float(variant->accumulator) ? "float"
                                                                   : program->accumulator.spelling);
    kl_describe_layout(top, generation);
    describe_operator_test(top, program, variant);
    const writer out = {program, variant, generation->dialect, source, top};
    describe_needs(&out);
    describe_stages(&out);
    return kl_render(source, variant->skeleton->path, top);
}
