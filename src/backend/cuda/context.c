#include "backend/cuda/context.h"

#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

/* Guards the list, and the counts and pool of each entry. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kl_cuda_context *contexts;

static kl_cu_result relax(kl_cuda_visit *visit) {
    visit->capture_mode = KL_CU_STREAM_CAPTURE_MODE_RELAXED;
    kl_cu_result result = kl_driver.cuThreadExchangeStreamCaptureMode(&visit->capture_mode);
    visit->relaxed = !result;
    return result;
}

bool kl_cuda_context_is_alive(const kl_cuda_context *context) {
    unsigned long long id;
    return !kl_driver.forked && !kl_driver.cuCtxGetId(context->handle, &id) && id == context->id;
}

kl_cu_result kl_cuda_enter_to_launch(const kl_cuda_context *context, kl_cuda_visit *visit) {
    *visit = (kl_cuda_visit){0};
    if (kl_driver.forked)
        return KL_CUDA_ERROR_NOT_INITIALIZED;
    unsigned long long id = 0;
    kl_cu_context current = NULL;
    /* The current context's id shows that ours is both alive and current. To ask for it with none
     * current would fail, and compute-sanitizer reports every call that fails. */
    if (!kl_driver.cuCtxGetCurrent(&current) && current && !kl_driver.cuCtxGetId(NULL, &id) &&
        id == context->id)
        return 0;
    kl_cu_result result = kl_driver.cuCtxGetId(context->handle, &id);
    if (result == KL_CUDA_ERROR_INVALID_CONTEXT || (!result && id != context->id))
        return KL_CUDA_ERROR_CONTEXT_IS_DESTROYED;
    if (result)
        return result;
    result = kl_driver.cuCtxPushCurrent(context->handle);
    visit->pushed = !result;
    return result;
}

kl_cu_result kl_cuda_enter(const kl_cuda_context *context, kl_cuda_visit *visit) {
    kl_cu_result result = kl_cuda_enter_to_launch(context, visit);
    return result ? result : relax(visit);
}

void kl_cuda_leave(kl_cuda_visit *visit) {
    kl_cu_context popped;
    if (visit->relaxed)
        kl_driver.cuThreadExchangeStreamCaptureMode(&visit->capture_mode);
    if (visit->pushed)
        kl_driver.cuCtxPopCurrent(&popped);
}

/* The pool is kiln's own, so that keeping freed memory changes nothing for the application's. */
static kl_cu_result create_pool(kl_cuda_context *context) {
    int supported = 0;
    kl_cu_result result = kl_driver.cuDeviceGetAttribute(
        &supported, KL_CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, context->device);
    if (result || !supported)
        return result;
    kl_cu_pool_properties properties = {.allocation_type = KL_CU_MEM_ALLOCATION_TYPE_PINNED,
                                        .location_type = KL_CU_MEM_LOCATION_TYPE_DEVICE,
                                        .location_id = context->device};
    kl_cu_pool pool;
    result = kl_driver.cuMemPoolCreate(&pool, &properties);
    if (result)
        return result;
    uint64_t keep = UINT64_MAX;
    result = kl_driver.cuMemPoolSetAttribute(pool, KL_CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep);
    if (result)
        kl_driver.cuMemPoolDestroy(pool);
    else
        context->pool = pool;
    return result;
}

static kl_cu_result prepare_for_queues(kl_cuda_context *context) {
    kl_cuda_visit visit;
    kl_cu_result result = kl_cuda_enter(context, &visit);
    if (!result)
        result = kl_driver.cuCtxGetDevice(&context->device);
    if (!result)
        result = create_pool(context);
    kl_cuda_leave(&visit);
    return result;
}

/* A pool and a reference to the primary context belong to the device, and so outlast a reset. */
static void drop_what_is_unused(kl_cuda_context *context) {
    if (context->queues)
        return;
    if (context->pool) {
        kl_cuda_visit visit;
        kl_cuda_enter(context, &visit);
        kl_driver.cuMemPoolDestroy(context->pool);
        kl_cuda_leave(&visit);
        context->pool = NULL;
    }
    if (context->users)
        return;
    if (context->retained)
        kl_driver.cuDevicePrimaryCtxRelease(context->device);
    LL_DELETE(contexts, context);
    free(context);
}

static kiln_status join_locked(kl_cu_context handle, kl_cuda_context **joined) {
    unsigned long long id = 0;
    KL_TRY(kl_cuda_check(kl_driver.cuCtxGetId(handle, &id), "use the CUDA context"));
    kl_cuda_context *context;
    LL_SEARCH_SCALAR(contexts, context, id, id);
    if (!context) {
        context = malloc(sizeof *context);
        if (!context)
            return kl_out_of_memory();
        *context = (kl_cuda_context){.handle = handle, .id = id};
        LL_PREPEND(contexts, context);
    }
    kl_cu_result result = context->queues ? 0 : prepare_for_queues(context);
    if (result) {
        drop_what_is_unused(context);
        return kl_cuda_check(result, "set up the CUDA context");
    }
    context->queues++;
    *joined = context;
    return KILN_OK;
}

kiln_status kl_cuda_context_join(kl_cu_context handle, kl_cuda_context **context) {
    pthread_mutex_lock(&lock);
    kiln_status status = join_locked(handle, context);
    pthread_mutex_unlock(&lock);
    return status;
}

kiln_status kl_cuda_context_join_primary(int device, kl_cuda_context **context) {
    kl_cuda_visit visit = {0};
    kl_cu_context handle = NULL;
    kl_cu_result result = relax(&visit);
    if (!result)
        result = kl_driver.cuDevicePrimaryCtxRetain(&handle, device);
    kl_cuda_leave(&visit);
    KL_TRY(kl_cuda_check(result, "create the GPU's context"));

    pthread_mutex_lock(&lock);
    kiln_status status = join_locked(handle, context);
    if (status || (*context)->retained)
        kl_driver.cuDevicePrimaryCtxRelease(device);
    else
        (*context)->retained = true;
    pthread_mutex_unlock(&lock);
    return status;
}

/* A forked child leaves the entry be: the lock may be held by a thread that it does not have. */
static void drop(kl_cuda_context *context, size_t *count) {
    if (kl_driver.forked)
        return;
    pthread_mutex_lock(&lock);
    --*count;
    drop_what_is_unused(context);
    pthread_mutex_unlock(&lock);
}

bool kl_cuda_context_has_several_queues(const kl_cuda_context *context) {
    pthread_mutex_lock(&lock);
    bool several = context->queues > 1;
    pthread_mutex_unlock(&lock);
    return several;
}

void kl_cuda_context_drop_queue(kl_cuda_context *context) {
    drop(context, &context->queues);
}

void kl_cuda_context_add_user(kl_cuda_context *context) {
    pthread_mutex_lock(&lock);
    context->users++;
    pthread_mutex_unlock(&lock);
}

void kl_cuda_context_drop_user(kl_cuda_context *context) {
    drop(context, &context->users);
}
