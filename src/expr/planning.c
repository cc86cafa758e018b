/* The plan of an expression's call: a launch for each reduction and scan, which stores into a
 * temporary, and one for the result. Each is planned by the kernel that it was lowered to. */
#include "expr/expression.h"

#include "base/scalar.h"
#include "plan/argument.h"
#include "run/program_kernel.h"

typedef struct evaluation {
    const kl_request *request;
    const kl_tree *tree;
    kl_operand_value *values;
    struct kiln_array *views;
    kl_builder *builder;
} evaluation;

static kiln_status take_array(const evaluation *run, int index, kl_view *view) {
    const kiln_arg *arg = &run->request->args[index];
    const char *name = run->tree->names[index];
    if (!kl_arg_is_array(arg))
        return kl_refuse(
            "%s is an input, so it must be an array, a span or a number; the result comes last",
            name);
    KL_TRY(kl_argument_view(run->request, arg, name, false, view));
    KL_TRY(kl_expression_check_dtype(name, view->dtype));
    return kl_argument_check_alignment(name, view, kl_dtype_alignment(view->dtype));
}

/* Leaves the bulk of a value, its lengths and strides, to whatever gives it a shape. */
static void clear(kl_operand_value *value, kiln_queue *queue) {
    value->array.view.dtype = 0;
    value->array.view.shape.ndim = 0;
    value->array.queue = queue;
    value->array.storage = NULL;
    value->array.read_only = value->launches = value->flattens = false;
    value->axes = 0;
    value->limit = 0;
}

static kiln_status find_shapes(const evaluation *run) {
    const kl_tree *tree = run->tree;
    uint64_t used = 0;
    for (int place = 0; place < tree->count; place++) {
        kl_operand_value *value = &run->values[place];
        int argument = tree->nodes[place].argument;
        clear(value, run->request->queue);
        value->binding = argument - 1;
        used |= UINT64_C(1) << argument;
        if (!value->number.kind)
            KL_TRY(argument ? take_array(run, argument - 1, &value->array.view)
                            : kl_infer_shape(tree, run->values, place));
    }
    for (int index = 0; index < tree->name_count; index++) {
        const kiln_arg *arg = &run->request->args[index];
        kl_operand_value unused;
        if (!(used >> (index + 1) & 1))
            KL_TRY(kl_arg_is_scalar(arg)
                       ? kl_expression_read_number(tree->names[index], arg, &unused.number)
                       : take_array(run, index, &unused.array.view));
    }
    return KILN_OK;
}

static kiln_status check_result(const kl_request *request, const kiln_arg *out, kiln_dtype dtype,
                                const kl_shape *shape) {
    kl_view view;
    view.dtype = out->dtype;
    bool fits = true;
    if (kl_arg_is_array(out)) {
        KL_TRY(kl_argument_view(request, out, "out", true, &view));
        fits = out->kind == KILN_ARG_ARRAY ? kl_shape_equal(&view.shape, shape)
                                           : view.shape.lengths[0] == kl_shape_size(shape);
    } else if (out->kind != KILN_ARG_NEW && out->kind != KILN_ARG_HOST) {
        return kl_refuse(
            "out takes the result, so it must be an array, a span, KILN_NEW or KILN_HOST");
    } else if (out->kind == KILN_ARG_NEW ? !out->as.created : !out->as.host) {
        return kl_refuse("the place for out is NULL");
    }
    if (!fits)
        return kl_refuse(
            "out has shape %s, but the result has shape %s; pass such an array, or KILN_NEW",
            kl_shape_text(&view.shape).text, kl_shape_text(shape).text);
    if (out->kind == KILN_ARG_HOST && kl_shape_size(shape) != 1)
        return kl_refuse(
            "out is one host value, but the result has shape %s; pass an array, or KILN_NEW",
            kl_shape_text(shape).text);
    if (view.dtype != dtype && (view.dtype || out->kind != KILN_ARG_NEW))
        return kl_refuse(
            "out is %s, but the result is %s; make out %s, or cast the result in the expression",
            kl_dtype_label(view.dtype).text, kiln_dtype_name(dtype), kiln_dtype_name(dtype));
    return KILN_OK;
}

static const kl_shape *frame_shape(const evaluation *run, const kl_input *input,
                                   const kl_shape *launch_shape) {
    return input->frame < 0 ? launch_shape : kl_value_shape(&run->values[input->frame]);
}

static int64_t length_of(const evaluation *run, const kl_input *input,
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

static kiln_arg make_view(evaluation *run, const kl_input *input, int slot, const kl_shape *shape) {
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

static kiln_status make_input(evaluation *run, const kl_input *input, int slot,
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

static kl_origin origin_of(const evaluation *run, const kl_input *input) {
    const kl_operand_value *value = &run->values[input->node];
    if (input->role == KL_INPUT_NUMBER)
        return (kl_origin){.binding = input->node, .detail = input, .limit = value->limit};
    bool has_memory = input->role == KL_INPUT_ELEMENTS || input->role == KL_INPUT_GATHERED;
    return (kl_origin){.binding = has_memory ? value->binding : KL_CONSTANT};
}

static kiln_status launch_into(evaluation *run, const kl_expr_launch *launch, kiln_arg out,
                               int out_binding) {
    const kl_node *node = &run->tree->nodes[launch->node];
    const kl_operand_value *value = &run->values[launch->node];
    kl_shape shape = kl_launch_shape(run->tree, run->values, launch->node);
    kiln_arg args[KILN_MAX_ARGS];
    kl_element elements[KILN_MAX_ARGS];
    kl_origin origins[KILN_MAX_ARGS];
    for (int k = 0; k < launch->input_count; k++) {
        KL_TRY(make_input(run, &launch->inputs[k], k, &shape, &elements[k], &args[k]));
        origins[k] = origin_of(run, &launch->inputs[k]);
    }
    args[launch->input_count] = out;
    origins[launch->input_count] = (kl_origin){.binding = out_binding};

    int64_t axes[KILN_MAX_DIMS];
    kiln_call call = {.size = sizeof call,
                      .ndim = shape.ndim,
                      .shape = shape.lengths,
                      .flags =
                          run->request->call->flags | (node->keepdims ? KILN_CALL_KEEPDIMS : 0)};
    bool is_whole =
        value->launches && node->function->form != KL_FORM_PRODUCT && node->axis_count < 0;
    if (value->launches && shape.ndim && !is_whole)
        call.axes = axes;
    for (uint32_t left = call.axes ? value->axes : 0; left; left &= left - 1)
        axes[call.axis_count++] = __builtin_ctz(left);

    kl_request request = *run->request;
    request.call = &call;
    request.count = (size_t)launch->input_count + 1;
    request.args = args;
    request.fills_outputs = true;
    return kl_program_kernel_plan(launch->kernel, &request, origins, run->builder);
}

/* Describes the launch's result, in C order, as an array whose memory each call will make. */
static kiln_array *lay_out_result(evaluation *run, const kl_expr_launch *launch,
                                  kiln_array *array) {
    kl_shape shape = *kl_value_shape(&run->values[launch->node]);
    array->view.shape = shape;
    array->view.data = NULL;
    array->view.dtype = launch->dtype;
    kl_shape_c_strides(&array->view.shape, array->view.strides);
    return array;
}

static kiln_status launch_into_temporary(evaluation *run, const kl_expr_launch *launch) {
    kl_operand_value *value = &run->values[launch->node];
    kiln_array *temporary = lay_out_result(run, launch, &value->array);
    KL_TRY(kl_builder_add_temporary(run->builder, &temporary->view, &value->binding));
    return launch_into(run, launch, kiln_arg_array_(temporary), value->binding);
}

/* The result is not left to the launch, since a flat scan's would have the shape of its operand. */
static kiln_status launch_into_new(evaluation *run, const kl_expr_launch *launch, int binding) {
    kiln_array *result = lay_out_result(run, launch, &(kiln_array){.queue = run->request->queue});
    KL_TRY(kl_builder_add_result(run->builder, binding, &result->view, false));
    return launch_into(run, launch, kiln_arg_array_(result), binding);
}

/* Only the last launch writes the caller's memory, so overlap matters within that launch alone. */
kiln_status kl_expression_plan(const kl_invocation *invocation, kl_builder *builder) {
    const kl_expression *expression = (const kl_expression *)invocation->kernel;
    const kl_request *request = invocation->request;
    kl_expression_frame *frame = invocation->context;
    evaluation run = {request, &expression->tree, frame->values, frame->views, builder};
    const kl_expr_launch *launch, *last;
    KL_TRY(find_shapes(&run));
    KL_TRY(kl_expression_launches(expression, run.values, &launch));
    for (last = launch; last->next;)
        last = last->next;
    int binding = run.tree->name_count;
    const kiln_arg *out = &request->args[binding];
    KL_TRY(check_result(request, out, last->dtype, kl_value_shape(&run.values[last->node])));
    for (; launch != last; launch = launch->next)
        KL_TRY(launch_into_temporary(&run, launch));
    return out->kind == KILN_ARG_NEW ? launch_into_new(&run, last, binding)
                                     : launch_into(&run, last, *out, binding);
}
