/* Queues on a GPU: kiln's own stream in the primary context, or the application's. */
#include "backend/cuda/queue.h"

#include <stdio.h>
#include <stdlib.h>

/* Keeps the driver's context ids apart from those of other kinds of queue. */
#define GPU_CONTEXT_IDS ((uint64_t)1 << 62)

static kl_cu_result ask_capturing(const kl_cuda_queue *queue, bool *capturing) {
    unsigned capture = 0;
    kl_cu_result result = kl_driver.cuStreamIsCapturing(queue->stream, &capture);
    *capturing = result ? result == KL_CUDA_ERROR_STREAM_CAPTURE_IMPLICIT : capture != 0;
    return result;
}

kl_cu_result kl_cuda_enter_stream(kl_cuda_queue *queue, kl_cuda_visit *visit, bool *capturing) {
    *capturing = false;
    kl_cu_result result = kl_cuda_enter(queue->context, visit);
    return result ? result : ask_capturing(queue, capturing);
}

kiln_status kl_cuda_enter_uncaptured(kl_cuda_queue *queue, kl_cuda_visit *visit,
                                     const char *action) {
    bool capturing;
    kl_cu_result result = kl_cuda_enter_stream(queue, visit, &capturing);
    if (!result && !capturing)
        return KILN_OK;
    KL_TRY(kl_cuda_finish(visit, result, action));
    return kl_refuse_capture(action);
}

static bool is_alive(kl_backend *backend) {
    return kl_cuda_context_is_alive(kl_cuda_queue_of(backend)->context);
}

static bool is_capturing(kl_backend *backend) {
    kl_cuda_queue *queue = kl_cuda_queue_of(backend);
    kl_cuda_visit visit;
    bool capturing = false;
    if (!kl_cuda_enter_to_launch(queue->context, &visit))
        ask_capturing(queue, &capturing);
    kl_cuda_leave(&visit);
    return capturing;
}

static kiln_status wait_for_stream(kl_backend *backend) {
    static const char action[] = "wait for the GPU";
    kl_cuda_queue *queue = kl_cuda_queue_of(backend);
    kl_cuda_visit visit;
    KL_TRY(kl_cuda_enter_uncaptured(queue, &visit, action));
    kl_cuda_release_postponed(queue);
    queue->frees_since_wait = 0;
    kl_cu_result result = kl_cuda_join_threads(queue);
    return kl_cuda_finish(&visit, result ? result : kl_driver.cuStreamSynchronize(queue->stream),
                          action);
}

/* The driver lends a pool's free memory to the application only once it has seen the frees done. */
static bool may_skip_wait(kl_backend *backend) {
    const kl_cuda_queue *queue = kl_cuda_queue_of(backend);
    return queue->shares_managed && backend->device.stream_is_serial && !queue->frees_since_wait;
}

static uint64_t capture_id(kl_backend *backend) {
    kl_cuda_queue *queue = kl_cuda_queue_of(backend);
    kl_cuda_visit visit;
    unsigned capture = 0;
    uint64_t id = 0;
    if (!kl_cuda_enter_to_launch(queue->context, &visit))
        kl_driver.cuStreamGetCaptureInfo(queue->stream, &capture, &id, NULL, NULL, NULL);
    kl_cuda_leave(&visit);
    return capture ? id + 1 : 0;
}

/* The driver can hang once it has destroyed a pool that holds frees from a stream that is gone. */
static void settle_frees(kl_cuda_queue *queue) {
    bool capturing;
    bool may_go_first = queue->owns_stream || kl_cuda_context_has_several_queues(queue->context);
    if (queue->frees_since_wait && may_go_first && !ask_capturing(queue, &capturing) && !capturing)
        kl_driver.cuStreamSynchronize(queue->stream);
}

static void close_queue(kl_backend *backend) {
    kl_cuda_queue *queue = kl_cuda_queue_of(backend);
    kl_cuda_visit visit;
    bool capturing = false;
    if (!kl_cuda_enter(queue->context, &visit)) {
        /* The application may already have destroyed a stream that has nothing left to free. */
        if (queue->postponed_blocks && !ask_capturing(queue, &capturing) && !capturing)
            kl_cuda_release_postponed(queue);
        settle_frees(queue);
        if (queue->owns_stream)
            kl_driver.cuStreamDestroy(queue->stream);
    }
    kl_cuda_leave(&visit);
    kl_cuda_forget_blocks(queue);
    kl_cuda_release_milestones(queue);
    kl_cuda_context_drop_queue(queue->context);
    kl_toolkit_free(&queue->toolkit);
    free(queue);
}

static const kl_backend_table gpu_table = {
    .close = close_queue,
    .wait = wait_for_stream,
    .capturing = is_capturing,
    .is_alive = is_alive,
    .capture_id = capture_id,
    .may_skip_wait = may_skip_wait,
    .milestone = kl_cuda_milestone,
    .follow = kl_cuda_follow,
    .allocate = kl_cuda_allocate,
    .release = kl_cuda_release,
    .trim = kl_cuda_trim,
    .allocate_unpooled = kl_cuda_allocate_unpooled,
    .release_unpooled = kl_cuda_release_unpooled,
    .allocate_lasting = kl_cuda_allocate_lasting,
    .release_lasting = kl_cuda_release_lasting,
    .allocate_mapped = kl_cuda_allocate_mapped,
    .release_mapped = kl_cuda_release_mapped,
    .check_memory = kl_cuda_check_memory,
    .zero = kl_cuda_zero,
    .copy = kl_cuda_copy,
    .copy_from_peer = kl_cuda_copy_from_peer,
    .upload = kl_cuda_upload,
    .download = kl_cuda_download,
    .identify = kl_cuda_identify,
    .compile = kl_cuda_compile,
    .load = kl_cuda_load,
    .unload = kl_cuda_unload,
    .variable = kl_cuda_variable,
    .launch = kl_cuda_launch,
};

/* Does nothing once `result` holds a failure. */
static int attribute(int device, unsigned which, kl_cu_result *result) {
    int value = 0;
    if (!*result)
        *result = kl_driver.cuDeviceGetAttribute(&value, which, device);
    return value;
}

kiln_status kl_cuda_read_device(int device, kl_cuda_queue *queue) {
    kl_device *described = &queue->base.device;
    kl_cu_result result = kl_driver.cuDeviceTotalMem(&queue->memory_bytes, device);
#define ATTRIBUTE(name) attribute(device, KL_CU_DEVICE_ATTRIBUTE_##name, &result)
    described->architecture = 10 * ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR);
    described->architecture += ATTRIBUTE(COMPUTE_CAPABILITY_MINOR);
    described->processors = ATTRIBUTE(MULTIPROCESSOR_COUNT);
    described->max_grid[0] = ATTRIBUTE(MAX_GRID_DIM_X);
    described->max_grid[1] = ATTRIBUTE(MAX_GRID_DIM_Y);
    described->max_grid[2] = ATTRIBUTE(MAX_GRID_DIM_Z);
    described->max_block[0] = ATTRIBUTE(MAX_BLOCK_DIM_X);
    described->max_block[1] = ATTRIBUTE(MAX_BLOCK_DIM_Y);
    described->max_block[2] = ATTRIBUTE(MAX_BLOCK_DIM_Z);
    described->max_block_threads = ATTRIBUTE(MAX_THREADS_PER_BLOCK);
    described->max_shared_bytes = ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    queue->block_registers = ATTRIBUTE(MAX_REGISTERS_PER_BLOCK);
    queue->reaches_pageable = ATTRIBUTE(PAGEABLE_MEMORY_ACCESS);
    queue->shares_managed = ATTRIBUTE(CONCURRENT_MANAGED_ACCESS);
    described->dialect = KL_DIALECT_CUDA;
    described->tuning = &kl_hopper_tuning;
    described->runs = true;
    described->ordinal = device;
    snprintf(described->name, sizeof described->name, "cuda:%d", device);
    return kl_cuda_check(result, "read the GPU's properties");
}

static kiln_status create_stream(kl_cuda_queue *queue) {
    kl_cuda_visit visit;
    kl_cu_result result = kl_cuda_enter(queue->context, &visit);
    if (!result)
        result = kl_driver.cuStreamCreate(&queue->stream, KL_CU_STREAM_NON_BLOCKING);
    queue->owns_stream = !result;
    return kl_cuda_finish(&visit, result, "create a stream");
}

/* Takes over the caller's place in `context`. With no `stream` to wrap, it makes one. */
static kiln_status create_queue(kl_cuda_context *context, const kl_cu_stream *stream,
                                kl_backend **backend) {
    kl_cuda_queue *queue = malloc(sizeof *queue);
    if (!queue) {
        kl_cuda_context_drop_queue(context);
        return kl_out_of_memory();
    }
    *queue = (kl_cuda_queue){.base.table = &gpu_table,
                             .context = context,
                             .stream = stream ? *stream : NULL,
                             .lock = PTHREAD_MUTEX_INITIALIZER};
    kiln_status status = kl_cuda_read_device(context->device, queue);
    if (!status)
        status = kl_toolkit_find(kl_driver.version, &queue->toolkit);
    if (!status && !stream)
        status = create_stream(queue);
    if (status) {
        close_queue(&queue->base);
        return status;
    }
    queue->base.device.context_id = GPU_CONTEXT_IDS | context->id;
    /* To DLPack, and to code built for per-thread streams, NULL does not mean the legacy stream. */
    queue->base.device.stream = queue->stream ? queue->stream : KL_CU_STREAM_LEGACY;
    queue->base.device.stream_is_serial = queue->stream != KL_CU_STREAM_PER_THREAD;
    *backend = &queue->base;
    return KILN_OK;
}

static kiln_status join_device(int ordinal, kl_cuda_context **context) {
    int count = 0, device = 0;
    KL_TRY(kl_cuda_check(kl_driver.cuDeviceGetCount(&count), "count the GPUs"));
    if (!count)
        return kl_cuda_check(KL_CUDA_ERROR_NO_DEVICE, "open a GPU");
    if (ordinal < 0 || ordinal >= count)
        return kl_fail(KILN_ERROR_UNAVAILABLE,
                       "there is no device cuda:%d: the last GPU that this process sees is "
                       "cuda:%d; check CUDA_VISIBLE_DEVICES",
                       ordinal, count - 1);
    KL_TRY(kl_cuda_check(kl_driver.cuDeviceGet(&device, ordinal), "open the GPU"));
    return kl_cuda_context_join_primary(device, context);
}

kiln_status kl_cuda_open(int ordinal, kl_backend **backend) {
    *backend = NULL;
    kl_cuda_context *context = NULL;
    KL_TRY(kl_cuda_start());
    KL_TRY(join_device(ordinal, &context));
    return create_queue(context, NULL, backend);
}

/* As the runtime would: the current context, else the primary one of the thread's device. */
static kiln_status join_default(kl_cuda_context **context) {
    static const char action[] = "find the current context";
    kl_cu_context current = NULL;
    KL_TRY(kl_cuda_check(kl_driver.cuCtxGetCurrent(&current), action));
    if (!current)
        return join_device(0, context);
    unsigned long long id;
    if (kl_driver.cuCtxGetId(current, &id) != KL_CUDA_ERROR_CONTEXT_IS_DESTROYED)
        return kl_cuda_context_join(current, context);

    /* cudaDeviceReset leaves the dead primary context current until the runtime's next call. */
    int count = 0, device = 0;
    KL_TRY(kl_cuda_check(kl_driver.cuDeviceGetCount(&count), action));
    if (count > 1 && kl_driver.cuCtxGetDevice(&device))
        return kl_fail(KILN_ERROR_DEVICE, "the thread's current context was reset or destroyed; "
                                          "call cudaSetDevice or cuCtxSetCurrent first");
    return kl_cuda_context_join_primary(device, context);
}

static kiln_status join_for_stream(kl_cu_stream stream, kl_cu_context given,
                                   kl_cuda_context **context) {
    if (!stream || stream == KL_CU_STREAM_LEGACY || stream == KL_CU_STREAM_PER_THREAD)
        return given ? kl_cuda_context_join(given, context) : join_default(context);
    kl_cu_context owner = NULL;
    KL_TRY(kl_cuda_check(kl_driver.cuStreamGetCtx(stream, &owner), "find the stream's context"));
    if (given && given != owner)
        return kl_refuse("the stream belongs to the context %p, not to the given one, %p; leave "
                         "the option `context` NULL to take the stream's",
                         (void *)owner, (void *)given);
    return kl_cuda_context_join(owner, context);
}

kiln_status kl_cuda_wrap(void *stream, void *context, kl_backend **backend) {
    *backend = NULL;
    kl_cu_stream wrapped = stream;
    kl_cuda_context *joined = NULL;
    KL_TRY(kl_cuda_start());
    KL_TRY(join_for_stream(wrapped, context, &joined));
    return create_queue(joined, &wrapped, backend);
}
