/* The memory cache: hits, bounds, and when code is unloaded. */
#include "sandbox.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CAPACITY = 1024 };

static void counters_tell_hits_from_compiles(void **state) {
    (void)state;
    kiln_queue *queue = logging_queue(NULL), *other = logging_queue(NULL);
    kiln_kernel *kernel = multiplier(2);
    for (int k = 0; k < 3; k++)
        expect_multiples(queue, kernel, 2);
    kiln_counters counters = counters_of(queue);
    assert_int_equal(counters.launches, 3);
    assert_int_equal(counters.compiles, 1);
    assert_int_equal(counters.memory_hits, 2);
    assert_int_equal(counters.disk_hits, 0);
    assert_true(counters.compile_nanoseconds > 0);

    kiln_queue_close(queue);
    expect_multiples(other, kernel, 2);
    counters = counters_of(other);
    assert_int_equal(counters.memory_hits, 1);
    assert_int_equal(counters.compile_nanoseconds, 0);
    kiln_kernel_free(kernel);
    kiln_queue_close(other);
}

static uint64_t peak_after_sum(kiln_queue *queue, const kiln_kernel *sum, int64_t count) {
    kiln_array *x;
    int total = 0;
    assert_ok(kiln_array_ones(queue, KILN_INT32, KILN_SHAPE(count), &x));
    assert_ok(KILN_RUN(queue, sum, x, KILN_HOST(&total)));
    assert_int_equal(total, count);
    kiln_array_free(x);
    return counters_of(queue).scratch_bytes;
}

static void the_scratch_counter_keeps_the_peak(void **state) {
    (void)state;
    enum { MANY = 1 << 22 };
    kiln_queue *queue = logging_queue(NULL);
    kiln_kernel *sum;
    assert_ok(kiln_reduction("int *x", "int", "x[i]", "a + b", "0", NULL, &sum));
    assert_int_equal(peak_after_sum(queue, sum, 3), 0);
    uint64_t peak = peak_after_sum(queue, sum, MANY);
    assert_in_range(peak, 2 * sizeof(int), MANY * sizeof(int) / 100);
    assert_int_equal(peak_after_sum(queue, sum, MANY), peak);
    assert_int_equal(peak_after_sum(queue, sum, 3), peak);
    kiln_kernel_free(sum);
    kiln_queue_close(queue);
}

static void a_failure_is_not_remembered(void **state) {
    (void)state;
    wrap_compiler("[ -e mended ] || { echo out of order >&2; exit 1; }");
    kiln_queue *queue = logging_queue("cpu");
    kiln_kernel *kernel = multiplier(2);
    int x = 1, z;
    assert_fails(KILN_RUN(queue, kernel, KILN_SPAN(&x, 1), KILN_SPAN(&z, 1)), KILN_ERROR_COMPILE,
                 "out of order");
    expect_logged("failed to compile");
    write_text("mended", "");
    expect_multiples(queue, kernel, 2);
    kiln_kernel_free(kernel);
    kiln_queue_close(queue);
}

/* Each has one executable mapping. */
static size_t loaded_kernels(void) {
    size_t size, count = 0;
    char *mappings = read_whole("/proc/self/maps", &size), *rest;
    for (char *line = strtok_r(mappings, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        count += strstr(line, " r-xp ") && strstr(line, "memfd:kiln");
    free(mappings);
    return count;
}

static bool is_in_memory(kiln_queue *queue, const kiln_kernel *doubler) {
    uint64_t hits = counters_of(queue).memory_hits;
    expect_multiples(queue, doubler, 2);
    return counters_of(queue).memory_hits > hits;
}

static void fill_cache(kiln_queue *queue, kiln_kernel **kernels) {
    for (int k = 0; k < CAPACITY; k++) {
        kernels[k] = multiplier(2);
        assert_false(is_in_memory(queue, kernels[k]));
    }
}

static void free_all(kiln_kernel **kernels) {
    for (int k = 0; k < CAPACITY; k++)
        kiln_kernel_free(kernels[k]);
}

static void the_least_recently_used_code_is_unloaded(void **state) {
    (void)state;
    kiln_queue *queue = logging_queue("cpu");
    kiln_kernel *kernels[CAPACITY], *one_more = multiplier(2);
    fill_cache(queue, kernels);
    assert_true(is_in_memory(queue, kernels[0]));
    assert_false(is_in_memory(queue, one_more));
    assert_int_equal(loaded_kernels(), CAPACITY);
    assert_true(is_in_memory(queue, kernels[0]));
    assert_true(is_in_memory(queue, kernels[2]));
    assert_false(is_in_memory(queue, kernels[1]));
    free_all(kernels);
    kiln_kernel_free(one_more);
    assert_int_equal(loaded_kernels(), 0);
    kiln_queue_close(queue);
}

enum { IDLE, RUNNING, RELEASED, ENDED };
static atomic_int stage;

static void *run_until_released(void *queue) {
    kiln_kernel_options options = {sizeof options,
                                   .preamble = "extern \"C\" int usleep(unsigned);"};
    kiln_kernel *kernel;
    if (kiln_elementwise("int *stage",
                         "volatile int *s = stage; *s = 1; while (*s != 2) usleep(1000); *s = 3",
                         &options, &kernel) != KILN_OK ||
        KILN_RUN(queue, kernel, KILN_SPAN((int *)&stage, 1)) != KILN_OK)
        stage = -1;
    kiln_kernel_free(kernel);
    return NULL;
}

static void eviction_spares_code_that_is_running(void **state) {
    (void)state;
    kiln_queue *queue = logging_queue("cpu");
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run_until_released, queue), 0);
    while (stage == IDLE)
        usleep(1000);
    assert_int_equal(stage, RUNNING);
    kiln_kernel *kernels[CAPACITY];
    fill_cache(queue, kernels);
    assert_int_equal(loaded_kernels(), CAPACITY + 1);
    stage = RELEASED;
    pthread_join(thread, NULL);
    assert_int_equal(stage, ENDED);
    assert_int_equal(loaded_kernels(), CAPACITY);
    free_all(kernels);
    kiln_queue_close(queue);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        sandboxed(counters_tell_hits_from_compiles),
        sandboxed(the_scratch_counter_keeps_the_peak),
        sandboxed(a_failure_is_not_remembered),
        sandboxed(the_least_recently_used_code_is_unloaded),
        sandboxed(eviction_spares_code_that_is_running),
    };
    return run_suite(tests, argc, argv);
}
