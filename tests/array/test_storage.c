/* Making, borrowing, reading, writing and freeing arrays. */
#include "checks.h"
#include "queue/queue.h"

#include <pthread.h>
#include <string.h>

static void a_new_array_describes_itself(void **state) {
    (void)state;
    kiln_array *array = MAKE(zeros, test_queue(), KILN_INT16, KILN_SHAPE(2, 3));
    assert_ptr_equal(kiln_array_queue(array), test_queue());
    assert_shape(array, 2, 3);
    assert_memory_equal(kiln_array_strides(array), ((int64_t[]){3, 1}), 2 * sizeof(int64_t));
    assert_int_equal(kiln_array_size(array), 6);
    assert_int_equal((uintptr_t)kiln_array_data(array) % 256, 0);
    assert_values(array, int16_t, 0, 0, 0, 0, 0, 0);
    assert_text(MAKE(zeros_like, MAKE(transpose, array, 0, NULL)), "[[0, 0], [0, 0], [0, 0]]");
    assert_shape(MAKE(empty_like, array), 2, 3);
}

static void empty_and_zero_dimensional_arrays_work(void **state) {
    (void)state;
    kiln_array *none = MAKE(from_host, test_queue(), KILN_FLOAT64, KILN_SHAPE(3, 0), NULL);
    assert_ok(kiln_array_download(none, NULL, 0));
    assert_text(MAKE(copy, MAKE(slice, none, "1:, ::-1")), "[[], []]");
    assert_text(MAKE(ones_like, none), "[[], [], []]");
    assert_text(MAKE(borrow, test_queue(), KILN_INT32, KILN_SHAPE(0), NULL, NULL), "[]");
    kiln_array *one = MAKE(from_host, test_queue(), KILN_INT32, 0, NULL, &(int){7});
    assert_int_equal(kiln_array_size(one), 1);
    assert_text(one, "7");
}

static void bad_descriptions_are_refused(void **state) {
    (void)state;
    kiln_queue *queue = test_queue();
    int64_t ones[KILN_MAX_DIMS + 1] = {0};
    assert_refused(kiln_array_empty(queue, 0, KILN_SHAPE(1), result), "no dtype");
    assert_refused(kiln_array_empty(queue, KILN_INT8, KILN_SHAPE(2, -1), result), "negative");
    assert_refused(kiln_array_empty(queue, KILN_INT8, COUNT(ones), ones, result), "17", "16");
    assert_refused(kiln_array_empty(queue, KILN_INT8, KILN_SHAPE(1L << 40, 1L << 40), result),
                   "too large");
    assert_refused(kiln_array_empty(queue, KILN_FLOAT64, KILN_SHAPE(1L << 61), result),
                   "too large");
    assert_refused(kiln_array_from_host(queue, KILN_INT8, KILN_SHAPE(1), NULL, result), "NULL");
}

static void null_handles_are_errors(void **state) {
    (void)state;
    char *text;
    assert_refused(kiln_array_empty(NULL, KILN_INT8, 0, NULL, result), "queue is NULL");
    assert_refused(kiln_array_copy(NULL, result), "NULL");
    assert_refused(kiln_array_ones_like(NULL, result), "NULL");
    assert_refused(kiln_array_slice(NULL, ":", result), "NULL");
    assert_refused(kiln_array_load(test_queue(), NULL, result), "path is NULL");
    assert_refused(kiln_array_parse(test_queue(), 0, NULL, result), "NULL");
    assert_refused(kiln_array_from_dlpack(test_queue(), NULL, result), "NULL");
    assert_fails(kiln_array_empty(test_queue(), KILN_INT8, 0, NULL, NULL), KILN_ERROR_ARGUMENT,
                 "NULL");
    assert_fails(kiln_array_assign(NULL, NULL), KILN_ERROR_ARGUMENT, "target array is NULL");
    assert_fails(kiln_array_download(NULL, &text, 1), KILN_ERROR_ARGUMENT, "NULL");
    assert_fails(kiln_array_format(NULL, &text), KILN_ERROR_ARGUMENT, "NULL");
    assert_fails(kiln_array_save(NULL, "unused.npy"), KILN_ERROR_ARGUMENT, "NULL");
    assert_int_equal(kiln_array_size(NULL), 0);
    kiln_array_free(NULL);
}

static void a_view_keeps_its_memory_and_queue_alive(void **state) {
    (void)state;
    kiln_queue *queue;
    kiln_array *whole;
    assert_ok(kiln_queue_open(NULL, NULL, &queue));
    assert_ok(kiln_array_from_host(queue, KILN_INT32, KILN_SHAPE(3), (int[]){1, 2, 3}, &whole));
    kiln_array *tail = MAKE(slice, whole, "1:");
    kiln_queue_close(queue);
    kiln_array_free(whole);
    assert_values(tail, int, 2, 3);
}

static void borrowed_memory_is_shared_and_bounds_its_views(void **state) {
    (void)state;
    kiln_queue *queue = test_queue();
    kiln_array *owner = ARRAY(int, KILN_SHAPE(5), 1, 2, 3, 4, 5);
    int *data = kiln_array_data(owner);
    kiln_array *middle = MAKE(borrow, queue, KILN_INT32, KILN_SHAPE(3), (int64_t[]){-1}, data + 3);
    assert_ok(kiln_array_set(middle, KILN_SHAPE(0), KILN_ARG(9)));
    assert_values(middle, int, 9, 3, 2);
    assert_values(owner, int, 1, 2, 3, 9, 5);
    assert_values(MAKE(view, middle, KILN_SHAPE(3), NULL, -2), int, 2, 3, 9);
    assert_refused(kiln_array_view(middle, KILN_SHAPE(2), NULL, 0, result), "past its allocation");

    assert_refused(kiln_array_borrow(queue, KILN_INT32, 0, NULL, NULL, (char *)data + 2, result),
                   "not aligned", "4");
    assert_refused(kiln_array_borrow(queue, KILN_INT32, KILN_SHAPE(2), NULL, NULL, result), "NULL");
    assert_refused(
        kiln_array_borrow(queue, KILN_INT32, KILN_SHAPE(3), (int64_t[]){INT64_MAX}, data, result),
        "address space");
}

static void an_architecture_queue_only_describes_arrays(void **state) {
    (void)state;
    kiln_queue *queue;
    assert_ok(kiln_queue_open("sm_90", NULL, &queue));
    kiln_array *array = MAKE(borrow, queue, KILN_FLOAT32, KILN_SHAPE(4, 6), NULL, NULL);
    assert_shape(MAKE(slice, array, "1:, ::2"), 3, 3);
    assert_refused(kiln_array_zeros(queue, KILN_INT8, KILN_SHAPE(0), result), "sm_90", "borrow");
    assert_fails(kiln_array_set(array, KILN_SHAPE(0, 0), KILN_ARG(1)), KILN_ERROR_ARGUMENT,
                 "sm_90");
    kiln_queue_close(queue);
}

static bool always_capturing(kl_backend *backend) {
    (void)backend;
    return true;
}

static void a_capture_allows_views_but_no_new_memory(void **state) {
    (void)state;
    kiln_queue *queue;
    assert_ok(kiln_queue_open("cpu", NULL, &queue));
    kiln_array *array = MAKE(parse, queue, 0, "[1, 2]");
    static kl_backend_table captured;
    captured = *queue->backend->table;
    captured.capturing = always_capturing;
    queue->backend->table = &captured;
    assert_no_array(kiln_array_zeros_like(array, result), KILN_ERROR_CAPTURE, "before the capture");
    assert_no_array(kiln_array_copy(array, result), KILN_ERROR_CAPTURE, "graph");
    assert_shape(MAKE(slice, array, "1:"), 1);
    kiln_queue_close(queue);
}

static void a_host_buffer_must_have_the_arrays_size(void **state) {
    (void)state;
    kiln_array *array = ARRAY(int, KILN_SHAPE(2), 1, 2);
    int host[3] = {7, 7, 7};
    assert_fails(kiln_array_upload(array, host, sizeof host), KILN_ERROR_ARGUMENT, "12", "8");
    assert_fails(kiln_array_download(array, host, sizeof *host), KILN_ERROR_ARGUMENT, "4", "8");
    assert_values(array, int, 1, 2);
    assert_int_equal(host[0], 7);
}

static void single_elements_are_read_and_written(void **state) {
    (void)state;
    kiln_array *array = ARRAY(uint8_t, KILN_SHAPE(2, 3), 1, 2, 3, 4, 5, 6);
    uint8_t value;
    assert_ok(
        kiln_array_get(MAKE(transpose, array, 0, NULL), KILN_SHAPE(-1, 0), KILN_HOST(&value)));
    assert_int_equal(value, 3);
    assert_ok(kiln_array_set(array, KILN_SHAPE(1, -3), KILN_ARG(200.0)));

    float other;
    assert_fails(kiln_array_get(array, KILN_SHAPE(0, 0), KILN_HOST(&other)), KILN_ERROR_ARGUMENT,
                 "float32", "uint8");
    assert_fails(kiln_array_get(array, KILN_SHAPE(0, 0), KILN_ARG(1)), KILN_ERROR_ARGUMENT,
                 "KILN_HOST");
    assert_fails(kiln_array_set(array, KILN_SHAPE(0, 3), KILN_ARG(1)), KILN_ERROR_ARGUMENT,
                 "index 3", "axis 1", "(2, 3)");
    assert_fails(kiln_array_set(array, KILN_SHAPE(0), KILN_ARG(1)), KILN_ERROR_ARGUMENT,
                 "2 indices");
    assert_fails(kiln_array_set(array, KILN_SHAPE(0, 0), KILN_ARG(300)), KILN_ERROR_ARGUMENT,
                 "300");
    assert_values(array, uint8_t, 1, 2, 3, 200, 5, 6);
}

static void dense_work_compiles_nothing(void **state) {
    (void)state;
    kiln_queue *queue;
    assert_ok(kiln_queue_open(NULL, NULL, &queue));
    kiln_array *array = MAKE(parse, queue, 0, "[[1, 2], [3, 4]]");
    kiln_array *parts[] = {MAKE(copy, array), MAKE(zeros_like, array)};
    kiln_array *joined = MAKE(concatenate, COUNT(parts), parts, 0);
    assert_text(MAKE(transpose, joined, 0, NULL), "[[1, 3, 0, 0], [2, 4, 0, 0]]");
    kiln_counters counters = {.size = sizeof counters};
    assert_ok(kiln_queue_counters(queue, &counters));
    assert_int_equal(counters.launches + counters.compiles + counters.disk_hits, 0);
    kiln_queue_close(queue);
}

static void *copy_reversed_and_free(void *view) {
    bool right = true;
    for (int round = 0; round < 200 && right; round++) {
        kiln_array *reversed = NULL, *copy = NULL;
        int host[3];
        right = kiln_array_slice(view, "::-1", &reversed) == KILN_OK &&
                kiln_array_copy(reversed, &copy) == KILN_OK &&
                kiln_array_download(copy, host, sizeof host) == KILN_OK &&
                !memcmp(host, (int[]){3, 2, 1}, sizeof host);
        kiln_array_free(reversed);
        kiln_array_free(copy);
    }
    kiln_array_free(view);
    return right ? NULL : "wrong";
}

static void threads_share_storage_and_kernels(void **state) {
    (void)state;
    kiln_array *array;
    assert_ok(kiln_array_parse(test_queue(), KILN_INT32, "[1, 2, 3]", &array));
    pthread_t threads[8];
    for (size_t k = 0; k < COUNT(threads); k++) {
        kiln_array *view;
        assert_ok(kiln_array_slice(array, ":", &view));
        assert_int_equal(pthread_create(&threads[k], NULL, copy_reversed_and_free, view), 0);
    }
    kiln_array_free(array);
    for (size_t k = 0; k < COUNT(threads); k++) {
        void *failure;
        assert_int_equal(pthread_join(threads[k], &failure), 0);
        assert_null(failure);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_array_describes_itself),
        cmocka_unit_test(empty_and_zero_dimensional_arrays_work),
        cmocka_unit_test(bad_descriptions_are_refused),
        cmocka_unit_test(null_handles_are_errors),
        cmocka_unit_test(a_view_keeps_its_memory_and_queue_alive),
        cmocka_unit_test(borrowed_memory_is_shared_and_bounds_its_views),
        cmocka_unit_test(an_architecture_queue_only_describes_arrays),
        cmocka_unit_test(a_capture_allows_views_but_no_new_memory),
        cmocka_unit_test(a_host_buffer_must_have_the_arrays_size),
        cmocka_unit_test(single_elements_are_read_and_written),
        cmocka_unit_test(dense_work_compiles_nothing),
        cmocka_unit_test(threads_share_storage_and_kernels),
    };
    return run_suite(tests, argc, argv);
}
