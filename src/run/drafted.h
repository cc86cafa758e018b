/* From a finished draft to what a plan keeps of it: one launch, and the buffers that it needs. */
#ifndef KL_RUN_DRAFTED_H
#define KL_RUN_DRAFTED_H

#include "run/builder.h"

enum { KL_CONSTANT = -1 };

/* Where a plan finds one argument of a kernel that is only a part of the call. */
typedef struct kl_origin {
    int binding; /* KL_CONSTANT for a scalar that the key settles, or an array with no memory */
    /* For its kl_scalar_slot. */
    const void *detail;
    int64_t limit;
    /* The bytes from the binding's address to the array's first element. An array that has any
     * must not overlap an output, as a copy starts at the binding's address. */
    uintptr_t offset;
} kl_origin;

/* The bindings that the first launch of a kernel makes, and those of its later passes share. */
typedef struct kl_pass_memory {
    int copies[KILN_MAX_ARGS]; /* of each parameter, or KL_CONSTANT */
    int carried[KL_CARRIED_COUNT];
} kl_pass_memory;

/* `origins` has one for each of the draft's arguments, or is NULL where they are the call's own.
 * The builder takes over `code` even if this fails. */
kiln_status kl_builder_add_draft(kl_builder *builder, const kl_cached *code,
                                 const kl_origin *origins, kl_pass_memory *memory);

#endif
