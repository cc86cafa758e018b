/* Floats as decimal text. */
#ifndef KL_ARRAY_DECIMAL_H
#define KL_ARRAY_DECIMAL_H

#include "base/text.h"

/* Appends the shortest text that reads back as `value` in the float `dtype`. The calling thread's
 * locale must be "C". */
void kl_decimal_write(kl_text *out, kiln_dtype dtype, double value);

#endif
