/* Writes the code for a histogram's edges, and for the bin of a value among them.
 *
 * Even edges are computed where they are needed, with the roundings of NumPy's linspace. A value's
 * bin is guessed by a division, and then corrected against the edges on each side of the guess. */
#include "expr/gather.h"

typedef struct spacing {
    kl_variable bins;
    kl_variable low, high, width; /* in the dtype that the edges are computed in */
} spacing;

static kl_variable setting(const kl_gather *at, int node, kiln_dtype dtype) {
    return kl_steps_element(at->steps, node, dtype, at->place);
}

static kl_variable call(const kl_gather *at, const char *name, kiln_dtype result, int count,
                        const kl_variable *operands) {
    return kl_steps_call(at->steps, name, NULL, operands[0].dtype, result, count, operands);
}

static spacing find_spacing(const kl_gather *at) {
    kl_steps *steps = at->steps;
    kiln_dtype dtype = at->node->setting ? KILN_FLOAT64 : at->dtype;
    kl_variable range[2];
    for (int k = 0; k < 2; k++)
        range[k] = setting(at, at->node->items[k], dtype);
    spacing even = {.bins = setting(at, at->node->operands[1], KILN_INT32)};
    even.low = call(at, "first_edge", dtype, 2, range);
    even.high = call(at, "last_edge", dtype, 2, range);
    kl_variable span = kl_steps_apply(steps, KL_OP_SUBTRACT, even.high, even.low);
    even.width =
        kl_steps_apply(steps, KL_OP_DIVIDE, span, kl_steps_convert(steps, even.bins, dtype));
    return even;
}

static kl_variable start_of_bin(const kl_gather *at, const spacing *even, kl_variable bin) {
    kl_steps *steps = at->steps;
    kl_variable offset = kl_steps_apply(steps, KL_OP_MULTIPLY,
                                        kl_steps_convert(steps, bin, even->low.dtype), even->width);
    return kl_steps_convert(steps, kl_steps_apply(steps, KL_OP_ADD, offset, even->low), at->dtype);
}

static kl_variable even_edge(const kl_gather *at) {
    spacing even = find_spacing(at);
    kl_variable terms[3], pair[] = {even.bins, even.bins};
    pair[0] = kl_steps_convert(at->steps, kl_gather_walk(at, at->self, 0, 1), KILN_INT32);
    terms[0] = call(at, "equal", KILN_BOOL, 2, pair);
    terms[1] = kl_steps_convert(at->steps, even.high, at->dtype);
    terms[2] = start_of_bin(at, &even, pair[0]);
    return kl_steps_call(at->steps, "where", NULL, at->dtype, at->dtype, 3, terms);
}

static kl_variable even_bin(const kl_gather *at, kl_variable value) {
    spacing even = find_spacing(at);
    kl_variable terms[5] = {value, [3] = even.bins};
    terms[1] = kl_steps_convert(at->steps, even.low, kl_dtype_in_code(at->dtype));
    terms[2] = kl_steps_convert(at->steps, even.width, kl_dtype_in_code(at->dtype));
    kl_variable guess = terms[4] = call(at, "guess_bin", KILN_INT32, 4, terms);
    terms[1] = start_of_bin(at, &even, guess);
    terms[2] = start_of_bin(at, &even, kl_steps_name(at->steps, KILN_INT32, "%s + 1", guess.name));
    return call(at, "correct_bin", KILN_INT32, 5, terms);
}

static kl_variable is_in_even_range(const kl_gather *at, kl_variable value) {
    spacing even = find_spacing(at);
    kl_variable terms[3] = {value};
    terms[1] = kl_steps_convert(at->steps, even.low, at->dtype);
    terms[2] = kl_steps_convert(at->steps, even.high, at->dtype);
    return call(at, "has_bin", KILN_BOOL, 3, terms);
}

static kl_variable last_of_edges(const kl_gather *at) {
    kl_variable count = kl_gather_measure(at, KL_INPUT_LENGTH, at->node->operands[1], 0, 1);
    return kl_gather_add(at, count, kl_gather_integer(at, -1));
}

/* The last bin holds its upper edge too. */
static kl_variable given_bin(const kl_gather *at, kl_variable value) {
    kl_variable above = kl_gather_place_among(at, at->node->operands[1], value, KL_SIDE_RIGHT);
    above = kl_steps_apply(at->steps, KL_OP_MINIMUM, above, last_of_edges(at));
    return kl_steps_convert(at->steps, kl_gather_add(at, above, kl_gather_integer(at, -1)),
                            KILN_INT32);
}

static kl_variable is_in_given_range(const kl_gather *at, kl_variable value) {
    kl_variable terms[3] = {value};
    terms[1] = kl_gather_element(at, at->node->operands[1], kl_gather_integer(at, 0));
    terms[2] = kl_gather_element(at, at->node->operands[1], last_of_edges(at));
    return call(at, "has_bin", KILN_BOOL, 3, terms);
}

kl_variable kl_gather_by_edges(const kl_gather *wanted) {
    kl_gather at = *wanted;
    kl_typing type = at.steps->lowering->types[at.self];
    bool is_even = at.values[at.node->operands[1]].number.kind != KL_KIND_NONE;
    at.dtype = type.loop;
    if (kl_node_is(at.node, KL_OP_EDGES))
        return is_even ? even_edge(&at) : kl_gather_leading(&at, at.node->operands[1], type.result);
    kl_variable value = kl_gather_leading(&at, at.source, at.dtype);
    if (kl_node_is(at.node, KL_OP_BIN))
        return is_even ? even_bin(&at, value) : given_bin(&at, value);
    return is_even ? is_in_even_range(&at, value) : is_in_given_range(&at, value);
}
