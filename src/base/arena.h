/* Allocations that are freed together. */
#ifndef KL_BASE_ARENA_H
#define KL_BASE_ARENA_H

#include "base/error.h"

/* Starts as {0}. A failed allocation returns NULL and is remembered in `failed`. */
typedef struct kl_arena {
    struct kl_arena_block *blocks;
    bool failed;
} kl_arena;

/* Zeroed, and aligned for any type. */
void *kl_arena_alloc(kl_arena *arena, size_t bytes);
/* A copy with a NUL after it. */
char *kl_arena_copy(kl_arena *arena, const char *bytes, size_t length);
char *kl_arena_printf(kl_arena *arena, const char *format, ...) KL_PRINTF(2);
void kl_arena_free(kl_arena *arena);

#endif
