/* Order between streams. A milestone is a CUDA event that is recorded again and again, each time at
 * the end of its stream's work so far. Another stream, or the host, follows that work by waiting
 * for the event. src/array/order.h decides who must follow whom.
 *
 * A queue normally has one milestone. A queue on the per-thread default stream is really one stream
 * for each thread, so it has a milestone for each. */
#include "backend/cuda/queue.h"

#include <stdlib.h>
#include <utlist.h>

struct kl_milestone {
    atomic_size_t references;
    kl_cuda_context *context;
    kl_cu_event event;
    uint64_t thread;           /* 0 unless each thread has a stream of its own */
    uint64_t records;          /* how often it has advanced, under its queue's lock */
    struct kl_milestone *next; /* in its queue's list */
};

/* Unlike a pthread_t, it is never reused. */
static uint64_t thread_number(const kl_cuda_queue *queue) {
    static atomic_uint_fast64_t last;
    static _Thread_local uint64_t number;
    if (queue->base.device.stream_is_serial)
        return 0;
    return number ? number : (number = atomic_fetch_add(&last, 1) + 1);
}

/* In the context, and under the queue's lock. */
static kl_cu_result find_own(kl_cuda_queue *queue, kl_milestone **found) {
    uint64_t thread = thread_number(queue);
    LL_SEARCH_SCALAR(queue->milestones, *found, thread, thread);
    if (*found)
        return 0;
    kl_milestone *made = calloc(1, sizeof *made);
    kl_cu_result result = made ? kl_driver.cuEventCreate(&made->event, KL_CU_EVENT_DISABLE_TIMING)
                               : KL_CUDA_ERROR_OUT_OF_MEMORY;
    if (result) {
        free(made);
        return result;
    }
    made->references = 1;
    made->context = queue->context;
    made->thread = thread;
    kl_cuda_context_add_user(queue->context);
    LL_PREPEND(queue->milestones, made);
    *found = made;
    return 0;
}

static kl_cu_result advance_own(const kl_cuda_queue *queue, kl_milestone *own) {
    own->records++;
    return kl_driver.cuEventRecord(own->event, queue->stream);
}

kiln_status kl_cuda_milestone(kl_backend *backend, bool advance, kl_milestone **milestone) {
    kl_cuda_queue *queue = kl_cuda_queue_of(backend);
    kl_cuda_visit visit;
    bool capturing;
    kl_milestone *own = NULL;
    kl_cu_result result = kl_cuda_enter_stream(queue, &visit, &capturing);
    if (!result) {
        pthread_mutex_lock(&queue->lock);
        result = find_own(queue, &own);
        if (!result && advance && !capturing)
            result = advance_own(queue, own);
        if (!result)
            own->references++;
        pthread_mutex_unlock(&queue->lock);
    }
    *milestone = result ? NULL : own;
    return kl_cuda_finish(&visit, result, "order the work of two streams");
}

kl_cu_result kl_cuda_publish_work(kl_cuda_queue *queue, bool capturing) {
    if (queue->base.device.stream_is_serial || capturing)
        return 0;
    kl_milestone *own;
    pthread_mutex_lock(&queue->lock);
    kl_cu_result result = find_own(queue, &own);
    if (!result)
        result = advance_own(queue, own);
    pthread_mutex_unlock(&queue->lock);
    return result;
}

/* Waits for the other threads' streams. It then drops each milestone that no array needs and that
 * has not advanced meanwhile, since its thread may have ended. */
kl_cu_result kl_cuda_join_threads(kl_cuda_queue *queue) {
    if (queue->base.device.stream_is_serial)
        return 0;
    kl_cu_result result = 0;
    pthread_mutex_lock(&queue->lock);
    for (kl_milestone *other = queue->milestones, *next; other && !result; other = next) {
        next = other->next;
        if (other->thread == thread_number(queue))
            continue;
        uint64_t records = other->records;
        other->references++;
        pthread_mutex_unlock(&queue->lock);
        result = kl_driver.cuEventSynchronize(other->event);
        pthread_mutex_lock(&queue->lock);
        next = other->next;
        if (--other->references == 1 && other->records == records && !result) {
            LL_DELETE(queue->milestones, other);
            kl_milestone_release(other);
        }
    }
    pthread_mutex_unlock(&queue->lock);
    return result;
}

kiln_status kl_cuda_follow(kl_backend *backend, kl_milestone *milestone) {
    kl_cuda_queue *queue = kl_cuda_queue_of(backend);
    bool has_event =
        milestone->context == queue->context || kl_cuda_context_is_alive(milestone->context);
    kl_cuda_visit visit;
    bool capturing;
    kl_cu_result result = kl_cuda_enter_stream(queue, &visit, &capturing);
    /* A thread whose per-thread stream has waited for an event can hang in the driver when it
     * exits. So with such streams, the host waits instead. */
    bool per_thread = !backend->device.stream_is_serial || milestone->thread;
    bool in_stream = !capturing && !per_thread && has_event;
    if (!result && in_stream)
        result = kl_driver.cuStreamWaitEvent(queue->stream, milestone->event, 0);
    KL_TRY(kl_cuda_finish(&visit, result, "order the work of two streams"));
    return in_stream ? KILN_OK : kl_milestone_wait(milestone);
}

/* A context that is gone has no work left. */
kiln_status kl_milestone_wait(kl_milestone *milestone) {
    kl_cuda_visit visit;
    kl_cu_result result = kl_cuda_enter(milestone->context, &visit);
    if (!result)
        result = kl_driver.cuEventSynchronize(milestone->event);
    return kl_cuda_finish(&visit, result == KL_CUDA_ERROR_CONTEXT_IS_DESTROYED ? 0 : result,
                          "wait for another queue");
}

void kl_milestone_release(kl_milestone *milestone) {
    if (!milestone || atomic_fetch_sub(&milestone->references, 1) > 1)
        return;
    kl_cuda_visit visit;
    if (!kl_cuda_enter(milestone->context, &visit))
        kl_driver.cuEventDestroy(milestone->event);
    kl_cuda_leave(&visit);
    kl_cuda_context_drop_user(milestone->context);
    free(milestone);
}

void kl_cuda_release_milestones(kl_cuda_queue *queue) {
    kl_milestone *each, *next;
    LL_FOREACH_SAFE(queue->milestones, each, next) {
        kl_milestone_release(each);
    }
}
