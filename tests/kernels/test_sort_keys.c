/* The order of a sort's keys: every dtype, and the values that are hard to place. */
#include "sorting.h"

#include <math.h>

enum { LONG = 20011 };

static void every_real_dtype_is_ordered_both_ways(void **state) {
    (void)state;
    for (kiln_dtype dtype = KILN_BOOL; dtype <= KILN_FLOAT64; dtype++)
        for (key_pattern pattern = ANY_BITS; pattern <= EDGES; pattern++) {
            keys x = KEYS(dtype, pattern, LONG);
            CHECK_SORT(x, .descending = false);
            CHECK_SORT(x, .descending = true, .with_post = true);
        }
}

/* A long row, short rows and a top-k, which need not share a method. */
static void check_every_pattern(kiln_dtype dtype, sort_case how) {
    for (key_pattern pattern = 0; pattern < PATTERN_COUNT; pattern++) {
        keys x = KEYS(dtype, pattern, LONG);
        how.call = NULL;
        check_sort(x, how);
        how.call = WITH(KILN_LIMIT(100));
        check_sort(x, how);
        how.call = WITH(ALONG(1));
        check_sort(KEYS(dtype, pattern, 9, 100), how);
    }
}

static void floats_of_any_pattern(void **state) {
    (void)state;
    check_every_pattern(KILN_FLOAT32, (sort_case){.with_post = true});
    check_every_pattern(KILN_FLOAT64, (sort_case){.descending = true});
    check_every_pattern(KILN_FLOAT16, (sort_case){.descending = true, .with_post = true});
}

static void integers_of_any_pattern(void **state) {
    (void)state;
    check_every_pattern(KILN_UINT32, (sort_case){0});
    check_every_pattern(KILN_INT64, (sort_case){.descending = true, .with_post = true});
    check_every_pattern(KILN_INT8, (sort_case){0});
}

static void zeros_tie_and_nans_go_last_with_their_own_bits(void **state) {
    (void)state;
    kiln_array *x = VECTOR(float, -NAN, 0.0f, INFINITY, -0.0f, NAN, -1, 0.0f), *z;
    assert_ok(RUN(SORT("const T *x", "T", "x[i]", ), x, KILN_NEW(&z)));
    assert_values(keep_array(z), float, -1, 0.0f, -0.0f, 0.0f, INFINITY, -NAN, NAN);
    assert_ok(RUN(SORT("const T *x", "T", "x[i]", .flags = KILN_SORT_DESCENDING), x, KILN_NEW(&z)));
    assert_values(keep_array(z), float, INFINITY, 0.0f, -0.0f, 0.0f, -1, -NAN, NAN);
}

static void a_key_is_converted_to_its_type_before_it_is_compared(void **state) {
    (void)state;
    const char *const types[] = {"int", "half", "bool"};
    const char *const expressions[] = {"x[i]", "2048 + x[i]", "x[i] > 0 ? 256 * x[i] : 0"};
    for (size_t k = 0; k < COUNT(types); k++) {
        kiln_array *at = ZEROS(KILN_INT32, 4);
        assert_ok(RUN(SORT("const float *x", types[k], expressions[k], .outputs = "int &at",
                           .post = "at = i"),
                      VECTOR(float, 2.25f, 0, 2, -0.25f), at));
        assert_values(at, int, 1, 3, 0, 2);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_real_dtype_is_ordered_both_ways),
        cmocka_unit_test(floats_of_any_pattern),
        cmocka_unit_test(integers_of_any_pattern),
        cmocka_unit_test(zeros_tie_and_nans_go_last_with_their_own_bits),
        cmocka_unit_test(a_key_is_converted_to_its_type_before_it_is_compared),
    };
    return run_suite(tests, argc, argv);
}
