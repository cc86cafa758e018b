/* A neighbour's address comes from the element's coordinates, each moved by its offset and brought
 * back inside the array. Only the inner axis, the one that the space runs along, changes from one
 * element to the next; the work for the others is shared by a pack or a row.
 *
 * The intervals of the offsets' formulas give the middle of that axis, from which no neighbour lies
 * past an edge. The kernel runs a second copy of the user's code there, which skips the edges. */
#include "plan/neighbours.h"

#include "plan/interval.h"

#include <stdlib.h>

/* The sum of two numbers below this fits in an int. */
enum { NARROW_LIMIT = 1 << 30 };
/* The most elements in a window whose loops are unrolled, and along one of its axes. */
enum { SMALL_WINDOW = 125, SHORT_SIDE = 64 };

kiln_status kl_neighbours_check(const kl_draft *draft, int p, const kl_shape *shape) {
    const kl_param *param = &draft->program->params[p];
    const kl_shape *own = &draft->bound[p].view.shape;
    /* The arrays of an expression's pad or take have lengths of their own. */
    if (!draft->program->is_generated && !kl_shape_equal(own, shape))
        return kl_refuse("%s has shape %s, but the code reads its neighbours, so it must have the "
                         "call's shape %s",
                         param->name, kl_shape_text(own).text, kl_shape_text(shape).text);
    for (const kl_neighbour_site *site = param->neighbours; site; site = site->next)
        if (site->is_counted && site->count != shape->ndim)
            return kl_refuse("%s.%s() is given %d offset%s, but %s has shape %s; give one offset "
                             "for each axis%s",
                             param->name, site->method, site->count, site->count == 1 ? "" : "s",
                             param->name, kl_shape_text(own).text,
                             site->has_fill ? ", and then the fill" : "");
    return KILN_OK;
}

kiln_status kl_neighbours_choose_view(const kl_draft *draft, kl_stage_id id, kl_operand *operand) {
    const kl_param *param = &draft->program->params[operand->param];
    operand->neighbours = NULL;
    if (!(param->neighbours_in & draft->program->stages[id].parts))
        return KILN_OK;
    operand->class->neighbours = KL_NEIGHBOURS_READ;
    operand->neighbours = operand->view;
    /* `each` sees what the parts before it have stored, which a copy would lack. */
    bool follows_stores = param->neighbours_in & KL_IN(EACH) && param->written_in & ~KL_IN(EACH);
    if (follows_stores && param->written_in & KL_IN(EACH))
        return kl_refuse("`each` writes %s and reads its neighbours, after another part has "
                         "written it too; store into another array",
                         param->name);
    bool reads_stores =
        follows_stores && (kl_draft_is_each_pass(draft) || param->neighbours_in == KL_IN(EACH));
    if (operand->written && operand->bound->kind != KL_BOUND_HOST && !reads_stores) {
        kl_bound_copy_first(operand->bound);
        operand->neighbours = &operand->bound->before;
    }
    return KILN_OK;
}

/* The offsets along one axis, over all the sites of a stage. They include 0. */
typedef struct reach {
    bool is_tame, is_constant, is_known, has_loop;
    __int128 least, most;
    int64_t bits; /* of all of them, or-ed together; odd if one can vary */
} reach;

static bool is_constant(const kl_formula *formula) {
    for (int k = 0; formula && k < formula->count; k++)
        if (!kl_term_operands(&formula->terms[k]) && formula->terms[k].kind != KL_TERM_NUMBER)
            return false;
    return formula;
}

static reach find_reach(const kl_neighbour_site *site, kl_parts parts, int axis,
                        const kl_positions *elements) {
    reach found = {true, true, .is_known = true};
    for (; site; site = site->next) {
        if (!(site->in & parts))
            continue;
        const kl_formula *formula =
            site->count == elements->stage->shape.ndim ? site->offsets[axis] : NULL;
        kl_interval values = kl_interval_flatten(kl_interval_of(formula, elements), elements);
        found.is_tame &= kl_formula_is_tame(formula, elements->draft);
        found.is_constant &= is_constant(formula);
        found.is_known &= values.known;
        found.has_loop |= kl_formula_has_loop(formula);
        found.bits |= values.known && values.least == values.most ? (int64_t)values.least : 1;
        found.least = values.least < found.least ? values.least : found.least;
        found.most = values.most > found.most ? values.most : found.most;
    }
    return found;
}

/* Narrows the middle to the positions whose neighbours all lie within `length`. */
static void narrow_middle(kl_stage *stage, const kl_walk *coordinate, reach offsets,
                          int64_t length) {
    int64_t step = coordinate->strides[stage->space.ndim - 1];
    if (!offsets.is_known || offsets.most - offsets.least >= length || llabs(step) != 1) {
        stage->middle = (kl_middle){0};
        return;
    }
    int64_t from_low = ((int64_t)-offsets.least - coordinate->start) * step;
    int64_t from_high = (length - 1 - (int64_t)offsets.most - coordinate->start) * step;
    stage->middle.first = kl_max(stage->middle.first, kl_min(from_low, from_high));
    stage->middle.end = kl_min(stage->middle.end, kl_max(from_low, from_high) + 1);
}

static void classify(const kl_draft *draft, kl_parts parts, kl_stage *stage, kl_operand *operand) {
    const kl_neighbour_site *sites = draft->program->params[operand->param].neighbours;
    const kl_view *view = operand->neighbours;
    const kl_positions elements = {draft, stage, 0, .last = kl_max(stage->n - 1, 0)};
    int inner = kl_space_inner_axis(stage->class);
    bool is_narrow = kl_queue_device(draft->request->queue)->dialect == KL_DIALECT_CUDA;
    bool has_loop = false;
    int64_t farthest = 0, window = 1;
    for (int axis = 0; axis < stage->shape.ndim; axis++) {
        int64_t length = view->shape.lengths[axis];
        reach offsets = find_reach(sites, parts, axis, &elements);
        farthest += llabs(view->strides[axis]) * kl_max(length - 1, 0);
        is_narrow &= offsets.is_known && offsets.most - offsets.least < NARROW_LIMIT &&
                     kl_max(length, stage->shape.lengths[axis]) < NARROW_LIMIT;
        operand->class->fitting_axes |= (offsets.is_tame && length >= stage->shape.lengths[axis])
                                        << axis;
        has_loop |= offsets.has_loop || !offsets.is_known;
        __int128 side = offsets.most - offsets.least + 1;
        bool is_short = offsets.is_constant && offsets.is_known && side <= SHORT_SIDE;
        window = is_short ? kl_min(window * (int64_t)side, INT32_MAX) : INT32_MAX;
        if (axis != inner && is_short && side > 1)
            operand->class->neighbours |= KL_NEIGHBOURS_ACROSS_ROWS;
        if (axis != inner)
            continue;
        operand->class->neighbours |= (view->strides[axis] == 1 ? KL_NEIGHBOURS_UNIT : 0) |
                                      (offsets.is_constant ? KL_NEIGHBOURS_CONSTANT : 0) |
                                      (offsets.is_tame ? KL_NEIGHBOURS_BOUNDED : 0);
        operand->inner_multiple = offsets.is_tame ? offsets.bits | length : 1;
        if (offsets.is_tame)
            narrow_middle(stage, &stage->coordinates[axis], offsets, length);
    }
    operand->class->neighbours |= is_narrow && farthest <= INT32_MAX ? KL_NEIGHBOURS_NARROW : 0;
    operand->neighbour_reads =
        has_loop ? window : draft->program->params[operand->param].neighbour_count;
    operand->class->needs |= window <= SMALL_WINDOW ? KL_NEED_UNROLLING : 0;
}

void kl_neighbours_classify(const kl_draft *draft, kl_stage_id id, kl_stage *stage) {
    stage->middle = (kl_middle){0, stage->space.lengths[stage->space.ndim - 1]};
    for (int k = 0; k < stage->operand_count; k++)
        if (stage->operands[k].neighbours)
            classify(draft, draft->program->stages[id].parts, stage, &stage->operands[k]);
}
