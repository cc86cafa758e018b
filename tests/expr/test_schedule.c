/* What shares a launch, and that sharing changes no value. */
#include "expressions.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROW "axis=1, keepdims=true"

typedef struct job {
    const char *text;
    int launches;
} job;

/* x is a matrix, w one of its rows, and b one of its columns. */
static int count_launches(const char *text) {
    kiln_array *x = ZEROS(KILN_FLOAT32, 96, 1024), *w = ZEROS(KILN_FLOAT32, 1024),
               *b = ZEROS(KILN_FLOAT32, 96), *made[3];
    kiln_kernel *kernel = expression("x, w, b", text);
    const kiln_arg args[] = {kiln_arg_array_(x), kiln_arg_array_(w), kiln_arg_array_(b),
                             KILN_NEW(&made[0]), KILN_NEW(&made[1]), KILN_NEW(&made[2])};
    size_t arity;
    kiln_code *code;
    assert_ok(kiln_kernel_arity(test_queue(), kernel, &arity));
    assert_ok(kiln_inspect(test_queue(), kernel, NULL, arity, args, KILN_DETAIL_SOURCE, &code));
    int launches = 0;
    for (const kiln_code *launch = code; launch; launch = launch->next)
        launches++;
    kiln_code_free(code);
    return launches;
}

static void check_launches(const job *jobs, size_t count) {
    for (size_t k = 0; k < count; k++) {
        int launches = count_launches(jobs[k].text);
        if (launches != jobs[k].launches)
            fail_msg("%s takes %d launches, not %d", jobs[k].text, launches, jobs[k].launches);
    }
}

static void steps_views_and_casts_take_no_launch(void **state) {
    (void)state;
    static const job jobs[] = {
        {"where(x > 0, exp(x), x * x) + take(x, 0)", 1},
        {"h = x * 2; sum(roll(h, 1, 0)[1:].T - diff(pad(h, 1))[3:, 1:].T)", 1},
        {"x[:max(x, 0).size // 4]", 1},
        {"x + w, x - w", 1},
        {"int8(sum(x, axis=1, dtype=float16))", 1},
        {"tanh(x @ w + b)", 1},
        {"float16(cumsum(2 * x, axis=1) / 2)", 1}};
    check_launches(jobs, COUNT(jobs));
}

static void reductions_over_the_same_axes_share_a_pass(void **state) {
    (void)state;
    static const job jobs[] = {{"max(x) - min(x)", 1},
                               {"mean(x, 0), std(x, 0), argmax(x, 0)", 1},
                               {"h = x + w; h, sum(h * h)", 1},
                               {"sum(x, 0), sum(x, 1)", 2},
                               {"(x - mean(x, 0)) / std(x, 0)", 2}};
    check_launches(jobs, COUNT(jobs));
}

/* How many launches a sort takes is the device's choice. */
static void nothing_is_sorted_or_selected_twice(void **state) {
    (void)state;
    int sort = count_launches("sort(x)"), select = count_launches("flatnonzero(x)") - 1;
    const job jobs[] = {{"float16(sort(abs(x - w)) / 2), argsort(abs(x - w))", sort},
                        {"topk(x, 5)", sort},
                        {"median(x, 1), quantile(x, 0.9, 1) - quantile(x, 0.1, 1)", sort + 1},
                        {"searchsorted(w, x) + 1", 1},
                        {"m = x > 0; sum(x[m] * (x + w)[m])", select + 1},
                        {"v, at = topk(x, 5); at[v > 0]", sort + select + 1},
                        {"unique_counts(x)", count_launches("sort(x, None)") + select + 1}};
    check_launches(jobs, COUNT(jobs));
}

static void a_row_goes_back_over_its_elements(void **state) {
    (void)state;
    static const job jobs[] = {
        {"t = exp(x - max(x, " ROW ")); t / sum(t, " ROW ")", 1},
        {"m = max(x, 1); m + log(sum(exp(x - m[:, None]), 1)) - b", 1},
        {"y = (x - mean(x, " ROW ")) / std(x, " ROW ") * w; s = max(abs(y), " ROW
         ") / 127; int8(y / s), s",
         1},
        {"(x.T / sum(x, 1)).T", 1},
        {"g = x.reshape(96, -1, 32); (g / max(g, 2, keepdims=true)).reshape(x.shape)", 1},
        {"x / sum(x, " ROW ") / sum(w)", 2},
        {"x / sum(x, " ROW ")[::-1]", 2},
        {"x[:, :96] / sum(x[:, :96], 1)", 2}};
    check_launches(jobs, COUNT(jobs));
}

static void a_short_inner_reduction_is_a_loop(void **state) {
    (void)state;
    static const job jobs[] = {
        {"argmin(sum((x[:, None, :16] - w.reshape(-1, 16))**2, axis=2), axis=1)", 1},
        {"max(sqrt(sum(x.reshape(-1, 4)**2, axis=1)))", 1},
        {"max(sum(x, axis=1))", 2}};
    check_launches(jobs, COUNT(jobs));
}

static void a_loop_reads_its_input_as_the_call_found_it(void **state) {
    (void)state;
    kiln_array *x = COUNTING(KILN_INT32, 2, 2, 3);
    assert_ok(
        RUN(expression("x", "int32(max(sum(x, axis=2), axis=1))"), x, slice(x, "::-1, 1, 2")));
    assert_values(slice(x, "::-1, 1, 2"), int, 12, 30);
}

static void what_is_too_much_for_one_launch_takes_several(void **state) {
    (void)state;
    char text[1024];
    for (int k = 0, used = 0; k < 72; k++)
        used += snprintf(text + used, sizeof text - (size_t)used, "+ %sx[%d]%s",
                         k % 9 ? "" : "sum(", k, k % 9 == 8 ? ")" : "");
    int64_t total = 0;
    assert_ok(RUN(expression("x", text), COUNTING(KILN_INT64, 72, 100), KILN_HOST(&total)));
    assert_int_equal(total, 7200 * 7199 / 2);
}

/* Of any size and sign, and often at an edge of the range. */
static float any_float(uint64_t *seed, bool is_tame) {
    static const float edges[] = {
        0, -0.F, 1, INFINITY, NAN, 0x1p-149F, 0x1.fffffep127F, 0x1.fffffep0F, 6};
    uint32_t bits = (uint32_t)test_random(seed);
    if (is_tame)
        bits = (bits & 0x8fffffff) | 0x30000000;
    float value;
    memcpy(&value, &bits, sizeof value);
    return !is_tame && test_random_below(seed, 8) == 0
               ? edges[test_random_below(seed, COUNT(edges))]
               : value;
}

static void check_quotients(int width) {
    enum { ROWS = 4096 };
    int size = ROWS * width;
    uint64_t seed = 5;
    float *dividends = allocate(size, sizeof(float)), divisors[ROWS];
    for (int k = 0; k < size; k++) {
        /* A trial fails for a whole pack, so most rows have only a few wild numbers. */
        dividends[k] = any_float(&seed, test_random_below(&seed, k / width % 8 ? 16 : 1));
        divisors[k / width] = any_float(&seed, k / width % 3);
    }
    kiln_array *x = test_array(KILN_FLOAT32, KILN_SHAPE(ROWS, width), dividends), *least;
    assert_ok(
        RUN(expression("x, d", "q = x / max(where(x > 0, d, d), " ROW "); q, min(fmin(q, inf), 1)"),
            x, test_array(KILN_FLOAT32, KILN_SHAPE(ROWS, 1), divisors), x, KILN_NEW(&least)));
    const float *found = on_host(x);
    for (int k = 0; k < size; k++) {
        float wanted = dividends[k] / divisors[k / width];
        if (isnan(wanted) ? !isnan(found[k])
                          : found[k] != wanted || signbit(found[k]) != signbit(wanted))
            fail_msg("%a / %a is %a, not %a", dividends[k], divisors[k / width], found[k], wanted);
    }
    found = on_host(keep_array(least));
    for (int row = 0; row < ROWS; row++) {
        float wanted = INFINITY;
        for (int k = 0; k < width; k++)
            wanted = fminf(wanted, dividends[row * width + k] / divisors[row]);
        assert_true(found[row] == wanted);
    }
    free(dividends);
}

static void a_row_divides_by_its_result_as_c_does(void **state) {
    (void)state;
    check_quotients(64);
    check_quotients(37); /* one GPU thread takes the whole row, in more than 32 packs */
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_views_and_casts_take_no_launch),
        cmocka_unit_test(reductions_over_the_same_axes_share_a_pass),
        cmocka_unit_test(nothing_is_sorted_or_selected_twice),
        cmocka_unit_test(a_row_goes_back_over_its_elements),
        cmocka_unit_test(a_short_inner_reduction_is_a_loop),
        cmocka_unit_test(a_loop_reads_its_input_as_the_call_found_it),
        cmocka_unit_test(what_is_too_much_for_one_launch_takes_several),
        cmocka_unit_test(a_row_divides_by_its_result_as_c_does),
    };
    return run_suite(tests, argc, argv);
}
