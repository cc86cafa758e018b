/* One expression, called again and again: a plan that is kept never serves a call that it does not
 * fit. */
#include "expressions.h"

#include <string.h>

static void numbers_are_computed_and_checked_each_time(void **state) {
    (void)state;
    kiln_kernel *scale = expression("a, b, x", "a // b * x");
    kiln_array *x = VECTOR(uint8_t, 1, 2), *z = ZEROS(KILN_UINT8, 2);
    assert_ok(RUN(scale, 6, 3, x, z));
    assert_values(z, uint8_t, 2, 4);
    assert_ok(RUN(scale, 15, 3, x, z));
    assert_refused(RUN(scale, 900, 3, x, z), "300", "uint8");
    assert_refused(RUN(scale, 1, 0, x, z), "zero");
    assert_values(z, uint8_t, 5, 10);
}

static void a_value_may_change_the_dtype_of_the_result(void **state) {
    (void)state;
    kiln_kernel *scale = expression("k, x", "2**k * x");
    kiln_array *x = VECTOR(int32_t, 4, 8), *z;
    for (int round = 0; round < 2; round++) {
        assert_ok(RUN(scale, 1, x, KILN_NEW(&z)));
        assert_values(keep_array(z), int32_t, 8, 16);
        assert_ok(RUN(scale, -3, x, KILN_NEW(&z)));
        assert_values(keep_array(z), double, 0.5, 1);
    }
}

static void an_index_that_is_a_number_is_checked_each_time(void **state) {
    (void)state;
    kiln_kernel *pick = expression("x, k", "take(x, k + 1)");
    kiln_array *x = VECTOR(int32_t, 10, 20, 30);
    int32_t picked = 0;
    for (int k = -4; k < 2; k++) {
        assert_ok(RUN(pick, x, k, KILN_HOST(&picked)));
        assert_int_equal(picked, 10 + 10 * ((k + 4) % 3));
    }
    assert_refused(RUN(pick, x, 2, KILN_HOST(&picked)), "index 3", "3 elements");
    assert_refused(RUN(pick, x, -5, KILN_HOST(&picked)), "index -4", "3 elements");

    kiln_kernel *add =
        expression("x, y, k", "take(x, k) + take(y, k) + take(y, k + 2, mode='wrap')");
    kiln_array *y = VECTOR(int32_t, 1, 2);
    for (int k = 0; k < 2; k++) {
        assert_ok(RUN(add, x, y, k, KILN_HOST(&picked)));
        assert_int_equal(picked, 12 * (k + 1));
    }
    assert_refused(RUN(add, x, y, 2, KILN_HOST(&picked)), "index 2", "2 elements");
}

static void a_number_for_the_last_launch_is_refused_before_the_first(void **state) {
    (void)state;
    kiln_kernel *shift = expression("a, x", "x - min(x) + a");
    kiln_array *x = VECTOR(uint8_t, 3, 5), *z;
    assert_ok(RUN(shift, 1, x, KILN_NEW(&z)));
    assert_values(keep_array(z), uint8_t, 1, 3);
    uint64_t launches = counters(test_queue()).launches;
    assert_refused(RUN(shift, 256, x, KILN_NEW(&z)), "a is 256");
    assert_int_equal(counters(test_queue()).launches, launches);
    assert_null(z);
}

static void an_unused_argument_is_checked_each_time(void **state) {
    (void)state;
    kiln_kernel *same = expression("unused, x", "+x");
    kiln_array *x = VECTOR(int32_t, 7), *z = ZEROS(KILN_INT32, 1);
    kiln_arg value = {.kind = KILN_ARG_VALUE, .dtype = KILN_INT32, .as.value = &(int32_t){1}};
    assert_ok(RUN(same, value, x, z));
    value.as.value = NULL;
    assert_refused(RUN(same, value, x, z), "unused", "NULL");
}

static void a_setting_gets_a_plan_of_its_own_but_no_code(void **state) {
    (void)state;
    kiln_kernel *kernel = expression("x, a", "sum(roll(x, a)[a:a + 3] * pad(arange(2), (0, 1)))");
    kiln_array *x = COUNTING(KILN_INT64, 10);
    int64_t total;
    assert_ok(RUN(kernel, x, 0, KILN_HOST(&total)));
    kiln_counters before = counters(test_queue());
    for (int a = 0; a < 14; a++) {
        assert_ok(RUN(kernel, x, a % 7, KILN_HOST(&total)));
        assert_int_equal(total, 1);
    }
    assert_int_equal(counters(test_queue()).compiles, before.compiles);
    assert_int_equal(counters(test_queue()).disk_hits, before.disk_hits);
    assert_refused(RUN(kernel, x, 8, KILN_HOST(&total)), "(2,)", "(3,)", "^");
}

static void lengths_are_right_on_a_plan_that_is_kept(void **state) {
    (void)state;
    kiln_kernel *mean = expression("x", "sum(x) / x.size");
    kiln_kernel *mixed = expression("x, a", "n, = (x + 1).shape; x[n - 1 - a] + a * n");
    kiln_array *arrays[] = {COUNTING(KILN_INT64, 5), COUNTING(KILN_INT64, 9)};
    for (int call = 0; call < 12; call++) {
        int n = call % 2 ? 9 : 5, a = call % 3;
        double middle;
        int64_t value;
        assert_ok(RUN(mean, arrays[call % 2], KILN_HOST(&middle)));
        assert_true(2 * middle == n - 1);
        assert_ok(RUN(mixed, arrays[call % 2], a, KILN_HOST(&value)));
        assert_int_equal(value, n - 1 - a + a * n);
    }
}

enum { CELLS = 96, CALLS = 400 };

/* Of a few starts and steps, so that calls often meet an earlier one's plan, and often overlap. */
typedef struct stretch {
    int64_t start, step;
} stretch;

static stretch random_stretch(uint64_t *random) {
    static const int64_t starts[] = {16, 20, 21, 64}, steps[] = {1, 1, 2, -1};
    int64_t start = starts[test_random_below(random, COUNT(starts))];
    return (stretch){start, steps[test_random_below(random, COUNT(steps))]};
}

static kiln_array *view_of(kiln_array *cells, stretch along, int64_t length) {
    return strided(cells, KILN_SHAPE(length), &along.step, along.start);
}

static void any_run_of_calls_agrees_with_plain_c(void **state) {
    (void)state;
    kiln_kernel *kernel = expression("a, x, y", "a * cumsum(x, dtype=uint32) + max(y) + y + x");
    kiln_array *cells = COUNTING(KILN_INT32, CELLS), *words;
    assert_ok(kiln_array_reinterpret(cells, KILN_UINT32, &words));
    keep_array(words);
    uint32_t model[CELLS], before[CELLS];
    memcpy(model, on_host(words), sizeof model);
    uint64_t random = 11;
    for (int call = 0; call < CALLS; call++) {
        stretch x = random_stretch(&random), y = {40, 1}, z = random_stretch(&random);
        int64_t length = 7 + test_random_below(&random, 2);
        uint32_t a = (uint32_t)test_random_below(&random, 100), total = 0, most = 0;
        y = test_random_below(&random, 2) ? y : z;
        assert_ok(RUN(kernel, a, view_of(words, x, length), view_of(words, y, length),
                      view_of(words, z, length)));

        memcpy(before, model, sizeof model);
        for (int64_t k = 0; k < length; k++)
            most = before[y.start + k * y.step] > most ? before[y.start + k * y.step] : most;
        for (int64_t k = 0; k < length; k++) {
            total += before[x.start + k * x.step];
            model[z.start + k * z.step] =
                a * total + most + before[y.start + k * y.step] + before[x.start + k * x.step];
        }
        assert_memory_equal(on_host(words), model, sizeof model);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_computed_and_checked_each_time),
        cmocka_unit_test(a_value_may_change_the_dtype_of_the_result),
        cmocka_unit_test(an_index_that_is_a_number_is_checked_each_time),
        cmocka_unit_test(a_number_for_the_last_launch_is_refused_before_the_first),
        cmocka_unit_test(an_unused_argument_is_checked_each_time),
        cmocka_unit_test(a_setting_gets_a_plan_of_its_own_but_no_code),
        cmocka_unit_test(lengths_are_right_on_a_plan_that_is_kept),
        cmocka_unit_test(any_run_of_calls_agrees_with_plain_c),
    };
    return run_suite(tests, argc, argv);
}
