/* The calling thread's error message. */
#ifndef KL_BASE_ERROR_H
#define KL_BASE_ERROR_H

#include "kiln.h"

#define KL_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define KL_COUNT(array) (sizeof(array) / sizeof *(array))

enum { KL_ERROR_CAPACITY = 4096 };

/* Replaces the message, which may itself be an argument: kl_fail(s, "x: %s", kiln_error()). */
void kl_set_error(const char *format, ...) KL_PRINTF(1);

/* Macros, so that static analysis sees which status comes back. */
#define kl_fail(status, ...) (kl_set_error(__VA_ARGS__), (status))
#define kl_refuse(...) kl_fail(KILN_ERROR_ARGUMENT, __VA_ARGS__)
#define kl_out_of_memory() kl_fail(KILN_ERROR_MEMORY, "out of host memory")

/* Returns from the calling function on failure. */
#define KL_TRY(call)                                                                               \
    do {                                                                                           \
        kiln_status kl_tried = (call);                                                             \
        if (kl_tried != KILN_OK)                                                                   \
            return kl_tried;                                                                       \
    } while (0)

#endif
