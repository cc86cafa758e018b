#include "skeleton/packs.h"

static bool fits_packs(size_t size) {
    return size <= KL_PACK_BYTES && !(size & (size - 1));
}

static bool is_packable(const kl_operand *operand) {
    return operand->class->use == KL_USE_REGISTER && fits_packs(operand->bound->size);
}

static bool has_elements(const kl_operand *operand) {
    return kl_operand_moves(operand) && operand->class->use != KL_USE_OFFSET;
}

bool kl_packs_streams(const kl_stage *stage, const kl_operand *operand) {
    for (int axis = 0; has_elements(operand) && axis < stage->space.ndim; axis++)
        if (!operand->walk.strides[axis])
            return false;
    return has_elements(operand);
}

/* Whether it is one value for a whole row of neighbours, as the index of a gathered row is. */
static bool is_row_index(const kl_stage *stage, const kl_operand *operand) {
    return is_packable(operand) && operand->class->step == KL_STEP_ZERO && !operand->neighbours &&
           kl_stage_has_neighbours(stage);
}

/* Whether it takes a register in each lane. */
static bool fills_lanes(const kl_stage *stage, const kl_operand *operand) {
    return operand->neighbours || (has_elements(operand) && !is_row_index(stage, operand));
}

int64_t kl_packs_register_bytes(const kl_stage *stage) {
    int64_t bytes = 0;
    for (int k = 0; k < stage->operand_count; k++)
        if (fills_lanes(stage, &stage->operands[k]))
            bytes += (int64_t)stage->operands[k].bound->size;
    return kl_max(bytes, 1);
}

/* A pack is one load. But a broadcast array may take two, so that it does not narrow the packs of
 * the others; and what is the same all along a row is one load for any pack within the row. */
static int64_t most_lanes_of(const kl_stage *stage, const kl_operand *operand) {
    if (!fits_packs(operand->bound->size) || operand->class->use == KL_USE_MEMORY)
        return 1;
    int64_t lanes = KL_PACK_BYTES / (int64_t)operand->bound->size;
    int64_t row = stage->space.lengths[stage->space.ndim - 1];
    if (operand->neighbours || operand->written || kl_packs_streams(stage, operand))
        return lanes;
    return kl_max(lanes, kl_min(row & -row,
                                operand->class->step == KL_STEP_ZERO ? KL_PACK_BYTES : 2 * lanes));
}

int kl_packs_most_lanes(const kl_draft *draft, const kl_stage *stage) {
    int64_t lanes = kl_power_of_two_below(kl_min(
        KL_PACK_BYTES, kl_tuning_of(draft)->register_bytes / kl_packs_register_bytes(stage)));
    for (int k = 0; k < stage->operand_count; k++) {
        const kl_operand *operand = &stage->operands[k];
        if (fills_lanes(stage, operand))
            lanes = kl_min(lanes, most_lanes_of(stage, operand));
    }
    return (int)lanes;
}

int64_t kl_packs_head(const kl_stage *stage, int lanes) {
    const kl_operand *lead = NULL;
    for (int k = 0; k < stage->operand_count; k++) {
        const kl_operand *operand = &stage->operands[k];
        if (is_packable(operand) && operand->class->step == KL_STEP_DENSE &&
            (!lead || operand->written > lead->written))
            lead = operand;
    }
    if (!lead)
        return 0;
    return (int64_t)((-kl_operand_address(lead) >> __builtin_ctzl(lead->bound->size)) &
                     (lanes - 1));
}

static bool is_aligned(const kl_stage *stage, const kl_operand *operand, int lanes, int64_t head) {
    size_t size = operand->bound->size;
    if (!is_packable(operand))
        return false;
    bool is_single = lanes == 1;
    lanes = (int)kl_min(lanes, KL_PACK_BYTES / (int64_t)size); /* of one load */
    if ((kl_operand_address(operand) + head * size) & (lanes * size - 1))
        return false;
    if (is_single || operand->class->step == KL_STEP_DENSE)
        return true;
    int64_t outer_strides = 0;
    for (int axis = 0; axis < stage->space.ndim - 1; axis++)
        outer_strides |= operand->walk.strides[axis];
    return operand->class->step == KL_STEP_UNIT && stage->class->whole_rows &&
           !(outer_strides & (lanes - 1));
}

/* The flags that say which of its neighbours a pack can load at once. */
static unsigned packed_neighbours(const kl_stage *stage, const kl_operand *operand, int lanes,
                                  int64_t head) {
    const kl_view *view = operand->neighbours;
    int inner = kl_space_inner_axis(stage->class);
    if (lanes == 1 || !fits_packs(operand->bound->size) ||
        !(operand->class->neighbours & KL_NEIGHBOURS_UNIT) || !stage->class->whole_rows ||
        stage->coordinates[inner].strides[stage->space.ndim - 1] != 1)
        return 0;
    int64_t outer_strides = 0, column = stage->coordinates[inner].start + head;
    for (int axis = 0; axis < view->shape.ndim; axis++)
        outer_strides |= axis != inner && view->shape.lengths[axis] > 1 ? view->strides[axis] : 0;
    size_t size = operand->bound->size;
    if (outer_strides & (lanes - 1) || ((uintptr_t)view->data + column * size) & (lanes * size - 1))
        return 0;
    bool has_own_columns = operand->class->neighbours & KL_NEIGHBOURS_CONSTANT &&
                           operand->class->fitting_axes >> inner & 1;
    return (has_own_columns ? KL_NEIGHBOURS_PACKED : 0) |
           ((operand->inner_multiple | column) & (lanes - 1) ? 0 : KL_NEIGHBOURS_ALIGNED);
}

bool kl_packs_choose(kl_stage *stage, int lanes, int64_t head) {
    int64_t row = stage->space.lengths[stage->space.ndim - 1];
    stage->class->whole_rows = stage->space.ndim == 1 || !((row | head) & (lanes - 1));
    bool any = false, all_outputs = true;
    for (int k = 0; k < stage->operand_count; k++) {
        kl_operand *operand = &stage->operands[k];
        unsigned flags = operand->neighbours ? packed_neighbours(stage, operand, lanes, head) : 0;
        operand->class->neighbours &= ~(KL_NEIGHBOURS_PACKED | KL_NEIGHBOURS_ALIGNED);
        operand->class->neighbours |= flags;
        any |= flags != 0;
        if (!kl_operand_moves(operand))
            continue;
        bool packed = is_aligned(stage, operand, lanes, head);
        operand->class->transfer = packed ? KL_TRANSFER_PACKED : KL_TRANSFER_EACH;
        any |= packed;
        all_outputs &= packed || !operand->written;
    }
    return any && all_outputs;
}

int64_t kl_packs_streamed_bytes(const kl_stage *stage) {
    int64_t read = 0, written = 0;
    for (int k = 0; k < stage->operand_count; k++) {
        const kl_operand *operand = &stage->operands[k];
        if (kl_packs_streams(stage, operand) || operand->neighbours)
            *(operand->written ? &written : &read) += (int64_t)operand->bound->size;
    }
    return kl_max(read ? read : written, 1);
}

int kl_packs_unroll(const kl_draft *draft, int lanes, const kl_block_tuning *tuning) {
    const kl_stage *stage = &draft->stages[KL_STAGE_MAP];
    int64_t wanted = tuning->bytes_in_flight / (kl_packs_streamed_bytes(stage) * lanes);
    /* A row's load must wait for that of its index, so it is in flight only half of the time. */
    for (int k = 0; k < stage->operand_count; k++)
        wanted = kl_max(wanted, is_row_index(stage, &stage->operands[k]) ? 2 : 0);
    int64_t room = kl_tuning_of(draft)->register_bytes / (kl_packs_register_bytes(stage) * lanes);
    return (int)kl_power_of_two_below(kl_min(kl_min(wanted, room), tuning->most_unroll));
}
