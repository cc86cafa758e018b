/* Writes the code for the functions that strides cannot express: take, roll, pad and their kin.
 * Each works out which element of its source is wanted, as a position in C order, and has the
 * source computed there. So the source needs no temporary. shifts.c has a faster way for most uses.
 *
 * A node learns its own coordinates from walks, which are arrays with strides but no memory. They
 * go through the views above the node as any array does, and the kernel asks them for an offset.
 * A position is always inside its source. Where there may be none, the source is in a branch. */
#include "expr/gather.h"

#include <string.h>

enum { DEEPEST_GATHER = 16 };

static const kl_variable origin = {NULL, KILN_INT64};

kl_variable kl_gather_integer(const kl_gather *at, int64_t value) {
    kl_element element;
    memcpy(&element, &value, sizeof value);
    return kl_steps_literal(at->steps, KILN_INT64, &element);
}

static kl_variable index_call(const kl_gather *at, const char *flag, kl_variable a, kl_variable b) {
    return kl_steps_call(at->steps, flag, NULL, KILN_INT64, KILN_INT64, 2, (kl_variable[]){a, b});
}

static kl_variable test(const kl_gather *at, const char *flag, kl_variable a, kl_variable b) {
    return kl_steps_call(at->steps, flag, NULL, a.dtype, KILN_BOOL, 2, (kl_variable[]){a, b});
}

kl_variable kl_gather_add(const kl_gather *at, kl_variable a, kl_variable b) {
    return !a.name ? b : !b.name ? a : kl_steps_apply(at->steps, KL_OP_ADD, a, b);
}

kl_variable kl_gather_measure(const kl_gather *at, kl_input_role role, int node, int axis,
                              int end) {
    return kl_steps_input(
        at->steps,
        (kl_input){.role = role, .node = node, .axis = axis, .end = end, .dtype = KILN_INT64});
}

kl_variable kl_gather_descend(const kl_gather *at, kl_variable position, int node, int axis,
                              int end) {
    if (!position.name || axis == end)
        return position;
    return kl_steps_apply(at->steps, KL_OP_MULTIPLY, position,
                          kl_gather_measure(at, KL_INPUT_LENGTH, node, axis, end));
}

kl_variable kl_gather_walk(const kl_gather *at, int node, int axis, int end) {
    if (axis == end)
        return origin;
    bool is_own = kl_gather_is_at_own_element(at);
    kl_input input =
        kl_input_at(at->place, is_own ? KL_INPUT_COUNTER : KL_INPUT_WALK, node, KILN_UINT8);
    input.axis = axis;
    input.end = end;
    kl_variable walk = kl_steps_input(at->steps, input);
    if (is_own)
        return (kl_variable){walk.name, KILN_INT64};
    kl_variable offset = kl_steps_offset(at->steps, walk, at->place.position);
    if (!input.chain && axis != KL_IN_SOURCE)
        return offset;
    input.role = KL_INPUT_START;
    input.dtype = KILN_INT64;
    return kl_gather_add(at, offset, kl_steps_input(at->steps, input));
}

kl_variable kl_gather_element(const kl_gather *at, int node, kl_variable position) {
    kl_place place = {.frame = node,
                      .position = position.name ? position : kl_gather_integer(at, 0),
                      .depth = at->place.depth};
    return kl_steps_element(at->steps, node, at->dtype, place);
}

kl_variable kl_gather_leading(const kl_gather *at, int node, kiln_dtype dtype) {
    kl_place place = at->place;
    if (at->values[at->self].trailing)
        place.chain = kl_steps_link(at->steps, KL_LINK_INDICES, at->self, place.chain);
    return kl_steps_element(at->steps, node, dtype, place);
}

/* The index that `picks` holds for `axis` of the source, or for -1 all of it. It is never outside.
 */
static kl_variable pick(const kl_gather *at, int picks, int axis) {
    kl_variable index = kl_gather_leading(at, picks, KILN_INT64);
    int first = axis < 0 ? 0 : axis, end = axis < 0 ? kl_gather_ndim(at, at->source) : axis + 1;
    kl_variable length = kl_gather_measure(at, KL_INPUT_LENGTH, at->source, first, end);
    if (at->node->setting == KL_TAKE_WRAP)
        return index_call(at, "wrap_around", index, length);
    if (at->node->setting == KL_TAKE_RAISE) {
        kl_input guard = {.role = KL_INPUT_GUARD,
                          .node = at->source,
                          .axis = first,
                          .end = end,
                          .dtype = KILN_UINT8};
        index = index_call(at, "count_from_start", index, length);
        kl_steps_check(at->steps, kl_steps_input(at->steps, guard), first, index);
    }
    return index_call(at, "confine", index, length);
}

/* A mask's flat indices count through all of its axes, so the last stands for the others. */
static kl_variable pick_by_mask(const kl_gather *at, const kl_node *part) {
    return part->axes[0] == part->setting - 1 ? kl_gather_leading(at, part->operands[0], KILN_INT64)
                                              : origin;
}

static kl_variable take(const kl_gather *at) {
    int ndim = kl_gather_ndim(at, at->source);
    if (!kl_node_is(at->node, KL_OP_SUBSCRIPT) && (at->node->axis_count < 0 || ndim <= 1))
        return kl_gather_element(at, at->source, pick(at, at->node->operands[1], -1));
    kl_index_list list;
    kl_list_indices(at->steps->lowering->tree, at->values, at->self, &list);
    kl_variable position = origin;
    int picked = 0;
    for (const kl_index *index = list.items; index < list.items + list.count; index++) {
        if (index->kind != KL_INDEX_ARRAY)
            continue;
        const kl_node *picks = &at->steps->lowering->tree->nodes[*index->nodes];
        kl_variable along = kl_node_is(picks, KL_OP_MASK_AXIS)
                                ? pick_by_mask(at, picks)
                                : pick(at, *index->nodes, index->axis);
        if (kl_gather_may_shift_take(at, &list))
            return kl_gather_shift_take(at, index->axis, along);
        position = kl_gather_add(at, position,
                                 kl_gather_descend(at, along, at->source, index->axis + 1, ndim));
        picked++;
    }
    if (picked < ndim)
        position = kl_gather_add(at, position, kl_gather_walk(at, at->self, KL_IN_SOURCE, 0));
    return kl_gather_element(at, at->source, position);
}

/* The coordinate in the source, which may be outside it. `node` has this node's shape. */
static kl_variable unshift(const kl_gather *at, int node, int axis, int end) {
    return kl_steps_apply(at->steps, KL_OP_SUBTRACT, kl_gather_walk(at, node, axis, end),
                          kl_gather_measure(at, KL_INPUT_SHIFT, at->self, axis, end));
}

/* Its walks are those of the source, so that several rolls of one array share them. */
static kl_variable roll(const kl_gather *at) {
    int ndim = kl_gather_ndim(at, at->source);
    bool is_flat = at->node->axis_count < 0;
    uint32_t rolled = at->values[at->self].axes;
    kl_variable position = origin;
    for (int axis = 0, end = 1; axis < ndim; axis = end++) {
        while (end < ndim && !(rolled >> axis & 1) && !(rolled >> end & 1))
            end++;
        kl_variable along =
            is_flat || rolled >> axis & 1
                ? index_call(at, "count_from_start", unshift(at, at->source, axis, end),
                             kl_gather_measure(at, KL_INPUT_LENGTH, at->source, axis, end))
                : kl_gather_walk(at, at->source, axis, end);
        position = kl_gather_add(at, kl_gather_descend(at, position, at->source, axis, end), along);
    }
    return kl_gather_element(at, at->source, position);
}

kl_variable kl_gather_choose(const kl_gather *at, kl_variable condition, kl_variable a,
                             kl_variable b) {
    return kl_steps_call(at->steps, "where", NULL, a.dtype, a.dtype, 3,
                         (kl_variable[]){condition, a, b});
}

/* What pads a place that is outside the source along `axis`. */
static kl_variable padding(const kl_gather *at, int axis, kl_variable along) {
    const int *sides = kl_pad_constants(at->node, axis);
    kl_variable before = kl_steps_element(at->steps, sides[0], at->dtype, at->place);
    if (sides[0] == sides[1])
        return before;
    kl_variable after = kl_steps_element(at->steps, sides[1], at->dtype, at->place);
    return kl_gather_choose(at, test(at, "less", along, kl_gather_integer(at, 0)), before, after);
}

static kl_variable element_if(const kl_gather *at, kl_variable condition, int node,
                              kl_variable position, kl_variable otherwise) {
    kl_variable chosen = kl_steps_open_branch(at->steps, condition, otherwise);
    kl_steps_close_branch(at->steps, chosen, kl_gather_element(at, node, position));
    return chosen;
}

static kl_variable pad(const kl_gather *at) {
    static const char *const extensions[] = {
        [KL_PAD_EDGE] = "confine", [KL_PAD_WRAP] = "wrap_around", [KL_PAD_REFLECT] = "reflect"};
    kl_variable position = origin, inside = origin, fill = origin;
    for (int axis = 0; axis < kl_gather_ndim(at, at->source); axis++) {
        kl_variable along = unshift(at, at->self, axis, axis + 1);
        kl_variable length = kl_gather_measure(at, KL_INPUT_LENGTH, at->source, axis, axis + 1);
        if (at->node->setting == KL_PAD_CONSTANT) {
            /* As in NumPy, the last axis has the corners. */
            kl_variable within = test(at, "is_within", along, length);
            kl_variable constant = padding(at, axis, along);
            fill = axis ? kl_gather_choose(at, within, fill, constant) : constant;
            inside = axis ? test(at, "logical_and", inside, within) : within;
        } else {
            along = index_call(at, extensions[at->node->setting], along, length);
        }
        position =
            kl_gather_add(at, kl_gather_descend(at, position, at->source, axis, axis + 1), along);
    }
    return inside.name ? element_if(at, inside, at->source, position, fill)
                       : kl_gather_element(at, at->source, position);
}

static kl_variable join(const kl_gather *at) {
    int ndim = kl_gather_ndim(at, at->self), axis = __builtin_ctz(at->values[at->self].axes);
    bool stacks = kl_node_is(at->node, KL_OP_STACK);
    kl_variable outer = kl_gather_walk(at, at->self, 0, axis),
                along = kl_gather_walk(at, at->self, axis, axis + 1);
    kl_variable inner = kl_gather_walk(at, at->self, axis + 1, ndim);
    kl_variable value = kl_steps_literal(at->steps, at->dtype, &(kl_element){{0}});
    for (int k = 0; k < at->node->item_count; k++) {
        int piece = at->node->items[k];
        int end = at->node->axis_count < 0 ? kl_gather_ndim(at, piece) : axis + 1;
        kl_variable length = stacks ? kl_gather_integer(at, 1)
                                    : kl_gather_measure(at, KL_INPUT_LENGTH, piece, axis, end);
        kl_variable row =
            stacks ? outer
                   : kl_gather_add(at, kl_gather_descend(at, outer, piece, axis, end), along);
        value = element_if(
            at, test(at, "is_within", along, length), piece,
            kl_gather_add(at, kl_gather_descend(at, row, at->self, axis + 1, ndim), inner), value);
        if (k + 1 < at->node->item_count)
            along = kl_steps_apply(at->steps, KL_OP_SUBTRACT, along, length);
    }
    return value;
}

/* Each piece is repeated along the new axis, which strides can do, and then one is chosen. */
static kl_variable stack(const kl_gather *at) {
    int axis = __builtin_ctz(at->values[at->self].axes);
    kl_variable along = kl_gather_walk(at, at->self, axis, axis + 1), chosen = origin;
    kl_place place = at->place;
    place.chain = kl_steps_link(at->steps, KL_LINK_STACK, at->self, place.chain);
    for (int k = 0; k < at->node->item_count; k++) {
        kl_variable element = kl_steps_element(at->steps, at->node->items[k], at->dtype, place);
        chosen = k ? kl_gather_choose(at, test(at, "equal", along, kl_gather_integer(at, k)),
                                      element, chosen)
                   : element;
    }
    return chosen;
}

static kl_variable coordinate(const kl_gather *at) {
    int mask = kl_node_mask(at->steps->lowering->tree, at->node), ndim = kl_gather_ndim(at, mask);
    int axis = kl_node_axis(at->node, 0, ndim);
    kl_variable along = kl_gather_leading(at, at->source, KILN_INT64);
    if (axis + 1 < ndim)
        along = kl_steps_apply(at->steps, KL_OP_FLOOR_DIVIDE, along,
                               kl_gather_measure(at, KL_INPUT_LENGTH, mask, axis + 1, ndim));
    if (axis > 0)
        along = kl_steps_apply(at->steps, KL_OP_REMAINDER, along,
                               kl_gather_measure(at, KL_INPUT_LENGTH, mask, axis, axis + 1));
    return along;
}

kl_variable kl_steps_gather(kl_steps *steps, int node, kl_place place) {
    const kl_lowering *lowering = steps->lowering;
    const kl_node *own = &lowering->tree->nodes[node];
    kl_gather at = {
        steps, lowering->values, own, node, own->operands[0], lowering->types[node].result, place};
    if (at.place.depth++ == DEEPEST_GATHER && steps->status == KILN_OK)
        steps->status =
            kl_node_refuse(lowering->tree, own, "%s is nested past the limit of %d levels",
                           own->function->names[0], DEEPEST_GATHER);
    switch (own->function - kl_functions) {
    case KL_OP_ARANGE:
        return kl_steps_convert(steps, kl_gather_walk(&at, node, 0, 1), at.dtype);
    case KL_OP_RESHAPE:
        return kl_gather_element(&at, at.source,
                                 kl_gather_walk(&at, node, 0, kl_gather_ndim(&at, node)));
    case KL_OP_ROLL:
        return kl_gather_may_shift_roll(&at) ? kl_gather_shift_roll(&at) : roll(&at);
    case KL_OP_PAD:
        return kl_gather_may_shift_pad(&at) ? kl_gather_shift_pad(&at) : pad(&at);
    case KL_OP_CONCATENATE:
        return kl_gather_may_shift_join(&at) ? kl_gather_shift_join(&at) : join(&at);
    case KL_OP_STACK:
        return own->item_count <= KL_FEW_PIECES ? stack(&at) : join(&at);
    case KL_OP_COORDINATE:
        return coordinate(&at);
    case KL_OP_MEDIAN:
    case KL_OP_QUANTILE:
        return kl_gather_quantile(&at);
    case KL_OP_EDGES:
    case KL_OP_HAS_BIN:
    case KL_OP_BIN:
        return kl_gather_by_edges(&at);
    case KL_OP_SEARCHSORTED:
        return kl_gather_search(&at);
    default:
        return take(&at);
    }
}
