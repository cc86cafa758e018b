/* Turns the inputs of a launch into the arguments of one call. */
#include "expr/evaluation.h"

static const kl_shape *frame_shape(const kl_evaluation *run, const kl_input *input,
                                   const kl_shape *launch_shape) {
    return input->frame < 0 ? launch_shape : kl_value_shape(&run->values[input->frame]);
}

static int64_t length_of(const kl_evaluation *run, const kl_input *input,
                         const kl_shape *launch_shape) {
    if (input->role != KL_INPUT_INNER) {
        const kl_shape *shape = kl_value_shape(&run->values[input->node]);
        return input->axis < 0 ? kl_shape_size(shape) : shape->lengths[input->axis];
    }
    const kl_shape *frame = frame_shape(run, input, launch_shape);
    int64_t size = 1;
    for (int axis = frame->ndim - input->axis; axis < frame->ndim; axis++)
        size *= frame->lengths[axis];
    return size;
}

/* Appends `trailing` axes of length 1, and broadcasts to `whole` if there is one. */
static void align(const kl_view *source, int trailing, const kl_shape *whole, kl_view *view) {
    int ndim = source->shape.ndim, leading = whole ? whole->ndim - ndim - trailing : 0;
    *view = (kl_view){source->data, source->dtype, {.ndim = leading + ndim + trailing}, {0}};
    for (int axis = 0; axis < view->shape.ndim; axis++) {
        int own = axis - leading;
        bool is_own = own >= 0 && own < ndim && source->shape.lengths[own] != 1;
        view->shape.lengths[axis] = whole    ? whole->lengths[axis]
                                    : is_own ? source->shape.lengths[own]
                                             : 1;
        view->strides[axis] = is_own ? source->strides[own] : 0;
    }
}

static kiln_arg make_view(const kl_evaluation *run, const kl_input *input, int slot,
                          const kl_shape *shape) {
    struct kiln_array *array = &run->views[slot];
    *array = (struct kiln_array){.view.dtype = input->dtype, .queue = run->request->queue};
    if (input->role == KL_INPUT_GUARD) {
        kl_shape *guard = &array->view.shape;
        while (guard->ndim < input->axis)
            guard->lengths[guard->ndim++] = 1;
        guard->lengths[guard->ndim++] = length_of(run, input, shape);
    } else {
        align(&run->values[input->node].array.view, input->axis,
              input->role == KL_INPUT_GATHERED ? frame_shape(run, input, shape) : NULL,
              &array->view);
    }
    return kiln_arg_array_(array);
}

static kiln_status make_input(const kl_evaluation *run, const kl_input *input, int slot,
                              const kl_shape *shape, kl_element *element, kiln_arg *arg) {
    if (input->role == KL_INPUT_NUMBER) {
        *arg = kiln_arg_value_(kl_input_dtype(input), element);
        return kl_input_number(run->tree, run->values, input, element);
    }
    if (input->role == KL_INPUT_LENGTH || input->role == KL_INPUT_INNER)
        *arg = kiln_arg_int_(KILN_INT64, length_of(run, input, shape));
    else if (input->role == KL_INPUT_ELEMENTS && !input->axis)
        *arg = kiln_arg_array_(&run->values[input->node].array);
    else
        *arg = make_view(run, input, slot, shape);
    return KILN_OK;
}

static kl_origin origin_of(const kl_evaluation *run, const kl_input *input) {
    const kl_operand_value *value = &run->values[input->node];
    if (input->role == KL_INPUT_NUMBER)
        return (kl_origin){.binding = input->node, .detail = input, .limit = value->limit};
    bool has_memory = input->role == KL_INPUT_ELEMENTS || input->role == KL_INPUT_GATHERED;
    return (kl_origin){.binding = has_memory ? value->binding : KL_CONSTANT};
}

void kl_input_view(const kl_evaluation *run, const kl_expr_launch *launch, const kl_input *input,
                   kl_view *view) {
    (void)launch;
    *view = run->values[input->node].array.view;
}

kiln_status kl_input_argument(const kl_evaluation *run, const kl_expr_launch *launch, int k,
                              kl_element *element, kiln_arg *arg, kl_origin *origin) {
    kl_shape shape = kl_launch_shape(run->tree, run->values, launch);
    *origin = origin_of(run, &launch->inputs[k]);
    return make_input(run, &launch->inputs[k], k, &shape, element, arg);
}
