/* Selections, held to a plain loop. */
#include "snapshot.h"

#include <stdlib.h>

#define SELECT(signature, where, ...) select_kernel(signature, where, OPTIONS(__VA_ARGS__))

static kiln_kernel *select_kernel(const char *signature, const char *where,
                                  const kiln_kernel_options *options) {
    kiln_kernel *kernel;
    assert_ok(kiln_select(signature, where, options, &kernel));
    return keep_kernel(kernel);
}

static kiln_kernel *indices_below(void) {
    static kiln_kernel *kernel;
    return kernel = kernel ? kernel : SELECT("const T *x, int bound", "x[i] < bound", );
}

static kiln_kernel *values_below(void) {
    static kiln_kernel *kernel;
    return kernel = kernel ? kernel
                           : SELECT("const T *x, int bound", "x[i] < bound", .outputs = "T &kept",
                                    .post = "kept = x[i]");
}

/* Whole numbers below 100, so that a bound is the percentage that is kept. */
static kiln_array *percentiles(kiln_dtype dtype, int64_t count) {
    static uint64_t seed = 13;
    void *values = allocate(count, kiln_dtype_size(dtype));
    for (int64_t k = 0; k < count; k++)
        store_number(dtype, values, k, test_random_below(&seed, 100));
    kiln_array *array = test_array(dtype, KILN_SHAPE(count), values);
    free(values);
    return array;
}

static void check_indices(const kiln_array *x, int bound) {
    name_case(x, "indices, %d%% kept", bound);
    kiln_array *made;
    int64_t count = -1, rank = 0;
    expect_case_ok(RUN(indices_below(), x, bound, KILN_NEW(&made), KILN_HOST(&count)));
    expect_case_shape(made, KILN_SHAPE(count));
    snapshot source = snapshot_of(x), got = snapshot_taking(made);
    assert_int_equal(got.dtype, KILN_INT64);
    for (int64_t i = 0; i < source.count; i++)
        if (value_at(&source, i) < bound && rank++ < count)
            expect_number("out", rank - 1, (int64_t)bits_at(&got, rank - 1), i);
    expect_number("count", 0, count, rank);
    free(source.bytes), free(got.bytes);
}

/* What `room` holds past the count must stay. If it is too short, it gets the first ones. */
static void check_values(const kiln_array *x, int bound, kiln_array *room) {
    name_case(x, "values, %d%% kept, room for %lld", bound, (long long)kiln_array_size(room));
    snapshot source = snapshot_of(x), before = snapshot_of(room);
    kiln_array *count = VECTOR(int64_t, -1);
    kiln_status status = FINISH(values_below(), x, bound, room, count);
    if (status != KILN_ERROR_BOUNDS)
        expect_case_ok(status);
    snapshot got = snapshot_of(room);
    int64_t rank = 0;
    for (int64_t i = 0; i < source.count; i++)
        if (value_at(&source, i) < bound && rank++ < got.count)
            expect_element("kept", &got, rank - 1, &source, i);
    expect_number("count", 0, *(const int64_t *)on_host(count), rank);
    expect_number("status", 0, status, rank > got.count ? KILN_ERROR_BOUNDS : KILN_OK);
    for (; rank < got.count; rank++)
        expect_element("the rest of kept", &got, rank, &before, rank);
    free(source.bytes), free(before.bytes), free(got.bytes);
}

static void check_both(const kiln_array *x, int bound) {
    check_indices(x, bound);
    check_values(x, bound, percentiles(kiln_array_dtype(x), kiln_array_size(x)));
}

static void any_share_of_any_length_is_kept(void **state) {
    (void)state;
    const int bounds[] = {0, 1, 50, 99, 100};
    for (int64_t power = 2; power <= 1 << 20; power *= 2)
        for (int64_t length = power - 1; length <= power + 1; length++) {
            kiln_array *x = percentiles(KILN_INT32, length),
                       *room = percentiles(KILN_INT32, length);
            for (size_t k = 0; k < COUNT(bounds); k++) {
                check_indices(x, bounds[k]);
                check_values(x, bounds[k], room);
            }
        }
}

static void elements_may_be_narrow_or_wide(void **state) {
    (void)state;
    const kiln_dtype dtypes[] = {KILN_UINT8, KILN_INT16, KILN_FLOAT16, KILN_FLOAT64};
    for (size_t k = 0; k < COUNT(dtypes); k++) {
        kiln_array *x = percentiles(dtypes[k], 100003), *room = percentiles(dtypes[k], 100003);
        check_both(x, 50);
        check_values(x, 100, room);
        check_values(slice(x, "1:"), 99, slice(room, "3:"));
    }
}

static void any_strides_will_do(void **state) {
    (void)state;
    kiln_array *x = percentiles(KILN_INT32, 90000);
    kiln_array *matrix = strided(x, KILN_SHAPE(300, 300), NUMBERS(300, 1), 0);
    const kiln_array *const views[] = {slice(x, "1:"),
                                       slice(x, "::-1"),
                                       slice(x, "::3"),
                                       matrix,
                                       slice(matrix, "::2, 1:"),
                                       transposed(matrix),
                                       strided(x, KILN_SHAPE(70, 5, 101), NUMBERS(1, 0, 70), 0),
                                       strided(x, KILN_SHAPE(40001), NUMBERS(0), 0)};
    for (size_t k = 0; k < COUNT(views); k++)
        check_both(views[k], 50);
    check_values(x, 50, slice(percentiles(KILN_INT32, 180000), "::-2"));
}

static void inputs_are_broadcast_together(void **state) {
    (void)state;
    kiln_kernel *pairs =
        SELECT("int x, const int *y", "x < y[i]", .outputs = "int &sum, int64 &at, uint8 &place",
               .post = "sum = x + y[i]; at = i; place = rank");
    kiln_array *sum, *at, *place;
    int64_t count = -1;
    assert_ok(RUN(pairs, parsed(KILN_INT32, "[[10], [20]]"),
                  parsed(KILN_INT32, "[[15, 5, 25], [15, 30, 21]]"), KILN_NEW(&sum), KILN_NEW(&at),
                  KILN_NEW(&place), KILN_HOST(&count)));
    assert_int_equal(count, 4);
    assert_values(keep_array(sum), int, 25, 35, 50, 41);
    assert_values(keep_array(at), int64_t, 0, 2, 4, 5);
    assert_values(keep_array(place), uint8_t, 0, 1, 2, 3);
}

static void an_array_may_be_compacted_in_place(void **state) {
    (void)state;
    for (int bound = 1; bound < 100; bound += 49) {
        kiln_array *x = percentiles(KILN_INT32, 300007);
        check_values(x, bound, x);
        x = percentiles(KILN_INT32, 300007);
        check_values(slice(x, ":-5000"), bound, slice(x, "5000:"));
    }
}

static void the_count_takes_every_form(void **state) {
    (void)state;
    kiln_array *x = VECTOR(int, 5, 1, 7, 2), *counts = VECTOR(int64_t, -1, -1, -1, -1);
    for (int is_new = 0; is_new < 2; is_new++) {
        kiln_array *made, *kept = ZEROS(KILN_INT32, 2);
        int64_t host = -1;
        assert_ok(RUN(MAP("int64 *z", "z[i] = -1", ), counts));
        const kiln_arg forms[] = {KILN_ARG(slice(counts, "0")), KILN_ARG(slice(counts, "1:2")),
                                  KILN_SPAN((int64_t *)kiln_array_data(counts) + 2, 1),
                                  KILN_NEW(&made), KILN_HOST(&host)};
        for (size_t k = 0; k < COUNT(forms); k++) {
            assert_ok(
                RUN(values_below(), x, 3, is_new ? KILN_NEW(&kept) : KILN_ARG(kept), forms[k]));
            assert_values(is_new ? keep_array(kept) : kept, int, 1, 2);
        }
        assert_values(counts, int64_t, 2, 2, 2, -1);
        assert_values(keep_array(made), int64_t, 2);
        assert_int_equal(host, 2);
    }
}

static void a_short_output_is_a_fault_with_the_full_count(void **state) {
    (void)state;
    kiln_array *x = percentiles(KILN_INT32, 100003);
    const int64_t lengths[] = {0, 1, 4097, 100002};
    for (size_t k = 0; k < COUNT(lengths); k++) {
        kiln_array *memory = ZEROS(KILN_INT32, lengths[k] + 4);
        check_values(x, 100, slice(memory, ":-4"));
        assert_values(slice(memory, "-4:"), int, 0, 0, 0, 0);
    }
    assert_out_of_bounds(FINISH(values_below(), x, 50, ZEROS(KILN_INT32, 9), ZEROS(KILN_INT64, 1)),
                         "kept");
}

static void empty_and_0d_inputs_have_a_count(void **state) {
    (void)state;
    check_both(ZEROS(KILN_INT32, 0), 100);
    check_both(ZEROS(KILN_INT32, 3, 0), 100);
    check_both(zeros(KILN_INT32, 0, NULL), 100);
    check_both(zeros(KILN_INT32, 0, NULL), 0);
}

static void where_may_read_neighbours_or_no_array(void **state) {
    (void)state;
    kiln_array *at, *x = VECTOR(int, 5, 5, 6, 7, 7, 5);
    int64_t count = -1;
    assert_ok(RUN(SELECT("const int *x", "i == 0 || x[i] != x[i - 1]", ), x, KILN_NEW(&at),
                  KILN_HOST(&count)));
    assert_values(keep_array(at), int64_t, 0, 2, 3, 5);
    assert_out_of_bounds(FINISH(SELECT("const int *x", "x[i] != x[i + 1]", ), x,
                                ZEROS(KILN_INT64, 6), KILN_HOST(&count)),
                         "x[6]", "i = 5");
    /* Any value but zero is true, and counts once. */
    assert_ok(
        CALL(SELECT("", "i % 3 * 0.25", ), WITH(IN_SHAPE(2, 3)), KILN_NEW(&at), KILN_HOST(&count)));
    assert_values(keep_array(at), int64_t, 1, 2, 4, 5);
}

static void post_may_store_by_subscript(void **state) {
    (void)state;
    kiln_kernel *kernel = SELECT("const int *x", "x[i] > 0", .outputs = "int *ranks, int *kept",
                                 .post = "ranks[i] = rank; kept[rank] = x[i]");
    kiln_array *ranks = VECTOR(int, 9, 9, 9, 9), *kept = ZEROS(KILN_INT32, 2);
    kiln_array *count = ZEROS(KILN_INT64, 1);
    assert_ok(FINISH(kernel, VECTOR(int, 0, 4, 0, 6), ranks, kept, count));
    assert_values(ranks, int, 9, 0, 9, 1);
    assert_values(kept, int, 4, 6);
    assert_out_of_bounds(FINISH(kernel, VECTOR(int, 1, 2, 3, 0), ranks, kept, count), "kept[2]");
    assert_values(count, int64_t, 3);
}

static void post_runs_once_for_each_kept_element(void **state) {
    (void)state;
    kiln_kernel *kernel =
        SELECT("", "i % 2", .outputs = "int *visits, int &at", .post = "visits[i]++; at = i");
    kiln_array *visits = ZEROS(KILN_INT32, 4), *at;
    int64_t count = -1;
    assert_ok(CALL(kernel, WITH(IN_SHAPE(4)), visits, KILN_NEW(&at), KILN_HOST(&count)));
    assert_values(visits, int, 0, 1, 0, 1);
    assert_values(keep_array(at), int, 1, 3);
}

static void a_wrong_call_writes_nothing(void **state) {
    (void)state;
    kiln_kernel *kernel = values_below();
    kiln_array *x = COUNTING(KILN_INT32, 2), *z = VECTOR(int, 7, 7), *count = VECTOR(int64_t, 7);
    assert_refused(RUN(kernel, x, 9, z), "count");
    assert_refused(RUN(kernel, x, 9, z, ZEROS(KILN_INT32, 1)), "count", "int64");
    assert_refused(RUN(kernel, x, 9, z, ZEROS(KILN_INT64, 2)), "count");
    assert_refused(RUN(kernel, x, 9, slice(z, "None"), count), "kept", "(1, 2)");
    assert_refused(CALL(kernel, WITH(ALONG(0)), x, 9, z, count), "axes");
    assert_refused(CALL(kernel, WITH(KILN_LIMIT(1)), x, 9, z, count), "limit");
    assert_values(z, int, 7, 7);
    assert_values(count, int64_t, 7);
}

static void wrong_strings_are_named(void **state) {
    (void)state;
    kiln_kernel *kernel;
    assert_refused(kiln_select("int *x", NULL, NULL, &kernel), "where");
    assert_refused(kiln_select("int *x", "x[i]", OPTIONS(.segment = "i"), &kernel), "segment");
    assert_refused(kiln_select("int *x", "x[i]", OPTIONS(.flags = KILN_SORT_DESCENDING), &kernel),
                   "select");
    assert_fails(kiln_select("int *x", "x[i] = 1", NULL, &kernel), KILN_ERROR_SYNTAX, "where");
    assert_fails(RUN(SELECT("int *x", "nosuch", ), VECTOR(int, 1), ZEROS(KILN_INT64, 1),
                     ZEROS(KILN_INT64, 1)),
                 KILN_ERROR_COMPILE, "where:1:1", "nosuch");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_share_of_any_length_is_kept),
        cmocka_unit_test(elements_may_be_narrow_or_wide),
        cmocka_unit_test(any_strides_will_do),
        cmocka_unit_test(inputs_are_broadcast_together),
        cmocka_unit_test(an_array_may_be_compacted_in_place),
        cmocka_unit_test(the_count_takes_every_form),
        cmocka_unit_test(a_short_output_is_a_fault_with_the_full_count),
        cmocka_unit_test(empty_and_0d_inputs_have_a_count),
        cmocka_unit_test(where_may_read_neighbours_or_no_array),
        cmocka_unit_test(post_may_store_by_subscript),
        cmocka_unit_test(post_runs_once_for_each_kept_element),
        cmocka_unit_test(a_wrong_call_writes_nothing),
        cmocka_unit_test(wrong_strings_are_named),
    };
    return run_suite(tests, argc, argv);
}
