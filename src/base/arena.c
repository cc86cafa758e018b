#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One block an allocation, so that sanitizers see the bounds of each. */
struct kl_arena_block {
    struct kl_arena_block *next;
    max_align_t bytes[];
};

void *kl_arena_alloc(kl_arena *arena, size_t bytes) {
    struct kl_arena_block *block = calloc(1, sizeof *block + bytes);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

char *kl_arena_copy(kl_arena *arena, const char *bytes, size_t length) {
    char *copy = kl_arena_alloc(arena, length + 1);
    if (copy && length)
        memcpy(copy, bytes, length);
    return copy;
}

char *kl_arena_printf(kl_arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *string = kl_arena_alloc(arena, size);
    if (!string)
        return NULL;
    va_start(args, format);
    vsnprintf(string, size, format, args);
    va_end(args);
    return string;
}

void kl_arena_free(kl_arena *arena) {
    while (arena->blocks) {
        struct kl_arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    arena->failed = false;
}
