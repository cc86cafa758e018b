/* The application's streams, contexts, threads and memory, on a real GPU. */
#include "gpu.h"

#include <stdlib.h>

static lane app;
static kiln_kernel *squares;

static void begin(void) {
    if (!has_gpu())
        skip_because("there is no GPU");
    if (!squares) {
        app = open_lane(NULL);
        squares = keep_kernel(elementwise("int *z", "z[i] = i * i"));
    }
}

static void expect_a_sum_on(cudaStream_t stream) {
    kiln_queue *queue;
    assert_ok(kiln_queue_wrap(stream, NULL, &queue));
    int *z = device_memory(1001 * sizeof *z);
    assert_ok(KILN_RUN(queue, keep_kernel(elementwise("int *z", "z[i] = i")), KILN_SPAN(z, 1000)));
    assert_ok(KILN_RUN(queue, keep_kernel(int_sum()), KILN_SPAN(z, 1000), KILN_SPAN(z + 1000, 1)));
    assert_int_equal(int_at(stream, z + 1000), 499500);
    kiln_queue_close(queue);
    CUDA(cudaFree(z));
}

static void streams_of_both_apis_can_be_wrapped(void **state) {
    (void)state;
    begin();
    CUstream from_driver;
    CU(cuStreamCreate, &from_driver, CU_STREAM_NON_BLOCKING);
    cudaStream_t streams[] = {app.stream, from_driver, NULL, cudaStreamLegacy, cudaStreamPerThread};
    for (size_t k = 0; k < COUNT(streams); k++)
        expect_a_sum_on(streams[k]);
    CU(cuStreamDestroy, from_driver);
}

typedef struct visit {
    int *z;
    kiln_status status;
    CUresult (*get_context)(CUcontext *);
    CUcontext context_after;
} visit;

static void *run_as_first_call(void *data) {
    visit *outcome = data;
    outcome->status = KILN_RUN(app.queue, squares, KILN_SPAN(outcome->z, 4));
    outcome->get_context(&outcome->context_after);
    return NULL;
}

static void a_new_thread_needs_no_context_and_is_left_with_none(void **state) {
    (void)state;
    begin();
    visit outcome = {.z = device_memory(16), .get_context = driver_symbol("cuCtxGetCurrent")};
    int values[4];
    assert_ok(KILN_RUN(app.queue, squares, KILN_SPAN(outcome.z, 4)));
    copy_on(app.stream, values, outcome.z, sizeof values);
    assert_memory_equal(values, ((int[]){0, 1, 4, 9}), sizeof values);

    CUDA(cudaMemsetAsync(outcome.z, 0xff, sizeof values, app.stream));
    on_thread(run_as_first_call, &outcome, 0);
    assert_int_equal(outcome.status, KILN_OK);
    assert_null(outcome.context_after);
    copy_on(app.stream, values, outcome.z, sizeof values);
    assert_memory_equal(values, ((int[]){0, 1, 4, 9}), sizeof values);
    CUDA(cudaFree(outcome.z));
}

static kiln_queue *queue_in(CUcontext context) {
    kiln_queue *queue;
    kiln_queue_options options = {.size = sizeof options, .context = context};
    assert_ok(kiln_queue_wrap(NULL, &options, &queue));
    return queue;
}

static void one_kernel_serves_two_contexts(void **state) {
    (void)state;
    begin();
    CUcontext before = current_context(), a = create_context(0), b = create_context(0);
    kiln_queue *queues[] = {queue_in(a), queue_in(b)};
    kiln_kernel *twice;
    assert_ok(
        kiln_raw("__global__ void twice(int *x) { x[threadIdx.x] *= 2; }", "twice", NULL, &twice));
    kiln_call call = {.size = sizeof call, .grid = {1}, .block = {3}};
    for (int turn = 0; turn < 3; turn++) {
        kiln_array *x;
        kiln_queue *queue = queues[turn % 2];
        assert_ok(kiln_array_from_host(queue, KILN_INT32, KILN_SHAPE(3), (int[]){1, 2, 3}, &x));
        assert_ok(KILN_CALL(queue, twice, &call, x));
        assert_values(x, int, 2, 4, 6);
        kiln_array_free(x);
        assert_ptr_equal(current_context(), b);
    }
    kiln_kernel_free(twice);
    kiln_queue_close(queues[0]);
    kiln_queue_close(queues[1]);
    CU(cuCtxDestroy, b);
    CU(cuCtxDestroy, a);
    assert_ptr_equal(current_context(), before);
}

static void every_gpu_can_run_one_kernel(void **state) {
    (void)state;
    begin();
    int count;
    CUDA(cudaGetDeviceCount(&count));
    CUcontext before = current_context();
    for (int device = 0; device < count && device < 10; device++) {
        char name[] = {'c', 'u', 'd', 'a', ':', (char)('0' + device), 0};
        kiln_queue *queue;
        kiln_array *z;
        assert_ok(kiln_queue_open(name, NULL, &queue));
        assert_ok(kiln_array_empty(queue, KILN_INT32, KILN_SHAPE(3), &z));
        assert_ok(KILN_RUN(queue, squares, z));
        assert_values(z, int, 0, 1, 4);
        kiln_array_free(z);
        kiln_queue_close(queue);
        assert_ptr_equal(current_context(), before);
    }
}

static void expect_usable_to_its_end(int *memory, int64_t count) {
    kiln_array *array;
    assert_ok(KILN_RUN(app.queue, squares, KILN_SPAN(memory + count - 4, 4)));
    assert_int_equal(int_at(app.stream, memory + count - 1), 9);
    assert_ok(kiln_array_borrow(app.queue, KILN_INT32, KILN_SHAPE(count), NULL, memory, &array));
    assert_ptr_equal(kiln_array_data(array), memory);
    kiln_array_free(array);
}

static void each_kind_of_memory_can_be_borrowed(void **state) {
    (void)state;
    begin();
    enum { LENGTH = 1024, BYTES = LENGTH * sizeof(int) };
    void *plain = device_memory(BYTES), *pooled, *managed, *pinned;
    void *registered = aligned_alloc(4096, BYTES);
    CUDA(cudaMallocAsync(&pooled, BYTES, app.stream));
    CUDA(cudaMallocManaged(&managed, BYTES, cudaMemAttachGlobal));
    CUDA(cudaMallocHost(&pinned, BYTES));
    CUDA(cudaHostRegister(registered, BYTES, cudaHostRegisterDefault));
    int *kinds[] = {plain, pooled, managed, pinned, registered};
    for (size_t k = 0; k < COUNT(kinds); k++)
        expect_usable_to_its_end(kinds[k], LENGTH);
    /* The first three, since a GPU may reach whatever follows host memory. */
    for (size_t k = 0; k < 3; k++)
        assert_fails(KILN_RUN(app.queue, squares, KILN_SPAN(kinds[k] + 1, LENGTH)),
                     KILN_ERROR_ARGUMENT, "z", "past its allocation");
    CUDA(cudaFree(plain));
    CUDA(cudaFreeAsync(pooled, app.stream));
    CUDA(cudaFree(managed));
    CUDA(cudaFreeHost(pinned));
    CUDA(cudaHostUnregister(registered));
    free(registered);
}

/* As an allocator with expandable segments makes it. */
static void memory_mapped_in_pieces_is_one_buffer(void **state) {
    (void)state;
    begin();
    CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                .location.type = CU_MEM_LOCATION_TYPE_DEVICE};
    CUmemAccessDesc access = {.location = kind.location,
                              .flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    size_t piece;
    CUdeviceptr base;
    CU(cuMemGetAllocationGranularity, &piece, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    CU(cuMemAddressReserve, &base, 4 * piece, 0, 0, 0);
    for (size_t k = 0; k < 3; k++) {
        CUmemGenericAllocationHandle handle;
        CU(cuMemCreate, &handle, piece, &kind, 0);
        CU(cuMemMap, base + k * piece, piece, 0, handle, 0);
        CU(cuMemRelease, handle);
    }
    CU(cuMemSetAccess, base, 3 * piece, &access, 1);
    expect_usable_to_its_end((int *)base, (int64_t)(3 * piece / sizeof(int)));
    for (size_t k = 0; k < 3; k++)
        CU(cuMemUnmap, base + k * piece, piece);
    CU(cuMemAddressFree, base, 4 * piece);
}

static void each_side_refuses_memory_that_it_cannot_reach(void **state) {
    (void)state;
    begin();
    int host[4] = {0}, pageable_access, *device = device_memory(sizeof host);
    CUDA(cudaDeviceGetAttribute(&pageable_access, cudaDevAttrPageableMemoryAccess, 0));
    if (pageable_access)
        expect_usable_to_its_end(host, 4);
    else
        assert_fails(KILN_RUN(app.queue, squares, KILN_SPAN(&host[0], 4)), KILN_ERROR_ARGUMENT, "z",
                     "host memory");
    kiln_queue *cpu;
    assert_ok(kiln_queue_open("cpu", NULL, &cpu));
    assert_fails(KILN_RUN(cpu, squares, KILN_SPAN(device, 4)), KILN_ERROR_ARGUMENT, "z");
    kiln_queue_close(cpu);
    CUDA(cudaFree(device));
}

static void pinned_memory_may_be_reused_after_an_upload(void **state) {
    (void)state;
    begin();
    enum { LENGTH = 1 << 24 };
    int *pinned;
    kiln_array *array;
    CUDA(cudaMallocHost((void **)&pinned, LENGTH * sizeof *pinned));
    pinned[LENGTH - 1] = 7;
    assert_ok(kiln_array_from_host(app.queue, KILN_INT32, KILN_SHAPE(LENGTH), pinned, &array));
    pinned[LENGTH - 1] = 8;
    assert_int_equal(int_at(app.stream, (int *)kiln_array_data(array) + LENGTH - 1), 7);
    kiln_array_free(array);
    CUDA(cudaFreeHost(pinned));
}

static void a_launch_gets_shared_memory_and_is_told_its_limits(void **state) {
    (void)state;
    begin();
    kiln_kernel *kernel;
    assert_ok(kiln_raw("__global__ void __launch_bounds__(64) last(int *z, int k) {\n"
                       "    extern __shared__ volatile int s[];\n"
                       "    s[k] = 5; *z = s[k];\n"
                       "}",
                       "last", NULL, &kernel));
    keep_kernel(kernel);
    int bytes, *z = device_memory(sizeof *z);
    CUDA(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
    kiln_call call = {.size = sizeof call, .grid = {1}, .block = {1}, .shared_bytes = bytes};
    assert_ok(KILN_CALL(app.queue, kernel, &call, KILN_SPAN(z, 1), bytes / 4 - 1));
    assert_int_equal(int_at(app.stream, z), 5);
    call.block[0] = 65;
    assert_fails(KILN_CALL(app.queue, kernel, &call, KILN_SPAN(z, 1), 0), KILN_ERROR_ARGUMENT,
                 "__launch_bounds__", "64");
    CUDA(cudaFree(z));
}

static void ptx_for_an_older_gpu_runs_too(void **state) {
    (void)state;
    begin();
    kiln_kernel *add;
    kiln_kernel_options options = {.size = sizeof options,
                                   .compiler_options = (const char *[]){"-arch=compute_75", NULL}};
    assert_ok(kiln_elementwise("int *z", "z[i] += 1", &options, &add));
    kiln_array *z;
    assert_ok(kiln_array_zeros(app.queue, KILN_INT32, KILN_SHAPE(3), &z));
    for (int k = 0; k < 1000; k++)
        assert_ok(KILN_RUN(app.queue, add, z));
    assert_values(z, int, 1000, 1000, 1000);
    kiln_array_free(z);
    kiln_kernel_free(add);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_of_both_apis_can_be_wrapped),
        cmocka_unit_test(a_new_thread_needs_no_context_and_is_left_with_none),
        cmocka_unit_test(every_gpu_can_run_one_kernel),
        cmocka_unit_test(each_kind_of_memory_can_be_borrowed),
        cmocka_unit_test(memory_mapped_in_pieces_is_one_buffer),
        cmocka_unit_test(each_side_refuses_memory_that_it_cannot_reach),
        cmocka_unit_test(pinned_memory_may_be_reused_after_an_upload),
        cmocka_unit_test(ptx_for_an_older_gpu_runs_too),
        cmocka_unit_test(a_launch_gets_shared_memory_and_is_told_its_limits),
        cmocka_unit_test(one_kernel_serves_two_contexts),
    };
    int status = run_suite(tests, argc, argv);
    kiln_queue_close(app.queue);
    return status;
}
