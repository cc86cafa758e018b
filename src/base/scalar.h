/* Host numbers: from an argument to an element's bytes, and back. */
#ifndef KL_BASE_SCALAR_H
#define KL_BASE_SCALAR_H

#include "base/error.h"

/* A number, or a KILN_ARG_VALUE. */
static inline bool kl_arg_is_scalar(const kiln_arg *arg) {
    return arg->kind >= KILN_ARG_INT && arg->kind <= KILN_ARG_VALUE;
}

/* The scalar's own dtype, or the widest of its kind where it names none. */
kiln_dtype kl_scalar_dtype(const kiln_arg *scalar);

/* Stores `scalar` as one element of `dtype`. Floats round; a value that does not fit is refused,
 * with `name` as the subject of the message. */
kiln_status kl_scalar_store(const kiln_arg *scalar, kiln_dtype dtype, const char *name,
                            void *element);

/* Reads one element of a number dtype, exactly. */
kiln_arg kl_scalar_load(kiln_dtype dtype, const void *element);

#endif
