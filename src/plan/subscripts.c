/* Decides what each array's subscripts need in one call, from the intervals of their formulas.
 *
 * If two elements could update one place, the array needs atomics. If one could read what another
 * writes, it needs a snapshot. Neither is needed where the intervals show that each element keeps
 * to places of its own.
 *
 * Bounds checks are avoided in the same way. A stencil such as x[i - 1] can leave its array only
 * near the ends, so planning finds the interior: a range of i where it is sure to stay inside. The
 * kernel skips those checks there. */
#include "base/dtype.h"
#include "plan/interval.h"

enum { EVERY_ACTION = KL_READS | KL_STORES | KL_UPDATES };

static kl_positions all_elements(const kl_draft *draft, const kl_stage *stage) {
    bool ranged = draft->request->call->range;
    int64_t first = ranged ? draft->range.start : 0;
    int64_t last = first + kl_max(stage->count - 1, 0) * (ranged ? draft->range.step : 1);
    return (kl_positions){draft, stage, first, .last = last};
}

/* The values of one subscript over all the sites that do any of `actions`. */
static kl_interval join_sites(const kl_site *site, kl_parts parts, unsigned actions, bool by_axes,
                              int axis, const kl_positions *elements) {
    kl_interval joined = {0};
    for (bool first = true; site && (first || joined.known); site = site->next) {
        if (!(site->in & parts) || !(site->action & actions))
            continue;
        bool matches = site->by_axes == by_axes && axis < site->count;
        kl_interval values = kl_interval_of(matches ? site->subscripts[axis] : NULL, elements);
        joined = first ? values : kl_interval_join(joined, values);
        first = false;
    }
    return joined;
}

/* Each element has a run of its own, as with z[3 * i + k]. */
static bool are_separate_runs(const kl_interval *values) {
    __int128 pitch = values->slope < 0 ? -values->slope : values->slope;
    return values->known && values->most - values->least < pitch;
}

/* Each element has a column of its own, as with z[k * n + i]. */
static bool are_separate_columns(const kl_interval *values, const kl_positions *elements) {
    __int128 pitch = values->slope < 0 ? -values->slope : values->slope;
    return values->known && pitch && values->stride > pitch * (elements->last - elements->first);
}

static bool never_meet(const kl_operand *operand, kl_parts parts, unsigned actions,
                       const kl_positions *elements) {
    const kl_site *sites = elements->draft->program->params[operand->param].subscripts.sites;
    for (int axis = -1; axis < operand->view->shape.ndim; axis++) {
        kl_interval values =
            join_sites(sites, parts, actions, axis >= 0, axis < 0 ? 0 : axis, elements);
        if (are_separate_runs(&values) || are_separate_columns(&values, elements))
            return true;
    }
    return false;
}

/* With a snapshot, an element still reads its own run from the array, so that it sees its own
 * writes. If no such run is known, every read after its first write goes to the array. */
static bool needs_snapshot(kl_operand *operand, kl_parts parts, const kl_positions *elements) {
    const kl_subscripts *known = &elements->draft->program->params[operand->param].subscripts;
    if (!((known->read_first_in | known->read_later_in) & parts) ||
        operand->bound->kind != KL_BOUND_ARRAY ||
        never_meet(operand, parts, EVERY_ACTION, elements))
        return false;
    kl_interval own = join_sites(known->sites, parts, KL_STORES | KL_UPDATES, false, 0, elements);
    bool has_runs = are_separate_runs(&own);
    operand->own = has_runs ? (kl_own_run){(int64_t)own.slope, (int64_t)own.least,
                                           (int64_t)(own.most - own.least + 1)}
                            : (kl_own_run){.count = INT64_MAX};
    return has_runs || known->read_first_in & parts;
}

static uint8_t find_proof(const kl_draft *draft, const kl_site *site, kl_parts parts) {
    uint8_t proof = 0;
    for (; site; site = site->next) {
        if (!(site->in & parts))
            continue;
        bool tame = site->count > 0;
        for (int k = 0; k < site->count; k++)
            tame = tame && kl_formula_is_tame(site->subscripts[k], draft);
        if (!tame)
            return 0;
        proof |= KL_PROVEN | (kl_site_has(site, KL_TERM_I) ? KL_PROVEN_BY_I : 0) |
                 (kl_site_has(site, KL_TERM_TOTAL) ? KL_PROVEN_BY_TOTALS : 0);
    }
    return proof;
}

static bool stays_inside(const kl_site *site, const kl_shape *shape, const kl_positions *elements) {
    if (site->count != (site->by_axes ? shape->ndim : 1))
        return false;
    for (int axis = 0; axis < site->count; axis++) {
        kl_interval values =
            kl_interval_flatten(kl_interval_of(site->subscripts[axis], elements), elements);
        if (!values.known || values.least < 0 ||
            values.most >= (site->by_axes ? shape->lengths[axis] : kl_shape_size(shape)))
            return false;
    }
    return true;
}

/* Leaves out ever more elements at both ends, until the rest need no checks or none are left. */
static bool narrow_i(const kl_site *site, const kl_shape *shape, kl_positions *elements) {
    enum { GROWTH = 4 };
    for (int64_t margin = 1; !stays_inside(site, shape, elements); margin *= GROWTH) {
        if (margin > (elements->last - elements->first) / 2 || !kl_site_has(site, KL_TERM_I))
            return false;
        elements->first += margin;
        elements->last -= margin;
    }
    return true;
}

/* Finds a range of a scan's totals for which the site is in bounds. It expects a compaction such as
 * z[a - 1], whose totals run from 0 or 1 to about the array's size. */
static bool narrow_totals(const kl_site *site, const kl_shape *shape, kl_positions *elements) {
    enum { MOST_LEAST_TOTAL = 4 };
    int64_t most = elements->most_total;
    for (elements->most_total = elements->least_total; !stays_inside(site, shape, elements);
         elements->most_total = ++elements->least_total)
        if (elements->least_total >= kl_min(most, MOST_LEAST_TOTAL))
            return false;
    int64_t least = elements->least_total;
    elements->most_total = kl_min(most, least + kl_shape_size(shape) - 1);
    while (!stays_inside(site, shape, elements))
        elements->most_total = least + (elements->most_total - least) / 2;
    return true;
}

static void find_interior(kl_stage *stage, kl_parts parts, kl_positions elements) {
    bool wide = kiln_dtype_size(elements.draft->variant.accumulator) > sizeof(int32_t);
    elements.by_totals = true;
    elements.most_total = (wide ? INT64_MAX : INT32_MAX) - 1;
    stage->interior = (kl_interior){0};
    for (int k = 0; k < stage->operand_count; k++) {
        const kl_operand *operand = &stage->operands[k];
        const kl_site *site = elements.draft->program->params[operand->param].subscripts.sites;
        for (; site && operand->class->proven; site = site->next) {
            const kl_shape *shape = &operand->view->shape;
            if (site->in & parts && !(kl_site_has(site, KL_TERM_TOTAL) ? narrow_totals : narrow_i)(
                                        site, shape, &elements))
                return;
        }
    }
    stage->interior =
        (kl_interior){elements.first, kl_max(elements.last - elements.first + 1, 0),
                      elements.least_total, elements.most_total - elements.least_total + 1};
}

/* Whether there are remainders such as (i + 1) % n, and a subtraction can stand for each. */
static bool wraps_once(const kl_site *site, kl_parts parts, const kl_positions *elements) {
    bool any = false;
    for (; site; site = site->next)
        for (int axis = 0; site->in & parts && axis < site->count; axis++) {
            const kl_formula *formula = site->subscripts[axis];
            for (int k = 0; formula && k < formula->count; k++) {
                if (formula->terms[k].wraps && !kl_term_wraps_once(formula, k, elements))
                    return false;
                any |= formula->terms[k].wraps;
            }
        }
    return any;
}

static kiln_status check_addresses(const kl_param *param, const kl_operand *operand) {
    const kl_subscripts *known = &param->subscripts;
    const kl_view *view = operand->view;
    bool steps = known->steps || known->pointee_bytes > operand->bound->size;
    if (!(steps || known->steps_in_row) || kl_view_is_contiguous(view))
        return KILN_OK;
    int inner = view->shape.ndim - 1;
    bool has_dense_rows = view->strides[inner] == 1 || view->shape.lengths[inner] == 1;
    if (has_dense_rows && !known->steps && param->needs_axes)
        return KILN_OK;
    return kl_refuse("%s is not contiguous in C order, but the code steps from the address of an "
                     "element to its neighbours; pass a copy, or only subscript it",
                     param->name);
}

static kiln_status find_needs(kl_draft *draft, kl_stage_id id, kl_operand *operand) {
    const kl_param *param = &draft->program->params[operand->param];
    const kl_subscripts *known = &param->subscripts;
    kl_parts parts = draft->program->stages[id].parts;
    kl_positions elements = all_elements(draft, &draft->stages[id]);
    unsigned needs = 0;
    if (known->checked_in & parts && !(draft->request->call->flags & KILN_CALL_UNCHECKED))
        needs |= KL_NEED_CHECKS;
    if (operand->written && kl_dtype_is_short_float(operand->bound->dtype))
        needs |= KL_NEED_ROUNDING;
    if (known->updated_in & parts &&
        (known->updated_in & ~parts || !never_meet(operand, parts, KL_UPDATES, &elements)))
        needs |= KL_NEED_ATOMICS;
    if (needs_snapshot(operand, parts, &elements))
        needs |= KL_NEED_SNAPSHOT;
    if (id != KL_STAGE_COMBINE && wraps_once(known->sites, parts, &elements))
        needs |= KL_NEED_WRAPPING;
    /* A snapshot is from before the call, and so would lack what the earlier part has stored. */
    if (needs & KL_NEED_SNAPSHOT && (known->read_first_in | known->read_later_in) & KL_IN(EACH) &&
        param->written_in != KL_IN(EACH))
        return kl_refuse("`each` writes %s and reads other elements of it, after another part has "
                         "written it too; store into another array",
                         param->name);
    if (needs & known->unmet_needs & (KL_NEED_ATOMICS | KL_NEED_SNAPSHOT))
        return kl_refuse("elements may meet in %s, and kiln cannot keep them apart inside a macro "
                         "that has several definitions or a #; write that subscript outside it",
                         param->name);
    /* An indexed array checks itself, with no edit. */
    needs &= ~(known->unmet_needs & (param->role == KL_ROLE_INDEXED ? ~KL_NEED_CHECKS : ~0));
    operand->class->needs = (uint16_t)needs;
    /* loop_prep and after_loop have no i, so their subscripts are always checked. */
    bool may_prove = needs & KL_NEED_CHECKS && id != KL_STAGE_COMBINE;
    operand->class->proven =
        may_prove ? find_proof(draft, known->sites, parts & ~KL_AROUND_ELEMENTS) : 0;
    draft->variant.checked |= (needs & KL_NEED_CHECKS) != 0;
    if (needs & KL_NEED_SNAPSHOT)
        kl_bound_copy_first(operand->bound);
    return draft->program->is_generated ? KILN_OK : check_addresses(param, operand);
}

/* Whether it is proven for every element, in a way that no length of the call can change. */
static bool is_always_inside(const kl_draft *draft, kl_stage_id id, const kl_operand *operand) {
    const kl_subscripts *known = &draft->program->params[operand->param].subscripts;
    return operand->class->proven == KL_PROVEN && draft->stages[id].interior.count &&
           !(known->checked_in & draft->program->stages[id].parts & KL_AROUND_ELEMENTS);
}

/* Drops the checks if every array is always in bounds, as in table[x[i]] with bytes for x. An
 * unchecked kernel needs fewer registers. A proof that depends on i does not count, or a new length
 * could need a new compile. */
static void drop_needless_checks(kl_draft *draft) {
    int stage_count = draft->program->stage_count;
    for (int id = 0; id < stage_count; id++)
        for (int k = 0; k < draft->stages[id].operand_count; k++) {
            const kl_operand *operand = &draft->stages[id].operands[k];
            if (operand->class->needs & KL_NEED_CHECKS && !is_always_inside(draft, id, operand))
                return;
        }
    draft->variant.checked = false;
    for (int id = 0; id < stage_count; id++)
        for (int k = 0; k < draft->stages[id].operand_count; k++) {
            draft->stages[id].operands[k].class->needs &= (uint16_t)~KL_NEED_CHECKS;
            draft->stages[id].operands[k].class->proven = 0;
        }
}

kiln_status kl_plan_subscripts(kl_draft *draft) {
    for (int id = 0; id < draft->program->stage_count; id++) {
        kl_stage *stage = &draft->stages[id];
        for (int k = 0; k < stage->operand_count; k++)
            if (stage->operands[k].class->use != KL_USE_SCALAR)
                KL_TRY(find_needs(draft, id, &stage->operands[k]));
        if (kl_stage_proofs(&draft->variant, draft->program, id))
            find_interior(stage, draft->program->stages[id].parts & ~KL_AROUND_ELEMENTS,
                          all_elements(draft, stage));
    }
    if (draft->variant.checked)
        drop_needless_checks(draft);
    return KILN_OK;
}
