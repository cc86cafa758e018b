/* What every call of an expression does, whether or not it finds a plan: it works out the weak
 * numbers. They fill the plan's scalar slots, and their kinds are part of its key, as are the
 * values of settings.
 *
 * A number that comes from a shape, such as x.size, is left to the plan, whose key has the shapes.
 * Only arithmetic between it and a scalar argument makes every call work out the shapes too. */
#include "expr/expression.h"

#include "base/scalar.h"
#include "expr/split.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS_PER_NODE = 3 };

static kiln_status refuse_count(const kl_tree *tree, size_t given) {
    kl_text text = {0};
    size_t wanted = kl_tree_parameter_count(tree);
    kl_text_printf(&text, "wrong argument count: wanted %zu (", wanted);
    for (size_t k = 0; k < wanted; k++)
        kl_text_printf(&text, "%s%s", k ? ", " : "", kl_tree_parameter_name(tree, k));
    kl_text_printf(&text, "), given %zu; a call gives each name a value, then a place for ", given);
    if (tree->result_count == 1)
        kl_text_printf(&text, "the one result");
    else
        kl_text_printf(&text, "each of the %d results", tree->result_count);
    kl_caret_set_error("expression", tree->text, tree->results_offset, "%s",
                       text.failed ? "wrong argument count" : text.data);
    kl_text_free(&text);
    return KILN_ERROR_ARGUMENT;
}

kiln_status kl_expression_check_dtype(const char *name, kiln_dtype dtype) {
    if (kl_dtype_is_number(dtype))
        return KILN_OK;
    return kl_refuse("%s is %s, but an expression takes numbers; reinterpret it, or write a kernel",
                     name, kl_dtype_label(dtype).text);
}

kiln_status kl_expression_read_number(const char *name, const kiln_arg *scalar, kl_number *number) {
    if (scalar->kind == KILN_ARG_VALUE && !scalar->as.value)
        return kl_refuse("%s is a KILN_VALUE of NULL", name);
    KL_TRY(kl_expression_check_dtype(name, kl_scalar_dtype(scalar)));
    *number = kl_number_of(scalar);
    return KILN_OK;
}

static inline kiln_status find_number(const kl_tree *tree, const kiln_arg *args,
                                      kl_operand_value *values, int place) {
    const kl_node *node = &tree->nodes[place];
    kl_number *number = &values[place].number;
    number->kind = KL_KIND_NONE;
    if (node->argument) {
        const kiln_arg *arg = &args[node->argument - 1];
        return kl_arg_is_scalar(arg)
                   ? kl_expression_read_number(tree->names[node->argument - 1], arg, number)
                   : KILN_OK;
    }
    if (!node->function) {
        *number = node->literal;
        return KILN_OK;
    }
    const kl_number *a = &values[node->operands[0]].number;
    const kl_number *b = node->function->arity > 1 ? &values[node->operands[1]].number : a;
    if (!node->is_operator || !a->kind || !b->kind)
        return KILN_OK;
    const char *problem = kl_number_apply((kl_op)(node->function - kl_functions), a, b, number);
    return problem ? kl_node_refuse(tree, node, "%s", problem) : KILN_OK;
}

kiln_status kl_expression_find_number(const kl_tree *tree, const kiln_arg *args,
                                      kl_operand_value *values, int place) {
    return find_number(tree, args, values, place);
}

/* Planning checked an index of take that is a number, and left its limit in the slot. */
static kiln_status check_index(const kl_tree *tree, const kl_operand_value *values,
                               const kl_scalar_slot *slot) {
    for (const kl_node *node = tree->nodes; node < tree->nodes + tree->count; node++)
        if (node->function && node->function->form == KL_FORM_TAKE &&
            node->operands[1] == slot->binding)
            KL_TRY(kl_check_take_index(tree, node, &values[slot->binding].number, slot->limit));
    return KILN_OK;
}

kiln_status kl_expression_store_scalar(const kl_invocation *invocation, const kl_scalar_slot *slot,
                                       void *place) {
    const kl_tree *tree = &((const kl_expression *)invocation->kernel)->tree;
    const kl_expression_frame *frame = invocation->context;
    if (slot->limit)
        KL_TRY(check_index(tree, frame->values, slot));
    return kl_input_number(tree, frame->values, slot->detail, place);
}

/* For a node that has no number so far: whether it would have one if the shapes were known. */
static bool awaits_shapes(const kl_tree *tree, const kl_operand_value *values,
                          const kl_node *node) {
    bool awaits = node->is_operator && !node->is_settled;
    for (int k = 0; awaits && k < node->function->arity; k++)
        awaits = values[node->operands[k]].number.kind || tree->nodes[node->operands[k]].is_settled;
    return awaits;
}

static inline int64_t *add_to_key(int64_t *end, const kl_node *node, const kl_number *number) {
    if (!number->kind || node->is_settled)
        return end;
    /* The kind of a computed number may depend on values, as that of 2**k does. */
    if (node->function)
        *end++ = number->kind;
    if (!node->is_setting)
        return end;
    memcpy(end, &number->real, sizeof *end);
    end[1] = (int64_t)number->whole;
    return end + 2;
}

static kiln_status find_with_shapes(const kl_tree *tree, const kl_request *request,
                                    kl_expression_frame *frame, int64_t **end) {
    KL_TRY(kl_expression_find_values(tree, request, frame));
    for (int place = 0; place < tree->count; place++)
        *end = add_to_key(*end, &tree->nodes[place], &frame->values[place].number);
    return KILN_OK;
}

static kiln_status invoke(const kl_expression *expression, const kl_request *request,
                          kl_expression_frame *frame) {
    const kl_tree *tree = &expression->tree;
    kl_operand_value *values = frame->values;
    int64_t *words = (int64_t *)&values[tree->count], *end = words;
    for (int place = 0; place < tree->count; place++) {
        const kl_node *node = &tree->nodes[place];
        KL_TRY(find_number(tree, request->args, values, place));
        end = add_to_key(end, node, &values[place].number);
        if (tree->has_measures && !values[place].number.kind && awaits_shapes(tree, values, node)) {
            end = words;
            KL_TRY(find_with_shapes(tree, request, frame, &end));
            break;
        }
    }
    uint64_t results = UINT64_MAX >> (64 - tree->result_count);
    kl_key_rules rules = {.outputs = results << tree->name_count,
                          .extra_count = (size_t)(end - words),
                          .extra = words};
    return kl_invoke(&(kl_invocation){&expression->base, request, rules, .context = frame});
}

static kl_expression_frame *make_frame(const kl_tree *tree) {
    size_t count = (size_t)tree->count;
    size_t before_types =
        sizeof(kl_expression_frame) +
        count * (sizeof(kl_operand_value) + MOST_WORDS_PER_NODE * sizeof(int64_t));
    kl_expression_frame *frame = calloc(1, before_types + count * sizeof *frame->types);
    if (frame)
        frame->types = (kl_typing *)((char *)frame + before_types);
    return frame;
}

kiln_status kl_expression_execute(const kiln_kernel *kernel, const kl_request *request) {
    const kl_expression *expression = (const kl_expression *)kernel;
    const kl_tree *tree = &expression->tree;
    KL_TRY(kl_request_allow(request, 0, "an expression"));
    if (request->count != kl_tree_parameter_count(tree))
        return refuse_count(tree, request->count);
    kl_expression_frame *frame = atomic_exchange(expression->spare_frame, NULL);
    if (!frame)
        frame = make_frame(tree);
    if (!frame)
        return kl_out_of_memory();
    frame->mask = -1;
    kiln_status status = invoke(expression, request, frame);
    if (frame->mask >= 0)
        status = kl_expression_run_split(expression, request, frame);
    free(atomic_exchange(expression->spare_frame, frame));
    return status;
}
