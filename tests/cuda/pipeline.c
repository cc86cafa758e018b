/* One call of every kind of kernel, built by the real NVRTC: from a shipped cache, in a graph, and
 * short of host memory. Each case has a process of its own, with the fake driver or a real one. */
#include "base/error.h"
#include "harness.h"
#include "ledger.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LENGTH = 1 << 16, BLOCK = 256, KINDS = 5, ROWS = 4 };

static kiln_queue *queue;
static kiln_kernel *kernels[KINDS];
static kiln_array *memory; /* rows for the values, their running sums, the gaps and the total */

static kiln_status make_kernels(void) {
    kiln_kernel_options typed = {.size = sizeof typed, .preamble = "typedef int whole;"};
    KL_TRY(kiln_elementwise("whole *x", "x[i] = i % 4", &typed, &kernels[0]));
    KL_TRY(
        kiln_raw("__global__ void twice(int *x) { x[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }",
                 "twice", NULL, &kernels[1]));
    KL_TRY(kiln_scan("T *x", "T", "x[i]", "a + b", "0", NULL, &kernels[2]));
    /* The maximum is over another shape than the result, so it goes through a temporary. */
    KL_TRY(kiln_expression("x", "max(x[:4]) - x", NULL, &kernels[3]));
    return kiln_reduction("T *x", "T", "x[i]", "a + b", "0", NULL, &kernels[4]);
}

static kiln_arg row(int64_t index, int64_t length) {
    return KILN_SPAN(memory ? (int *)kiln_array_data(memory) + index * LENGTH : NULL, length);
}

static kiln_status call_each(__typeof__(kiln_run) *call) {
    kiln_call grid = {.size = sizeof grid, .grid = {LENGTH / BLOCK}, .block = {BLOCK}};
    kiln_arg x = row(0, LENGTH), gaps = row(2, LENGTH);
    KL_TRY(call(queue, kernels[0], NULL, KILN_ARGS(x)));
    KL_TRY(call(queue, kernels[1], &grid, KILN_ARGS(x)));
    KL_TRY(call(queue, kernels[2], NULL, KILN_ARGS(x, row(1, LENGTH))));
    KL_TRY(call(queue, kernels[3], NULL, KILN_ARGS(x, gaps)));
    return call(queue, kernels[4], NULL, KILN_ARGS(gaps, row(3, 1)));
}

static kiln_status begin(void) {
    KL_TRY(make_kernels());
    KL_TRY(kiln_queue_open("cuda", NULL, &queue));
    return kiln_array_zeros(queue, KILN_INT32, KILN_SHAPE(ROWS, LENGTH), &memory);
}

static void end(void) {
    for (int k = 0; k < KINDS; k++)
        kiln_kernel_free(kernels[k]);
    memset(kernels, 0, sizeof kernels);
    kiln_array_free(memory);
    kiln_queue_close(queue);
    memory = NULL;
    queue = NULL;
}

static int element(int64_t index, int64_t at) {
    int value = -1;
    assert_ok(kiln_array_get(memory, KILN_SHAPE(index, at), KILN_HOST(&value)));
    return value;
}

/* The fake's kernels do nothing, but it knows what a driver would not have allowed. */
static void expect_outcome(const fake_driver *fake) {
    if (fake) {
        assert_string_equal(fake->misuse ? fake->misuse : "", "");
        assert_true(fake->launches > KINDS);
        return;
    }
    assert_int_equal(element(0, -1), 6);
    assert_int_equal(element(1, -1), 3 * LENGTH);
    assert_int_equal(element(2, 1), 4);
    assert_int_equal(element(3, 0), 3 * LENGTH);
}

/* Shapes near the point where a GPU's size could tip the choice of skeleton. The fake is smaller
 * than the GPU that an architecture's queue assumes. */
static void sum_matrices(__typeof__(kiln_run) *call) {
    enum { WIDTH = 1024, MOST_ROWS = 600 };
    kiln_array *block = NULL;
    if (memory)
        assert_ok(kiln_array_zeros(queue, KILN_INT32, KILN_SHAPE(MOST_ROWS + 1, WIDTH), &block));
    int *sums = block ? kiln_array_data(block) : NULL, *values = sums ? sums + WIDTH : NULL;
    for (int64_t rows = 100; rows <= MOST_ROWS; rows += 100)
        for (int64_t axis = 0; axis < 2; axis++)
            assert_ok(call(
                queue, kernels[4], KILN_WITH(KILN_IN_SHAPE(rows, WIDTH), KILN_ALONG(axis)),
                KILN_ARGS(KILN_SPAN(values, rows * WIDTH), KILN_SPAN(sums, axis ? rows : WIDTH))));
    kiln_array_free(block);
}

static void run_from_a_shipped_cache(const fake_driver *fake) {
    int major = 0, minor = 0;
    char architecture[32];
    CU(cuInit, 0);
    CU(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0);
    CU(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0);
    snprintf(architecture, sizeof architecture, "sm_%d%d", major, minor);
    setenv("KILN_CACHE_DIR", scratch_folder(), 1);
    assert_ok(make_kernels());
    assert_ok(kiln_queue_open(architecture, NULL, &queue));
    assert_ok(call_each(kiln_prepare));
    sum_matrices(kiln_prepare);
    end();

    setenv("KILN_NVRTC", "/nowhere", 1);
    assert_ok(begin());
    assert_ok(call_each(kiln_run));
    expect_outcome(fake);
    sum_matrices(kiln_run);
    assert_int_equal(counters_of(queue).compiles, 0);
    end();
}

static void replay_a_graph(const fake_driver *fake) {
    CUgraph graph;
    CUgraphExec runnable;
    assert_ok(begin());
    CUstream stream = kiln_queue_stream(queue);
    CU(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    assert_ok(call_each(kiln_run));
    CU(cuStreamEndCapture, stream, &graph);
    if (!fake) {
        CUcontext context;
        CU(cuStreamGetCtx, stream, &context);
        CU(cuCtxSetCurrent, context);
        assert_int_equal(element(0, -1), 0);
        CU(cuGraphInstantiateWithFlags, &runnable, graph, 0);
        for (int replay = 0; replay < 3; replay++)
            CU(cuGraphLaunch, runnable, stream);
    }
    expect_outcome(fake);
    end();
}

/* Counts the driver's objects that outlive a checked subscript, beside the code. */
static int objects_left_by_a_gather(const fake_driver *fake, bool captured) {
    int objects = fake->objects, loads = (int)(fake->loads - fake->unloads);
    CUgraph graph;
    assert_ok(begin());
    kiln_kernel *gather;
    assert_ok(kiln_elementwise("int *x, int *k, int *z", "z[i] = x[k[i]]", NULL, &gather));
    for (int round = 0; round < 2; round++) {
        if (round && captured)
            CU(cuStreamBeginCapture, kiln_queue_stream(queue), CU_STREAM_CAPTURE_MODE_GLOBAL);
        assert_ok(KILN_RUN(queue, gather, row(0, 4), row(1, 4), row(2, 4)));
    }
    if (captured)
        CU(cuStreamEndCapture, kiln_queue_stream(queue), &graph);
    kiln_kernel_free(gather);
    end();
    return fake->objects - objects - ((int)(fake->loads - fake->unloads) - loads);
}

static void keep_the_fault_record_for_a_graph(const fake_driver *fake) {
    assert_int_equal(objects_left_by_a_gather(fake, false), 0);
    assert_int_equal(objects_left_by_a_gather(fake, true), 2); /* the record and its flag */
}

/* What a graph cannot hold is refused also when the call's plan is at hand. */
static void refuse_in_a_graph_what_ran_before(const fake_driver *fake) {
    CUgraph graph;
    kiln_array *made;
    int total;
    assert_ok(begin());
    assert_ok(KILN_RUN(queue, kernels[3], row(0, 4), KILN_NEW(&made)));
    kiln_array_free(made);
    assert_ok(KILN_RUN(queue, kernels[4], row(0, 4), KILN_HOST(&total)));
    kiln_kernel *masked, *counted;
    assert_ok(kiln_expression("x", "bincount(x)", NULL, &counted));
    assert_ok(kiln_expression("x", "x[x > 0]", NULL, &masked));
    long launches = fake->launches;
    CU(cuStreamBeginCapture, kiln_queue_stream(queue), CU_STREAM_CAPTURE_MODE_GLOBAL);
    assert_fails(KILN_RUN(queue, masked, row(0, 4), row(1, 4)), KILN_ERROR_CAPTURE,
                 "how many elements", "^");
    kiln_kernel_free(masked);
    assert_fails(KILN_RUN(queue, counted, row(0, 4), row(1, 4)), KILN_ERROR_CAPTURE,
                 "the largest key", "^");
    kiln_kernel_free(counted);
    assert_fails(KILN_RUN(queue, kernels[3], row(0, 4), KILN_NEW(&made)), KILN_ERROR_CAPTURE,
                 "KILN_NEW", "before the capture");
    assert_null(made);
    assert_fails(KILN_RUN(queue, kernels[4], row(0, 4), KILN_HOST(&total)), KILN_ERROR_CAPTURE,
                 "host result");
    CU(cuStreamEndCapture, kiln_queue_stream(queue), &graph);
    assert_int_equal(fake->launches, launches);
    end();
}

static void capture_a_histogram(const fake_driver *fake) {
    CUgraph graph;
    kiln_kernel *histogram;
    assert_ok(begin());
    assert_ok(kiln_expression("x", "int32(histogram(x + 1)[0])", NULL, &histogram));
    CU(cuStreamBeginCapture, kiln_queue_stream(queue), CU_STREAM_CAPTURE_MODE_GLOBAL);
    assert_ok(KILN_RUN(queue, histogram, row(0, LENGTH), row(1, 10)));
    CU(cuStreamEndCapture, kiln_queue_stream(queue), &graph);
    assert_string_equal(fake->misuse ? fake->misuse : "", "");
    kiln_kernel_free(histogram);
    end();
}

static kiln_status run_once(void) {
    kiln_status status = begin();
    if (status == KILN_OK)
        status = call_each(kiln_run);
    end();
    return status;
}

static void expect_clean_failures(const fake_driver *fake, kiln_status (*story)(void)) {
    fail_each_allocation(story);
    assert_string_equal(fake->misuse ? fake->misuse : "", "");
    assert_int_equal(fake->objects, 0);
}

static void fail_allocations_in_calls(const fake_driver *fake) {
    expect_clean_failures(fake, run_once);
}

static kiln_status compile_once(void) {
    KL_TRY(kiln_queue_open("cuda", &no_disk, &queue));
    kiln_status status = prepare_operation(queue, "z[i] = i");
    end();
    return status;
}

static void fail_allocations_in_a_compile(const fake_driver *fake) {
    const fake_nvrtc *nvrtc = use_fake_nvrtc("13.0");
    expect_clean_failures(fake, compile_once);
    assert_int_equal(nvrtc->programs_destroyed, nvrtc->programs_made);
}

typedef void story(const fake_driver *fake);

static void tell_with_the_fake(void *tell) {
    ((story *)tell)(use_fake_driver());
}

static void tell_with_a_gpu(void *tell) {
    ((story *)tell)(NULL);
}

/* Asked in a child, since this process may not load a driver before it forks. */
static bool can_prepare_on(const char *device) {
    fflush(NULL);
    pid_t child = fork();
    if (!child)
        _exit(kiln_queue_open(device, NULL, &queue) || prepare_operation(queue, "z[i] = i"));
    int status = -1;
    return waitpid(child, &status, 0) == child && !status;
}

static void on_the_fake(void **state) {
    if (!can_prepare_on("sm_90"))
        skip_because("there is no NVRTC");
    in_child(tell_with_the_fake, *state);
}

static void on_a_gpu(void **state) {
    if (!can_prepare_on("cuda"))
        skip_because("there is no GPU, or no NVRTC");
    in_child(tell_with_a_gpu, *state);
}

#define TEST(tell, where)                                                                          \
    { .name = #tell "_" #where, .test_func = (where), .initial_state = (void *)(tell) }

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(run_from_a_shipped_cache, on_the_fake),
        TEST(run_from_a_shipped_cache, on_a_gpu),
        TEST(replay_a_graph, on_the_fake),
        TEST(replay_a_graph, on_a_gpu),
        TEST(keep_the_fault_record_for_a_graph, on_the_fake),
        TEST(refuse_in_a_graph_what_ran_before, on_the_fake),
        TEST(capture_a_histogram, on_the_fake),
        TEST(fail_allocations_in_calls, on_the_fake),
        TEST(fail_allocations_in_a_compile, on_the_fake),
    };
    return run_suite(tests, argc, argv);
}
