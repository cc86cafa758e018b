/* Floating-point folds are accurate, and give the same bits every time. */
#include "kernels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static kiln_kernel *sum(void) {
    return REDUCTION("T *x", "T", "x[i]", "a + b", "0", );
}

static kiln_kernel *cumsum(void) {
    return SCAN("T *x", "T", "x[i]", "a + b", "0", );
}

static kiln_array *filled(kiln_array *array, double value) {
    assert_ok(RUN(MAP("T value, T &z", "z = value", ), value, array));
    return array;
}

static void a_float_sum_does_not_stall(void **state) {
    (void)state;
    kiln_array *ones = filled(ZEROS(KILN_FLOAT32, 1 << 25), 1);
    float total;
    assert_ok(RUN(sum(), ones, KILN_HOST(&total)));
    assert_true(total == 33554432);
    kiln_array *z = ZEROS(KILN_FLOAT32, 2);
    assert_ok(
        CALL(sum(), WITH(ALONG(0)), strided(ones, KILN_SHAPE(1 << 25, 2), NUMBERS(0, 1), 0), z));
    assert_values(z, float, 33554432, 33554432);
}

static void sums_of_equal_terms_are_accurate_along_any_axis(void **state) {
    (void)state;
    enum { SIZE = 1 << 22 };
    kiln_array *tenths = filled(ZEROS(KILN_FLOAT32, SIZE), 0.1);
    kiln_kernel *kernel = sum();
    for (int64_t columns = 2; columns < SIZE; columns *= 16)
        for (int axis = 0; axis < 2; axis++) {
            kiln_array *x =
                strided(tenths, KILN_SHAPE(SIZE / columns, columns), NUMBERS(columns, 1), 0);
            kiln_array *z;
            assert_ok(CALL(kernel, WITH(ALONG(axis)), x, KILN_NEW(&z)));
            double exact = 0.1F * (double)kiln_array_shape(x)[axis];
            assert_true(fabs(*(const float *)on_host(keep_array(z)) / exact - 1) < 2e-6);
        }
}

static void a_scan_gives_the_same_bits_every_time(void **state) {
    (void)state;
    enum { LENGTH = 300000 };
    kiln_array *x = filled(ZEROS(KILN_FLOAT64, LENGTH), 0.1);
    kiln_array *z = ZEROS(KILN_FLOAT64, LENGTH);
    kiln_kernel *kernel = cumsum();
    static double first[LENGTH];
    assert_ok(RUN(kernel, x, z));
    assert_ok(kiln_array_download(z, first, sizeof first));
    assert_true(fabs(first[LENGTH - 1] - 30000) < 1e-6);
    for (int repeat = 1; repeat < 200; repeat++) {
        assert_ok(RUN(kernel, x, z));
        assert_int_equal(memcmp(on_host(z), (const void *)first, sizeof first), 0);
    }
}

/* Folds the same random numbers on a new queue. The caller frees the result. */
static kiln_array *fold_with(uint32_t threads, const kiln_kernel *kernel, const kiln_call *call) {
    enum { ROWS = 3001, COLUMNS = 300 };
    static float values[ROWS * COLUMNS];
    uint64_t random = 1;
    for (size_t k = 0; k < COUNT(values); k++)
        values[k] = (float)test_random_below(&random, 2000001) / 777 - 1200;
    kiln_queue *queue;
    kiln_array *x;
    kiln_array *z;
    kiln_queue_options options = {.size = sizeof options, .threads = test_on_gpu() ? 0 : threads};
    assert_ok(kiln_queue_open(NULL, &options, &queue));
    assert_ok(kiln_array_from_host(queue, KILN_FLOAT32, KILN_SHAPE(ROWS, COLUMNS), values, &x));
    assert_ok(KILN_CALL(queue, kernel, call, x, KILN_NEW(&z)));
    kiln_array_free(x);
    kiln_queue_close(queue);
    return z;
}

static void the_number_of_threads_changes_no_bit(void **state) {
    (void)state;
    kiln_kernel *const kernels[] = {sum(), cumsum()};
    const kiln_call *const calls[] = {NULL, WITH(ALONG(0)), WITH(ALONG(1))};
    for (size_t k = 0; k < COUNT(kernels) * COUNT(calls); k++) {
        kiln_array *alone = keep_array(fold_with(1, kernels[k % 2], calls[k / 2]));
        size_t bytes = kiln_array_size(alone) * sizeof(float);
        void *first = allocate(1, bytes);
        assert_ok(kiln_array_download(alone, first, bytes));
        bool same = true;
        for (uint32_t threads = 2; threads <= 8; threads += 3) {
            kiln_array *z = fold_with(threads, kernels[k % 2], calls[k / 2]);
            same &= !memcmp(on_host(z), first, bytes);
            kiln_array_free(z);
        }
        free(first);
        assert_true(same);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_float_sum_does_not_stall),
        cmocka_unit_test(sums_of_equal_terms_are_accurate_along_any_axis),
        cmocka_unit_test(a_scan_gives_the_same_bits_every_time),
        cmocka_unit_test(the_number_of_threads_changes_no_bit),
    };
    return run_suite(tests, argc, argv);
}
