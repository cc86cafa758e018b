#include "sorting.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

kiln_kernel *sort_kernel(const char *signature, const char *type, const char *key,
                         const kiln_kernel_options *options) {
    kiln_kernel *kernel;
    assert_ok(kiln_sort(signature, type, key, options, &kernel));
    return keep_kernel(kernel);
}

static const char *const pattern_names[PATTERN_COUNT] = {
    "any bits", "ties",     "edges",     "rising",    "falling",
    "constant", "low byte", "high byte", "odd bytes", "one outlier"};

static uint64_t edge_bits(kiln_dtype dtype, uint64_t *random) {
    uint64_t sign = UINT64_C(1) << (8 * kiln_dtype_size(dtype) - 1);
    uint64_t infinity = dtype == KILN_FLOAT16    ? 0x7c00
                        : dtype == KILN_BFLOAT16 ? 0x7f80
                        : dtype == KILN_FLOAT32  ? 0x7f800000
                                                 : UINT64_C(0x7ff) << 52;
    const uint64_t magnitudes[] = {0, 1, infinity - 1, infinity, infinity + 1, sign - 1};
    return magnitudes[test_random_below(random, COUNT(magnitudes))] | (test_random(random) & sign);
}

/* Only the dtype's low bytes are used. */
static uint64_t key_bits(kiln_dtype dtype, key_pattern pattern, int64_t index, int64_t count) {
    static uint64_t random = 13;
    const uint64_t usual = 0x3132333435363738, any = test_random(&random);
    const size_t width = 8 * kiln_dtype_size(dtype);
    uint64_t few = any % 7;
    /* Without the top two bits, every dtype is positive and finite, and rises with its bits. */
    long double step = ldexpl(1, (int)width - 2) / count;
    switch (pattern) {
    case TIES:
        return test_random(&few);
    case EDGES:
        return edge_bits(dtype, &random);
    case RISING:
        return (uint64_t)(step * index);
    case FALLING:
        return (uint64_t)(step * (count - 1 - index));
    case CONSTANT:
        return usual;
    case LOW_BYTE:
        return usual ^ (any & 0xff);
    case HIGH_BYTE:
        return usual ^ any << (width - 8);
    case ODD_BYTES:
        return usual ^ (any & 0xff00ff00ff00ff00);
    case ONE_OUTLIER:
        return index == count - 2 ? ~usual : usual;
    default:
        return any;
    }
}

keys make_keys(kiln_dtype dtype, key_pattern pattern, int ndim, const int64_t *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < ndim; axis++)
        count *= shape[axis];
    size_t size = kiln_dtype_size(dtype);
    char *bytes = allocate(count, size);
    for (int64_t k = 0; k < count; k++) {
        uint64_t bits = key_bits(dtype, pattern, k, count) & (dtype == KILN_BOOL ? 1 : UINT64_MAX);
        memcpy(bytes + (size_t)k * size, &bits, size);
    }
    keys made = {test_array(dtype, ndim, shape, bytes), pattern};
    free(bytes);
    return made;
}

typedef struct entry {
    long double key; /* negated for a descending sort */
    int64_t along;
} entry;

static int compare_entries(const void *left, const void *right) {
    const entry *a = left, *b = right;
    bool a_is_nan = isnan(a->key), b_is_nan = isnan(b->key);
    if (a_is_nan != b_is_nan)
        return a_is_nan ? 1 : -1;
    if (!a_is_nan && a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->along > b->along) - (a->along < b->along);
}

/* The input is `outer` x `length` x `inner`, and the outputs have `kept` for `length`. */
typedef struct extents {
    int64_t outer, length, inner, kept;
    int ndim;
    int64_t shape[KILN_MAX_DIMS]; /* of the outputs */
} extents;

static extents extents_of(const kiln_array *x, const kiln_call *call) {
    extents of = {1, kiln_array_size(x), 1, .ndim = 1};
    int64_t along = 0;
    if (call->axes) {
        of.ndim = kiln_array_ndim(x);
        along = (call->axes[0] + of.ndim) % of.ndim;
        of.length = kiln_array_shape(x)[along];
        for (int axis = 0; axis < of.ndim; axis++) {
            of.shape[axis] = kiln_array_shape(x)[axis];
            if (axis != along)
                *(axis < along ? &of.outer : &of.inner) *= of.shape[axis];
        }
    }
    of.kept = of.shape[along] = call->limit && *call->limit < of.length ? *call->limit : of.length;
    return of;
}

enum { KEY, GATHERED, ALONG_AXIS, INDEX, RANK, OUTPUT_COUNT };

static kiln_kernel *kernel_for(sort_case how) {
    static kiln_kernel *kernels[2][2];
    kiln_kernel **kernel = &kernels[how.descending][how.with_post];
    uint64_t flags = how.descending ? KILN_SORT_DESCENDING : 0;
    if (!*kernel && how.with_post)
        *kernel = SORT("const T *x", "T", "x[i]", .flags = flags,
                       .outputs = "T &key, T &gathered, int64 &along, int64 &index, int64 &place",
                       .post = "key = a; gathered = x[i]; along = j; index = i; place = rank");
    else if (!*kernel)
        *kernel = SORT("const T *x", "T", "x[i]", .flags = flags);
    return *kernel;
}

static void check_row(const snapshot *x, const snapshot *got, const extents *of, sort_case how,
                      int64_t row) {
    int64_t outer = row / of->inner, inner = row % of->inner;
    int64_t first = outer * of->length * of->inner + inner;
    entry *entries = allocate(of->length, sizeof *entries);
    for (int64_t j = 0; j < of->length; j++) {
        long double key = value_at(x, first + j * of->inner);
        entries[j] = (entry){how.descending ? -key : key, j};
    }
    qsort(entries, (size_t)of->length, sizeof *entries, compare_entries);
    for (int64_t rank = 0; rank < of->kept; rank++) {
        int64_t j = entries[rank].along, i = first + j * of->inner;
        int64_t place = (outer * of->kept + rank) * of->inner + inner;
        expect_element("key", &got[KEY], place, x, i);
        if (!how.with_post)
            continue;
        expect_number("j", place, (int64_t)bits_at(&got[ALONG_AXIS], place), j);
        expect_number("i", place, (int64_t)bits_at(&got[INDEX], place), i);
        expect_number("rank", place, (int64_t)bits_at(&got[RANK], place), rank);
        expect_element("gathered", &got[GATHERED], place, x, i);
    }
    free(entries);
}

void check_sort(keys x, sort_case how) {
    const kiln_call *call = how.call ? how.call : WITH();
    extents of = extents_of(x.array, call);
    name_case(x.array, "%s, %s, %s%s, first %" PRId64 " of %" PRId64 " along %s %" PRId64,
              pattern_names[x.pattern], how.descending ? "descending" : "ascending",
              how.with_post ? "with post" : "keys only", how.into ? ", into a given array" : "",
              of.kept, of.length, call->axes ? "axis" : "the flat axis",
              call->axes ? call->axes[0] : 0);
    snapshot before = snapshot_of(x.array), got[OUTPUT_COUNT];

    size_t count = how.with_post ? OUTPUT_COUNT : 1;
    kiln_array *outputs[OUTPUT_COUNT] = {how.into};
    kiln_arg args[1 + OUTPUT_COUNT] = {KILN_ARG(x.array)};
    for (size_t k = 0; k < count; k++)
        args[1 + k] = outputs[k] ? KILN_ARG(outputs[k]) : KILN_NEW(&outputs[k]);
    expect_case_ok(waited(run(kernel_for(how), how.call, 1 + count, args)));
    for (size_t k = 0; k < count; k++) {
        expect_case_shape(outputs[k], of.ndim, of.shape);
        got[k] = outputs[k] == how.into ? snapshot_of(outputs[k]) : snapshot_taking(outputs[k]);
    }

    for (int64_t row = 0; row < of.outer * of.inner; row++)
        check_row(&before, got, &of, how, row);
    for (size_t k = 0; k < count; k++)
        free(got[k].bytes);
    free(before.bytes);
}
