/* Size-led structs, exchanged with programs built against an older or newer header. */
#ifndef KL_BASE_OPTIONS_H
#define KL_BASE_OPTIONS_H

#include "base/error.h"

/* Fills all `size` bytes of `ours` from `theirs`, which may be NULL, shorter, or longer by zeros.
 */
kiln_status kl_options_read(const char *type_name, const void *theirs, void *ours, size_t size);
/* Writes as much of `ours` as `theirs` has room for, and zeroes any rest. */
kiln_status kl_options_write(const char *type_name, const void *ours, size_t size, void *theirs);

#endif
