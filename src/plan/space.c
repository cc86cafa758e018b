/* Turns a stage's shape into the space that its kernel walks, so that neighbouring threads touch
 * neighbouring memory and divide as little as possible.
 *
 * Each array's offset is a walk, with a stride along every axis, as are `i`, `j` and each
 * coordinate. The axes are sorted by the strides of one leading array, and flipped where those are
 * negative. Two adjacent axes then merge if every walk crosses them as if they were one, so arrays
 * that are all contiguous end with a single axis. A range or a flat scan keeps to C order. */
#include "plan/neighbours.h"

#include <stdlib.h>
#include <string.h>

/* Axes from the outermost in, less those of length 1. */
typedef struct order {
    int count;
    int axes[KILN_MAX_DIMS];
    uint32_t flipped;
} order;

static void add_walk(kl_stage *stage, kl_walk *walk, uint8_t *step) {
    walk->step = step;
    stage->walks[stage->walk_count++] = walk;
}

/* Counts in C order along `axes`, and stands still along the others. */
static void count_along(kl_walk *walk, const kl_shape *shape, uint32_t axes) {
    int64_t stride = 1;
    for (int axis = shape->ndim; axis-- > 0;) {
        walk->logical[axis] = axes >> axis & 1 ? stride : 0;
        stride *= axes >> axis & 1 ? shape->lengths[axis] : 1;
    }
}

/* An axis whose coordinate is wanted merges with no other. */
static void add_coordinates(const kl_program *program, kl_stage *stage) {
    bool has_neighbours = kl_stage_has_neighbours(stage);
    int ndim = stage->shape.ndim;
    stage->class->axes = (uint8_t)(1 + ndim);
    for (int axis = 0; axis < ndim; axis++) {
        if (!has_neighbours && !(program->coordinates >> axis & 1) &&
            !(program->coordinates_from_end >> (ndim - 1 - axis) & 1))
            continue;
        count_along(&stage->coordinates[axis], &stage->shape, 1U << axis);
        add_walk(stage, &stage->coordinates[axis], &stage->class->coordinate_steps[axis]);
    }
}

static void list_walks(kl_draft *draft, kl_stage_id id) {
    const kl_program *program = draft->program;
    kl_stage *stage = &draft->stages[id];
    kl_parts parts = program->stages[id].parts;
    stage->class = &draft->variant.spaces[id];
    stage->walk_count = 0;
    bool needs_i = id == KL_STAGE_MAP && kl_program_has_bins(program); /* for a stray key */
    for (int k = 0; k < stage->operand_count; k++) {
        kl_operand *operand = &stage->operands[k];
        if (kl_operand_moves(operand))
            add_walk(stage, &operand->walk, &operand->class->step);
        needs_i |= (operand->class->needs & (KL_NEED_CHECKS | KL_NEED_SNAPSHOT)) != 0;
    }
    if (kl_stage_has_neighbours(stage) || program->uses_axes & parts)
        add_coordinates(program, stage);
    if (needs_i || program->uses_i & parts) {
        count_along(&stage->i, &stage->shape, UINT32_MAX);
        add_walk(stage, &stage->i, &stage->class->i_step);
    }
    if (program->stages[id].has_j && program->uses_j & parts) {
        count_along(&stage->j, &stage->shape, draft->along);
        add_walk(stage, &stage->j, &stage->class->j_step);
    }
}

/* The walk that decides the order of the axes: the first output's, or else that of the input with
 * the most elements. */
static const kl_walk *leading_walk(const kl_stage *stage) {
    const kl_operand *lead = NULL;
    int64_t most = -1;
    for (int k = 0; k < stage->operand_count; k++) {
        const kl_operand *operand = &stage->operands[k];
        if (!kl_operand_moves(operand) || operand->class->use == KL_USE_OFFSET)
            continue;
        if (operand->written)
            return &operand->walk;
        int64_t size = 1;
        for (int axis = 0; axis < stage->shape.ndim; axis++)
            size *= operand->walk.logical[axis] ? stage->shape.lengths[axis] : 1;
        if (size > most) {
            most = size;
            lead = operand;
        }
    }
    return lead ? &lead->walk : NULL;
}

static uint64_t outwardness(const kl_walk *lead, int axis) {
    return (uint64_t)llabs(lead->logical[axis]) - 1; /* a broadcast axis goes outermost */
}

/* With no `lead`, C order. */
static order order_by(const kl_walk *lead, const kl_shape *shape) {
    order sorted = {0};
    for (int axis = 0; axis < shape->ndim; axis++) {
        if (shape->lengths[axis] == 1)
            continue;
        int at = sorted.count++;
        for (; lead && at > 0 && outwardness(lead, sorted.axes[at - 1]) < outwardness(lead, axis);
             at--)
            sorted.axes[at] = sorted.axes[at - 1];
        sorted.axes[at] = axis;
        if (lead && lead->logical[axis] < 0)
            sorted.flipped |= 1U << axis;
    }
    return sorted;
}

static void classify(kl_stage *stage) {
    const kl_shape *space = &stage->space;
    int inner = space->ndim - 1;
    int64_t farthest = kl_shape_size(space), counted = 0; /* where a counter starts */
    for (int w = 0; w < stage->walk_count; w++) {
        const kl_walk *walk = stage->walks[w];
        int64_t dense_stride = 1, reach = 0;
        bool dense = true;
        for (int axis = inner; axis >= 0; axis--) {
            dense &= walk->strides[axis] == dense_stride;
            dense_stride *= space->lengths[axis];
            reach += llabs(walk->strides[axis]) * (space->lengths[axis] - 1);
        }
        farthest = kl_max(farthest, reach);
        *walk->step = dense                       ? KL_STEP_DENSE
                      : walk->strides[inner] == 1 ? KL_STEP_UNIT
                      : walk->strides[inner] == 0 ? KL_STEP_ZERO
                                                  : KL_STEP_ANY;
    }
    for (int k = 0; k < stage->operand_count; k++)
        if (stage->operands[k].class->use == KL_USE_OFFSET)
            counted = kl_max(counted, llabs((int64_t)kl_operand_address(&stage->operands[k])));
    stage->class->ndim = (uint8_t)space->ndim;
    stage->class->narrow = space->ndim > 1 && farthest <= INT32_MAX - counted;
    stage->class->whole_rows = true;
}

static void merge(kl_stage *stage, const order *sorted) {
    kl_shape *space = &stage->space;
    space->ndim = 0;
    for (int w = 0; w < stage->walk_count; w++) {
        stage->walks[w]->start = 0;
        stage->walks[w]->strides[0] = 1;
    }
    for (int k = 0; k < sorted->count && stage->count > 0; k++) {
        int axis = sorted->axes[k], at = space->ndim;
        int64_t length = stage->shape.lengths[axis];
        bool joins = at > 0;
        for (int w = 0; w < stage->walk_count; w++) {
            kl_walk *walk = stage->walks[w];
            walk->strides[at] = walk->logical[axis];
            if (sorted->flipped >> axis & 1) {
                walk->start += walk->strides[at] * (length - 1);
                walk->strides[at] = -walk->strides[at];
            }
            joins = joins && walk->strides[at - 1] == walk->strides[at] * length;
        }
        for (int w = 0; joins && w < stage->walk_count; w++)
            stage->walks[w]->strides[at - 1] = stage->walks[w]->strides[at];
        if (joins)
            space->lengths[at - 1] *= length;
        else
            space->lengths[space->ndim++] = length;
    }
    if (space->ndim == 0)
        space->lengths[space->ndim++] = stage->count;
}

/* Along one axis a range is just another start and stride. */
static void apply_range(kl_draft *draft, kl_stage *stage) {
    draft->variant.ranged = stage->space.ndim > 1;
    if (draft->variant.ranged)
        return;
    stage->space.lengths[0] = stage->count;
    for (int w = 0; w < stage->walk_count; w++) {
        kl_walk *walk = stage->walks[w];
        walk->start += draft->range.start * walk->strides[0];
        walk->strides[0] *= draft->range.step;
    }
}

static bool is_all_pairs(const kl_draft *draft, const kl_stage *map) {
    bool of_rows = false, of_columns = false;
    for (int k = 0; k < map->operand_count; k++) {
        const kl_operand *operand = &map->operands[k];
        uint32_t moves = 0;
        for (int axis = 0; kl_operand_moves(operand) && axis < map->shape.ndim; axis++)
            moves |= (uint32_t)(operand->walk.logical[axis] != 0) << axis;
        if (moves & draft->along && moves & ~draft->along)
            return false;
        of_rows |= (moves & ~draft->along) != 0;
        of_columns |= (moves & draft->along) != 0;
    }
    return of_rows && of_columns && kl_program_drops_axes(draft->program);
}

/* Makes the reduced or scanned axes adjacent, so that the positions nest as outer, length and
 * inner. Other axes stay inside if they were inside all of those, and otherwise go outside.
 * For a sort, and among all pairs, they all go outside. */
static order group(kl_draft *draft, const order *sorted, const kl_shape *shape) {
    int first_inner = sorted->count;
    bool keeps_inner = !draft->all_pairs && !kl_program_ranks(draft->program);
    while (keeps_inner && first_inner > 0 && !(draft->along >> sorted->axes[first_inner - 1] & 1))
        first_inner--;
    order grouped = *sorted;
    grouped.count = 0;
    draft->outer = draft->inner = 1;
    for (uint32_t along = 0; along <= 1; along++)
        for (int k = 0; k < first_inner; k++)
            if ((draft->along >> sorted->axes[k] & 1) == along) {
                grouped.axes[grouped.count++] = sorted->axes[k];
                draft->outer *= along ? 1 : shape->lengths[sorted->axes[k]];
            }
    for (; grouped.count < sorted->count; grouped.count++)
        draft->inner *= shape->lengths[sorted->axes[grouped.count]];
    return grouped;
}

/* The walk from an element to its result. Results are counted as `post` meets them, so the walk
 * runs forwards along an axis that is flipped. */
static void add_row_walk(kl_draft *draft, kl_stage *map, const order *grouped) {
    memset(map->row.logical, 0, sizeof map->row.logical);
    int64_t stride = 1;
    for (int k = grouped->count - 1; k >= 0; k--) {
        int axis = grouped->axes[k];
        if (draft->along >> axis & 1)
            continue;
        map->row.logical[axis] = grouped->flipped >> axis & 1 ? -stride : stride;
        stride *= map->shape.lengths[axis];
    }
    add_walk(map, &map->row, &draft->variant.row_step);
}

/* The same order, for the axes that a reduction's result keeps. */
static order kept_axes(const kl_draft *draft, const order *grouped) {
    bool keepdims = draft->request->call->flags & KILN_CALL_KEEPDIMS;
    order kept = {0};
    for (int k = 0; k < grouped->count; k++) {
        int axis = grouped->axes[k];
        if (draft->along >> axis & 1)
            continue;
        int result_axis = keepdims ? axis : axis - __builtin_popcount(draft->along % (1U << axis));
        kept.axes[kept.count++] = result_axis;
        kept.flipped |= (grouped->flipped >> axis & 1) << result_axis;
    }
    return kept;
}

void kl_plan_spaces(kl_draft *draft) {
    const kl_program *program = draft->program;
    const kiln_call *call = draft->request->call;
    kl_stage *map = &draft->stages[KL_STAGE_MAP], *post = &draft->stages[KL_STAGE_POST];
    list_walks(draft, KL_STAGE_MAP);
    bool in_c_order = call->range || (kl_program_keeps_order(program) && !call->axes);
    order sorted = order_by(in_c_order ? NULL : leading_walk(map), &map->shape);

    if (kl_program_has_post(program)) {
        draft->all_pairs = is_all_pairs(draft, map);
        sorted = group(draft, &sorted, &map->shape);
        if (kl_program_keeps_order(program))
            sorted.flipped &= ~draft->along;
        order of_post = kl_program_has_bins(program)     ? order_by(NULL, &post->shape)
                        : kl_program_drops_axes(program) ? kept_axes(draft, &sorted)
                                                         : sorted;
        list_walks(draft, KL_STAGE_POST);
        merge(post, &of_post);
        classify(post);
        kl_neighbours_classify(draft, KL_STAGE_POST, post);
        if (draft->variant.pass > 0)
            add_row_walk(draft, map, &sorted);
    }
    merge(map, &sorted);
    if (call->range)
        apply_range(draft, map);
    classify(map);
    kl_neighbours_classify(draft, KL_STAGE_MAP, map);
}

static void move_to(int64_t *items, int from, int to) {
    int64_t item = items[from];
    memmove(items + from, items + from + 1, (size_t)(to - from) * sizeof *items);
    items[to] = item;
}

void kl_space_move_inwards(kl_stage *stage, int axis) {
    int to = stage->space.ndim - 2;
    move_to(stage->space.lengths, axis, to);
    for (int w = 0; w < stage->walk_count; w++)
        move_to(stage->walks[w]->strides, axis, to);
    classify(stage);
}
