#include "model.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Keeps an offset of 0 aligned for any dtype. */
enum { MARGIN = 64 };

int rounds(int usual) {
    const char *factor = getenv("KILN_TEST_ROUNDS");
    return factor && *factor ? (int)(usual * strtod(factor, NULL)) : usual;
}

static bool one_in(uint64_t *random, int64_t odds) {
    return test_random_below(random, odds) == 0;
}

static int64_t random_length(uint64_t *random, int64_t most) {
    int64_t power = INT64_C(1) << test_random_below(random, 64 - __builtin_clzll((uint64_t)most));
    if (one_in(random, 3))
        return 1 + test_random_below(random, power);
    if (power > 1 && one_in(random, 2))
        power += test_random_below(random, 3) - 1;
    return power < most ? power : most;
}

static void shuffle(uint64_t *random, int64_t *items, int count) {
    for (; count > 1; count--) {
        int64_t *other = &items[test_random_below(random, count)];
        int64_t last = items[count - 1];
        items[count - 1] = *other;
        *other = last;
    }
}

layout random_shape(uint64_t *random, int64_t most_elements) {
    static const int ranks[] = {0, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4, MOST_AXES};
    layout shape = {.ndim = ranks[test_random_below(random, COUNT(ranks))]};
    for (int axis = 0; axis < shape.ndim; axis++) {
        shape.shape[axis] = random_length(random, most_elements);
        most_elements /= shape.shape[axis];
    }
    if (one_in(random, 25))
        shape.shape[0] = 0;
    shuffle(random, shape.shape, shape.ndim);
    return shape;
}

layout shape_of(int ndim, const int64_t *shape) {
    layout made = {.ndim = ndim};
    memcpy(made.shape, shape, ndim * sizeof *shape);
    return made;
}

layout dense_layout(layout shape, int64_t offset) {
    int64_t stride = 1;
    for (int axis = shape.ndim - 1; axis >= 0; axis--) {
        shape.strides[axis] = stride;
        stride *= shape.shape[axis] ? shape.shape[axis] : 1;
    }
    shape.offset = MARGIN + offset;
    shape.reach = shape.offset + stride + MARGIN;
    return shape;
}

layout random_layout(uint64_t *random, layout shape) {
    shape = dense_layout(shape, one_in(random, 2) ? test_random_below(random, 17) : 0);
    if (one_in(random, 3))
        return shape;
    int64_t order[MOST_AXES] = {0, 1, 2, 3, 4};
    if (one_in(random, 2))
        shuffle(random, order, shape.ndim);
    int64_t stride = one_in(random, 5) ? 2 : 1;
    int64_t start = shape.offset;
    for (int k = shape.ndim - 1; k >= 0; k--) {
        int64_t length = shape.shape[order[k]] ? shape.shape[order[k]] : 1;
        bool reversed = one_in(random, 5);
        shape.strides[order[k]] = reversed ? -stride : stride;
        shape.offset += reversed ? (length - 1) * stride : 0;
        stride *= length + (one_in(random, 4) ? 1 + test_random_below(random, 4) : 0);
    }
    shape.reach = start + stride + MARGIN;
    return shape;
}

layout random_broadcast_layout(uint64_t *random, layout shape) {
    if (!one_in(random, 3))
        return random_layout(random, shape);
    int missing = (int)test_random_below(random, shape.ndim + 1);
    shape = shape_of(shape.ndim - missing, shape.shape + missing);
    for (int axis = 0; axis < shape.ndim; axis++)
        shape.shape[axis] = one_in(random, 3) ? 1 : shape.shape[axis];
    shape = random_layout(random, shape);
    for (int axis = 0; axis < shape.ndim; axis++)
        shape.strides[axis] *= !one_in(random, 5);
    return shape;
}

int64_t layout_size(const layout *of) {
    int64_t size = 1;
    for (int axis = 0; axis < of->ndim; axis++)
        size *= of->shape[axis];
    return size;
}

int64_t *layout_places(const layout *of, const layout *shape) {
    int64_t *places = allocate(layout_size(shape), sizeof *places);
    int64_t filled = layout_size(shape) > 0;
    places[0] = of->offset;
    for (int back = 1; back <= shape->ndim; back++) {
        int axis = of->ndim - back;
        int64_t stride = axis >= 0 && of->shape[axis] != 1 ? of->strides[axis] : 0;
        int64_t block = filled;
        for (; filled < block * shape->shape[shape->ndim - back]; filled++)
            places[filled] = places[filled - block] + stride;
    }
    return places;
}

void layout_print(const char *name, const layout *of) {
    print_error("%s: offset %" PRId64 ", length:stride", name, of->offset - MARGIN);
    for (int axis = 0; axis < of->ndim; axis++)
        print_error(" %" PRId64 ":%" PRId64, of->shape[axis], of->strides[axis]);
    print_error("\n");
}

static char *encode(kiln_dtype dtype, const int64_t *values, int64_t count) {
    char *elements = allocate(count, kiln_dtype_size(dtype));
    for (int64_t k = 0; k < count; k++)
        store_number(dtype, elements, k, values[k]);
    return elements;
}

model model_make(uint64_t *random, kiln_dtype dtype, int64_t count) {
    model made = {.values = allocate(count, sizeof *made.values)};
    for (int64_t k = 0; k < count; k++)
        made.values[k] = (int64_t)(test_random(random) % 32);
    char *elements = encode(dtype, made.values, count);
    assert_ok(kiln_array_from_host(test_queue(), dtype, 1, &count, elements, &made.memory));
    free(elements);
    return made;
}

kiln_array *model_view(const model *of, const layout *as) {
    kiln_array *view;
    assert_ok(kiln_array_view(of->memory, as->ndim, as->shape, as->strides, as->offset, &view));
    return view;
}

bool model_holds(const model *of) {
    kiln_dtype dtype = kiln_array_dtype(of->memory);
    size_t size = kiln_dtype_size(dtype);
    int64_t count = kiln_array_size(of->memory);
    const char *held = on_host(of->memory);
    char *wanted = encode(dtype, of->values, count);
    bool same = !memcmp(held, wanted, count * size);
    int64_t k = 0;
    while (!same && !memcmp(held + k * size, wanted + k * size, size))
        k++;
    if (!same)
        print_error("the %s at offset %" PRId64 " is not %" PRId64 "\n", kiln_dtype_name(dtype),
                    k - MARGIN, of->values[k]);
    free(wanted);
    return same;
}

void model_free(model *of) {
    kiln_array_free(of->memory);
    free(of->values);
}
