/* Growing text. A failed allocation is remembered, so writers check once, at the end. */
#ifndef KL_BASE_TEXT_H
#define KL_BASE_TEXT_H

#include "base/error.h"

/* Starts as {0}. Once anything is added, `data` ends with a NUL. */
typedef struct kl_text {
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
} kl_text;

void kl_text_append(kl_text *text, const void *bytes, size_t length);
void kl_text_add(kl_text *text, const char *string);
void kl_text_printf(kl_text *text, const char *format, ...) KL_PRINTF(2);

/* Hands the string to the caller, to free(), and leaves `text` empty. */
kiln_status kl_text_finish(kl_text *text, char **string);
void kl_text_free(kl_text *text);

const char *kl_skip_byte_order_mark(const char *text);

#endif
