/* Interval arithmetic on a subscript's formula, with one call's scalars and lengths filled in.
 *
 * A value is kept as slope * i plus a range of offsets, so z[3 * i + k] still shows which places
 * belong to which element. Sums and constant factors keep the slope; other operations first flatten
 * it into a plain range. The result may cover too much but never too little. Each step follows C's
 * integer types, and gives "unknown" where C could overflow. */
#include "plan/interval.h"

#include "base/dtype.h"
#include "base/scalar.h"

typedef __int128 wide;

static wide lesser(wide a, wide b) {
    return a < b ? a : b;
}

static wide greater(wide a, wide b) {
    return a > b ? a : b;
}

static wide magnitude(wide a) {
    return a < 0 ? -a : a;
}

static wide common_divisor(wide a, wide b) {
    while (b) {
        wide rest = a % b;
        a = b;
        b = rest;
    }
    return magnitude(a);
}

static kl_interval between(kiln_dtype dtype, wide least, wide most) {
    return (kl_interval){true, dtype, 0, least, most, least != most};
}

static kl_interval unknown(kiln_dtype dtype) {
    return (kl_interval){.dtype = dtype};
}

static bool is_unsigned(kiln_dtype dtype) {
    return kl_dtype_kind(dtype) == KL_KIND_UNSIGNED;
}

/* The range of a type, capped at 2^63 so that a product fits in 128 bits. */
static kl_interval all_of(kiln_dtype dtype) {
    wide count = (wide)1 << 8 * kiln_dtype_size(dtype);
    return is_unsigned(dtype) ? between(dtype, 0, lesser(count - 1, INT64_MAX))
                              : between(dtype, -count / 2, count / 2 - 1);
}

static kl_interval any_of(kiln_dtype dtype) {
    return dtype == KILN_UINT64 ? unknown(dtype) : all_of(dtype);
}

kl_interval kl_interval_flatten(kl_interval values, const kl_positions *elements) {
    wide first = values.slope * elements->first, last = values.slope * elements->last;
    values.least += lesser(first, last);
    values.most += greater(first, last);
    values.stride = common_divisor(values.stride, values.slope);
    values.slope = 0;
    return values;
}

kl_interval kl_interval_join(kl_interval a, kl_interval b) {
    a.known = a.known && b.known && a.slope == b.slope;
    a.stride = common_divisor(common_divisor(a.stride, b.stride), a.least - b.least);
    a.least = lesser(a.least, b.least);
    a.most = greater(a.most, b.most);
    return a;
}

/* Unknown unless the type holds every value as it is. */
static kl_interval convert(kl_interval values, kiln_dtype dtype, const kl_positions *elements) {
    const wide limit = (wide)1 << 63;
    if (!values.known || magnitude(values.slope) > limit || magnitude(values.least) > limit ||
        magnitude(values.most) > limit)
        return unknown(dtype);
    kl_interval flat = kl_interval_flatten(values, elements), room = all_of(dtype);
    values.dtype = dtype;
    return flat.least >= room.least && flat.most <= room.most ? values : unknown(dtype);
}

/* C's usual arithmetic conversions. */
static kiln_dtype common_type(kiln_dtype a, kiln_dtype b) {
    size_t size_a = kiln_dtype_size(a), size_b = kiln_dtype_size(b);
    if (size_a < sizeof(int32_t) && size_b < sizeof(int32_t))
        return KILN_INT32;
    return size_a > size_b || (size_a == size_b && is_unsigned(a)) ? a : b;
}

static bool is_constant(const kl_interval *values) {
    return values->known && !values->slope && values->least == values->most;
}

static kl_interval scale(kl_interval values, wide factor) {
    wide one = values.least * factor, other = values.most * factor;
    return (kl_interval){values.known,          values.dtype,
                         values.slope * factor, lesser(one, other),
                         greater(one, other),   values.stride * magnitude(factor)};
}

static kl_interval add(kl_interval a, kl_interval b) {
    return (kl_interval){a.known && b.known, a.dtype,         a.slope + b.slope,
                         a.least + b.least,  a.most + b.most, common_divisor(a.stride, b.stride)};
}

static kl_interval spanning(kiln_dtype dtype, wide a, wide b, wide c, wide d) {
    return between(dtype, lesser(lesser(a, b), lesser(c, d)),
                   greater(greater(a, b), greater(c, d)));
}

/* These take operands with no slope, and of the result's type. */
static kl_interval mask(kl_interval a, kl_interval b) {
    bool by_a = a.known && a.least >= 0, by_b = b.known && b.least >= 0;
    wide most = by_a && by_b ? lesser(a.most, b.most) : by_a ? a.most : b.most;
    return by_a || by_b ? between(a.dtype, 0, most) : unknown(a.dtype);
}

static kl_interval remainder_of(kl_interval a, kl_interval b) {
    if (!b.known || b.least < 1)
        return unknown(a.dtype);
    bool has_sign = a.known ? a.least < 0 : !is_unsigned(a.dtype);
    return between(a.dtype, has_sign ? 1 - b.most : 0,
                   a.known ? lesser(greater(a.most, 0), b.most - 1) : b.most - 1);
}

static kl_interval combine_flat(kl_term_kind kind, kl_interval a, kl_interval b) {
    if (kind == KL_TERM_AND)
        return mask(a, b);
    if (kind == KL_TERM_REMAINDER)
        return remainder_of(a, b);
    if (!a.known || !b.known || (kind == KL_TERM_DIVIDE && b.least < 1))
        return unknown(a.dtype);
    if (kind == KL_TERM_MIN)
        return between(a.dtype, lesser(a.least, b.least), lesser(a.most, b.most));
    if (kind == KL_TERM_MAX)
        return between(a.dtype, greater(a.least, b.least), greater(a.most, b.most));
    if (kind == KL_TERM_DIVIDE)
        return spanning(a.dtype, a.least / b.least, a.least / b.most, a.most / b.least,
                        a.most / b.most);
    return spanning(a.dtype, a.least * b.least, a.least * b.most, a.most * b.least,
                    a.most * b.most);
}

static kl_interval shift(kl_term_kind kind, kl_interval a, kl_interval by,
                         const kl_positions *elements) {
    a.dtype = common_type(a.dtype, KILN_INT32);
    if (!a.known || !is_constant(&by) || by.least < 0 ||
        by.least >= 8 * (wide)kiln_dtype_size(a.dtype))
        return unknown(a.dtype);
    if (kind == KL_TERM_SHIFT_LEFT)
        return convert(scale(a, (wide)1 << by.least), a.dtype, elements);
    a = kl_interval_flatten(a, elements);
    return between(a.dtype, a.least >> by.least, a.most >> by.least);
}

static kl_interval combine(kl_term_kind kind, kl_interval a, kl_interval b,
                           const kl_positions *elements) {
    if (kind == KL_TERM_SHIFT_LEFT || kind == KL_TERM_SHIFT_RIGHT)
        return shift(kind, a, b, elements);
    kiln_dtype dtype = common_type(a.dtype, b.dtype);
    a = convert(a, dtype, elements);
    b = convert(b, dtype, elements);
    kl_interval result;
    if (kind == KL_TERM_ADD || kind == KL_TERM_SUBTRACT)
        result = add(a, scale(b, kind == KL_TERM_ADD ? 1 : -1));
    else if (kind == KL_TERM_MULTIPLY && (is_constant(&a) || is_constant(&b)))
        result = is_constant(&a) ? scale(b, a.least) : scale(a, b.least);
    else
        result =
            combine_flat(kind, kl_interval_flatten(a, elements), kl_interval_flatten(b, elements));
    return convert(result, dtype, elements);
}

/* The values of a loop's counter, from its start, limit and step. They are unknown if the
 * comparison's conversions could change a value, or if the last step could wrap around. */
static kl_interval count(const kl_term *term, const kl_interval operands[3],
                         const kl_positions *elements) {
    kiln_dtype dtype = operands[0].dtype, compared = common_type(dtype, operands[1].dtype);
    kl_interval start = convert(operands[0], compared, elements);
    kl_interval limit = convert(operands[1], compared, elements);
    kl_interval step = kl_interval_flatten(operands[2], elements);
    if (!start.known || !limit.known || !step.known || step.least < 1)
        return unknown(dtype);
    if (start.slope != limit.slope) {
        start = kl_interval_flatten(start, elements);
        limit = kl_interval_flatten(limit, elements);
    }
    kl_interval values = start;
    values.stride = common_divisor(start.stride, is_constant(&step) ? step.least : 1);
    bool up = term->kind == KL_TERM_COUNT_UP;
    wide run = (up ? limit.most - start.least : start.most - limit.least) - !term->inclusive;
    run = greater(run, 0) / values.stride * values.stride;
    values.least = up ? start.least : start.most - run;
    values.most = values.least + run;
    kl_interval stepped = convert(add(values, scale(step, up ? 1 : -1)), dtype, elements);
    return convert(stepped, compared, elements).known ? convert(values, dtype, elements)
                                                      : unknown(dtype);
}

static kl_interval value_of(const kl_bound *bound) {
    if (!kl_dtype_is_integer(bound->dtype))
        return unknown(0);
    if (bound->kind != KL_BOUND_SCALAR)
        return any_of(bound->dtype);
    kiln_arg number = kl_scalar_load(bound->dtype, bound->value);
    wide value = number.kind == KILN_ARG_INT ? (wide)number.as.integer : (wide)number.as.natural;
    return value <= INT64_MAX ? between(bound->dtype, value, value) : unknown(bound->dtype);
}

static int64_t length_of(const kl_shape *shape, int axis) {
    return axis == KL_WHOLE ? kl_shape_size(shape) : axis < shape->ndim ? shape->lengths[axis] : 1;
}

static kl_interval leaf(const kl_term *term, const kl_positions *elements) {
    const kl_draft *draft = elements->draft;
    const kl_shape *shape = &elements->stage->shape;
    switch (term->kind) {
    case KL_TERM_NUMBER:
        return between(term->dtype, term->number, term->number);
    case KL_TERM_I:
        return (kl_interval){true, KILN_INT64, .slope = 1};
    case KL_TERM_J:
        return !kl_program_has_accumulator(draft->program)
                   ? unknown(0)
                   : between(KILN_INT64, 0, kl_max(draft->length - 1, 0));
    case KL_TERM_N:
        return between(KILN_INT64, elements->stage->n, elements->stage->n);
    case KL_TERM_COORD:
        return between(KILN_INT64, 0, kl_max(length_of(shape, term->axis) - 1, 0));
    case KL_TERM_TOTAL:
        if (!kl_dtype_is_integer(draft->variant.accumulator))
            return unknown(0);
        return elements->by_totals ? between(draft->variant.accumulator, elements->least_total,
                                             elements->most_total)
                                   : any_of(draft->variant.accumulator);
    case KL_TERM_VALUE:
        return value_of(&draft->bound[term->param]);
    default:
        shape = term->param == KL_WHOLE ? shape : &draft->bound[term->param].view.shape;
        return between(KILN_INT64, length_of(shape, term->axis), length_of(shape, term->axis));
    }
}

static kl_interval apply(const kl_term *term, const kl_interval *operands,
                         const kl_positions *elements) {
    int operand_count = kl_term_operands(term);
    for (int k = 0; k < operand_count; k++)
        if (!operands[k].dtype)
            return unknown(0);
    if (operand_count == 1) {
        kl_interval cast = convert(operands[0], term->dtype, elements);
        return cast.known ? cast : any_of(term->dtype);
    }
    return operand_count == 0   ? leaf(term, elements)
           : operand_count == 2 ? combine(term->kind, operands[0], operands[1], elements)
                                : count(term, operands, elements);
}

/* Leaves on the stack what the first `count` terms give, and says how many values that is. */
static int evaluate(const kl_formula *formula, int count, const kl_positions *elements,
                    kl_interval stack[KL_MAX_TERMS]) {
    int top = 0;
    stack[0] = unknown(0);
    for (int k = 0; k < count; k++, top++) {
        top -= kl_term_operands(&formula->terms[k]);
        stack[top] = apply(&formula->terms[k], &stack[top], elements);
    }
    return top;
}

kl_interval kl_interval_of(const kl_formula *formula, const kl_positions *elements) {
    kl_interval stack[KL_MAX_TERMS];
    evaluate(formula, formula ? formula->count : 0, elements, stack);
    return stack[0];
}

bool kl_term_wraps_once(const kl_formula *formula, int term, const kl_positions *elements) {
    kl_interval stack[KL_MAX_TERMS];
    int top = evaluate(formula, term, elements, stack);
    if (top < 2)
        return false;
    kl_interval sum = kl_interval_flatten(stack[top - 2], elements);
    kl_interval period = kl_interval_flatten(stack[top - 1], elements);
    return sum.known && period.known && sum.least >= 0 && sum.most < 2 * period.least;
}

bool kl_formula_is_tame(const kl_formula *formula, const kl_draft *draft) {
    bool stack[KL_MAX_TERMS + 2] = {false};
    for (int k = 0, top = 0; formula && k < formula->count; k++, top++) {
        const kl_term *term = &formula->terms[k];
        int operands = kl_term_operands(term);
        top -= operands;
        bool *tame = &stack[top];
        if (term->kind == KL_TERM_VALUE) {
            const kl_bound *bound = &draft->bound[term->param];
            if (!kl_dtype_is_integer(bound->dtype))
                return false;
            *tame = bound->kind == KL_BOUND_SCALAR || bound->size <= sizeof(int16_t);
        } else if (term->kind == KL_TERM_TOTAL) {
            /* Only a GPU has a pack of totals at hand before it runs `post`. */
            kiln_dtype dtype = draft->variant.accumulator;
            if (!kl_dtype_is_integer(dtype) || kiln_dtype_size(dtype) < sizeof(int32_t) ||
                kl_queue_device(draft->request->queue)->dialect != KL_DIALECT_CUDA)
                return false;
            *tame = true;
        } else if (term->kind == KL_TERM_CAST) {
            *tame |= kiln_dtype_size(term->dtype) <= sizeof(int16_t);
        } else if (term->kind == KL_TERM_AND) {
            *tame |= tame[1];
        } else {
            *tame = !operands || (tame[0] && tame[1] && (operands == 2 || tame[2]));
        }
    }
    return stack[0];
}
