/* A CUDA context, shared by the queues and modules in it, and how a thread enters it. */
#ifndef KL_BACKEND_CUDA_CONTEXT_H
#define KL_BACKEND_CUDA_CONTEXT_H

#include "backend/cuda/driver.h"

typedef struct kl_cuda_context {
    kl_cu_context handle;
    unsigned long long id; /* a reset keeps the handle and changes this */
    int device;
    kl_cu_pool pool; /* while there are queues, on a device that has pools */

    struct kl_cuda_context *next;
    size_t queues, users;
    bool retained; /* kiln holds one reference to the device's primary context */
} kl_cuda_context;

/* Both count one more queue in the context. */
kiln_status kl_cuda_context_join(kl_cu_context handle, kl_cuda_context **context);
kiln_status kl_cuda_context_join_primary(int device, kl_cuda_context **context);
bool kl_cuda_context_has_several_queues(const kl_cuda_context *context);
/* False after a reset of the device, and in a forked child. */
bool kl_cuda_context_is_alive(const kl_cuda_context *context);
void kl_cuda_context_drop_queue(kl_cuda_context *context);

/* Its users, which are modules and milestones, keep a primary context alive after its last queue
 * has closed. */
void kl_cuda_context_add_user(kl_cuda_context *context);
void kl_cuda_context_drop_user(kl_cuda_context *context);

/* What leaving must undo. */
typedef struct kl_cuda_visit {
    bool pushed, relaxed;
    unsigned capture_mode;
} kl_cuda_visit;

/* Makes the context current, unless it is gone. These set no message, so that frees can use them;
 * in a forked child they give CUDA_ERROR_NOT_INITIALIZED without calling the driver. */
kl_cu_result kl_cuda_enter_to_launch(const kl_cuda_context *context, kl_cuda_visit *visit);
/* Also lets the thread allocate, load and wait without spoiling a capture on another stream. */
kl_cu_result kl_cuda_enter(const kl_cuda_context *context, kl_cuda_visit *visit);
/* It is safe to call after a failed entry too. */
void kl_cuda_leave(kl_cuda_visit *visit);

#endif
