/* The code of one reduction or scan: its operator, what goes into it, and what comes out. */
#include "expr/steps.h"
#include "expr/views.h"

static const kl_node *node_at(const kl_steps *steps, int node) {
    return &steps->lowering->tree->nodes[node];
}

/* What its elements go in as. */
static kiln_dtype element_dtype(const kl_steps *steps, int node) {
    kiln_dtype dtype = kl_dtype_in_code(steps->lowering->types[node].loop);
    bool widens =
        node_at(steps, node)->function->form == KL_FORM_MOMENTS && dtype == KILN_COMPLEX64;
    return widens ? KILN_COMPLEX128 : dtype;
}

static void describe_operator(kl_steps *steps, kl_scope *fold, const kl_function *function,
                              kiln_dtype dtype) {
    const char *combine = kl_functions[function->combine].names[0];
    const kl_variable pair[] = {{"a", dtype}, {"b", dtype}};
    bool is_least = function->combine == KL_OP_MINIMUM;
    kl_scope_flag(fold, combine, true);
    if (function->form == KL_FORM_SEARCH)
        kl_scope_set(
            fold, "beats", "%s",
            kl_steps_define(steps, is_least ? "less" : "greater", NULL, dtype, KILN_BOOL, 2, pair));
    else if (dtype == KILN_FLOAT32 && (is_least || function->combine == KL_OP_MAXIMUM))
        kl_scope_set(fold, "combine", "kiln_%s", is_least ? "lesser" : "greater");
    else if (function->form != KL_FORM_MOMENTS)
        kl_scope_set(fold, "combine", "%s",
                     kl_steps_define(steps, combine, NULL, dtype, dtype, 2, pair));
}

kl_struct_layout kl_steps_define_fold(kl_steps *steps, int node) {
    const kl_function *function = node_at(steps, node)->function;
    kiln_dtype dtype = element_dtype(steps, node);
    kl_scope *fold = kl_scope_add(steps->scope, "definitions");
    kl_steps_describe(fold, dtype);
    kl_scope_set(fold, "number", "%d", node);
    kl_scope_flag(fold, "moments", function->form == KL_FORM_MOMENTS);
    kl_scope_flag(fold, "is_single", dtype == KILN_FLOAT32);
    kl_scope_flag(fold, "search", function->form == KL_FORM_SEARCH);
    kl_scope_flag(fold, "starts_below_zero",
                  function->form == KL_FORM_SCAN && function->combine == KL_OP_ADD &&
                      kl_dtype_kind(dtype) >= KL_KIND_FLOAT);
    describe_operator(steps, fold, function, dtype);

    kl_struct_layout layout = kl_struct_of(dtype);
    if (function->form != KL_FORM_MOMENTS && function->form != KL_FORM_SEARCH)
        return layout;
    /* A search has an index besides. Moments have their squares and a count, in two more words. */
    kl_struct_add(&layout, kl_struct_of(KILN_INT64));
    if (function->form == KL_FORM_MOMENTS)
        kl_struct_add(&layout, kl_struct_of(KILN_FLOAT64));
    return kl_struct_closed(layout);
}

/* The product of one pair of elements, as `dtype`. */
static kl_variable multiply_pair(kl_steps *steps, int node, kiln_dtype dtype, kl_place place) {
    const kl_node *own = node_at(steps, node);
    const kl_lowering *lowering = steps->lowering;
    kl_place first = place, second = place;
    if (kl_fold_trailing(lowering->tree, lowering->values, node))
        first.chain = kl_steps_link(steps, KL_LINK_MATRIX, node, place.chain);
    if (lowering->values[node].flattens)
        second.frame = own->operands[1];
    kl_variable a = kl_steps_element(steps, own->operands[0], dtype, first);
    kl_variable b = kl_steps_element(steps, own->operands[1], dtype, second);
    if ((kl_node_is(own, KL_OP_VDOT) || kl_node_is(own, KL_OP_VECDOT)) &&
        kl_dtype_kind(dtype) == KL_KIND_COMPLEX)
        a = kl_steps_apply(steps, KL_OP_CONJ, a, a);
    return kl_steps_apply(steps, KL_OP_MULTIPLY, a, b);
}

kl_variable kl_steps_fold_operand(kl_steps *steps, int node, kl_place place, const char *index) {
    const kl_node *own = node_at(steps, node);
    kiln_dtype dtype = element_dtype(steps, node);
    if (own->function->form == KL_FORM_PRODUCT)
        return multiply_pair(steps, node, dtype, place);
    kl_variable element = kl_steps_element(steps, own->operands[0], dtype, place);
    return own->function->form == KL_FORM_SEARCH
               ? kl_steps_name(steps, dtype, "{%s, %s}", element.name, index)
               : element;
}

kl_variable kl_steps_fold_result(kl_steps *steps, int node, const char *total, const char *count) {
    const kl_node *own = node_at(steps, node);
    kl_function_form form = own->function->form;
    kl_variable result = {.dtype = form == KL_FORM_SEARCH    ? KILN_INT64
                                   : form == KL_FORM_MOMENTS ? KILN_FLOAT64
                                                             : element_dtype(steps, node)};
    kl_scope *step =
        kl_steps_add(steps, "total", (kl_variable){total, 0}, (kl_variable){count, 0}, &result);
    kl_steps_describe(step, result.dtype);
    kl_scope_flag(step, own->function->names[0], true);
    kl_scope_flag(step, "moments", form == KL_FORM_MOMENTS);
    kl_scope_flag(step, "search", form == KL_FORM_SEARCH);
    kl_scope_set(step, "ddof", "%d", own->setting);
    return kl_steps_convert(steps, result, steps->lowering->types[node].result);
}

int kl_find_twin(const kl_lowering *lowering, int node) {
    const kl_node *nodes = lowering->tree->nodes, *own = &nodes[node];
    const kl_placement *placed = &lowering->placements[node];
    int twin = own->operands[0];
    while (twin < node &&
           (nodes[twin].function != own->function || nodes[twin].operands[0] != own->operands[0] ||
            nodes[twin].operands[1] != own->operands[1] ||
            !kl_is_known_for_rows(lowering, twin, placed->group)))
        twin++;
    return twin;
}

kl_variable kl_steps_loop(kl_steps *steps, int node, kl_place place) {
    if (!(steps->lowering->uses[node] & KL_USED_IN_GROUP))
        kl_steps_define_fold(steps, node);
    steps->lowering->uses[node] |= KL_USED_IN_GROUP;
    kl_variable fold = kl_steps_name(steps, 0, "fold%d", node), elements = {.dtype = KILN_INT32};
    kl_variable length = kl_steps_name(steps, 0, "%d", steps->lowering->placements[node].length);
    kl_steps_add(steps, "opens_loop", fold, length, &elements);
    place.chain = kl_steps_link(steps, KL_LINK_LOOP, node, place.chain);
    place.in_loop = true;
    kl_variable element = kl_steps_fold_operand(steps, node, place, "step"), total = elements;
    kl_scope *closing = kl_steps_add(steps, "closes_loop", elements, element, &total);
    kl_scope_set(closing, "fold", "%s", fold.name);
    kl_scope_set(closing, "length", "%s", length.name);
    return kl_steps_fold_result(steps, node, total.name, length.name);
}

/* Whether the loop in the chain runs along the node's own rows, and those are whole aligned packs.
 */
static bool runs_along_packs(const kl_steps *steps, int node, int chain) {
    const kl_lowering *lowering = steps->lowering;
    const kl_link *links = steps->launch->links;
    for (; chain && links[chain - 1].kind == KL_LINK_VIEW; chain = links[chain - 1].parent) {
        int view = links[chain - 1].node, axes[KILN_MAX_DIMS];
        int ndim = kl_value_shape(&lowering->values[node_at(steps, view)->operands[0]])->ndim;
        kl_view_axes(lowering->tree, lowering->values, view, axes);
        if (!ndim || axes[ndim - 1] < 0 ||
            axes[ndim - 1] != kl_value_shape(&lowering->values[view])->ndim - 1)
            return false;
    }
    if (!chain || links[chain - 1].kind != KL_LINK_LOOP || !node_at(steps, node)->argument)
        return false;
    int loop = links[chain - 1].node;
    return lowering->values[loop].axes >>
               (kl_fold_shape(lowering->tree, lowering->values, loop).ndim - 1) &&
           lowering->placements[node].length == lowering->placements[loop].length;
}

kl_variable kl_steps_load_in_loop(kl_steps *steps, int node, kl_place place) {
    kl_variable element = {.dtype = steps->lowering->types[node].result};
    kl_variable first =
        kl_steps_input(steps, kl_input_at(place, KL_INPUT_STEPPED, node, element.dtype));
    bool is_packed = runs_along_packs(steps, node, place.chain);
    kl_variable stride =
        is_packed ? first
                  : kl_steps_input(steps, kl_input_at(place, KL_INPUT_STRIDE, node, KILN_INT64));
    kl_scope *step = kl_steps_add(steps, "stepped", first, stride, &element);
    kl_scope_flag(step, "is_packed", is_packed);
    kl_scope_set(step, "Stored", "%s",
                 element.dtype == KILN_BOOL ? "kiln_flag" : kl_dtype_spelling(element.dtype));
    return element;
}
