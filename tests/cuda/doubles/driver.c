/* A stand-in for libcuda.so.1 that keeps the books, and the rules that cuda.h states. */
#include "doubles.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

fake_driver fake_driver_state = {.version = 13000, .device_count = FAKE_DEVICES};
static fake_driver *const fake = &fake_driver_state;

typedef enum kind { STREAM, POOL, MODULE, MEMORY } kind;

struct CUctx_st {
    unsigned long long id; /* 0 while it is dead */
    int device, references;
};

typedef struct object {
    struct object *next;
    kind kind;
    CUcontext context; /* NULL for what outlives contexts */
    int device;
    bool capturing;     /* a stream */
    int shared_allowed; /* a module */
    char *data;         /* memory */
    size_t bytes;
    bool pinned, managed, in_graph;
    CUmemoryPool pool;
} object;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static object *objects, default_stream;
static struct CUctx_st contexts[64]; /* the primary ones come first */
static int context_count = FAKE_DEVICES, captures;
static unsigned long long last_id;
static size_t used_bytes, pooled_bytes;
static _Thread_local CUcontext stack[8];
static _Thread_local int depth;
static _Thread_local CUstreamCaptureMode capture_mode;

static CUresult misuse(const char *what) {
    fake->misuse = fake->misuse ? fake->misuse : what;
    return CUDA_ERROR_INVALID_VALUE;
}

enum { MAY_FAIL = 1, IN_CONTEXT = 2, UNSAFE = 4, WORK = MAY_FAIL | IN_CONTEXT };

static CUresult admit(unsigned rules) {
    pthread_mutex_lock(&lock);
    fake->calls++;
    if (rules & IN_CONTEXT && !(depth && stack[depth]->id))
        return misuse("a call with no live context current");
    if (rules & UNSAFE && captures && capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED)
        return misuse("an unsafe call during a capture");
    if (rules & MAY_FAIL && fake->fail_after && !--fake->fail_after)
        return CUDA_ERROR_UNKNOWN;
    return (rules & WORK) == WORK ? fake->sticky : CUDA_SUCCESS;
}

static void unlock(const CUresult *unused) {
    (void)unused;
    pthread_mutex_unlock(&lock);
}

#define TRY(call)                                                                                  \
    do {                                                                                           \
        CUresult tried = (call);                                                                   \
        if (tried)                                                                                 \
            return tried;                                                                          \
    } while (0)
/* Starts each function, and holds the lock until it returns. */
#define BEGIN(rules)                                                                               \
    __attribute__((cleanup(unlock))) CUresult admitted = admit(rules);                             \
    TRY(admitted)

static object *make(kind what, CUcontext context) {
    object *made = calloc(1, sizeof *made);
    if (!made)
        abort();
    *made = (object){.kind = what, .context = context, .device = stack[depth]->device};
    LL_PREPEND(objects, made);
    fake->objects++;
    return made;
}

static void discard(object *old) {
    LL_DELETE(objects, old);
    used_bytes -= old->pinned ? 0 : old->bytes;
    fake->objects--;
    free(old->data);
    free(old);
}

static object *find(const void *handle, kind what) {
    for (object *each = objects; each; each = each->next)
        if (each == handle && each->kind == what &&
            (!each->context || each->context == stack[depth]))
            return each;
    return NULL;
}

static object *find_memory(CUdeviceptr address) {
    for (object *each = objects; each; each = each->next)
        if (each->kind == MEMORY && address - (uintptr_t)each->data < each->bytes)
            return each;
    return NULL;
}

static CUresult destroy(object *old) {
    if (!old)
        return misuse("freeing what is dead, or of another context");
    discard(old);
    return CUDA_SUCCESS;
}

static CUresult use_stream(CUstream handle, object **stream) {
    *stream = (uintptr_t)handle <= 2 ? &default_stream : find(handle, STREAM);
    if (!*stream)
        return misuse("a stream that is dead, or of another context");
    return fake->only_stream && handle != fake->only_stream ? misuse("work on another stream")
                                                            : CUDA_SUCCESS;
}

/* ---- Devices and contexts ---- */

CUresult cuInit(unsigned flags) {
    BEGIN(MAY_FAIL);
    return flags ? misuse("flags for cuInit") : fake->init_result;
}

CUresult cuDriverGetVersion(int *version) {
    *version = fake->version;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
    *name = error == CUDA_ERROR_UNKNOWN ? "CUDA_ERROR_UNKNOWN" : NULL;
    return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
    *text = error == CUDA_ERROR_UNKNOWN ? "an injected fault" : NULL;
    return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int *count) {
    BEGIN(MAY_FAIL);
    *count = fake->device_count;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    BEGIN(MAY_FAIL);
    *device = ordinal;
    return ordinal < fake->device_count ? CUDA_SUCCESS : misuse("a device that is not there");
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
    BEGIN(MAY_FAIL);
    strncpy(name, device ? "Second Fake" : "First Fake", (size_t)length);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) {
    (void)device;
    BEGIN(MAY_FAIL);
    *bytes = fake->memory_bytes;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    BEGIN(MAY_FAIL);
    const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = fake->architectures[device] / 10,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = fake->architectures[device] % 10,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 114,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = INT32_MAX,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y] = 65535,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z] = 65535,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z] = 64,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK] = 65536,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = 227 << 10,
        [CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS] = fake->reaches_pageable,
        [CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED] = fake->has_pools};
    *value = values[attribute];
    return CUDA_SUCCESS;
}

static CUresult end_context(CUcontext context) {
    object *each, *next;
    LL_FOREACH_SAFE(objects, each, next) {
        if (each->context == context)
            discard(each);
    }
    context->id = 0;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    BEGIN(MAY_FAIL | UNSAFE);
    *context = &contexts[device];
    (*context)->device = device;
    (*context)->id = (*context)->id ? (*context)->id : ++last_id;
    (*context)->references++;
    fake->objects++;
    return CUDA_SUCCESS;
}

/* What is left in the context stays on the books, as a leak. */
CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
    BEGIN(0);
    if (!contexts[device].references)
        return misuse("releasing a primary context too often");
    if (!--contexts[device].references)
        contexts[device].id = 0;
    fake->objects--;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
    BEGIN(0);
    return end_context(&contexts[device]);
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device);
CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
    (void)flags;
    BEGIN(0);
    *context = stack[++depth] = &contexts[context_count++];
    **context = (struct CUctx_st){.id = ++last_id, .device = device};
    return CUDA_SUCCESS;
}

CUresult cuCtxDestroy(CUcontext context) {
    BEGIN(0);
    depth -= stack[depth] == context;
    return end_context(context);
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    BEGIN(MAY_FAIL);
    *context = stack[depth];
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
    BEGIN(MAY_FAIL);
    stack[++depth] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
    BEGIN(0);
    if (!depth)
        return misuse("popping no context");
    *context = stack[depth--];
    return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
    BEGIN(MAY_FAIL);
    *id = context->id;
    return *id ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult cuCtxGetDevice(CUdevice *device) {
    BEGIN(MAY_FAIL);
    if (!depth || !stack[depth]->id)
        return CUDA_ERROR_CONTEXT_IS_DESTROYED;
    *device = stack[depth]->device;
    return CUDA_SUCCESS;
}

/* ---- Streams ---- */

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    BEGIN(*mode == CU_STREAM_CAPTURE_MODE_RELAXED ? MAY_FAIL : 0);
    CUstreamCaptureMode before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    BEGIN(WORK);
    *stream = (CUstream)make(STREAM, stack[depth]);
    return flags == CU_STREAM_NON_BLOCKING ? CUDA_SUCCESS : misuse("a blocking stream");
}

CUresult cuStreamDestroy(CUstream stream) {
    BEGIN(IN_CONTEXT);
    return destroy(find(stream, STREAM));
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
    BEGIN(MAY_FAIL);
    *context = ((object *)stream)->context;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream handle) {
    BEGIN(WORK | UNSAFE);
    object *stream;
    TRY(use_stream(handle, &stream));
    fake->waits++;
    return stream->capturing ? misuse("waiting for a stream under capture") : CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status) {
    BEGIN(WORK);
    object *stream;
    TRY(use_stream(handle, &stream));
    *status = stream->capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
    (void)mode;
    BEGIN(0);
    ((object *)stream)->capturing = true;
    captures++;
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
    BEGIN(0);
    ((object *)stream)->capturing = false;
    captures--;
    *graph = NULL;
    return CUDA_SUCCESS;
}

/* ---- Memory ---- */

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
    BEGIN(WORK | UNSAFE);
    if (!fake->has_pools || properties->location.id != stack[depth]->device)
        return misuse("a pool on the wrong device");
    *pool = (CUmemoryPool)make(POOL, NULL);
    return CUDA_SUCCESS;
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
    BEGIN(0);
    pooled_bytes = 0;
    return destroy(find(pool, POOL));
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
    (void)attribute, (void)value;
    BEGIN(WORK);
    return find(pool, POOL) ? CUDA_SUCCESS : misuse("a dead pool");
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t keep) {
    (void)pool;
    BEGIN(WORK | UNSAFE);
    fake->trims++;
    pooled_bytes = keep;
    return CUDA_SUCCESS;
}

static CUresult allocate(object wanted, CUdeviceptr *address) {
    if (!wanted.bytes)
        return misuse("allocating no bytes");
    if (!wanted.pinned && used_bytes + pooled_bytes + wanted.bytes > fake->memory_bytes)
        return CUDA_ERROR_OUT_OF_MEMORY;
    object *made = make(MEMORY, wanted.pool ? NULL : stack[depth]);
    wanted.next = made->next, wanted.context = made->context, wanted.device = made->device;
    wanted.kind = MEMORY;
    *made = wanted;
    made->data = aligned_alloc(256, (wanted.bytes + 255) / 256 * 256);
    if (!made->data)
        abort();
    memset(made->data, 0, wanted.bytes);
    used_bytes += wanted.pinned ? 0 : wanted.bytes;
    *address = (uintptr_t)made->data;
    return CUDA_SUCCESS;
}

static CUresult use_stream_for_memory(CUstream handle, object **stream) {
    TRY(use_stream(handle, stream));
    if (captures && !(*stream)->capturing && capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED)
        return misuse("allocating or freeing beside a capture");
    return CUDA_SUCCESS;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes, CUmemoryPool pool,
                                 CUstream handle) {
    BEGIN(WORK);
    object *stream;
    TRY(use_stream_for_memory(handle, &stream));
    return allocate((object){.bytes = bytes, .pool = pool, .in_graph = stream->capturing}, address);
}

/* The pool holds on to what is freed, and can use it again only after a trim. */
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
    BEGIN(IN_CONTEXT);
    object *stream, *memory = find_memory(address);
    TRY(use_stream_for_memory(handle, &stream));
    if (memory && stream->capturing && !memory->in_graph)
        return misuse("a capture freeing what no graph allocated");
    pooled_bytes += memory ? memory->bytes : 0;
    return destroy(memory);
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    BEGIN(WORK | UNSAFE);
    return allocate((object){.bytes = bytes}, address);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags) {
    (void)flags;
    BEGIN(WORK | UNSAFE);
    return allocate((object){.bytes = bytes, .managed = true}, address);
}

/* Makes two reservations that lie end to end, each half of `bytes`, and mapped. */
CUresult cuMemAddressReserve(CUdeviceptr *address, size_t bytes, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags) {
    (void)alignment, (void)hint, (void)flags;
    BEGIN(WORK);
    TRY(allocate((object){.bytes = bytes}, address));
    objects->context = NULL;
    return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void **host, size_t bytes, unsigned flags) {
    (void)flags;
    BEGIN(WORK | UNSAFE);
    CUdeviceptr address = 0;
    TRY(allocate((object){.bytes = bytes, .pinned = true}, &address));
    *host = (void *)address;
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
    BEGIN(IN_CONTEXT | UNSAFE);
    return destroy(find_memory(address));
}

CUresult cuMemFreeHost(void *host) {
    return cuMemFree((uintptr_t)host);
}

CUresult cuMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    BEGIN(WORK);
    *total_bytes = fake->memory_bytes;
    *free_bytes = fake->memory_bytes - used_bytes - pooled_bytes;
    return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream handle) {
    BEGIN(WORK);
    object *stream;
    TRY(use_stream(handle, &stream));
    memset((void *)to, value, bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream handle) {
    BEGIN(WORK);
    object *stream;
    TRY(use_stream(handle, &stream));
    if (stream->capturing && !(find_memory(to) && find_memory(from)))
        return misuse("capturing a copy of pageable memory");
    memcpy((void *)to, (const void *)from, bytes);
    return CUDA_SUCCESS;
}

static void describe(const object *memory, CUdeviceptr address, CUpointer_attribute attribute,
                     void *value) {
    size_t range = memory->context || memory->pool ? memory->bytes : memory->bytes / 2;
    uintptr_t start = (uintptr_t)memory->data;
    if (attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        *(CUmemorytype *)value = memory->pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    else if (attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
        *(int *)value = memory->device;
    else if (attribute == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
        *(CUdeviceptr *)value = address - start < range ? start : start + range;
    else if (attribute == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
        *(size_t *)value = range;
    else if (attribute == CU_POINTER_ATTRIBUTE_IS_MANAGED)
        *(unsigned *)value = memory->managed;
    else if (attribute == CU_POINTER_ATTRIBUTE_CONTEXT)
        *(CUcontext *)value = memory->context;
    else if (attribute == CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE)
        *(CUmemoryPool *)value = memory->pool;
    else if (attribute == CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
        *(CUdeviceptr *)value = address;
    else if (attribute == CU_POINTER_ATTRIBUTE_ACCESS_FLAGS)
        *(unsigned *)value = fake->has_peer_access ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE : 0;
    else
        misuse("an unknown pointer attribute");
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address) {
    BEGIN(MAY_FAIL);
    const object *memory = find_memory(address);
    for (unsigned k = 0; memory && k < count; k++)
        describe(memory, address, attributes[k], values[k]);
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
    BEGIN(WORK);
    const object *memory = find_memory(address);
    if (memory)
        describe(memory, address, attribute, value);
    return memory ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* ---- Modules: each is also its own one function ---- */

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
    (void)count, (void)options, (void)values;
    BEGIN(WORK);
    if (fake->refuses_ptx && memcmp(image, "\177ELF", 4) != 0)
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    object *made = make(MODULE, stack[depth]);
    made->shared_allowed = (48 << 10) - fake->static_shared_bytes;
    *module = (CUmodule)made;
    fake->loads++;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
    BEGIN(IN_CONTEXT | UNSAFE);
    fake->unloads++;
    return destroy(find(module, MODULE));
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    BEGIN(WORK);
    *function = (CUfunction)module;
    return *name && !strchr(name, '\n') ? CUDA_SUCCESS : misuse("a malformed name");
}

/* A variable's address is the length of its name. */
CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name) {
    BEGIN(WORK);
    *address = *bytes = strlen(name);
    return find(module, MODULE) ? CUDA_SUCCESS : misuse("a dead module");
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    BEGIN(WORK);
    const int values[CU_FUNC_ATTRIBUTE_MAX] = {
        [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = fake->max_threads,
        [CU_FUNC_ATTRIBUTE_NUM_REGS] = fake->registers,
        [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = fake->static_shared_bytes,
        [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = ((object *)function)->shared_allowed};
    *value = values[attribute];
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    BEGIN(WORK);
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ||
        value + fake->static_shared_bytes > 227 << 10)
        return misuse("asking for too much shared memory");
    ((object *)function)->shared_allowed = value;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *bytes) {
    (void)function;
    BEGIN(WORK);
    *offset = 0;
    *bytes = fake->parameter_bytes;
    return index || !*bytes ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters,
                          void **extra) {
    BEGIN(WORK);
    object *stream, *module = find(function, MODULE);
    TRY(use_stream(config->hStream, &stream));
    if (!module)
        return misuse("launching what is dead, or of another context");
    if (parameters || (extra && (extra[0] != CU_LAUNCH_PARAM_BUFFER_POINTER ||
                                 extra[2] != CU_LAUNCH_PARAM_BUFFER_SIZE || extra[4])))
        return misuse("malformed parameters");
    if (!config->gridDimX || !config->gridDimY || !config->gridDimZ || !config->blockDimX ||
        !config->blockDimY || !config->blockDimZ)
        return misuse("an empty grid or block");
    if (config->sharedMemBytes > (unsigned)module->shared_allowed)
        return misuse("more shared memory than was asked for");
    fake->launches++;
    fake->last_launch.context = stack[depth];
    fake->last_launch.parameter_bytes = extra ? *(size_t *)extra[3] : 0;
    fake->last_launch.dependent =
        config->numAttrs &&
        config->attrs->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
        config->attrs->value.programmaticStreamSerializationAllowed;
    return CUDA_SUCCESS;
}

/* The name is kept as written, while cuda.h turns the function into its current form. */
#define ENTRY(name) {#name, (void *)(name)},

CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *outcome) {
    (void)flags, (void)outcome;
    /* clang-format off */
    static const struct { const char *name; void *function; } entries[] = {
        ENTRY(cuGetErrorName) ENTRY(cuGetErrorString) ENTRY(cuDeviceGetCount) ENTRY(cuDeviceGet)
        ENTRY(cuDeviceGetName) ENTRY(cuDeviceGetAttribute) ENTRY(cuDeviceTotalMem)
        ENTRY(cuDevicePrimaryCtxRetain) ENTRY(cuDevicePrimaryCtxRelease) ENTRY(cuCtxGetCurrent)
        ENTRY(cuCtxPushCurrent) ENTRY(cuCtxPopCurrent) ENTRY(cuCtxGetId) ENTRY(cuCtxGetDevice)
        ENTRY(cuThreadExchangeStreamCaptureMode) ENTRY(cuStreamCreate) ENTRY(cuStreamDestroy)
        ENTRY(cuStreamGetCtx) ENTRY(cuStreamSynchronize) ENTRY(cuStreamIsCapturing)
        ENTRY(cuMemPoolCreate) ENTRY(cuMemPoolDestroy) ENTRY(cuMemPoolSetAttribute)
        ENTRY(cuMemPoolTrimTo) ENTRY(cuMemAllocFromPoolAsync) ENTRY(cuMemFreeAsync)
        ENTRY(cuMemAlloc) ENTRY(cuMemFree) ENTRY(cuMemHostAlloc) ENTRY(cuMemFreeHost)
        ENTRY(cuMemGetInfo) ENTRY(cuMemsetD8Async) ENTRY(cuMemcpyAsync)
        ENTRY(cuPointerGetAttribute) ENTRY(cuPointerGetAttributes) ENTRY(cuModuleLoadDataEx)
        ENTRY(cuModuleUnload) ENTRY(cuModuleGetFunction) ENTRY(cuModuleGetGlobal)
        ENTRY(cuFuncGetAttribute) ENTRY(cuFuncSetAttribute) ENTRY(cuFuncGetParamInfo)
        ENTRY(cuLaunchKernelEx)
    };
    /* clang-format on */
    *function = NULL;
    if (version > fake->version || version >= 12050)
        return misuse("asking for a function's form in too late a version");
    for (size_t k = 0; k < sizeof entries / sizeof *entries; k++)
        if (!strcmp(name, entries[k].name) && !(fake->lacks && !strcmp(name, fake->lacks)))
            *function = entries[k].function;
    return CUDA_SUCCESS;
}
