/* What NVRTC is told: kiln's own options, then the user's. */
#ifndef KL_BACKEND_CUDA_OPTIONS_H
#define KL_BACKEND_CUDA_OPTIONS_H

#include "backend/cuda/compiler.h"
#include "backend/cuda/queue.h"

/* `flags` and `dump_path` are those of the compile. The list lives in `arena`. */
kiln_status kl_nvrtc_options(kl_arena *arena, kl_nvrtc *nvrtc, const kl_cuda_queue *queue,
                             const kl_unit *unit, unsigned flags, const char *dump_path,
                             kl_strings *options);

#endif
