/* u.wrap(), u.clamp() and u.near(): what they see, and what is refused. */
#include "kernels.h"

#include <math.h>

static kiln_array *result(const char *signature, const char *operation, kiln_array *u) {
    kiln_array *z;
    assert_ok(RUN(MAP(signature, operation, ), u, KILN_NEW(&z)));
    return keep_array(z);
}

static void an_offset_may_be_any_integer(void **state) {
    (void)state;
    kiln_kernel *kernel = MAP("const int *u, int64 k, int *z",
                              "z[i] = 100 * u.wrap(k) + 10 * u.clamp(k) + u.near(k, 9)", );
    kiln_array *u = VECTOR(int, 1, 2, 3), *z = ZEROS(KILN_INT32, 3);
    assert_ok(RUN(kernel, u, -1, z));
    assert_values(z, int, 319, 111, 222);
    assert_ok(RUN(kernel, u, 3001, z));
    assert_values(z, int, 239, 339, 139);
    assert_ok(RUN(kernel, u, INT64_MAX, z));
    assert_values(z, int, 239, 339, 139);
    assert_ok(RUN(kernel, u, INT64_MIN, z));
    assert_values(z, int, 219, 319, 119);
}

static void offsets_may_come_from_loops_and_arrays(void **state) {
    (void)state;
    kiln_array *u = VECTOR(int, 1, 2, 0, 8, 16, 32, 64, 128), *z = ZEROS(KILN_INT32, 8);
    kiln_kernel *box = MAP("const int *u, int r, int *z",
                           "z[i] = 0; for (int k = -r; k <= r; k++) z[i] += u.near(k, 0)", );
    assert_ok(RUN(box, u, 1, z));
    assert_values(z, int, 3, 3, 10, 24, 56, 112, 224, 192);
    assert_ok(RUN(box, u, 2, z));
    assert_values(z, int, 3, 11, 27, 58, 120, 248, 240, 224);
    assert_values(result("const int *u, int *z",
                         "if (u[i]) for (int k = 0; k < 2; k++) for (int m = 0; m < 2; m++) "
                         "z[i] += u.wrap(k + m)",
                         u),
                  int, 5, 10, 0, 72, 144, 288, 321, 132);
    assert_values(result("const int *u, int *z", "z[i] = u.wrap(u[i])", u), int, 2, 8, 0, 8, 16, 32,
                  64, 128);
}

static void a_fill_keeps_its_value(void **state) {
    (void)state;
    assert_values(result("const uint8 *u, int *z", "z[i] = u.near(1, -1)", VECTOR(uint8_t, 7, 8)),
                  int, 8, -1);
    assert_values(
        result("const int *u, float *z", "z[i] = u.near(-1, INFINITY)", VECTOR(int, 7, 8)), float,
        INFINITY, 7);
}

static void any_element_has_neighbours(void **state) {
    (void)state;
    kiln_array *u = VECTOR(int, 1, 2, 3, 4, 5, 6), *points, *z;
    assert_ok(kiln_array_reinterpret(VECTOR(uint8_t, 0, 2, 0, 1), KILN_BOOL, &z));
    assert_values(result("const bool *u, int *z", "z[i] = u.wrap(1)", keep_array(z)), int, 1, 0, 1,
                  0);
    assert_values(result("const T *u, float *z", "z[i] = imag(u.near(1, 0))",
                         parsed(KILN_COMPLEX64, "[1j, 2j]")),
                  float, 2, 0);
    assert_values(result("const bfloat16 *u, float *z", "z[i] = u.near(1, 0.1)",
                         parsed(KILN_BFLOAT16, "[1, 2]")),
                  float, 2, 0.1F);
    assert_ok(kiln_array_reinterpret(u, KILN_STRUCT(12), &points));
    assert_ok(RUN(MAP("const point *u, int *z", "z[i] = u.wrap(1).near + u.near(1, point{}).y",
                      .preamble = "struct point { int near, y, z; };"),
                  keep_array(points), KILN_NEW(&z)));
    assert_values(keep_array(z), int, 9, 1);
}

static void an_array_may_be_subscripted_too(void **state) {
    (void)state;
    kiln_array *u = COUNTING(KILN_INT32, 2, 3), *z = ZEROS(KILN_INT32, 2, 3);
    kiln_kernel *kernel = MAP("const int *u, int k, int *z", "z[i] = u.wrap(0, 1) + u(1, k)", );
    assert_ok(FINISH(kernel, u, 2, z));
    assert_values(z, int, 6, 7, 5, 9, 10, 8);
    assert_out_of_bounds(FINISH(kernel, u, 3, z), "u");
}

static void a_subscript_that_wraps_once_needs_no_division(void **state) {
    (void)state;
    enum { ROWS = 19, COLUMNS = 64 };
    kiln_kernel *shift = MAP("const int *u, int by, int *z",
                             "constexpr int one = (2 + 3) % 4; int r = coord(0), h = shape(0); "
                             "z[i] = u((r + by) % h, (coord(1) + shape(1) - one) % shape(1))", );
    kiln_array *u = COUNTING(KILN_INT32, ROWS, COLUMNS), *z = ZEROS(KILN_INT32, ROWS, COLUMNS);
    for (int by = ROWS - 1; by <= ROWS + 1; by++) {
        assert_int_equal(SOURCE_HAS("% kiln_period(h)", shift, u, by, z), by <= ROWS);
        assert_ok(RUN(shift, u, by, z));
        const int *held = on_host(z);
        for (int k = 0; k < ROWS * COLUMNS; k++)
            assert_int_equal(held[k],
                             (k / COLUMNS + by) % ROWS * COLUMNS + (k + COLUMNS - 1) % COLUMNS);
    }
}

static void a_span_takes_the_shape_of_the_call(void **state) {
    (void)state;
    kiln_array *z = ZEROS(KILN_INT32, 2, 2);
    assert_ok(RUN(MAP("const int *u, int *z", "z[i] = u.wrap(1, 0)", ),
                  KILN_SPAN((int *)kiln_array_data(COUNTING(KILN_INT32, 4)), 4), z));
    assert_values(z, int, 2, 3, 0, 1);
}

static void neighbours_of_an_output_are_from_before_the_call(void **state) {
    (void)state;
    enum { SIZE = 100000 };
    kiln_array *u = COUNTING(KILN_INT32, SIZE), *z;
    assert_ok(RUN(MAP("int *u", "u[i] = -1; u[i] += u.wrap(-1) + u.wrap(0) + u.wrap(1)", ), u));
    const int *values = on_host(u);
    for (int k = 1; k < SIZE - 1; k++)
        assert_int_equal(values[k], 3 * k - 1);

    u = VECTOR(int, 1, 2, 3);
    assert_ok(RUN(MAP("int *u", "u[n - 1 - i] = u.near(-1, 0)", ), u));
    assert_values(u, int, 2, 1, 0);
    assert_ok(RUN(
        SCAN("int *u", "int", "u.wrap(1)", "a + b", "0", .post = "u[i] = a + 10 * u.wrap(-1)"), u));
    assert_values(u, int, 1, 21, 13);
    assert_ok(CALL(MAP("int *z", "z[i] = z.near(1, 5) + 1", ), WITH(IN_SHAPE(3)), KILN_NEW(&z)));
    assert_values(keep_array(z), int, 1, 1, 6);
}

static void each_sees_the_neighbours_that_map_has_stored(void **state) {
    (void)state;
    kiln_array *u = COUNTING(KILN_INT32, 2, 2), *z = ZEROS(KILN_INT32, 2, 2);
    assert_ok(CALL(REDUCTION("int *u, int *z", "int", "u[i] = 10 * u.wrap(0, 1)", "a + b", "0",
                             .each = "z[i] = u.wrap(1, 0) + a / 10"),
                   WITH(ALONG(1)), u, z));
    assert_values(u, int, 10, 0, 30, 20);
    assert_values(z, int, 31, 21, 15, 5);
    assert_refused(
        RUN(REDUCTION("int *u", "int", "u[i] = 1", "a + b", "0", .each = "u[i] = u.wrap(1, 0)"), u),
        "`each` writes u", "neighbours");
}

static void where_and_key_see_neighbours(void **state) {
    (void)state;
    kiln_array *u = VECTOR(int, 1, 1, 0, 2, 2, 1), *z;
    assert_ok(CALL(REDUCTION("const int *u", "int", "1", "a + b", "0", .key = "u.clamp(1)",
                             .where = "u[i] != u.near(-1, -1)"),
                   WITH(KILN_BINS(3)), u, KILN_NEW(&z)));
    assert_values(keep_array(z), int, 0, 2, 2);

    kiln_kernel *kernel;
    int64_t count;
    assert_ok(kiln_select("const int *u", "u[i] != u.near(-1, -1)", NULL, &kernel));
    assert_ok(RUN(keep_kernel(kernel), u, KILN_NEW(&z), KILN_HOST(&count)));
    assert_values(keep_array(z), int64_t, 0, 2, 3, 5);
    assert_ok(kiln_sort("const int *u", "int", "u.wrap(1) - u[i]", NULL, &kernel));
    assert_ok(RUN(keep_kernel(kernel), u, KILN_NEW(&z)));
    assert_values(keep_array(z), int, -1, -1, 0, 0, 0, 2);
}

static void a_call_that_does_not_fit_is_refused(void **state) {
    (void)state;
    kiln_array *grid = ZEROS(KILN_INT32, 2, 3), *z = ZEROS(KILN_INT32, 2, 3);
    const char *signature = "const int *u, int *z";
    assert_refused(RUN(MAP(signature, "z[i] = u.wrap(1)", ), grid, z),
                   "u.wrap() is given 1 offset,", "(2, 3)");
    assert_refused(RUN(MAP(signature, "z[i] = u.clamp(1, 0, 0)", ), grid, z),
                   "u.clamp() is given 3 offsets");
    assert_refused(RUN(MAP(signature, "z[i] = u.near(1, 0)", ), grid, z), "u.near()", "the fill");
    kiln_kernel *kernel = MAP(signature, "z[i] = u.wrap(1, 0)", );
    assert_refused(RUN(kernel, ZEROS(KILN_INT32, 1, 3), z), "u has shape (1, 3)", "(2, 3)");
    assert_refused(
        RUN(MAP("raw int *u, int *z", "z[i] = u.wrap(1, 0)", ), ZEROS(KILN_INT32, 3, 2), z),
        "u has shape (3, 2)", "neighbours");
    assert_fails(RUN(MAP(signature, "z[i] = u.wrap(0.5, 0)", ), grid, z), KILN_ERROR_COMPILE,
                 "an offset must be an integer");
    assert_fails(RUN(MAP(signature, "u.wrap(1, 0) = z[i]++", ), grid, z), KILN_ERROR_COMPILE,
                 "operation");
}

static void code_without_a_current_element_has_no_neighbours(void **state) {
    (void)state;
    kiln_kernel *kernel;
    assert_fails(kiln_elementwise("int u, int &z", "z = u.wrap(1)", NULL, &kernel),
                 KILN_ERROR_SYNTAX, "`u` is one element", "`int *u`");
    assert_fails(kiln_elementwise("int *u, int &z", "z = u.wrap(1) + *u", NULL, &kernel),
                 KILN_ERROR_SYNTAX, "plain pointer");
    assert_fails(kiln_elementwise("int *u, int &z", "z = k",
                                  OPTIONS(.loop_prep = "int k = u.wrap(1)"), &kernel),
                 KILN_ERROR_SYNTAX, "`loop_prep` has no current element of `u`");
    assert_fails(kiln_reduction("int *u", "int", "u[i]", "a + b", "0",
                                OPTIONS(.post = "out[i] = u.wrap(1)"), &kernel),
                 KILN_ERROR_SYNTAX, "`post` has no current element of `u`");
}

static void a_branch_that_is_not_compiled_may_have_other_offsets(void **state) {
    (void)state;
    assert_values(result("const int *u, int *z",
                         "#ifdef FLAT\nz[i] = u.wrap(1);\n#else\nz[i] = u.wrap(0, 1);\n#endif",
                         COUNTING(KILN_INT32, 1, 3)),
                  int, 1, 2, 0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_offset_may_be_any_integer),
        cmocka_unit_test(offsets_may_come_from_loops_and_arrays),
        cmocka_unit_test(a_fill_keeps_its_value),
        cmocka_unit_test(any_element_has_neighbours),
        cmocka_unit_test(an_array_may_be_subscripted_too),
        cmocka_unit_test(a_subscript_that_wraps_once_needs_no_division),
        cmocka_unit_test(a_span_takes_the_shape_of_the_call),
        cmocka_unit_test(neighbours_of_an_output_are_from_before_the_call),
        cmocka_unit_test(each_sees_the_neighbours_that_map_has_stored),
        cmocka_unit_test(where_and_key_see_neighbours),
        cmocka_unit_test(a_call_that_does_not_fit_is_refused),
        cmocka_unit_test(code_without_a_current_element_has_no_neighbours),
        cmocka_unit_test(a_branch_that_is_not_compiled_may_have_other_offsets),
    };
    return run_suite(tests, argc, argv);
}
