/* Lists what each stage reads and writes, and deals with arrays that share memory. Outputs that
 * overlap are refused. An input that overlaps an output is copied before the launch, unless each
 * position reads only the very element that it then writes. */
#include "base/dtype.h"
#include "plan/neighbours.h"
#include "plan/overlap.h"

#include <stdlib.h>
#include <string.h>

static kl_use use_of(const kl_param *param, const kl_bound *bound) {
    if (bound->kind == KL_BOUND_SCALAR)
        return KL_USE_SCALAR;
    if (param->is_counter)
        return KL_USE_OFFSET;
    if (param->is_count)
        return KL_USE_POINTER;
    if (!kl_param_is_shaped(param))
        return param->role == KL_ROLE_INDEXED ? KL_USE_INDEXED : KL_USE_POINTER;
    /* Code that takes an input's address only to read its bits can use a copy in a register. A
     * short float cannot, since its copy is a float. */
    const kl_subscripts *known = &param->subscripts;
    bool copy_serves = param->role == KL_ROLE_VALUE && !kl_dtype_is_short_float(bound->dtype) &&
                       !known->steps && !known->address_as_number &&
                       known->pointee_bytes <= bound->size;
    return param->addressed && !copy_serves ? KL_USE_MEMORY : KL_USE_REGISTER;
}

static void walk_view(kl_walk *walk, const kl_view *view, const kl_shape *shape) {
    int missing = shape->ndim - view->shape.ndim;
    for (int axis = 0; axis < shape->ndim; axis++) {
        bool moves = axis >= missing && view->shape.lengths[axis - missing] != 1;
        walk->logical[axis] = moves ? view->strides[axis - missing] : 0;
    }
}

/* Its row follows the element's position, and its place in that row is `rank`. */
static void walk_ranked(const kl_draft *draft, kl_operand *operand, const kl_shape *shape) {
    const kl_view *view = operand->view;
    memset(operand->walk.logical, 0, sizeof operand->walk.logical);
    operand->rank_stride = view->shape.ndim ? view->strides[0] : 0;
    if (!draft->request->call->axes || !view->shape.ndim)
        return;
    int axis = __builtin_ctz(draft->along);
    walk_view(&operand->walk, view, shape);
    operand->rank_stride = operand->walk.logical[axis];
    operand->walk.logical[axis] = 0;
}

static void list_operands(kl_draft *draft, kl_stage_id id) {
    kl_stage *stage = &draft->stages[id];
    kl_parts parts = draft->program->stages[id].parts;
    stage->operand_count = 0;
    for (int p = 0; p < draft->program->param_count; p++) {
        const kl_param *param = &draft->program->params[p];
        if (!(param->used_in & parts))
            continue;
        kl_operand *operand = &stage->operands[stage->operand_count++];
        operand->param = p;
        operand->bound = &draft->bound[p];
        operand->view = &operand->bound->view;
        operand->written = param->written_in & parts;
        operand->class = &draft->variant.params[p].stages[id];
        operand->class->use = use_of(param, operand->bound);
        if (param->ranked)
            walk_ranked(draft, operand, &stage->shape);
        else if (kl_operand_moves(operand))
            walk_view(&operand->walk, operand->view, &stage->shape);
    }
}

/* A span of NULL, as kiln_prepare allows, stands for memory of its own. */
static bool is_memory(const kl_bound *bound) {
    return bound->kind == KL_BOUND_ARRAY && bound->view.data;
}

static kiln_status check_layouts(const kl_draft *draft) {
    const kl_param *params = draft->program->params;
    for (int p = 0; p < draft->program->param_count; p++) {
        const kl_view *view = &draft->bound[p].view;
        if (params[p].role == KL_ROLE_POINTER && draft->bound[p].kind != KL_BOUND_SCALAR &&
            !kl_view_is_contiguous(view))
            return kl_refuse("%s is not contiguous in C order, but the code uses it as a pointer; "
                             "pass a copy, or only subscript it",
                             params[p].name);
        if (!params[p].output || !is_memory(&draft->bound[p]))
            continue;
        if (kl_view_overlaps_itself(view))
            return kl_refuse("the output %s overlaps itself: several of its elements share memory; "
                             "pass a copy",
                             params[p].name);
        for (int other = 0; other < p; other++)
            if (params[other].output && is_memory(&draft->bound[other]) &&
                kl_views_overlap(view, &draft->bound[other].view))
                return kl_refuse("the outputs %s and %s overlap; give each memory of its own",
                                 params[other].name, params[p].name);
    }
    return KILN_OK;
}

/* Whether each position reads its own element before that same element is written. */
static bool in_step(const kl_operand *read, const kl_operand *written, const kl_shape *shape) {
    return kl_operand_moves(read) && kl_operand_moves(written) &&
           read->view->data == written->view->data && read->bound->size == written->bound->size &&
           !memcmp(read->walk.logical, written->walk.logical, shape->ndim * sizeof(int64_t));
}

static bool is_overwritten(const kl_draft *draft, const kl_operand *read, int read_in) {
    for (int id = 0; id < draft->program->stage_count; id++)
        for (int k = 0; k < draft->stages[id].operand_count; k++) {
            const kl_operand *written = &draft->stages[id].operands[k];
            if (!written->written || !is_memory(written->bound))
                continue;
            const kl_stage_spec *specs = draft->program->stages;
            const kl_param *params = draft->program->params;
            /* `each` would come back to an element that `map` has replaced. */
            bool rereads = params[written->param].written_in & KL_IN(MAP) &&
                           params[read->param].used_in & KL_IN(EACH);
            bool same_positions = specs[id].domain == specs[read_in].domain && !rereads &&
                                  !params[written->param].ranked &&
                                  !params[read->param].neighbours_in;
            /* An element's address also reaches its neighbours. */
            if (!(same_positions && read->class->use == KL_USE_REGISTER &&
                  in_step(read, written, &draft->stages[id].shape)) &&
                kl_views_overlap(&read->bound->view, written->view))
                return true;
        }
    return false;
}

/* Whether only `each` reads it here, which is to see what `post` has stored in it. */
static bool awaits_post(const kl_draft *draft, const kl_operand *read, int read_in) {
    const kl_param *param = &draft->program->params[read->param];
    return read_in == KL_STAGE_MAP && param->used_in & KL_IN(EACH) &&
           param->written_in & KL_IN(POST) &&
           (kl_draft_is_each_pass(draft) || !(param->used_in & KL_IN(MAP)));
}

void kl_bound_copy_first(kl_bound *bound) {
    bound->copied = true;
    bound->before = (kl_view){.dtype = bound->view.dtype, .shape = bound->view.shape};
    kl_shape_c_strides(&bound->before.shape, bound->before.strides);
}

static void read_from_copy(kl_operand *operand, const kl_shape *shape) {
    kl_bound_copy_first(operand->bound);
    operand->view = &operand->bound->before;
    if (kl_operand_moves(operand))
        walk_view(&operand->walk, operand->view, shape);
}

/* For x(row, col). On a GPU, 32 bits save half of the arithmetic. */
static bool needs_wide_offsets(const kl_draft *draft, const kl_operand *operand) {
    const kl_view *view = operand->view;
    int64_t reach = 0;
    for (int axis = 0; axis < view->shape.ndim; axis++)
        reach += llabs(view->strides[axis]) * kl_max(view->shape.lengths[axis] - 1, 0);
    return draft->program->params[operand->param].needs_axes &&
           (reach > INT32_MAX / 2 ||
            kl_queue_device(draft->request->queue)->dialect != KL_DIALECT_CUDA);
}

kiln_status kl_plan_operands(kl_draft *draft) {
    KL_TRY(check_layouts(draft));
    for (int id = 0; id < draft->program->stage_count; id++)
        list_operands(draft, id);
    for (int id = 0; id < draft->program->stage_count; id++)
        for (int k = 0; k < draft->stages[id].operand_count; k++) {
            kl_operand *operand = &draft->stages[id].operands[k];
            if (!operand->written && operand->class->use != KL_USE_OFFSET &&
                is_memory(operand->bound) && !awaits_post(draft, operand, id) &&
                is_overwritten(draft, operand, id))
                read_from_copy(operand, &draft->stages[id].shape);
            KL_TRY(kl_neighbours_choose_view(draft, id, operand));
            if (operand->class->use != KL_USE_INDEXED)
                continue;
            bool dense = kl_view_is_contiguous(operand->view);
            operand->class->step = dense ? KL_STEP_DENSE : KL_STEP_ANY;
            if (!dense || draft->program->params[operand->param].needs_axes)
                operand->class->ndim = (uint8_t)operand->view->shape.ndim;
            draft->variant.far_subscripts |= needs_wide_offsets(draft, operand);
        }
    return KILN_OK;
}

bool kl_draft_may_fuse_passes(const kl_draft *draft) {
    for (int id = 0; id < draft->program->stage_count; id++)
        for (int k = 0; k < draft->stages[id].operand_count; k++) {
            const kl_operand *operand = &draft->stages[id].operands[k];
            const kl_param *param = &draft->program->params[operand->param];
            bool leaves_element =
                operand->class->use != KL_USE_REGISTER || param->neighbours_in & KL_IN(EACH);
            /* One part could reach what another has yet to write, for some other row. */
            if (operand->written && leaves_element && param->used_in & (param->used_in - 1))
                return false;
        }
    return draft->pass == 0 && draft->length > 0 && !kl_draft_has_columns(draft);
}

int64_t kl_draft_scratch_budget(const kl_draft *draft) {
    int64_t bytes = 0;
    for (int p = 0; p < draft->program->param_count; p++)
        if (draft->bound[p].kind == KL_BOUND_ARRAY && !draft->program->params[p].from_outputs)
            bytes +=
                kl_shape_size(&draft->bound[p].view.shape) / 100 * (int64_t)draft->bound[p].size;
    return kl_max(bytes, 1 << 20);
}
