/* A skeleton is the code around the user's: it walks the data, and calls the user's functions. Each
 * is a template and a descriptor here. For a call, a chooser picks the descriptor, and its
 * `lay_out` cuts up the work. */
#ifndef KL_SKELETON_SKELETON_H
#define KL_SKELETON_SKELETON_H

#include "plan/draft.h"

typedef struct kl_skeleton {
    const char *path;     /* of its template */
    const char *geometry; /* the fields of its KL_GEOMETRY */
    /* Completes the variant, and sets the launch, the scratch memory and the geometry. */
    kiln_status (*lay_out)(kl_draft *draft);
    size_t tuning; /* on a GPU, the offset of its kl_block_tuning in kl_tuning */

    bool has_workers;  /* it runs loop_prep and after_loop */
    bool fuses_passes; /* it takes each row through every round of a reduction, and `each` */
    bool transposes;   /* it loads some operands itself, through shared memory */
    bool prefetches;
    bool prefetches_early; /* even before the previous kernel has ended */
    bool stores_last;      /* a result is the last that it writes, so the host may watch for one */
} kl_skeleton;

/* Declares the numbers that tell a skeleton how the work is cut up, for the host and the device
 * alike: the type `name`, and `name_fields`, from which kernels/geometry.cuh makes kiln::Geometry.
 * Each field is an int64_t or a kl_divisor. */
#define KL_GEOMETRY(name, ...)                                                                     \
    typedef struct name {                                                                          \
        __VA_ARGS__                                                                                \
    } name;                                                                                        \
    static const char name##_fields[] = #__VA_ARGS__

/* They may already settle some of the variant. */
const kl_skeleton *kl_choose_cuda_skeleton(kl_draft *draft);
const kl_skeleton *kl_choose_cpu_skeleton(kl_draft *draft);
const kl_skeleton *kl_choose_cpu_ranks(const kl_draft *draft);

static inline const kl_tuning *kl_tuning_of(const kl_draft *draft) {
    return kl_queue_device(draft->request->queue)->tuning;
}

#endif
