/* Capturing calls into CUDA graphs and replaying them, on a real GPU. */
#include "gpu.h"

enum { LARGE = 3000017 };

static lane begin(const kiln_queue_options *options) {
    if (!has_gpu())
        skip_because("there is no GPU");
    return open_lane(options);
}

static void begin_capture(lane on) {
    CUDA(cudaStreamBeginCapture(on.stream, cudaStreamCaptureModeGlobal));
}

static cudaGraphExec_t end_capture(lane on) {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CUDA(cudaStreamEndCapture(on.stream, &graph));
    CUDA(cudaGraphInstantiate(&runnable, graph, 0));
    CUDA(cudaGraphDestroy(graph));
    return runnable;
}

/* A capture that a failed test left open would fail all the later ones. */
static lane app;

static int tidy(void **state) {
    (void)state;
    if (!app.queue)
        return 0;
    enum cudaStreamCaptureStatus capture;
    cudaGraph_t abandoned;
    if (!cudaStreamIsCapturing(app.stream, &capture) && capture)
        cudaStreamEndCapture(app.stream, &abandoned);
    close_lane(app);
    app = (lane){0};
    return 0;
}

static void two_graphs_keep_their_own_results(void **state) {
    (void)state;
    app = begin(NULL);
    kiln_kernel *least;
    assert_ok(kiln_reduction("float *x", "float", "x[i]", "fminf(a, b)", "INFINITY", NULL, &least));
    keep_kernel(least);
    float values[8] = {4, 2, 9, 0, 7, 8, 5, 0}, *data = device_memory(sizeof values);
    cudaGraphExec_t graphs[2];
    for (int k = 0; k < 2; k++) {
        begin_capture(app);
        assert_ok(
            KILN_RUN(app.queue, least, KILN_SPAN(data + 4 * k, 3), KILN_SPAN(data + 4 * k + 3, 1)));
        graphs[k] = end_capture(app);
    }
    copy_on(app.stream, data, values, sizeof values);
    for (int k = 0; k < 2; k++)
        CUDA(cudaGraphLaunch(graphs[k], app.stream));
    copy_on(app.stream, values, data, sizeof values);
    assert_true(values[3] == 2 && values[7] == 5);
    for (int k = 0; k < 2; k++)
        CUDA(cudaGraphExecDestroy(graphs[k]));
    CUDA(cudaFree(data));
}

static void a_raw_kernels_constants_are_copied_at_each_replay(void **state) {
    (void)state;
    app = begin(NULL);
    kiln_kernel *add;
    kiln_kernel_options options = {.size = sizeof options, .constants = "step"};
    assert_ok(kiln_raw("__constant__ int step; __global__ void add(int *z) { *z += step; }", "add",
                       &options, &add));
    keep_kernel(add);
    kiln_call call = {.size = sizeof call, .grid = {1}, .block = {1}};
    int *data = device_memory(2 * sizeof *data);
    begin_capture(app);
    assert_fails(KILN_CALL(app.queue, add, &call, KILN_SPAN(data, 1), 5), KILN_ERROR_CAPTURE,
                 "step");
    assert_ok(KILN_CALL(app.queue, add, &call, KILN_SPAN(data, 1), KILN_SPAN(data + 1, 1)));
    cudaGraphExec_t graph = end_capture(app);
    for (int step = 1; step <= 2; step++) {
        copy_on(app.stream, data, (int[]){10, step}, 2 * sizeof *data);
        CUDA(cudaGraphLaunch(graph, app.stream));
        assert_int_equal(int_at(app.stream, data), 10 + step);
    }
    CUDA(cudaGraphExecDestroy(graph));
    CUDA(cudaFree(data));
}

/* Each run adds `step` to every x, then takes their sum and their running sums. */
typedef struct pipeline {
    int64_t length;
    int step, runs;
    int *x, *sums, *total;
} pipeline;

static pipeline make_pipeline(int64_t length, int step) {
    int *memory = device_memory((2 * length + 1) * sizeof(int));
    CUDA(cudaMemsetAsync(memory, 0, length * sizeof(int), app.stream));
    CUDA(cudaStreamSynchronize(app.stream));
    return (pipeline){length, step, 0, memory, memory + length, memory + 2 * length};
}

static void queue_pipeline(const pipeline *work) {
    static kiln_kernel *add, *sum, *running_sum;
    if (!add) {
        add = keep_kernel(elementwise("int step, int *x", "x[i] += step"));
        sum = keep_kernel(int_sum());
        running_sum = keep_kernel(int_running_sum());
    }
    kiln_arg x = KILN_SPAN(work->x, work->length);
    assert_ok(KILN_RUN(app.queue, add, work->step, x));
    assert_ok(KILN_RUN(app.queue, sum, x, KILN_SPAN(work->total, 1)));
    assert_ok(KILN_RUN(app.queue, running_sum, x, KILN_SPAN(work->sums, work->length)));
}

static cudaGraphExec_t capture_pipeline(const pipeline *work) {
    begin_capture(app);
    queue_pipeline(work);
    return end_capture(app);
}

static void expect_results(const pipeline *work, cudaStream_t stream) {
    int64_t each = (int64_t)work->step * work->runs;
    assert_int_equal(int_at(stream, work->total), each * work->length);
    for (int64_t at = work->length - 1; at > 0; at = at * 2 / 3)
        assert_int_equal(int_at(stream, work->sums + at), each * (at + 1));
}

static void every_kind_compiles_under_capture_and_replays(void **state) {
    (void)state;
    app = begin(&no_disk);
    const int64_t lengths[] = {LARGE, 5, 70001};
    for (size_t k = 0; k < COUNT(lengths); k++) {
        pipeline work = make_pipeline(lengths[k], 3);
        cudaGraphExec_t graph = capture_pipeline(&work);
        assert_int_equal(int_at(app.stream, work.x), 0);
        while (work.runs++ < 4) {
            CUDA(cudaGraphLaunch(graph, app.stream));
            expect_results(&work, app.stream);
        }
        CUDA(cudaGraphExecDestroy(graph));
        CUDA(cudaFree(work.x));
    }
    assert_true(counters_of(app.queue).compiles >= 3);
}

/* Each replay has other data, so nothing may be left over from the one before. */
static void a_sort_and_a_selection_replay(void **state) {
    (void)state;
    app = begin(NULL);
    kiln_kernel *fill = keep_kernel(elementwise("int step, int *x", "x[i] = (n - 1 - i) * step"));
    kiln_kernel *sort, *odd;
    assert_ok(kiln_sort("const int *x", "int", "x[i]", NULL, &sort));
    assert_ok(kiln_select("const int *x", "x[i] % 2",
                          KILN_OPTIONS(.outputs = "int &kept", .post = "kept = x[i]"), &odd));
    keep_kernel(sort), keep_kernel(odd);
    const int64_t lengths[] = {LARGE, 101, 70001};
    for (size_t k = 0; k < COUNT(lengths); k++) {
        int64_t length = lengths[k], *count = device_memory(sizeof *count), counted;
        int *x = device_memory((3 * length + 10) * sizeof *x), *sorted = x + length;
        int *kept = sorted + length, *least = kept + length;
        kiln_array *made;
        begin_capture(app);
        assert_ok(KILN_RUN(app.queue, sort, KILN_SPAN(x, length), KILN_SPAN(sorted, length)));
        assert_ok(KILN_CALL(app.queue, sort, KILN_WITH(KILN_LIMIT(10)), KILN_SPAN(x, length),
                            KILN_SPAN(least, 10)));
        assert_fails(
            KILN_RUN(app.queue, odd, KILN_SPAN(x, length), KILN_NEW(&made), KILN_SPAN(count, 1)),
            KILN_ERROR_CAPTURE, "graph");
        assert_ok(KILN_RUN(app.queue, odd, KILN_SPAN(sorted, length), KILN_SPAN(kept, length),
                           KILN_SPAN(count, 1)));
        cudaGraphExec_t graph = end_capture(app);
        for (int64_t step = 1; step <= 3; step++) {
            assert_ok(KILN_RUN(app.queue, fill, step, KILN_SPAN(x, length)));
            CUDA(cudaGraphLaunch(graph, app.stream));
            for (int64_t at = length - 1; at > 0; at = at * 2 / 3)
                assert_int_equal(int_at(app.stream, sorted + at), at * step);
            assert_int_equal(int_at(app.stream, least + 9), 9 * step);
            copy_on(app.stream, &counted, count, sizeof counted);
            assert_int_equal(counted, step % 2 ? length / 2 : 0);
            for (int64_t at = counted - 1; at > 0; at = at * 2 / 3)
                assert_int_equal(int_at(app.stream, kept + at), (2 * at + 1) * step);
        }
        CUDA(cudaGraphExecDestroy(graph));
        CUDA(cudaFree(x));
        CUDA(cudaFree(count));
    }
}

/* Atomics, bins for each thread, and sorted tiles. No replay may add to the one before. */
static void keyed_reductions_replay(void **state) {
    (void)state;
    app = begin(NULL);
    kiln_kernel *fill = keep_kernel(elementwise("int step, int *x", "x[i] = step")), *sum;
    const struct {
        const char *type;
        int64_t bins;
    } cases[] = {{"int", 100}, {"double", 100}, {"double", 50000}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        int64_t bins = cases[k].bins;
        assert_ok(kiln_reduction(
            "const int *x, int64 bins", cases[k].type, "x[i]", "a + b", "0",
            KILN_OPTIONS(.key = "i % bins", .outputs = "int &z", .post = "z = a"), &sum));
        int *x = device_memory((LARGE + bins) * sizeof *x), *sums = x + LARGE;
        begin_capture(app);
        assert_ok(KILN_CALL(app.queue, keep_kernel(sum), KILN_WITH(KILN_BINS(bins)),
                            KILN_SPAN(x, LARGE), bins, KILN_SPAN(sums, bins)));
        cudaGraphExec_t graph = end_capture(app);
        for (int64_t step = 1; step <= 3; step++) {
            assert_ok(KILN_RUN(app.queue, fill, step, KILN_SPAN(x, LARGE)));
            CUDA(cudaGraphLaunch(graph, app.stream));
            for (int64_t bin = bins - 1; bin > 0; bin = bin * 2 / 3)
                assert_int_equal(int_at(app.stream, sums + bin),
                                 step * (LARGE / bins + (bin < LARGE % bins)));
        }
        CUDA(cudaGraphExecDestroy(graph));
        CUDA(cudaFree(x));
    }
}

static void graphs_of_one_queue_run_at_once_and_beside_it(void **state) {
    (void)state;
    app = begin(NULL);
    pipeline work[] = {make_pipeline(LARGE, 1), make_pipeline(LARGE, 2), make_pipeline(LARGE, 5)};
    cudaGraphExec_t graphs[2];
    cudaStream_t streams[3] = {[2] = app.stream};
    for (int k = 0; k < 2; k++) {
        graphs[k] = capture_pipeline(&work[k]);
        CUDA(cudaStreamCreateWithFlags(&streams[k], cudaStreamNonBlocking));
    }
    for (int round = 0; round < 40; round++) {
        CUDA(cudaGraphLaunch(graphs[0], streams[0]));
        CUDA(cudaGraphLaunch(graphs[1], streams[1]));
        queue_pipeline(&work[2]);
        for (int k = 0; k < 3; k++) {
            work[k].runs++;
            if (round % 4 == 3)
                expect_results(&work[k], streams[k]);
        }
    }
    for (int k = 0; k < 2; k++) {
        CUDA(cudaGraphExecDestroy(graphs[k]));
        CUDA(cudaStreamDestroy(streams[k]));
    }
    for (int k = 0; k < 3; k++)
        CUDA(cudaFree(work[k].x));
}

static void refusals_leave_the_capture_intact(void **state) {
    (void)state;
    app = begin(NULL);
    kiln_kernel *add = keep_kernel(elementwise("int *z", "z[i] += 1")),
                *sum = keep_kernel(int_sum());
    kiln_array *z;
    int host[2] = {0};
    kiln_call checked = {.size = sizeof checked, .flags = KILN_CALL_CHECKED};
    assert_ok(kiln_array_zeros(app.queue, KILN_INT32, KILN_SHAPE(2), &z));

    begin_capture(app);
    assert_ok(KILN_RUN(app.queue, add, z));
    assert_fails(KILN_CALL(app.queue, add, &checked, z), KILN_ERROR_CAPTURE, "checked");
    assert_fails(KILN_RUN(app.queue, sum, z, KILN_HOST(&host[0])), KILN_ERROR_CAPTURE, "graph");
    assert_fails(kiln_queue_wait(app.queue), KILN_ERROR_CAPTURE, "wait");
    assert_fails(kiln_array_upload(z, host, sizeof host), KILN_ERROR_CAPTURE, "graph");
    assert_fails(kiln_array_download(z, host, sizeof host), KILN_ERROR_CAPTURE, "graph");
    assert_ok(KILN_RUN(app.queue, add, z));
    cudaGraphExec_t graph = end_capture(app);

    CUDA(cudaGraphLaunch(graph, app.stream));
    assert_values(z, int, 2, 2);
    CUDA(cudaGraphExecDestroy(graph));
    kiln_array_free(z);
}

static void a_graph_outlives_its_kernel_and_queue(void **state) {
    (void)state;
    app = begin(NULL);
    pipeline work = make_pipeline(LARGE, 0);
    kiln_kernel *ones = elementwise("int *z", "z[i] = 1"), *sum = int_sum();
    kiln_queue *queue;
    assert_ok(kiln_queue_wrap(app.stream, NULL, &queue));
    begin_capture(app);
    assert_ok(KILN_RUN(queue, ones, KILN_SPAN(work.x, LARGE)));
    assert_ok(KILN_RUN(queue, sum, KILN_SPAN(work.x, LARGE), KILN_SPAN(work.total, 1)));
    cudaGraphExec_t graph = end_capture(app);
    kiln_kernel_free(ones);
    kiln_kernel_free(sum);
    kiln_queue_close(queue);

    CUDA(cudaGraphLaunch(graph, app.stream));
    assert_int_equal(int_at(app.stream, work.total), LARGE);
    CUDA(cudaGraphExecDestroy(graph));
    CUDA(cudaFree(work.x));
}

static void other_work_leaves_a_capture_intact(void **state) {
    (void)state;
    app = begin(NULL);
    pipeline work = make_pipeline(100, 1);
    kiln_kernel *unrelated = elementwise("int *z", "z[i] = 3"), *sum = keep_kernel(int_sum());
    kiln_array *earlier, *z;
    assert_ok(kiln_array_zeros(app.queue, KILN_INT32, KILN_SHAPE(4), &earlier));

    begin_capture(app);
    queue_pipeline(&work);
    kiln_array_free(earlier);
    kiln_queue *beside;
    int total = 0;
    assert_ok(kiln_queue_open("cuda", NULL, &beside));
    assert_ok(kiln_array_empty(beside, KILN_INT32, KILN_SHAPE(4), &z));
    assert_ok(KILN_RUN(beside, unrelated, z));
    assert_ok(KILN_RUN(beside, sum, z, KILN_HOST(&total)));
    assert_int_equal(total, 12);
    kiln_array_free(z);
    kiln_kernel_free(unrelated);
    kiln_queue_close(beside);
    cudaGraphExec_t graph = end_capture(app);

    CUDA(cudaGraphLaunch(graph, app.stream));
    work.runs = 1;
    expect_results(&work, app.stream);
    CUDA(cudaGraphExecDestroy(graph));
    CUDA(cudaFree(work.x));
}

static void memory_that_the_graph_allocates_can_be_used(void **state) {
    (void)state;
    app = begin(NULL);
    int *total = device_memory(sizeof *total), *z;
    begin_capture(app);
    CUDA(cudaMallocAsync((void **)&z, 1000 * sizeof *z, app.stream));
    assert_ok(
        KILN_RUN(app.queue, keep_kernel(elementwise("int *z", "z[i] = i")), KILN_SPAN(z, 1000)));
    assert_ok(KILN_RUN(app.queue, keep_kernel(int_sum()), KILN_SPAN(z, 1000), KILN_SPAN(total, 1)));
    CUDA(cudaFreeAsync(z, app.stream));
    cudaGraphExec_t graph = end_capture(app);
    CUDA(cudaGraphLaunch(graph, app.stream));
    assert_int_equal(int_at(app.stream, total), 499500);
    CUDA(cudaGraphExecDestroy(graph));
    CUDA(cudaFree(total));
}

#define TEST(name) cmocka_unit_test_teardown(name, tidy)

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(every_kind_compiles_under_capture_and_replays),
        TEST(a_sort_and_a_selection_replay),
        TEST(keyed_reductions_replay),
        TEST(two_graphs_keep_their_own_results),
        TEST(a_raw_kernels_constants_are_copied_at_each_replay),
        TEST(graphs_of_one_queue_run_at_once_and_beside_it),
        TEST(refusals_leave_the_capture_intact),
        TEST(a_graph_outlives_its_kernel_and_queue),
        TEST(other_work_leaves_a_capture_intact),
        TEST(memory_that_the_graph_allocates_can_be_used),
    };
    return run_suite(tests, argc, argv);
}
