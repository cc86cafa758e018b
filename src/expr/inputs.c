/* Turns the inputs of a launch into the arguments of one call. An array starts out in its own
 * node's shape, and is taken up through the views above that node into the shape of its frame. */
#include "expr/evaluation.h"

#include "array/layout.h"
#include "expr/indexing.h"
#include "expr/views.h"

/* Stands in for the address of memory that has none yet, where a view starts inside it. It is
 * aligned as that memory will be, and far from any other. */
static const uintptr_t nowhere = UINTPTR_MAX / 4 + 1;

static void append_axes(kl_view *view, int count) {
    for (; count > 0; count--) {
        view->strides[view->shape.ndim] = 0;
        view->shape.lengths[view->shape.ndim++] = 1;
    }
}

static void broadcast(kl_view *view, kl_shape shape) {
    kl_view own = *view;
    kl_layout_broadcast(&own, &shape, view);
}

void kl_view_move_long_axes(kl_view *view, kl_shape shape) {
    kl_view own = *view;
    view->shape = shape;
    for (int axis = 0, from = 0; axis < shape.ndim; axis++) {
        while (from < own.shape.ndim && own.shape.lengths[from] == 1)
            from++;
        view->strides[axis] = shape.lengths[axis] == 1 ? 0 : own.strides[from++];
    }
}

/* Leaves the first element of each run of the loop, and gives the stride to the next. */
static int64_t take_away_loop(const kl_evaluation *run, int node, kl_view *view) {
    int axis = __builtin_ctz(run->values[node].axes);
    broadcast(view, kl_fold_shape(run->tree, run->values, node));
    int64_t stride = view->strides[axis];
    view->shape.lengths[axis] = 1;
    kl_view_move_long_axes(view, *kl_value_shape(&run->values[node]));
    return stride;
}

static void insert_axis(kl_view *view, int axis, int64_t length) {
    for (int k = view->shape.ndim++; k > axis; k--) {
        view->shape.lengths[k] = view->shape.lengths[k - 1];
        view->strides[k] = view->strides[k - 1];
    }
    view->shape.lengths[axis] = length;
    view->strides[axis] = 0;
}

static void repeat_for_stack(const kl_operand_value *stack, const kl_shape *piece, kl_view *view) {
    int axis = __builtin_ctz(stack->axes);
    broadcast(view, *piece);
    insert_axis(view, axis, kl_value_shape(stack)->lengths[axis]);
}

/* Gives the stride of a loop on the way, or 0. */
static int64_t bring_into_frame(const kl_evaluation *run, const kl_expr_launch *launch,
                                const kl_input *input, kl_view *view) {
    int64_t stride = 0;
    for (int chain = input->chain; chain; chain = launch->links[chain - 1].parent) {
        int node = launch->links[chain - 1].node;
        switch (launch->links[chain - 1].kind) {
        case KL_LINK_VIEW:
            kl_apply_view(run->tree, run->values, node, view);
            break;
        case KL_LINK_INDICES:
            append_axes(view, run->values[node].trailing);
            break;
        case KL_LINK_MATRIX:
            append_axes(view, kl_fold_trailing(run->tree, run->values, node));
            break;
        case KL_LINK_STACK:
            repeat_for_stack(&run->values[node],
                             kl_value_shape(&run->values[run->tree->nodes[node].items[0]]), view);
            break;
        case KL_LINK_LOOP:
            stride = take_away_loop(run, node, view);
            break;
        case KL_LINK_ROWS:
            broadcast(view, *kl_value_shape(&run->values[node]));
            kl_view_move_long_axes(view, kl_launch_row_shape(run->tree, run->values, launch));
        }
    }
    if (input->role != KL_INPUT_ELEMENTS && input->role != KL_INPUT_STEPPED)
        broadcast(view, input->frame >= 0 ? *kl_value_shape(&run->values[input->frame])
                        : input->frame == KL_IN_ROWS
                            ? kl_launch_row_shape(run->tree, run->values, launch)
                            : kl_launch_shape(run->tree, run->values, launch));
    return stride;
}

/* An axis of length 1 may be broadcast, and so gets no stride. */
static void match_axes(const kl_input *input, kl_shape shape, kl_view *view) {
    for (int axis = 0; axis < view->shape.ndim; axis++)
        view->strides[axis] *= view->shape.lengths[axis] != 1;
    for (int k = 0; k < input->end; k++)
        insert_axis(view, input->axis, 1);
    for (int axis = shape.ndim - view->shape.ndim; axis-- > 0;)
        insert_axis(view, 0, input->axis == KL_OF_PAD ? shape.lengths[axis] : 1);
}

void kl_input_view(const kl_evaluation *run, const kl_expr_launch *launch, const kl_input *input,
                   kl_view *view) {
    *view = run->values[input->node].array.view;
    bring_into_frame(run, launch, input, view);
    if (input->role == KL_INPUT_NEIGHBOURS)
        match_axes(input, kl_launch_shape(run->tree, run->values, launch), view);
}

/* Bytes from address 0, with strides that count through the axes from `axis` up to `end`. */
static kl_view count_through(const kl_shape *shape, int axis, int end) {
    kl_view view = {.dtype = KILN_UINT8, .shape = *shape};
    for (int64_t stride = 1; end-- > axis; stride *= shape->lengths[end])
        view.strides[end] = stride;
    return view;
}

/* Its `data` is where it starts. */
static kl_view walk_of(const kl_evaluation *run, const kl_expr_launch *launch,
                       const kl_input *input) {
    const kl_node *node = &run->tree->nodes[input->node];
    const kl_operand_value *value = &run->values[input->node];
    kl_view view;
    if (input->axis != KL_IN_SOURCE) {
        view = count_through(kl_value_shape(value), input->axis, input->end);
    } else {
        const kl_shape *shape = kl_value_shape(&run->values[node->operands[0]]);
        kl_view source = view = count_through(shape, 0, shape->ndim);
        if (kl_node_is(node, KL_OP_TAKE_ALONG_AXIS))
            view.shape.lengths[__builtin_ctz(value->axes)] = 1;
        else
            kl_apply_indices(run->tree, run->values, input->node, &source, &view);
    }
    bring_into_frame(run, launch, input, &view);
    return view;
}

static int64_t offset_of(const kl_evaluation *run, const kl_input *input) {
    int64_t shift = kl_shift_along(run->tree, run->values, input->node, input->axis);
    int64_t length = kl_value_shape(&run->values[input->node])->lengths[input->axis];
    bool goes_round = kl_node_is(&run->tree->nodes[input->node], KL_OP_ROLL) && shift > length / 2;
    return goes_round ? length - shift : -shift;
}

static int64_t integer_of(const kl_evaluation *run, const kl_expr_launch *launch,
                          const kl_input *input) {
    if (input->role == KL_INPUT_SHIFT)
        return kl_shift_along(run->tree, run->values, input->node, input->axis);
    if (input->role == KL_INPUT_OFFSET)
        return offset_of(run, input);
    if (input->role == KL_INPUT_START)
        return (intptr_t)walk_of(run, launch, input).data;
    if (input->role == KL_INPUT_STRIDE) {
        kl_view view = run->values[input->node].array.view;
        return bring_into_frame(run, launch, input, &view);
    }
    int64_t length = 1;
    for (int axis = input->axis; axis < input->end; axis++)
        length *= kl_value_shape(&run->values[input->node])->lengths[axis];
    return length;
}

static kl_origin find_memory(const kl_evaluation *run, const kl_expr_launch *launch,
                             const kl_input *input, kl_view *view) {
    const kl_operand_value *value = &run->values[input->node];
    kl_input_view(run, launch, input, view);
    uintptr_t offset = (uintptr_t)view->data - (uintptr_t)value->array.view.data;
    if (offset && !value->array.view.data)
        view->data = (char *)(nowhere + offset);
    return (kl_origin){.binding = value->binding, .offset = offset};
}

kiln_status kl_input_argument(const kl_evaluation *run, const kl_expr_launch *launch, int k,
                              kl_element *element, kiln_arg *arg, kl_origin *origin) {
    const kl_input *input = &launch->inputs[k];
    struct kiln_array *array = &run->views[k];
    *array = (struct kiln_array){.view.dtype = input->dtype, .queue = run->request->queue};
    *arg = kiln_arg_array_(array);
    *origin = (kl_origin){.binding = KL_CONSTANT};
    switch (input->role) {
    case KL_INPUT_ELEMENTS:
    case KL_INPUT_GATHERED:
    case KL_INPUT_NEIGHBOURS:
    case KL_INPUT_STEPPED:
        *origin = find_memory(run, launch, input, &array->view);
        return KILN_OK;
    case KL_INPUT_NUMBER:
        if (!run->tree->nodes[input->node].is_settled)
            *origin = (kl_origin){
                .binding = input->node, .detail = input, .limit = run->values[input->node].limit};
        *arg = kiln_arg_value_(kl_input_dtype(input), element);
        return kl_input_number(run->tree, run->values, input, element);
    case KL_INPUT_GUARD:
        append_axes(&array->view, input->axis + 1);
        array->view.shape.lengths[input->axis] = integer_of(run, launch, input);
        return KILN_OK;
    case KL_INPUT_WALK:
    case KL_INPUT_COUNTER:
        array->view = walk_of(run, launch, input);
        array->view.data = input->role == KL_INPUT_COUNTER ? array->view.data : NULL;
        return KILN_OK;
    default:
        *arg = kiln_arg_int_(KILN_INT64, integer_of(run, launch, input));
        return KILN_OK;
    }
}
