#include "skeleton/arguments.h"

#include <string.h>

enum { FIELD_ALIGNMENT = 8, SPARE_ALIGNMENT = 256 };

kl_divisor kl_divisor_of(int64_t value) {
    if (value <= 1)
        return (kl_divisor){.value = value};
    int shift = 64 - __builtin_clzll((uint64_t)value - 1);
    unsigned __int128 excess = (UINT64_C(1) << shift) - (uint64_t)value;
    return (kl_divisor){value, (uint64_t)((excess << 64) / (uint64_t)value), shift};
}

static size_t round_up(size_t size, size_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}

size_t kl_spare_bytes(const kl_draft *draft) {
    size_t bytes = SPARE_ALIGNMENT;
    for (int p = 0; p < draft->program->param_count; p++)
        if (draft->bound[p].size > bytes)
            bytes = round_up(draft->bound[p].size, SPARE_ALIGNMENT);
    return bytes;
}

/* Past the limit it only counts, and kl_arguments_write refuses. */
static size_t put(kl_draft *draft, const void *bytes, size_t size) {
    size_t at = round_up(draft->used, FIELD_ALIGNMENT);
    draft->used = at + size;
    if (draft->used <= sizeof draft->arguments)
        memcpy(draft->arguments + at, bytes, size);
    return at;
}

static size_t put_word(kl_draft *draft, int64_t word) {
    return put(draft, &word, sizeof word);
}

/* Device code has no empty arrays, so no axes stand as one of length 1. */
static void put_divisors(kl_draft *draft, const int64_t *values, int count) {
    for (int k = 0; k < count || k == 0; k++) {
        kl_divisor divisor = kl_divisor_of(count ? values[k] : 1);
        put(draft, &divisor, sizeof divisor);
    }
}

static void put_words(kl_draft *draft, const int64_t *words, int count) {
    for (int k = 0; k < count || k == 0; k++)
        put_word(draft, count ? words[k] : 1);
}

static void put_strides(kl_draft *draft, const kl_stage *stage, const kl_walk *walk) {
    if (*walk->step != KL_STEP_DENSE)
        put(draft, walk->strides, stage->space.ndim * sizeof(int64_t));
}

static void put_counter(kl_draft *draft, const kl_stage *stage, const kl_walk *walk) {
    put_strides(draft, stage, walk);
    put_word(draft, walk->start);
}

static void put_space(kl_draft *draft, const kl_stage *stage) {
    const kl_divisor outermost = {.value = stage->space.lengths[0]}; /* it never divides */
    put(draft, &outermost, sizeof outermost);
    if (stage->space.ndim > 1)
        put_divisors(draft, stage->space.lengths + 1, stage->space.ndim - 1);
    if (draft->variant.ranged) {
        put_word(draft, draft->range.start);
        put_word(draft, draft->range.step);
    }
    if (stage->class->i_step)
        put_counter(draft, stage, &stage->i);
    if (stage->class->j_step)
        put_counter(draft, stage, &stage->j);
    if (stage->class->axes)
        put_words(draft, stage->shape.lengths, stage->shape.ndim);
    for (int axis = 0; axis < stage->shape.ndim; axis++)
        if (stage->class->coordinate_steps[axis])
            put_counter(draft, stage, &stage->coordinates[axis]);
}

static void put_neighbours(kl_draft *draft, kl_operand *operand) {
    const kl_view *view = operand->neighbours;
    operand->neighbours_field = put_word(draft, 0);
    put_divisors(draft, view->shape.lengths, view->shape.ndim);
    put_words(draft, view->strides, view->shape.ndim);
}

static void put_operand(kl_draft *draft, const kl_stage *stage, kl_operand *operand) {
    if (operand->class->use == KL_USE_SCALAR) {
        draft->used = round_up(draft->used, operand->bound->alignment);
        operand->field = put(draft, operand->bound->value, operand->bound->size);
        return;
    }
    if (kl_operand_moves(operand))
        put_strides(draft, stage, &operand->walk);
    bool is_counter = operand->class->use == KL_USE_OFFSET;
    operand->field = put_word(draft, is_counter ? (int64_t)kl_operand_address(operand) : 0);
    if (draft->program->params[operand->param].ranked) {
        put_word(draft, operand->rank_stride);
        put_word(draft, kl_shape_size(&operand->view->shape));
    }
    if (operand->class->use != KL_USE_INDEXED && !(operand->class->needs & KL_NEED_CHECKS))
        return;
    int ndim = operand->class->ndim;
    put_word(draft, kl_shape_size(&operand->view->shape));
    put_divisors(draft, operand->view->shape.lengths, ndim);
    put_words(draft, operand->view->strides, ndim);
    if (!(operand->class->needs & KL_NEED_SNAPSHOT))
        return;
    operand->snapshot_field = put_word(draft, 0);
    put(draft, &operand->own, sizeof operand->own);
}

void kl_arguments_begin(kl_draft *draft, const void *geometry, size_t size) {
    draft->used = 0;
    put(draft, geometry, size);
}

kiln_status kl_arguments_write(kl_draft *draft) {
    kl_dialect dialect = kl_queue_device(draft->request->queue)->dialect;
    size_t alignment = FIELD_ALIGNMENT;
    if (kl_program_has_post(draft->program))
        draft->scratch_field = put(draft, &(kl_scratch){0}, sizeof(kl_scratch));
    if (draft->variant.row_step)
        put_strides(draft, &draft->stages[KL_STAGE_MAP], &draft->stages[KL_STAGE_MAP].row);
    bool has_buffers = kl_program_has_buffers(draft->program);
    draft->carried_fields[KL_CARRIED_PLAIN] =
        draft->variant.keeps_rows || has_buffers ? put_word(draft, 0) : 0;
    draft->carried_fields[KL_CARRIED_ZEROED] = has_buffers ? put_word(draft, 0) : 0;
    draft->sink_field = kl_variant_reports(draft->program, &draft->variant)
                            ? put(draft, &(kl_fault_sink){0}, sizeof(kl_fault_sink))
                            : 0;
    for (int id = 0; id < draft->program->stage_count; id++) {
        kl_stage *stage = &draft->stages[id];
        put_word(draft, stage->n);
        if (id != KL_STAGE_COMBINE)
            put_space(draft, stage);
        if (kl_stage_proofs(&draft->variant, draft->program, id))
            put(draft, &stage->interior, sizeof stage->interior);
        if (kl_stage_has_middle(&draft->variant, draft->program, id, dialect))
            put(draft, &stage->middle, sizeof stage->middle);
        for (int k = 0; k < stage->operand_count; k++) {
            kl_operand *operand = &stage->operands[k];
            put_operand(draft, stage, operand);
            if (operand->neighbours)
                put_neighbours(draft, operand);
            if (operand->class->use == KL_USE_SCALAR && operand->bound->alignment > alignment)
                alignment = operand->bound->alignment;
        }
    }
    draft->used = round_up(draft->used, alignment);
    if (draft->used > sizeof draft->arguments)
        return kl_refuse("the arguments take %zu bytes, past the limit of %zu; pass large structs "
                         "as arrays",
                         draft->used, sizeof draft->arguments);
    draft->variant.indirect = dialect == KL_DIALECT_CUDA && draft->used > KL_MAX_LAUNCH_BYTES;
    draft->launch.arguments = draft->arguments;
    draft->launch.arguments_size = draft->used;
    return KILN_OK;
}
