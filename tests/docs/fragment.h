/* What a page's C or C++ fragment may take for granted. */
#ifndef DOCS_FRAGMENT_H
#define DOCS_FRAGMENT_H

#include <assert.h>
#include <inttypes.h>
#include <kiln.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#include <vector>
#else
#include <complex.h>
#endif

static kiln_queue *queue;
static bool failure_is_expected, has_failed;

static inline kiln_status checked_call(kiln_status status, const char *file, int line) {
    if (status != KILN_OK && !failure_is_expected) {
        fprintf(stderr, "%s:%d: %s\n", file, line, kiln_error());
        exit(1);
    }
    has_failed |= status != KILN_OK;
    return status;
}

/* The form feed parts this fragment's output from that of those it continues. */
static inline void begin_fragment(bool fails) {
    failure_is_expected = fails;
    has_failed = false;
    putchar('\f');
    fflush(stdout);
}

static inline void end_fragment(void) {
    assert(has_failed == failure_is_expected);
}

static inline char *text_of(const char *path) {
    char *text = NULL;
    size_t capacity = 0;
    FILE *file = fopen(path, "r");
    if (!file || getdelim(&text, &capacity, '\0', file) < 0)
        abort();
    fclose(file);
    return text;
}

#endif
