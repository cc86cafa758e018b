/* For tests that change the environment or the file system. Each runs inside a new folder, with
 * the disk cache in cache/ and temporary files in tmp/, and what it changed is undone. */
#ifndef TESTS_CPU_SANDBOX_H
#define TESTS_CPU_SANDBOX_H

#include "support.h"

#include <sys/types.h>

#define sandboxed(test) cmocka_unit_test_setup_teardown(test, sandbox_enter, sandbox_leave)
int sandbox_enter(void **state);
int sandbox_leave(void **state);

typedef struct path {
    char text[512];
} path;

/* The absolute form of a name in the sandbox. */
path inside(const char *name);

void write_text(const char *name, const char *text);
/* The caller frees it. It ends with a NUL, which `size` does not count. */
char *read_whole(const char *name, size_t *size);
size_t count_matches(const char *pattern);
path only_match(const char *pattern);
/* Waits, for a minute at most, until another thread or process makes such a file. */
void await_match(const char *pattern);

/* Makes KILN_CXX a script that notes its start, runs `commands`, and then the real compiler. */
void wrap_compiler(const char *commands);
size_t compiler_starts(void);

/* A queue whose messages are kept until the next one opens. */
kiln_queue *logging_queue(const char *device);
void expect_logged(const char *words);
kiln_counters counters_of(const kiln_queue *queue);

/* Runs `kernel`, which takes "const int *x, int *z", on 1, 2, 3, and expects multiples of them. */
void expect_multiples(kiln_queue *queue, const kiln_kernel *kernel, int factor);
kiln_kernel *multiplier(int factor);

/* A new kernel on a new queue finds nothing in memory, just as in a new process. */
typedef enum origin { FROM_COMPILER, FROM_DISK } origin;
origin multiply_afresh(const char *device, int factor);

/* A failed assertion in the child aborts it. */
pid_t start_child(void (*body)(void));
void expect_success(pid_t child);

#endif
