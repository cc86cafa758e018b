/* Sorts: lengths, layouts, limits and mistakes. test_sort_keys.c has the order of the keys. */
#include "sorting.h"

static keys part(keys whole, const char *subscripts) {
    return (keys){slice(whole.array, subscripts), whole.pattern};
}

static void one_row_of_any_length(void **state) {
    (void)state;
    for (int64_t power = 2; power <= 1 << 17; power *= 2)
        for (int64_t length = power - 1; length <= power + 1; length++) {
            CHECK_SORT(KEYS(KILN_FLOAT32, ANY_BITS, length), .with_post = false);
            CHECK_SORT(KEYS(KILN_FLOAT32, length % 2 ? EDGES : ANY_BITS, length),
                       .with_post = true);
        }
}

static void several_rows_of_any_length(void **state) {
    (void)state;
    for (int64_t power = 2; power <= 1 << 17; power *= 2)
        for (int64_t length = power - 1; length <= power + 1; length++)
            CHECK_SORT(KEYS(KILN_FLOAT32, length < power ? TIES : ANY_BITS, 3, length),
                       WITH(ALONG(1)), .with_post = true);
}

static void many_short_rows(void **state) {
    (void)state;
    const int64_t lengths[] = {1, 2, 3, 16, 100, 1000};
    for (size_t k = 0; k < COUNT(lengths); k++) {
        int64_t rows = 200003 / lengths[k];
        CHECK_SORT(KEYS(KILN_FLOAT32, EDGES, rows, lengths[k]), WITH(ALONG(-1)), .with_post = true);
        CHECK_SORT(KEYS(KILN_FLOAT32, ANY_BITS, rows, lengths[k]), WITH(ALONG(-1)),
                   .with_post = false);
    }
}

static void check_flat_and_along_each_axis(keys x) {
    CHECK_SORT(x, .with_post = true);
    for (int axis = 0; axis < kiln_array_ndim(x.array); axis++) {
        CHECK_SORT(x, WITH(ALONG(axis)), .with_post = true);
        CHECK_SORT(x, WITH(ALONG(axis), KILN_LIMIT(2)), .with_post = true);
    }
}

static void any_axis_may_be_sorted(void **state) {
    (void)state;
    check_flat_and_along_each_axis(KEYS(KILN_FLOAT32, ANY_BITS, 20011, 3));
    check_flat_and_along_each_axis(KEYS(KILN_FLOAT32, TIES, 70, 90));
    check_flat_and_along_each_axis(KEYS(KILN_FLOAT32, EDGES, 70, 75, 3));
}

static void any_strides_will_do(void **state) {
    (void)state;
    keys x = KEYS(KILN_FLOAT32, TIES, 141, 250);
    const keys views[] = {part(x, ":, 1:"),
                          part(x, "::-1, ::-1"),
                          part(x, "::2, ::3"),
                          {transposed(x.array), TIES},
                          {strided(x.array, KILN_SHAPE(141, 100), NUMBERS(0, 1), 3), TIES}};
    for (size_t k = 0; k < COUNT(views); k++) {
        CHECK_SORT(views[k], .with_post = true);
        CHECK_SORT(views[k], WITH(ALONG(k % 2)), .with_post = true);
    }
    CHECK_SORT(x, WITH(ALONG(1)), .into = transposed(ZEROS(KILN_FLOAT32, 250, 141)));
    CHECK_SORT(x, .into = slice(ZEROS(KILN_FLOAT32, 70500), "::-2"));
}

static void a_limit_keeps_the_first_places(void **state) {
    (void)state;
    const int64_t shapes[][2] = {{1, 300007}, {3, 20011}, {301, 256}};
    for (size_t k = 0; k < COUNT(shapes); k++) {
        int64_t length = shapes[k][1];
        const int64_t limits[] = {0, 1, 8, 50, length / 2, length - 1, length, INT64_MAX};
        for (key_pattern pattern = ANY_BITS; pattern <= TIES; pattern++) {
            keys x = KEYS(KILN_FLOAT32, pattern, shapes[k][0], length);
            for (size_t at = 0; at < COUNT(limits); at++)
                CHECK_SORT(x, WITH(ALONG(1), KILN_LIMIT(limits[at])), .descending = true,
                           .with_post = true);
        }
    }
}

static void few_places_are_found_among_any_keys(void **state) {
    (void)state;
    const kiln_dtype dtypes[] = {KILN_UINT8, KILN_FLOAT16, KILN_FLOAT64};
    for (size_t k = 0; k < COUNT(dtypes); k++)
        for (key_pattern pattern = ANY_BITS; pattern <= CONSTANT; pattern++) {
            keys x = KEYS(dtypes[k], pattern, 70001);
            for (int64_t limit = 1; limit <= 1024; limit *= 32)
                CHECK_SORT(x, WITH(KILN_LIMIT(limit)), .with_post = true);
        }
    CHECK_SORT(KEYS(KILN_INT32, TIES, 70, 37), .call = WITH(ALONG(0), KILN_LIMIT(3)));
}

static void an_array_may_be_sorted_in_place(void **state) {
    (void)state;
    for (int64_t length = 100; length < 200000; length *= 1001) {
        keys x = KEYS(KILN_FLOAT32, ANY_BITS, length);
        CHECK_SORT(x, .into = x.array);
        CHECK_SORT(x, .with_post = true, .into = slice(x.array, "::-1"));
        CHECK_SORT(x, WITH(KILN_LIMIT(10)), .with_post = true, .into = slice(x.array, ":10"));
        x = KEYS(KILN_FLOAT32, ANY_BITS, 3, length);
        CHECK_SORT(x, WITH(ALONG(1)), .with_post = true, .into = x.array);
    }
}

/* Only one byte of the keys varies, so a row ends in the buffer that an output may stand in for. */
static void an_output_may_be_wider_than_the_keys(void **state) {
    (void)state;
    enum { VALUES = 200 };
    const char *const types[] = {"uint8", "int16", "float16", "int", "int64"};
    const int64_t shapes[][2] = {{1, VALUES}, {500, VALUES}, {1, 1000L * VALUES}};
    for (size_t t = 0; t < COUNT(types); t++) {
        kiln_kernel *kernel =
            SORT("", types[t], "i * 7 % 200", .outputs = "int64 &z", .post = "z = a");
        for (size_t k = 0; k < COUNT(shapes); k++) {
            int64_t rows = shapes[k][0], length = shapes[k][1];
            kiln_array *z = ZEROS(KILN_INT64, rows, length);
            assert_ok(CALL(kernel, WITH(IN_SHAPE(rows, length), ALONG(1)), z));
            const int64_t *sorted = on_host(z);
            for (int64_t at = 0; at < rows * length; at++)
                assert_int_equal(sorted[at], at % length / (length / VALUES));
        }
    }
}

static void empty_and_0d_arrays_are_sorted(void **state) {
    (void)state;
    CHECK_SORT(KEYS(KILN_FLOAT32, ANY_BITS, 0), WITH(KILN_LIMIT(3)), .with_post = false);
    check_flat_and_along_each_axis(KEYS(KILN_FLOAT32, ANY_BITS, 0, 3));
    CHECK_SORT(make_keys(KILN_FLOAT32, ANY_BITS, 0, NULL), .with_post = true);
}

static void a_key_is_computed_from_any_arguments(void **state) {
    (void)state;
    kiln_kernel *nearest = SORT(
        "const int *x, const int *weight, int to", "double", "weight[i] * away(x[i], to)",
        .preamble = "double away(int v, int to) { return abs(v - to) / 2.0; }",
        .outputs = "double &distance, int &sum", .post = "distance = a; sum = x[i] + weight[i]");
    kiln_array *distance, *sum;
    assert_ok(CALL(nearest, WITH(ALONG(1)), parsed(KILN_INT32, "[[9, 4, 6], [5, 8, 2]]"),
                   VECTOR(int, 1, 3, 1), 5, KILN_NEW(&distance), KILN_NEW(&sum)));
    assert_values(keep_array(distance), double, 0.5, 1.5, 2, 0, 1.5, 4.5);
    assert_values(keep_array(sum), int, 7, 7, 10, 6, 3, 11);
}

static void a_key_needs_no_array(void **state) {
    (void)state;
    enum { PRIME = 50021 };
    kiln_array *at;
    assert_ok(CALL(SORT("", "uint16", "i * 7 % n", .outputs = "int &at", .post = "at = i"),
                   WITH(IN_SHAPE(PRIME)), KILN_NEW(&at)));
    const int *indices = on_host(keep_array(at));
    for (int rank = 0; rank < PRIME; rank++)
        assert_int_equal(indices[rank] * 7 % PRIME, rank);
}

static void post_may_store_by_subscript(void **state) {
    (void)state;
    kiln_kernel *kernel = SORT("const int *x", "int", "x[i]", .outputs = "int *ranks, int *least",
                               .post = "ranks[i] = rank; least[rank] = a");
    kiln_array *x = VECTOR(int, 30, 10, 40, 20), *ranks = VECTOR(int, 9, 9, 9, 9);
    kiln_array *least = ZEROS(KILN_INT32, 2);
    assert_ok(waited(CALL(kernel, WITH(KILN_LIMIT(2)), x, ranks, least)));
    assert_values(ranks, int, 9, 0, 9, 1);
    assert_values(least, int, 10, 20);
    assert_out_of_bounds(FINISH(kernel, x, ranks, least), "least");
    assert_values(ranks, int, 2, 0, 3, 1);
}

static void post_sees_the_coordinates_of_its_element(void **state) {
    (void)state;
    kiln_kernel *kernel = SORT("const int *x", "int", "-x[i]", .outputs = "int &from",
                               .post = "from = 10 * coord(0) + coord(1)");
    kiln_array *from = ZEROS(KILN_INT32, 2, 2);
    assert_ok(CALL(kernel, WITH(ALONG(0), KILN_LIMIT(2)), COUNTING(KILN_INT32, 6, 2), from));
    assert_values(from, int, 50, 51, 40, 41);
}

static void subscripts_in_a_key_are_checked(void **state) {
    (void)state;
    kiln_kernel *kernel = SORT("const int *at, const int *table", "int", "table[at[i]]", );
    kiln_array *table = VECTOR(int, 7, 5), *z = ZEROS(KILN_INT32, 3);
    assert_ok(FINISH(kernel, VECTOR(int, 0, 1, 0), table, z));
    assert_values(z, int, 5, 7, 7);
    assert_out_of_bounds(FINISH(kernel, VECTOR(int, 0, 2, 0), table, z), "table[2]", "i = 1");
}

static void a_wrong_call_writes_nothing(void **state) {
    (void)state;
    kiln_kernel *sort = SORT("const T *x", "T", "x[i]", );
    kiln_array *x = COUNTING(KILN_INT32, 2, 2), *z = parsed(KILN_INT32, "[[7, 7], [7, 7]]");
    assert_refused(CALL(sort, WITH(ALONG(2)), x, z), "axis", "2");
    assert_refused(CALL(sort, WITH(ALONG(0, 1)), x, z), "axis");
    assert_refused(CALL(sort, WITH(ALONG(1), KILN_LIMIT(-1)), x, z), "limit", "-1");
    assert_refused(CALL(sort, WITH(ALONG(1), KILN_LIMIT(1)), x, z), "out", "(2, 1)");
    assert_refused(RUN(sort, x, slice(z, "0")), "out", "(4,)");
    assert_refused(CALL(sort, WITH(ALONG(1), .flags = KILN_CALL_KEEPDIMS), x, z), "keepdims");
    assert_refused(CALL(SCAN("int *x", "int", "x[i]", "a + b", "0", ), WITH(KILN_LIMIT(4)), x, z),
                   "limit");
    assert_refused(CALL(SORT("const T *x", "T", "x[i]", .outputs = "int &at", .post = "at = j"),
                        WITH(ALONG(1)), ZEROS(KILN_COMPLEX64, 2, 2), z),
                   "complex64");
    assert_refused(CALL(SORT("", "int64", "i", .outputs = "int *z", .post = "z[0] = 1"),
                        WITH(IN_SHAPE(INT64_C(1) << 61)), z),
                   "too large", "2^48");
    assert_values(z, int, 7, 7, 7, 7);
}

static void wrong_strings_are_named(void **state) {
    (void)state;
    kiln_kernel *kernel;
    assert_refused(kiln_sort("int *x", "int", NULL, NULL, &kernel), "key");
    assert_refused(kiln_sort("int *x", "int", "x[i]", OPTIONS(.where = "x[i]"), &kernel), "where");
    assert_refused(
        kiln_sort("int *x", "int", "x[i]", OPTIONS(.flags = KILN_SCAN_EXCLUSIVE), &kernel), "sort");
    assert_fails(kiln_sort("int *x", "int", "x[i]++", NULL, &kernel), KILN_ERROR_SYNTAX, "key");
    assert_fails(RUN(SORT("int *x", "int", "nosuch", ), VECTOR(int, 1), VECTOR(int, 7)),
                 KILN_ERROR_COMPILE, "key:1:1", "nosuch");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_row_of_any_length),
        cmocka_unit_test(several_rows_of_any_length),
        cmocka_unit_test(many_short_rows),
        cmocka_unit_test(any_axis_may_be_sorted),
        cmocka_unit_test(any_strides_will_do),
        cmocka_unit_test(a_limit_keeps_the_first_places),
        cmocka_unit_test(few_places_are_found_among_any_keys),
        cmocka_unit_test(an_array_may_be_sorted_in_place),
        cmocka_unit_test(an_output_may_be_wider_than_the_keys),
        cmocka_unit_test(empty_and_0d_arrays_are_sorted),
        cmocka_unit_test(a_key_is_computed_from_any_arguments),
        cmocka_unit_test(a_key_needs_no_array),
        cmocka_unit_test(post_may_store_by_subscript),
        cmocka_unit_test(post_sees_the_coordinates_of_its_element),
        cmocka_unit_test(subscripts_in_a_key_are_checked),
        cmocka_unit_test(a_wrong_call_writes_nothing),
        cmocka_unit_test(wrong_strings_are_named),
    };
    return run_suite(tests, argc, argv);
}
