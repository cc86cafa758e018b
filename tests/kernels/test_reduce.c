/* Reductions. */
#include "kernels.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static kiln_kernel *sum(void) {
    static kiln_kernel *kernel;
    return kernel = kernel ? kernel : REDUCTION("T *x", "T", "x[i]", "a + b", "0", );
}

static void an_empty_reduction_gives_neutral(void **state) {
    (void)state;
    kiln_kernel *product = REDUCTION("int *x", "int", "x[i]", "a*b", "1", );
    int result = 7;
    assert_ok(RUN(sum(), ZEROS(KILN_INT32, 0), KILN_HOST(&result)));
    assert_int_equal(result, 0);
    assert_ok(RUN(product, KILN_SPAN((int *)NULL, 0), KILN_HOST(&result)));
    assert_int_equal(result, 1);
    kiln_array *z;
    assert_ok(CALL(product, WITH(ALONG(0)), ZEROS(KILN_INT32, 0, 3), KILN_NEW(&z)));
    assert_values(keep_array(z), int, 1, 1, 1);
    assert_ok(CALL(product, WITH(ALONG(1)), ZEROS(KILN_INT32, 0, 3), KILN_NEW(&z)));
    assert_shape(keep_array(z), 0);
    assert_ok(RUN(REDUCTION("int *x", "int", "x[i]", "a + b", "0", .post = "out[i] = a + n - 5"),
                  ZEROS(KILN_INT32, 0), KILN_HOST(&result)));
    assert_int_equal(result, -5);
}

static void a_whole_array_takes_one_launch(void **state) {
    (void)state;
    kiln_array *x = COUNTING(KILN_INT64, 1000, 1000);
    kiln_array *z = zeros(KILN_INT64, 0, NULL);
    uint64_t launches = counters(test_queue()).launches;
    assert_ok(RUN(sum(), x, z));
    assert_int_equal(counters(test_queue()).launches, launches + 1);
    assert_values(z, int64_t, 499999500000);
}

static void any_set_of_axes_may_be_reduced(void **state) {
    (void)state;
    kiln_array *x = COUNTING(KILN_INT32, 2, 3, 2);
    kiln_array *z;
    assert_ok(CALL(sum(), WITH(ALONG(-1, 0)), x, KILN_NEW(&z)));
    assert_shape(keep_array(z), 3);
    assert_values(z, int, 14, 22, 30);
    assert_ok(CALL(sum(), WITH(ALONG(1), .flags = KILN_CALL_KEEPDIMS), x, KILN_NEW(&z)));
    assert_shape(keep_array(z), 2, 1, 2);
    assert_values(z, int, 6, 9, 24, 27);
    assert_ok(CALL(sum(), WITH(.flags = KILN_CALL_KEEPDIMS), x, KILN_NEW(&z)));
    assert_shape(keep_array(z), 1, 1, 1);
    assert_ok(CALL(sum(), WITH(.axes = NUMBERS(0)), slice(x, "0, 1"), KILN_NEW(&z)));
    assert_values(keep_array(z), int, 2, 3);
}

static void a_nan_wins_wherever_it_sits(void **state) {
    (void)state;
    kiln_kernel *largest =
        REDUCTION("double *x", "double", "x[i]", "(a>b || a!=a) ? a : b", "-INFINITY", );
    kiln_array *const arrays[] = {VECTOR(double, NAN, 2, 5), VECTOR(double, 2, NAN, 5),
                                  VECTOR(double, 2, 5, NAN), VECTOR(double, NAN, NAN)};
    for (size_t k = 0; k < COUNT(arrays); k++) {
        double result = 0;
        assert_ok(RUN(largest, arrays[k], KILN_HOST(&result)));
        assert_true(isnan(result));
    }
}

static void an_infinite_neutral_is_the_limit_of_any_whole_type(void **state) {
    (void)state;
    static const char *const types[] = {"T", "whole", "decltype(T() + 1)"};
    for (size_t k = 0; k < COUNT(types); k++) {
        kiln_kernel *least = REDUCTION("T *x", types[k], "x[i]", "a < b ? a : b", "INFINITY",
                                       .preamble = "typedef T whole;");
        int64_t result = 0;
        assert_ok(RUN(least, VECTOR(int64_t, INT64_MAX, INT64_MAX - 1), KILN_HOST(&result)));
        assert_true(result == INT64_MAX - 1);
    }
    kiln_kernel *largest = REDUCTION("T *x", "T", "x[i]", "a > b ? a : b", "-INFINITY", );
    bool any = true;
    assert_ok(RUN(largest, VECTOR(bool, false, false), KILN_HOST(&any)));
    assert_false(any);
    int8_t narrow = 0;
    assert_ok(RUN(largest, VECTOR(int8_t, -128, -127), KILN_HOST(&narrow)));
    assert_true(narrow == -127);

    kiln_kernel *worst = REDUCTION("level *x", "level", "x[i]", "a > b ? a : b", "level::low",
                                   .preamble = "enum class level { low, middle, high };");
    int level = 0;
    assert_ok(RUN(worst, VECTOR(int, 0, 1, 0), KILN_HOST(&level)));
    assert_int_equal(level, 1);
}

static void the_neutrals_index_never_wins_a_tie(void **state) {
    (void)state;
    kiln_kernel *argmax =
        REDUCTION("T sign, T *x", "best<T>", "best<T>{sign * x[i], j}",
                  "a.value > b.value || (a.value == b.value && a.at < b.at) ? a : b",
                  "best<T>{-INFINITY, INT64_MAX}", .outputs = "T &value, int64_t *at",
                  .post = "value = sign * a.value; at[i] = a.at",
                  .preamble = "template <class V> struct best { V value; int64_t at; };");
    float value;
    int64_t at = -1;
    assert_ok(RUN(argmax, 1, VECTOR(float, -INFINITY, -INFINITY, -INFINITY), KILN_HOST(&value),
                  KILN_HOST(&at)));
    assert_true(at == 0 && value == -INFINITY);
    at = -1;
    assert_ok(
        RUN(argmax, -1, VECTOR(float, INFINITY, INFINITY), KILN_HOST(&value), KILN_HOST(&at)));
    assert_true(at == 0 && value == INFINITY);
    kiln_array *values;
    kiln_array *places;
    assert_ok(CALL(argmax, WITH(ALONG(0)), 1, ARRAY(float, KILN_SHAPE(3, 2), 1, 9, 5, 2, 5, 3),
                   KILN_NEW(&values), KILN_NEW(&places)));
    assert_values(keep_array(values), float, 5, 9);
    assert_values(keep_array(places), int64_t, 1, 0);
}

static void a_plain_struct_accumulates(void **state) {
    (void)state;
    kiln_kernel *bounds =
        REDUCTION("float *x", "span", "mk(x[i],x[i])", "mk(fminf(a.lo,b.lo),fmaxf(a.hi,b.hi))",
                  "mk(INFINITY,-INFINITY)",
                  .preamble = "struct span { float lo, hi; };\n"
                              "__device__ span mk(float lo, float hi) { return {lo, hi}; }");
    float result[2] = {0};
    assert_ok(RUN(bounds, VECTOR(float, 3, -2, 8, 1), KILN_HOST_AS(KILN_STRUCT(8), result)));
    assert_true(result[0] == -2 && result[1] == 8);
}

static void accumulators_may_be_odd_or_large(void **state) {
    (void)state;
    kiln_kernel *histogram = REDUCTION(
        "const int *x, T bins_type", "bins", "one(x[i] % BINS)", "a + b", "bins{}",
        .preamble = "enum { BINS = sizeof(T) == 1 ? 3 : 25 };\nstruct bins { T of[BINS]; };\n"
                    "bins one(int k) { bins h{}; h.of[k] = 1; return h; }\n"
                    "bins operator+(bins a, bins b) {\n"
                    "    for (int k = 0; k < BINS; k++) a.of[k] += b.of[k];\n    return a;\n}");
    kiln_array *x = COUNTING(KILN_INT32, 75 * 4001);
    uint8_t narrow[3];
    assert_ok(RUN(histogram, x, (uint8_t)0, KILN_HOST_AS(KILN_STRUCT(sizeof narrow), narrow)));
    for (size_t k = 0; k < COUNT(narrow); k++)
        assert_int_equal(narrow[k], 25 * 4001 % 256);
    int64_t wide[25];
    assert_ok(RUN(histogram, x, (int64_t)0, KILN_HOST_AS(KILN_STRUCT(sizeof wide), wide)));
    for (size_t k = 0; k < COUNT(wide); k++)
        assert_int_equal(wide[k], 3 * 4001);
}

static void mean_and_variance_come_in_one_pass(void **state) {
    (void)state;
    kiln_kernel *moments =
        REDUCTION("float x, int lost", "double2", "make_double2(x, x * x)",
                  "make_double2(a.x + b.x, a.y + b.y)", "make_double2(0, 0)",
                  .outputs = "float &mean, double *variance",
                  .post = "mean = a.x / n; variance[i] = (a.y - a.x * a.x / n) / (n - lost)");
    kiln_array *x = ARRAY(float, KILN_SHAPE(2, 3), 1, 2, 3, 2, 4, 6);
    kiln_array *mean = ZEROS(KILN_FLOAT32, 2);
    kiln_array *variance = ZEROS(KILN_FLOAT64, 2);
    assert_ok(CALL(moments, WITH(ALONG(1)), x, 1, slice(mean, "::-1"), variance));
    assert_values(mean, float, 4, 2);
    assert_values(variance, double, 1, 4);
    assert_refused(CALL(moments, WITH(ALONG(1)), x, VECTOR(int, 1), mean, variance), "lost",
                   "post");
}

static void arrays_may_be_called_a_and_b(void **state) {
    (void)state;
    float complex result;
    assert_ok(RUN(REDUCTION("const T *a, const T *b", "T", "a[i] * conj(b[i])", "a + b", "0", ),
                  VECTOR(float complex, 1 + 2 * I, 3), VECTOR(float complex, I, 1 - I),
                  KILN_HOST(&result)));
    assert_true(result == 5 + 2 * I);
}

static void every_part_sees_the_scalars(void **state) {
    (void)state;
    kiln_kernel *kernel =
        REDUCTION("int *out, int m", "int", "out[i] % m;", "a * b % m;", "m + 1 - m;",
                  .preamble = "#define N 1\n#define T 2\n#define value 3");
    int result;
    assert_ok(RUN(kernel, VECTOR(int, 10, 11, 12), 7, KILN_HOST(&result)));
    assert_int_equal(result, 10 * 11 * 12 % 7);
}

static void narrow_types_accumulate(void **state) {
    (void)state;
    bool any = false;
    assert_ok(RUN(REDUCTION("int *x", "bool", "x[i] == 4999", "a || b", "false", ),
                  COUNTING(KILN_INT32, 5000), KILN_HOST(&any)));
    assert_true(any);
    /* Rounded at each step, a half would stop at 2048. */
    uint16_t total;
    kiln_array *ones = strided(COUNTING(KILN_FLOAT16, 2), KILN_SHAPE(4096), NUMBERS(0), 1);
    assert_ok(RUN(sum(), ones, KILN_HOST_AS(KILN_FLOAT16, &total)));
    assert_int_equal(total, 0x6c00);
}

static void the_map_may_write_and_needs_no_array(void **state) {
    (void)state;
    int result;
    kiln_array *x = VECTOR(int, 1, 2, 3);
    assert_ok(RUN(REDUCTION("int *x", "int", "x[i] *= 2", "a + b", "0", ), x, KILN_HOST(&result)));
    assert_int_equal(result, 12);
    assert_values(x, int, 2, 4, 6);
    assert_ok(CALL(REDUCTION("int k", "int", "k * coord(0) + n", "a + b", "0", ),
                   WITH(IN_SHAPE(3, 2)), 100, KILN_HOST(&result)));
    assert_int_equal(result, 636);
}

static void the_result_may_overwrite_the_input(void **state) {
    (void)state;
    enum { SIDE = 300 };
    kiln_array *x = COUNTING(KILN_INT32, SIDE, SIDE);
    assert_ok(CALL(sum(), WITH(ALONG(1)), x, slice(x, "-1")));
    const int *held = on_host(slice(x, "-1"));
    for (int row = 0; row < SIDE; row++)
        assert_int_equal(held[row], row * SIDE * SIDE + SIDE * (SIDE - 1) / 2);
}

static void a_wrong_call_writes_nothing(void **state) {
    (void)state;
    kiln_array *x = COUNTING(KILN_INT32, 2, 3);
    kiln_array *z = VECTOR(int, 7, 7);
    float single = 7;
    assert_refused(RUN(sum(), x, KILN_HOST(&single)), "out", "float32", "int32");
    assert_refused(RUN(REDUCTION("int *x", "int", "x[i]", "a+b", "0", ), x, ZEROS(KILN_FLOAT32, 1)),
                   "out", "float32", "int32");
    assert_refused(RUN(sum(), x), "wanted 2", "given 1");
    assert_refused(CALL(sum(), WITH(ALONG(2)), x, z), "axis 2");
    assert_refused(CALL(sum(), WITH(ALONG(-3)), x, z), "axis -3");
    assert_refused(CALL(sum(), WITH(ALONG(1, -1)), x, z), "axis", "repeated");
    assert_refused(CALL(sum(), WITH(ALONG(0)), x, z), "out", "(2,)", "(3,)");
    assert_refused(RUN(sum(), x, z), "out", "(2,)");
    assert_refused(CALL(sum(), WITH(ALONG(1)), x, KILN_HOST(&(int){0})), "out", "(2,)");
    assert_refused(CALL(sum(), WITH(OVER(0, 1, 1)), x, z), "range");
    assert_values(z, int, 7, 7);
    assert_true(single == 7);
}

static void an_error_names_its_part(void **state) {
    (void)state;
    const struct {
        const char *place;
        kiln_kernel *kernel;
    } broken[] = {
        {"map:1:8", REDUCTION("int *x", "int", "x[i] + nosuch", "a + b", "0", )},
        {"reduce:1:5", REDUCTION("int *x", "int", "x[i]", "a + nosuch", "0", )},
        {"neutral:1:1", REDUCTION("int *x", "int", "x[i]", "a + b", "nosuch", )},
        {"post:1:10", REDUCTION("int *x", "int", "x[i]", "a + b", "0", .post = "out[i] = nosuch")},
        {"type:1", REDUCTION("int *x", "decltype(nosuch)", "x[i]", "a + b", "0", )},
    };
    kiln_array *z = VECTOR(int, 7);
    for (size_t k = 0; k < COUNT(broken); k++)
        assert_fails(RUN(broken[k].kernel, VECTOR(int, 1), z), KILN_ERROR_COMPILE, "nosuch",
                     broken[k].place);
    assert_values(z, int, 7);
    kiln_kernel *kernel;
    assert_refused(kiln_reduction("int *x", "int", "x[i]", "a + b", NULL, NULL, &kernel),
                   "neutral");
}

static void checked_mode_covers_the_map(void **state) {
    (void)state;
    int result;
    assert_fails(CALL(REDUCTION("int *at, int *table", "int", "table[at[i]]", "a + b", "0", ),
                      WITH(.flags = KILN_CALL_CHECKED), VECTOR(int, 0, 9), VECTOR(int, 1),
                      KILN_HOST(&result)),
                 KILN_ERROR_BOUNDS, "table", "9", "i = 1");
}

static void where_leaves_elements_out(void **state) {
    (void)state;
    kiln_kernel *kernel = REDUCTION("const int *x, int step", "int64", "x[i]", "a + b", "0",
                                    .where = "x[i] % step == 0");
    const int64_t shapes[][2] = {{3, 70001}, {5003, 7}, {2, 1}};
    for (size_t k = 0; k < COUNT(shapes); k++)
        for (int axis = 0; axis < 2; axis++) {
            int64_t rows = shapes[k][0], columns = shapes[k][1], count = shapes[k][!axis];
            int64_t *sums = allocate(count, sizeof *sums);
            for (int64_t at = 0; at < rows * columns; at += 3)
                sums[axis ? at / columns : at % columns] += at;
            kiln_array *z;
            assert_ok(CALL(kernel, WITH(ALONG(axis)), COUNTING(KILN_INT32, rows, columns), 3,
                           KILN_NEW(&z)));
            if (memcmp(on_host(keep_array(z)), sums, (size_t)count * sizeof *sums) != 0)
                fail_msg("%lld x %lld along %d", (long long)rows, (long long)columns, axis);
            free(sums);
        }
}

static void where_guards_the_map(void **state) {
    (void)state;
    kiln_kernel *least = REDUCTION("const int *at, const int *table", "int", "table[at[i]]",
                                   "min(a, b)", "INFINITY", .where = "at[i] >= 0 && j != 2");
    kiln_array *z = ZEROS(KILN_INT32, 2);
    assert_ok(waited(CALL(least, WITH(ALONG(1)), parsed(KILN_INT32, "[[-9, 1, 0], [-1, -1, 9]]"),
                          VECTOR(int, 4, 6), z)));
    assert_values(z, int, 6, INT32_MAX);
}

static void n_and_each_cover_what_where_leaves_out(void **state) {
    (void)state;
    kiln_kernel *kernel =
        REDUCTION("const int *x", "int", "x[i]", "a + b", "0", .where = "x[i] > 0",
                  .outputs = "int &y, int &length", .post = "length = n", .each = "y = a + x[i]");
    for (int axis = 0; axis < 2; axis++) {
        kiln_array *y, *length;
        assert_ok(CALL(kernel, WITH(ALONG(axis)), parsed(KILN_INT32, "[[10, -1], [-1, 10]]"),
                       KILN_NEW(&y), KILN_NEW(&length)));
        assert_values(keep_array(y), int, 20, 9, 9, 20);
        assert_values(keep_array(length), int, 2, 2);
    }
}

static void where_may_not_write_or_go_with_a_scan(void **state) {
    (void)state;
    kiln_kernel *kernel;
    assert_fails(
        kiln_reduction("int *x", "int", "x[i]", "a + b", "0", OPTIONS(.where = "x[i]--"), &kernel),
        KILN_ERROR_SYNTAX, "where");
    assert_refused(
        kiln_scan("int *x", "int", "x[i]", "a + b", "0", OPTIONS(.where = "x[i]"), &kernel),
        "takes no `where`");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_reduction_gives_neutral),
        cmocka_unit_test(a_whole_array_takes_one_launch),
        cmocka_unit_test(any_set_of_axes_may_be_reduced),
        cmocka_unit_test(a_nan_wins_wherever_it_sits),
        cmocka_unit_test(an_infinite_neutral_is_the_limit_of_any_whole_type),
        cmocka_unit_test(the_neutrals_index_never_wins_a_tie),
        cmocka_unit_test(a_plain_struct_accumulates),
        cmocka_unit_test(accumulators_may_be_odd_or_large),
        cmocka_unit_test(mean_and_variance_come_in_one_pass),
        cmocka_unit_test(arrays_may_be_called_a_and_b),
        cmocka_unit_test(every_part_sees_the_scalars),
        cmocka_unit_test(narrow_types_accumulate),
        cmocka_unit_test(the_map_may_write_and_needs_no_array),
        cmocka_unit_test(the_result_may_overwrite_the_input),
        cmocka_unit_test(a_wrong_call_writes_nothing),
        cmocka_unit_test(an_error_names_its_part),
        cmocka_unit_test(checked_mode_covers_the_map),
        cmocka_unit_test(where_leaves_elements_out),
        cmocka_unit_test(where_guards_the_map),
        cmocka_unit_test(n_and_each_cover_what_where_leaves_out),
        cmocka_unit_test(where_may_not_write_or_go_with_a_scan),
    };
    return run_suite(tests, argc, argv);
}
