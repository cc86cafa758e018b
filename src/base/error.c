#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[KL_ERROR_CAPACITY];

void kl_set_error(const char *format, ...) {
    char next[KL_ERROR_CAPACITY];
    va_list args;
    va_start(args, format);
    int length = vsnprintf(next, sizeof next, format, args);
    va_end(args);
    if (length >= (int)sizeof next)
        memcpy(next + sizeof next - sizeof "...", "...", sizeof "...");
    memcpy(message, next, strlen(next) + 1);
}

const char *kiln_error(void) {
    return message;
}

const char *kiln_version(void) {
    return KILN_VERSION;
}
