/* Messages that point into the user's own text. */
#ifndef KL_LANG_CARET_H
#define KL_LANG_CARET_H

#include "base/text.h"

/* Appends "label:LINE:COLUMN: message", the line of `source` that holds byte `offset` (a window
 * of it, if long), and a caret under that byte. */
void kl_caret_write(kl_text *out, const char *label, const char *source, size_t offset,
                    const char *message);

/* Makes that the thread's error, with "error: " before the message. */
void kl_caret_set_error(const char *label, const char *source, size_t offset, const char *format,
                        ...) KL_PRINTF(4);
#define kl_syntax_error(...) (kl_caret_set_error(__VA_ARGS__), KILN_ERROR_SYNTAX)

/* The known name closest to a misspelt one; NULL if none is close. */
const char *kl_nearest_name(const char *name, size_t length, const char *const *known,
                            size_t count);

#endif
