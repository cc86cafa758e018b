/* From the steps of one launch to the strings of an elementwise kernel, a reduction or a scan. */
#include "expr/steps.h"
#include "run/program_kernel.h"

typedef enum part { SIGNATURE, PREAMBLE, BODY, OUTPUTS, POST, PART_COUNT } part;

static const kl_place in_launch = {.frame = -1, .position = {"i", KILN_INT64}};

/* The product of one pair of elements, as `dtype`. */
static kl_variable multiply_pair(kl_steps *steps, int place, kiln_dtype dtype) {
    const kl_node *node = &steps->lowering->tree->nodes[place];
    const kl_operand_value *values = steps->lowering->values;
    bool is_vdot =
        kl_function_is(node->function, KL_OP_VDOT) || kl_function_is(node->function, KL_OP_VECDOT);
    kl_place first = in_launch, second = in_launch;
    if (!is_vdot)
        first.trailing = kl_value_shape(&values[node->operands[1]])->ndim - 1;
    if (values[place].flattens)
        second.frame = node->operands[1];
    kl_variable a = kl_steps_element(steps, node->operands[0], dtype, first);
    kl_variable b = kl_steps_element(steps, node->operands[1], dtype, second);
    if (is_vdot && kl_dtype_kind(dtype) == KL_KIND_COMPLEX)
        a = kl_steps_apply(steps, KL_OP_CONJ, a, a);
    return kl_steps_apply(steps, KL_OP_MULTIPLY, a, b);
}

/* Describes a reduction or scan, and returns the element that goes into it. */
static kl_variable fold(kl_steps *steps, int place) {
    const kl_node *node = &steps->lowering->tree->nodes[place];
    const kl_function *function = node->function;
    kl_scope *scope = steps->scope;
    kiln_dtype dtype = kl_dtype_in_code(steps->lowering->types[place].loop);
    if (function->form == KL_FORM_MOMENTS)
        dtype = kl_dtype_kind(dtype) == KL_KIND_COMPLEX ? KILN_COMPLEX128 : KILN_FLOAT64;
    kl_variable element = function->form == KL_FORM_PRODUCT
                              ? multiply_pair(steps, place, dtype)
                              : kl_steps_element(steps, node->operands[0], dtype, in_launch);

    const char *combine = kl_functions[function->combine].names[0];
    const kl_variable pair[] = {element, element};
    kl_scope *description = kl_scope_add(scope, "fold");
    kl_steps_describe(description, dtype);
    kl_scope_flag(description, function->names[0], true);
    kl_scope_flag(description, combine, true);
    kl_scope_flag(description, "moments", function->form == KL_FORM_MOMENTS);
    kl_scope_flag(description, "search", function->form == KL_FORM_SEARCH);
    kl_scope_flag(description, "starts_below_zero",
                  function->form == KL_FORM_SCAN && function->combine == KL_OP_ADD &&
                      kl_dtype_kind(dtype) >= KL_KIND_FLOAT);
    kl_scope_set(description, "ddof", "%d", node->setting);
    if (function->form == KL_FORM_SEARCH) {
        const char *beats = function->combine == KL_OP_MINIMUM ? "less" : "greater";
        kl_scope_set(description, "beats", "%s",
                     kl_steps_define(steps, beats, NULL, dtype, KILN_BOOL, 2, pair));
    } else if (function->form != KL_FORM_MOMENTS) {
        kl_scope_set(description, "combine", "%s",
                     kl_steps_define(steps, combine, NULL, dtype, dtype, 2, pair));
    }
    return element;
}

static kiln_status create(const kl_steps *steps, kiln_dtype element, const kl_source *parts) {
    const kl_lowering *lowering = steps->lowering;
    int place = steps->launch->node;
    const char *signature = parts[SIGNATURE].text.data ? parts[SIGNATURE].text.data : "",
               *body = parts[BODY].text.data;
    kiln_kernel **kernel = &steps->launch->kernel;
    kiln_kernel_options options = *lowering->options;
    options.preamble = parts[PREAMBLE].text.data;
    if (!steps->launch->folds)
        return kiln_elementwise(signature, body, &options, kernel);

    kl_function_form form = lowering->tree->nodes[place].function->form;
    const char *type = form == KL_FORM_MOMENTS || form == KL_FORM_SEARCH
                           ? "fold_state"
                           : kl_dtype_spelling(element);
    options.outputs = parts[OUTPUTS].text.data;
    options.post = parts[POST].text.data;
    return (form == KL_FORM_SCAN ? kiln_scan : kiln_reduction)(
        signature, type, body, "fold_combine(a, b)", "fold_neutral()", &options, kernel);
}

static kiln_status render(const kl_steps *steps, kiln_dtype element) {
    static const char *const paths[PART_COUNT] = {"expr/signature.cuh", "expr/preamble.cuh",
                                                  "expr/body.cuh", "expr/outputs.cuh",
                                                  "expr/post.cuh"};
    kl_source parts[PART_COUNT] = {0};
    kiln_status status = KILN_OK;
    for (int k = 0; k < PART_COUNT && status == KILN_OK; k++)
        status = kl_render(&parts[k], paths[k], steps->scope);
    if (status == KILN_OK)
        status = create(steps, element, parts);
    for (int k = 0; k < PART_COUNT; k++)
        kl_source_free(&parts[k]);
    return status;
}

/* What templates/expr tests. Most name an operation, and are set only for its function. */
static const char optional_keys[] =
    "abs add angle array assigned bitwise_and bitwise_or bitwise_xor callee ceil condition "
    "confine conj convert count_from_start degrees divide earlier_axes equal exp2 expm1 floor "
    "floor_divide fma fmax fmin fmod fold frexp frexp_exponent functions greater "
    "greater_equal guard hypot imag imaginary inputs invert is_binary is_bool is_complex "
    "is_float is_raw is_signed is_whole is_within isfinite isinf isnan ldexp left_shift less "
    "less_equal literal log10 log1p log2 logaddexp logical_and logical_not logical_or "
    "logical_xor maximum mean minimum modf modf_whole moments multiply negative next_bfloat16 "
    "next_half not_equal order_number order_unsigned parameters positive power radians real "
    "reciprocal reflect remainder right_shift rint round round_coarser round_finer saturate "
    "scalar_power search sign signbit square starts_below_zero std steps subtract trunc walk "
    "where wrap_around ";

kiln_status kl_lower_launch(const kl_lowering *lowering, kl_expr_launch *launch) {
    int place = launch->node;
    kiln_dtype dtype = launch->outputs[0].dtype;
    kl_steps steps = {.lowering = lowering, .launch = launch};
    steps.scope = kl_scope_new(&steps.arena);
    kl_scope_allow(steps.scope, optional_keys);
    kl_variable element =
        launch->folds ? fold(&steps, place) : kl_steps_element(&steps, place, dtype, in_launch);
    kl_scope_set(steps.scope, "element", "%s", element.name);
    kl_scope_set(steps.scope, "Out", "%s", kl_dtype_spelling(dtype));
    kiln_status status = steps.status == KILN_OK ? render(&steps, element.dtype) : steps.status;
    for (int k = 0; status == KILN_OK && k < launch->input_count; k++) {
        int source = lowering->tree->nodes[launch->inputs[k].node].argument;
        if (launch->inputs[k].role == KL_INPUT_GUARD)
            kl_program_kernel_rename(launch->kernel, k,
                                     source ? lowering->tree->names[source - 1]
                                            : "the source of take");
    }
    kl_arena_free(&steps.arena);
    return status;
}
