/* The source of an elementwise kernel, a reduction or a scan. */
#ifndef KL_SKELETON_GENERATE_H
#define KL_SKELETON_GENERATE_H

#include "plan/variant.h"

/* Everything here follows from the program, the variant and the device, which the variant names, so
 * the variant is key enough. */
typedef struct kl_generation {
    const kl_program *program;
    kl_dialect dialect;
    const kiln_dtype *generics; /* by letter; 0 for one that is not in use */
    const kl_variant *variant;
    const kl_tuning *tuning;
    size_t arguments_size, item_size, widest_total, spare_bytes;
} kl_generation;

/* Both are kl_recipe functions of a kl_generation. */
kiln_status kl_generate_kernel(const void *generation, kl_source *source);
/* Its facts describe the program's named types. It reads no field past `generics`. */
kiln_status kl_generate_types(const void *generation, kl_source *source);

#endif
