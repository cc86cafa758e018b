/* An expression costs a GPU what the same kernel does when written by hand. It needs no GPU. */
#include "expressions.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

#define UNFUSED .compiler_options = LIST("--fmad=false")

enum { SIZE = 1 << 24 };

/* The instructions of the PTX in order, with no operands. */
static char *instructions_of(const char *ptx) {
    char *list = allocate((int64_t)strlen(ptx) + 1, 1), *end = list;
    for (const char *at = ptx; (at = strstr(at, "\n\t")); at++) {
        size_t length = strcspn(at + 2, " \t\n");
        if (at[2] >= 'a' && at[2] <= 'z')
            end = mempcpy(end, at + 1, length + 1);
    }
    return list;
}

static void check_same_code(const kiln_kernel *made, const kiln_kernel *by_hand, size_t count,
                            const kiln_arg *args) {
    kiln_queue **queues;
    size_t architectures = test_architectures(&queues);
    if (!architectures)
        skip_because("there is no NVRTC");
    for (size_t k = 0; k < architectures; k++) {
        kiln_code *got, *wanted;
        assert_ok(kiln_inspect(queues[k], made, NULL, count, args, KILN_DETAIL_COMPILED, &got));
        assert_ok(
            kiln_inspect(queues[k], by_hand, NULL, count, args, KILN_DETAIL_COMPILED, &wanted));
        char *got_list = instructions_of(got->ptx), *wanted_list = instructions_of(wanted->ptx);
        assert_null(got->next);
        assert_non_null(strstr(got_list, "ld.global"));
        assert_string_equal(got_list, wanted_list);
        assert_int_equal(got->registers, wanted->registers);
        free(got_list);
        free(wanted_list);
        kiln_code_free(got);
        kiln_code_free(wanted);
    }
}

static void axpy_is_the_hand_written_kernel(void **state) {
    (void)state;
    kiln_arg some = KILN_SPAN((float *)NULL, SIZE);
    check_same_code(expression("a, x, y", "a*x + y"),
                    MAP("float a, float *x, float *y, float *z", "z[i] = a*x[i] + y[i]", UNFUSED),
                    KILN_ARGS(2.5, some, some, some));
}

static void a_dot_product_is_the_hand_written_reduction(void **state) {
    (void)state;
    kiln_arg some = KILN_SPAN((float complex *)NULL, SIZE);
    float complex total;
    check_same_code(expression("a, b", "sum(a * conj(b))"),
                    REDUCTION("T *a, T *b", "T", "a[i] * conj(b[i])", "a + b", "0", UNFUSED),
                    KILN_ARGS(some, some, KILN_HOST(&total)));
}

static void a_running_sum_is_the_hand_written_scan(void **state) {
    (void)state;
    kiln_arg some = KILN_SPAN((float *)NULL, SIZE);
    kiln_array *unused;
    check_same_code(expression("x", "cumsum(x)"),
                    SCAN("T *x", "T", "x[i]", "a + b", "-0.f", UNFUSED),
                    KILN_ARGS(some, KILN_NEW(&unused)));
}

static void a_sort_is_the_hand_written_sort(void **state) {
    (void)state;
    kiln_kernel *by_hand;
    kiln_array *unused;
    assert_ok(kiln_sort("T *x", "T", "x[i]", NULL, &by_hand));
    check_same_code(expression("x", "sort(x, None)"), keep_kernel(by_hand),
                    KILN_ARGS(KILN_SPAN((float *)NULL, 1000), KILN_NEW(&unused)));
}

/* How often the PTX for rows of 4096 has `instruction`, on the architecture that has it most. */
static int count_in_ptx(const char *text, kiln_dtype dtype, const char *instruction) {
    kiln_queue **queues;
    size_t architectures = test_architectures(&queues);
    if (!architectures)
        skip_because("there is no NVRTC");
    int most = 0;
    for (size_t k = 0; k < architectures; k++) {
        kiln_array *unused;
        kiln_code *code;
        assert_ok(kiln_inspect(queues[k], expression("x", text), NULL,
                               KILN_ARGS(ZEROS(dtype, 256, 4096), KILN_NEW(&unused)),
                               KILN_DETAIL_COMPILED, &code));
        assert_null(code->next);
        assert_int_equal(code->spill_bytes + code->stack_bytes, 0);
        int count = 0;
        for (const char *at = code->ptx; (at = strstr(at, instruction)); at++)
            count++;
        most = count > most ? count : most;
        kiln_code_free(code);
    }
    return most;
}

/* A thread holds 32 elements, and has code for 8 more in case a division's shortcut fails. */
static void a_softmax_takes_each_exponential_once(void **state) {
    (void)state;
    const char *softmax = "t = exp(x - max(x, 1, keepdims=true)); t / sum(t, 1, keepdims=true)";
    assert_in_range(count_in_ptx(softmax, KILN_FLOAT16, "ex2.approx"), 32, 48);
    assert_in_range(count_in_ptx(softmax, KILN_BFLOAT16, "ex2.approx"), 32, 48);
}

/* A thread holds 64 elements. */
static void a_variance_makes_no_double_of_each_element(void **state) {
    (void)state;
    assert_in_range(count_in_ptx("var(x, 1)", KILN_BFLOAT16, "cvt.f64.f32"), 1, 24);
}

/* The skeleton asserts that it can mark each of these 39 packs for a second try. */
static void one_thread_may_hold_a_row_of_many_packs(void **state) {
    (void)state;
    kiln_queue **queues;
    size_t architectures = test_architectures(&queues);
    if (!architectures)
        skip_because("there is no NVRTC");
    kiln_array *unused;
    for (size_t k = 0; k < architectures; k++)
        assert_ok(kiln_prepare(queues[k], expression("x", "x / sum(x, 1, keepdims=true)"), NULL,
                               KILN_ARGS(ZEROS(KILN_FLOAT32, 256, 39), KILN_NEW(&unused))));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(axpy_is_the_hand_written_kernel),
        cmocka_unit_test(a_dot_product_is_the_hand_written_reduction),
        cmocka_unit_test(a_running_sum_is_the_hand_written_scan),
        cmocka_unit_test(a_sort_is_the_hand_written_sort),
        cmocka_unit_test(a_softmax_takes_each_exponential_once),
        cmocka_unit_test(a_variance_makes_no_double_of_each_element),
        cmocka_unit_test(one_thread_may_hold_a_row_of_many_packs),
    };
    return run_suite(tests, argc, argv);
}
