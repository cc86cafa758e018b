/* Finds NVRTC and the headers that come with it, without loading anything. */
#ifndef KL_BACKEND_CUDA_TOOLKIT_H
#define KL_BACKEND_CUDA_TOOLKIT_H

#include "base/arena.h"

typedef struct kl_toolkit {
    kl_arena arena;
    int driver_version;   /* 0 where code is only compiled */
    const char *library;  /* absolute; NULL where there is none to use */
    const char *absence;  /* then, why not and what to do */
    const char *folder;   /* the library's */
    const char *identity; /* tells releases apart, wherever they are installed */
    const char *include;  /* the folder of cuda_fp16.h, or NULL */
} kl_toolkit;

/* Finding nothing is no failure, since a filled cache needs no compiler. */
kiln_status kl_toolkit_find(int driver_version, kl_toolkit *toolkit);
void kl_toolkit_free(kl_toolkit *toolkit);

/* Why an NVRTC of this major version is of no use with this driver; NULL if it is of use. */
const char *kl_toolkit_objection(kl_arena *arena, const char *library, int major,
                                 int driver_version);

#endif
