#include "ledger.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Inverted, so that LeakSanitizer does not take them for references. */
static uintptr_t live[4096];
static size_t live_count, allocations, failing_allocation;

size_t ledger_allocations(void) {
    return allocations;
}

size_t ledger_live_blocks(void) {
    return live_count;
}

void fail_each_allocation(kiln_status (*story)(void)) {
    assert_ok(story());
    size_t blocks = live_count, failing = 0, refusals = 0;
    do {
        allocations = 0;
        failing_allocation = ++failing;
        kiln_status status = story();
        failing_allocation = 0;
        if (status != KILN_OK && (status != KILN_ERROR_MEMORY || !strstr(kiln_error(), "memory")))
            fail_msg("allocation %zu gives status %d: %s", failing, status, kiln_error());
        if (live_count != blocks)
            fail_msg("allocation %zu leaks %zu blocks", failing, live_count - blocks);
        refusals += status != KILN_OK;
    } while (allocations >= failing);
    assert_true(refusals > 0);
}

static bool granted(void) {
    if (++allocations != failing_allocation)
        return true;
    errno = ENOMEM;
    return false;
}

static void *enter(void *block) {
    if (live_count == sizeof live / sizeof *live)
        abort();
    if (block)
        live[live_count++] = ~(uintptr_t)block;
    return block;
}

/* Blocks that the C library allocated for its caller were never entered. */
static void strike(const void *block) {
    for (size_t k = live_count; k-- > 0;)
        if (live[k] == ~(uintptr_t)block) {
            live[k] = live[--live_count];
            return;
        }
}

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names */
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size) {
    return granted() ? enter(__real_malloc(size)) : NULL;
}

WRAP(void *, calloc, size_t count, size_t size) {
    return granted() ? enter(__real_calloc(count, size)) : NULL;
}

WRAP(void *, realloc, void *block, size_t size) {
    if (!granted())
        return NULL;
    strike(block);
    return enter(__real_realloc(block, size));
}

WRAP(int, posix_memalign, void **block, size_t alignment, size_t size) {
    int error = granted() ? __real_posix_memalign(block, alignment, size) : ENOMEM;
    if (!error)
        enter(*block);
    return error;
}

WRAP(char *, strdup, const char *text) {
    return granted() ? enter(__real_strdup(text)) : NULL;
}

WRAP(char *, strndup, const char *text, size_t length) {
    return granted() ? enter(__real_strndup(text, length)) : NULL;
}

WRAP(void, free, void *block) {
    strike(block);
    __real_free(block);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
