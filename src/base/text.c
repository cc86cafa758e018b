#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(kl_text *text, size_t extra) {
    if (text->failed)
        return false;
    size_t needed = text->length + extra + 1;
    if (text->data && needed <= text->capacity)
        return true;
    size_t capacity = needed < 128 ? 256 : 2 * needed;
    char *data = realloc(text->data, capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void kl_text_append(kl_text *text, const void *bytes, size_t length) {
    if (!make_room(text, length))
        return;
    if (length)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void kl_text_add(kl_text *text, const char *string) {
    kl_text_append(text, string, strlen(string));
}

void kl_text_printf(kl_text *text, const char *format, ...) {
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    text->failed |= length < 0;
    if (!make_room(text, (size_t)length))
        return;
    va_start(args, format);
    vsnprintf(text->data + text->length, (size_t)length + 1, format, args);
    va_end(args);
    text->length += (size_t)length;
}

kiln_status kl_text_finish(kl_text *text, char **string) {
    kl_text_append(text, "", 0);
    if (text->failed) {
        kl_text_free(text);
        *string = NULL;
        return kl_out_of_memory();
    }
    *string = text->data;
    *text = (kl_text){0};
    return KILN_OK;
}

void kl_text_free(kl_text *text) {
    free(text->data);
    *text = (kl_text){0};
}

void kiln_text_free(char *text) {
    free(text);
}

const char *kl_skip_byte_order_mark(const char *text) {
    return strncmp(text, "\xef\xbb\xbf", 3) ? text : text + 3;
}
