#include "books.h"

#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

fake_driver fake_driver_state = {.version = 13000, .device_count = FAKE_DEVICES};
fake_driver *const fake = &fake_driver_state;

object *objects;
int captures;
size_t used_bytes, pooled_bytes;
_Thread_local CUcontext stack[8];
_Thread_local int depth;
_Thread_local CUstreamCaptureMode capture_mode;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static object default_stream;

CUresult misuse(const char *what) {
    fake->misuse = fake->misuse ? fake->misuse : what;
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult admit(unsigned rules) {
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

void unlock(const CUresult *unused) {
    (void)unused;
    pthread_mutex_unlock(&lock);
}

object *make(kind what, CUcontext context) {
    object *made = calloc(1, sizeof *made);
    if (!made)
        abort();
    *made = (object){.kind = what, .context = context, .device = stack[depth]->device};
    LL_PREPEND(objects, made);
    fake->objects++;
    return made;
}

void discard(object *old) {
    LL_DELETE(objects, old);
    used_bytes -= old->pinned ? 0 : old->bytes;
    fake->objects--;
    free(old->data);
    free(old);
}

object *find(const void *handle, kind what) {
    for (object *each = objects; each; each = each->next)
        if (each == handle && each->kind == what &&
            (!each->context || each->context == stack[depth]))
            return each;
    return NULL;
}

object *find_memory(CUdeviceptr address) {
    for (object *each = objects; each; each = each->next)
        if (each->kind == MEMORY && address - (uintptr_t)each->data < each->bytes)
            return each;
    return NULL;
}

CUresult destroy(object *old) {
    if (!old)
        return misuse("freeing what is dead, or of another context");
    discard(old);
    return CUDA_SUCCESS;
}

CUresult use_stream(CUstream handle, object **stream) {
    *stream = (uintptr_t)handle <= 2 ? &default_stream : find(handle, STREAM);
    if (!*stream)
        return misuse("a stream that is dead, or of another context");
    return fake->only_stream && handle != fake->only_stream ? misuse("work on another stream")
                                                            : CUDA_SUCCESS;
}
