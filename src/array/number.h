/* Python's literals for one number. */
#ifndef KL_ARRAY_NUMBER_H
#define KL_ARRAY_NUMBER_H

#include "array/cursor.h"

/* The label of messages that point into a literal. */
#define KL_LITERAL_LABEL "value"

/* How a number was written, from the narrowest form to the widest. */
typedef enum kl_number_form {
    KL_NUMBER_BOOL,
    KL_NUMBER_INTEGER,
    KL_NUMBER_REAL,
    KL_NUMBER_COMPLEX
} kl_number_form;

typedef struct kl_number {
    kl_number_form form;
    kiln_arg value;
    bool too_long; /* an integer past 64 bits, whose `value` is the nearest double */
} kl_number;

/* The calling thread's locale must be "C". */
kiln_status kl_number_parse(kl_cursor *cursor, kl_number *number);

#endif
