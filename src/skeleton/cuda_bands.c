/* Cuts a space into bands, for cuda/band.cuh. A band is the packs that lie one step apart along an
 * outer axis, as do the same columns of a few rows. */
#include "skeleton/cuda.h"

static int64_t positions_inside(const kl_shape *space, int axis) {
    int64_t count = 1;
    while (++axis < space->ndim)
        count *= space->lengths[axis];
    return count;
}

/* The innermost axis that has room for a few bands, and a warp's worth of positions inside it. */
static int find_axis(const kl_shape *space, int64_t rows) {
    int axis = space->ndim - 2;
    while (axis >= 0 && (positions_inside(space, axis) < KL_WARP ||
                         (space->lengths[axis] < 2 * rows && space->lengths[axis] != rows)))
        axis--;
    return axis;
}

static kl_step step_along(const kl_walk *walk, int axis) {
    return walk->strides[axis] == 0   ? KL_STEP_ZERO
           : walk->strides[axis] == 1 ? KL_STEP_UNIT
                                      : KL_STEP_ANY;
}

bool kl_reads_other_rows(const kl_stage *stage) {
    for (int k = 0; k < stage->operand_count; k++)
        if (stage->operands[k].class->neighbours & KL_NEIGHBOURS_ACROSS_ROWS)
            return true;
    return false;
}

/* Whether it runs once, as far as kiln can follow the user's subscripts. */
static bool is_plain(const kl_site *site) {
    for (int k = 0; k < site->count; k++)
        if (!site->subscripts[k] || kl_formula_has_loop(site->subscripts[k]))
            return false;
    return true;
}

/* That the code makes for one element; large if they are not known. */
static int64_t count_own_loads(const kl_draft *draft) {
    const kl_stage *stage = &draft->stages[KL_STAGE_MAP];
    int64_t count = 0;
    for (int k = 0; k < stage->operand_count; k++) {
        const kl_operand *operand = &stage->operands[k];
        count += operand->neighbours ? operand->neighbour_reads : 0;
        const kl_site *site = draft->program->params[operand->param].subscripts.sites;
        for (; site; site = site->next)
            count += draft->program->is_generated || is_plain(site) ? 1 : INT32_MAX;
    }
    return count;
}

/* Each costs registers, and a copy of the code to compile. A stencil still gains from two. */
static int64_t choose_rows(const kl_draft *draft, const kl_block_tuning *tuning) {
    const kl_stage *stage = &draft->stages[KL_STAGE_MAP];
    int64_t lanes = draft->variant.lanes;
    /* The code holds a narrow input in a word, as it does an output. */
    int64_t pack_bytes = kl_max(kl_packs_register_bytes(stage), 2L * KL_WORD_BYTES) * lanes;
    int64_t by_loads = kl_tuning_of(draft)->band_loads / kl_max(count_own_loads(draft) * lanes, 1);
    return kl_power_of_two_below(
        kl_min(kl_min(tuning->bytes_in_flight / pack_bytes, tuning->most_unroll),
               kl_max(by_loads, 1 + kl_reads_other_rows(stage))));
}

bool kl_choose_bands(kl_draft *draft, const kl_block_tuning *tuning) {
    kl_stage *stage = &draft->stages[KL_STAGE_MAP];
    int64_t rows = choose_rows(draft, tuning);
    int axis = find_axis(&stage->space, rows);
    if (rows < 2 || axis < 0 || !stage->class->whole_rows || draft->variant.ranged || !stage->count)
        return false;
    draft->variant.band_axis = (uint8_t)(1 + axis);
    draft->variant.unroll = (uint8_t)rows;
    unsigned moving = 0;
    for (int own = 0; own < stage->shape.ndim; own++)
        if (stage->class->coordinate_steps[own]) {
            stage->class->band_steps[own] = step_along(&stage->coordinates[own], axis);
            moving |= (unsigned)(stage->class->band_steps[own] != KL_STEP_ZERO) << own;
        }
    for (int k = 0; k < stage->operand_count; k++) {
        kl_operand *operand = &stage->operands[k];
        if (kl_operand_moves(operand) && step_along(&operand->walk, axis) == KL_STEP_ZERO)
            operand->class->band_step = KL_STEP_ZERO;
        /* An element's own row then gets the same arithmetic as it does as another's neighbour, so
         * that the compiler sees one load. */
        if (operand->class->neighbours & KL_NEIGHBOURS_ACROSS_ROWS)
            operand->class->fitting_axes &= (uint16_t)~moving;
    }
    return true;
}

kl_bands kl_cut_bands(const kl_draft *draft) {
    const kl_stage *stage = &draft->stages[KL_STAGE_MAP];
    int axis = draft->variant.band_axis - 1;
    int64_t length = stage->space.lengths[axis], down = kl_divide_up(length, draft->variant.unroll);
    return (kl_bands){stage->count / draft->variant.lanes / length * down,
                      kl_divisor_of(positions_inside(&stage->space, axis) / draft->variant.lanes),
                      kl_divisor_of(down)};
}
