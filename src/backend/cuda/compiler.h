/* NVRTC, loaded on first need and kept from disturbing the application's process. */
#ifndef KL_BACKEND_CUDA_COMPILER_H
#define KL_BACKEND_CUDA_COMPILER_H

#include "backend/cuda/api.h"
#include "backend/cuda/toolkit.h"

#include <stdatomic.h>

#define KL_DECLARE_NVRTC_FUNCTION(name, ...) unsigned (*name)(__VA_ARGS__);

/* Lives as long as the process. */
typedef struct kl_nvrtc {
    KL_NVRTC_FUNCTIONS(KL_DECLARE_NVRTC_FUNCTION)
    int version; /* in the driver's notation */
    int architecture_count;
    int *architectures; /* ascending */

    struct kl_nvrtc *next;
    void *library;
    atomic_bool settled; /* its compiles no longer touch signals or the locale */
} kl_nvrtc;

typedef kiln_status kl_nvrtc_task(kl_nvrtc *nvrtc, void *data);

/* Loads the toolkit's NVRTC and runs `task`, on a thread with the stack that NVRTC needs. */
kiln_status kl_nvrtc_run(const kl_toolkit *toolkit, kl_nvrtc_task *task, void *data);
/* nvrtcCompileProgram, for a task. */
unsigned kl_nvrtc_compile(kl_nvrtc *nvrtc, kl_nvrtc_program program, int option_count,
                          const char *const *options);

/* The newest architecture that NVRTC knows and that code for `wanted` may be compiled for. An
 * older one will do only if `may_be_older`. */
kiln_status kl_nvrtc_choose(const kl_nvrtc *nvrtc, int wanted, bool may_be_older, int *chosen);

#endif
