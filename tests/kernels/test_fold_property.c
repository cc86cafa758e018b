/* Reductions and scans over many layouts and sizes, against a plain loop. */
#include "model.h"

#include <stdlib.h>

typedef enum fold { SUM, WEIGHTED_SUM, CUMSUM, HASH, SEGMENTED_HASH, FOLD_COUNT } fold;

/* A step is v -> times * v + plus. Steps compose associatively, and do not commute. */
#define HASH_SCAN(...)                                                                             \
    SCAN("T *x", "step", "step{2 * unsigned(x[i]) + 3, unsigned(x[i])}",                           \
         "step{a.times * b.times, a.plus * b.times + b.plus}", "step{1, 0}",                       \
         .preamble = "struct step { unsigned times, plus; };", .outputs = "uint32_t &z",           \
         .post = "z = a.plus ^ before.plus >> 3", __VA_ARGS__)

static kiln_kernel *kernel_for(fold which) {
    static kiln_kernel *kernels[FOLD_COUNT];
    if (!kernels[SUM]) {
        kernels[SUM] = REDUCTION("T *x", "uint32_t", "x[i]", "a + b", "0", );
        kernels[WEIGHTED_SUM] = REDUCTION("T *x", "int64_t", "x[i] * (j % 5) + i % 3", "a + b", "0",
                                          .outputs = "uint32_t *z", .post = "z[i] += a + n + i");
        kernels[CUMSUM] = SCAN("T *x", "uint32_t", "x[i]", "a + b", "0", );
        kernels[HASH] = HASH_SCAN();
        kernels[SEGMENTED_HASH] = HASH_SCAN(.segment = "x[i] == 0 && i % 64 < 2");
    }
    return kernels[which];
}

typedef struct trial {
    fold fold;
    kiln_dtype dtype;
    layout x, z;
    unsigned along; /* a bit for each axis */
    bool whole;     /* the call names no axes */
    bool keepdims;
} trial;

/* The shape of the axes that are not folded, with a 1 for each other if `keep`. */
static layout lines_of(const trial *t, bool keep) {
    layout shape = {0};
    for (int axis = 0; axis < t->x.ndim; axis++)
        if (keep || !(t->along >> axis & 1))
            shape.shape[shape.ndim++] = t->along >> axis & 1 ? 1 : t->x.shape[axis];
    return shape;
}

static void predict(const trial *t, const model *x, const model *z) {
    layout lines = dense_layout(lines_of(t, true), 0);
    lines.offset = 0;
    int64_t *line_at = layout_places(&lines, &t->x);
    int64_t *x_at = layout_places(&t->x, &t->x);
    int64_t *z_at = layout_places(&t->z, &t->z);
    struct {
        uint32_t total, count;
    } *folded = allocate(layout_size(&lines), sizeof *folded);
    for (int64_t i = 0, n = layout_size(&t->x); i < n; i++) {
        uint32_t value = (uint32_t)x->values[x_at[i]];
        uint32_t *total = &folded[line_at[i]].total;
        uint32_t j = folded[line_at[i]].count++;
        uint32_t before = t->fold == SEGMENTED_HASH && value == 0 && i % 64 < 2 ? 0 : *total;
        if (t->fold >= HASH)
            *total = before * (2 * value + 3) + value;
        else
            *total += t->fold == WEIGHTED_SUM ? value * (j % 5) + i % 3 : value;
        if (t->fold >= CUMSUM)
            z->values[z_at[i]] = t->fold == CUMSUM ? *total : *total ^ before >> 3;
    }
    for (int64_t i = 0; t->fold < CUMSUM && i < layout_size(&lines); i++) {
        int64_t *result = &z->values[z_at[i]];
        *result = folded[i].total + (t->fold == SUM ? 0 : *result + folded[i].count + i);
    }
    free(folded);
    free(line_at);
    free(x_at);
    free(z_at);
}

static void check(uint64_t *random, const trial *t) {
    int64_t axes[MOST_AXES];
    kiln_call call = *WITH(.axes = t->whole ? NULL : axes);
    call.flags = t->keepdims ? KILN_CALL_KEEPDIMS : 0;
    for (int axis = 0; axis < t->x.ndim && !t->whole; axis++)
        if (t->along >> axis & 1)
            axes[call.axis_count++] = axis;
    model x = model_make(random, t->dtype, t->x.reach);
    model z = model_make(random, KILN_UINT32, t->z.reach);
    kiln_array *x_view = model_view(&x, &t->x);
    kiln_array *z_view = model_view(&z, &t->z);
    predict(t, &x, &z);
    kiln_status status = CALL(kernel_for(t->fold), &call, x_view, z_view);
    bool right = status == KILN_OK && model_holds(&z);
    if (!right) {
        print_error("fold %d of %s, axes 0x%x\n", t->fold, kiln_dtype_name(t->dtype), t->along);
        layout_print("x", &t->x);
        layout_print("z", &t->z);
    }
    kiln_array_free(x_view);
    kiln_array_free(z_view);
    model_free(&x);
    model_free(&z);
    assert_ok(status);
    assert_true(right);
}

static void check_random(uint64_t seed, fold which) {
    static const kiln_dtype dtypes[] = {KILN_UINT8, KILN_FLOAT16, KILN_INT32, KILN_FLOAT64};
    uint64_t random = seed;
    trial t = {.fold = which, .dtype = dtypes[test_random_below(&random, COUNT(dtypes))]};
    t.x = random_broadcast_layout(&random, random_shape(&random, 300000));
    t.whole = !t.x.ndim || test_random_below(&random, 4) == 0;
    if (t.whole)
        t.along = ~0U;
    else if (which < CUMSUM)
        t.along = (unsigned)test_random_below(&random, 1 << t.x.ndim);
    else
        t.along = 1U << test_random_below(&random, t.x.ndim);
    t.keepdims = which < CUMSUM && test_random_below(&random, 2);
    t.z = random_layout(&random, which < CUMSUM ? lines_of(&t, t.keepdims) : t.x);
    check(&random, &t);
}

static void reductions_of_random_layouts(void **state) {
    (void)state;
    for (int round = 0; round < rounds(24); round++)
        check_random(1000 + round, round % 2 ? SUM : WEIGHTED_SUM);
}

static void scans_of_random_layouts(void **state) {
    (void)state;
    for (int round = 0; round < rounds(24); round++)
        check_random(5000 + round, CUMSUM + round % 3);
}

/* Folds the middle axis of a dense array. */
static void check_dense(fold which, kiln_dtype dtype, layout shape, int64_t offset) {
    uint64_t random = (uint64_t)layout_size(&shape);
    trial t = {which, dtype, dense_layout(shape, offset), .along = 2};
    t.z = dense_layout(which < CUMSUM ? lines_of(&t, false) : shape, offset);
    check(&random, &t);
}

static void check_boundaries(fold which, kiln_dtype dtype) {
    for (int64_t power = 2; power <= (test_on_gpu() ? 1 << 22 : 1 << 18); power *= 2)
        for (int64_t n = power - 1; n <= power + 1; n++)
            check_dense(which, dtype, shape_of(KILN_SHAPE(1, n, 1)), n == power + 1 ? n % 7 : 0);
}

/* On a GPU a scan's tile is an odd number of elements for each of 512 threads, and tiles look back
 * in groups of 32. */
static void check_odd_tiles(fold which, kiln_dtype dtype) {
    static const int64_t stretches[] = {3, 7, 15, INT64_C(2) * 7, INT64_C(32) * 7, INT64_C(33) * 7};
    for (size_t k = 0; k < COUNT(stretches); k++)
        for (int64_t n = 512 * stretches[k] - 1; n <= 512 * stretches[k] + 1; n++)
            check_dense(which, dtype, shape_of(KILN_SHAPE(1, n, 1)), 0);
}

static void check_rows_and_columns(fold which, kiln_dtype dtype) {
    static const int64_t lengths[] = {2, 3, 4, 31, 64, 257, 2048, 2052, 8193, 70000};
    static const int64_t counts[] = {2, 5, 32, 132, 1027, 40000, 2051};
    int64_t most = test_on_gpu() ? 10000000 : 300000;
    for (size_t k = 0; k < COUNT(lengths) * COUNT(counts); k++) {
        int64_t length = lengths[k / COUNT(counts)];
        int64_t count = counts[k % COUNT(counts)];
        if (length * count > most)
            continue;
        check_dense(which, dtype, shape_of(KILN_SHAPE(count, length, 1)), 0);
        check_dense(which, dtype, shape_of(KILN_SHAPE(k % 4 ? 1 : 3, length, count)), 0);
    }
}

static void reductions_around_tile_boundaries(void **state) {
    (void)state;
    check_boundaries(SUM, KILN_UINT8);
    check_boundaries(WEIGHTED_SUM, KILN_INT32);
}

static void scans_around_tile_boundaries(void **state) {
    (void)state;
    check_boundaries(CUMSUM, KILN_INT32);
    check_boundaries(HASH, KILN_UINT8);
    check_boundaries(SEGMENTED_HASH, KILN_INT32);
    check_odd_tiles(CUMSUM, KILN_INT32);
    check_odd_tiles(HASH, KILN_UINT8);
}

static void reductions_of_rows_and_columns(void **state) {
    (void)state;
    check_rows_and_columns(SUM, KILN_FLOAT32);
    check_rows_and_columns(WEIGHTED_SUM, KILN_UINT8);
}

static void scans_of_rows_and_columns(void **state) {
    (void)state;
    check_rows_and_columns(CUMSUM, KILN_FLOAT32);
    check_rows_and_columns(SEGMENTED_HASH, KILN_UINT8);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reductions_of_random_layouts),
        cmocka_unit_test(scans_of_random_layouts),
        cmocka_unit_test(reductions_around_tile_boundaries),
        cmocka_unit_test(scans_around_tile_boundaries),
        cmocka_unit_test(reductions_of_rows_and_columns),
        cmocka_unit_test(scans_of_rows_and_columns),
    };
    return run_suite(tests, argc, argv);
}
