/* __constant__ data, given with each call. */
#include "raw.h"

#include <pthread.h>

static const char source[] = "__constant__ int weights[3];\n"
                             "__constant__ const int fixed = 100;\n"
                             "namespace tuning {\n"
                             "__constant__ long offset;\n"
                             "}\n"
                             "struct window {\n"
                             "    int first, last;\n"
                             "};\n"
                             "__constant__ window range;\n"
                             "__global__ void weigh(long *z) {\n"
                             "    z[threadIdx.x] = weights[threadIdx.x] + tuning::offset + fixed;\n"
                             "}\n"
                             "__global__ void width(int *z) { *z = range.last - range.first; }\n";

static kiln_kernel *weigh(void) {
    static kiln_kernel *kernel;
    if (!kernel)
        kernel = raw_kernel_with(source, "weigh", "weights, tuning::offset");
    return kernel;
}

static void each_launch_sees_its_own_values(void **state) {
    (void)state;
    kiln_array *z[] = {zeros(KILN_INT64, 3), zeros(KILN_INT64, 3), zeros(KILN_INT64, 3)};
    kiln_array *on_device = ARRAY(int, KILN_SHAPE(3), 1, 2, 3);
    int on_host[] = {4, 5, 6};
    assert_ok(LAUNCH(weigh(), THREADS(3), z[0], on_device, 10));
    assert_ok(RUN(weigh(), THREADS(3), z[1], KILN_VALUE(&on_host), 20));
    on_host[0] = 0;
    assert_ok(RUN(weigh(), THREADS(3), z[2], KILN_VALUE(&on_host), 30));
    assert_values(z[0], long, 111, 112, 113);
    assert_values(z[1], long, 124, 125, 126);
    assert_values(z[2], long, 130, 135, 136);
}

static void a_struct_is_a_value(void **state) {
    (void)state;
    struct {
        int first, last;
    } range = {3, 10};
    kiln_array *z = zeros(KILN_INT32, 1);
    assert_ok(LAUNCH(raw_kernel_with(source, "width", "range"), THREADS(1), z, KILN_VALUE(&range)));
    assert_values(z, int, 7);
}

static void wrong_values_are_refused(void **state) {
    (void)state;
    kiln_array *z = zeros(KILN_INT64, 3);
    const kiln_status refused = KILN_ERROR_ARGUMENT;
    assert_fails(RUN(weigh(), THREADS(3), z), refused, "(z, weights, tuning::offset)");
    assert_fails(RUN(weigh(), THREADS(3), z, zeros(KILN_INT32, 4), 0), refused, "weights",
                 "3 elements", "given 4");
    assert_fails(RUN(weigh(), THREADS(3), z, zeros(KILN_FLOAT32, 3), 0), refused, "weights",
                 "float32", "int32");
    assert_fails(RUN(weigh(), THREADS(3), z, 1, 0), refused, "weights", "12 bytes");
    assert_fails(RUN(weigh(), THREADS(3), z, zeros(KILN_INT32, 3), 0.5), refused, "offset", "0.5");
    assert_fails(RUN(raw_kernel_with(source, "weigh", "fixed"), THREADS(3), z, 1), refused,
                 "fixed is declared const");
    assert_values(z, long, 0, 0, 0);
}

static void wrong_names_get_a_caret(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"wieghts", "did you mean weights?"},
                                           {"range, range", "twice"},
                                           {"range weights", "comma"},
                                           {"range,", "name"}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        kiln_kernel *kernel;
        kiln_kernel_options options = {.size = sizeof options, .constants = cases[k][0]};
        assert_fails(kiln_raw(source, "weigh", &options, &kernel), KILN_ERROR_SYNTAX,
                     "constants:1:", cases[k][1], "^");
    }
}

typedef struct worker {
    pthread_t thread;
    const kiln_kernel *kernel;
    long offset;
    int right_rounds;
} worker;

enum { ROUNDS = 200 };

static void *weigh_on_own_queue(void *data) {
    worker *self = data;
    static const int weights[3];
    kiln_queue *queue;
    kiln_array *z = NULL;
    if (!kiln_queue_open(NULL, NULL, &queue))
        kiln_array_empty(queue, KILN_INT64, KILN_SHAPE(1), &z);
    for (long round = 0, got; z && round < ROUNDS; round++)
        self->right_rounds += !KILN_CALL(queue, self->kernel, THREADS(1), z, KILN_VALUE(&weights),
                                         self->offset + round) &&
                              !kiln_array_download(z, &got, sizeof got) &&
                              got == self->offset + round + 100;
    kiln_array_free(z);
    kiln_queue_close(queue);
    return NULL;
}

static void queues_do_not_share_them(void **state) {
    (void)state;
    worker workers[3];
    for (size_t k = 0; k < COUNT(workers); k++) {
        workers[k] = (worker){.kernel = weigh(), .offset = 1000 * (long)k};
        assert_int_equal(pthread_create(&workers[k].thread, NULL, weigh_on_own_queue, &workers[k]),
                         0);
    }
    for (size_t k = 0; k < COUNT(workers); k++)
        pthread_join(workers[k].thread, NULL);
    for (size_t k = 0; k < COUNT(workers); k++)
        assert_int_equal(workers[k].right_rounds, ROUNDS);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_launch_sees_its_own_values),
        cmocka_unit_test(a_struct_is_a_value),
        cmocka_unit_test(wrong_values_are_refused),
        cmocka_unit_test(wrong_names_get_a_caret),
        cmocka_unit_test(queues_do_not_share_them),
    };
    return run_suite(tests, argc, argv);
}
