/* Reading the small pieces of Python that describe arrays: subscripts, literals, .npy headers. */
#ifndef KL_ARRAY_CURSOR_H
#define KL_ARRAY_CURSOR_H

#include "base/error.h"

#include <string.h>

enum { KL_CURSOR_LIMIT = 1 << 20 };

typedef struct kl_cursor {
    const char *text; /* ends with a NUL */
    const char *at;
} kl_cursor;

/* Refuses NULL, and text over the limit; `name` says what it is. */
static inline kiln_status kl_cursor_open(const char *text, const char *name, kl_cursor *cursor) {
    if (!text)
        return kl_refuse("the text of the %s is NULL", name);
    if (strnlen(text, KL_CURSOR_LIMIT + 1) > KL_CURSOR_LIMIT)
        return kl_refuse("the text of the %s is over the limit of 1 MiB", name);
    *cursor = (kl_cursor){text, text};
    return KILN_OK;
}

/* Skips white space, and returns the character after it. */
static inline char kl_cursor_peek(kl_cursor *cursor) {
    cursor->at += strspn(cursor->at, " \t\r\n");
    return *cursor->at;
}

static inline size_t kl_cursor_offset(kl_cursor *cursor) {
    kl_cursor_peek(cursor);
    return (size_t)(cursor->at - cursor->text);
}

/* Moves past `word` if it comes next. */
static inline bool kl_cursor_take(kl_cursor *cursor, const char *word) {
    kl_cursor_peek(cursor);
    if (strncmp(cursor->at, word, strlen(word)) != 0)
        return false;
    cursor->at += strlen(word);
    return true;
}

/* Moves past a decimal integer if one comes next. A huge one reads as the largest there is. */
static inline bool kl_cursor_integer(kl_cursor *cursor, int64_t *value) {
    kl_cursor ahead = *cursor;
    bool negative = !kl_cursor_take(&ahead, "+") && kl_cursor_take(&ahead, "-");
    if (kl_cursor_peek(&ahead) < '0' || *ahead.at > '9')
        return false;
    int64_t magnitude = 0;
    for (; *ahead.at >= '0' && *ahead.at <= '9'; ahead.at++)
        if (__builtin_mul_overflow(magnitude, 10, &magnitude) ||
            __builtin_add_overflow(magnitude, *ahead.at - '0', &magnitude))
            magnitude = INT64_MAX;
    *value = negative ? -magnitude : magnitude;
    *cursor = ahead;
    return true;
}

#endif
