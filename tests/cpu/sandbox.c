#include "sandbox.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const variables[] = {"KILN_CACHE_DIR", "KILN_CACHE_LIMIT",
                                        "KILN_CHECK",     "KILN_CXX",
                                        "KILN_DEVICE",    "KILN_DUMP",
                                        "CPATH",          "HOME",
                                        "LOCPATH",        "PATH",
                                        "TMPDIR",         "XDG_CACHE_HOME"};
static char *saved[COUNT(variables)];
static char folder[32];
static char messages[8192];
static mode_t saved_umask;

int sandbox_enter(void **state) {
    (void)state;
    for (size_t k = 0; k < COUNT(variables); k++) {
        const char *value = getenv(variables[k]);
        saved[k] = value ? strdup(value) : NULL;
    }
    saved_umask = umask(022);
    snprintf(folder, sizeof folder, "/tmp/kiln-test-XXXXXX");
    if (!mkdtemp(folder) || chdir(folder) != 0 || mkdir("tmp", 0700) != 0)
        return -1;
    unsetenv("KILN_CACHE_LIMIT");
    unsetenv("KILN_CHECK");
    unsetenv("KILN_DUMP");
    setenv("TMPDIR", inside("tmp").text, 1);
    return setenv("KILN_CACHE_DIR", inside("cache").text, 1);
}

static int remove_item(const char *name, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(name);
}

int sandbox_leave(void **state) {
    (void)state;
    for (size_t k = 0; k < COUNT(variables); k++) {
        if (saved[k])
            setenv(variables[k], saved[k], 1);
        else
            unsetenv(variables[k]);
        free(saved[k]);
    }
    umask(saved_umask);
    return chdir("/") || nftw(folder, remove_item, 8, FTW_DEPTH | FTW_PHYS);
}

path inside(const char *name) {
    path whole;
    snprintf(whole.text, sizeof whole.text, "%s/%s", folder, name);
    return whole;
}

void write_text(const char *name, const char *text) {
    FILE *file = fopen(name, "we");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

char *read_whole(const char *name, size_t *size) {
    char *contents, block[4096];
    FILE *file = fopen(name, "re"), *copy = open_memstream(&contents, size);
    assert_non_null(file);
    for (size_t count; (count = fread(block, 1, sizeof block, file));)
        fwrite(block, 1, count, copy);
    fclose(file);
    fclose(copy);
    return contents;
}

static size_t match(const char *pattern, path *first) {
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return 0;
    size_t count = found.gl_pathc;
    snprintf(first->text, sizeof first->text, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

size_t count_matches(const char *pattern) {
    path first;
    return match(pattern, &first);
}

path only_match(const char *pattern) {
    path first = {""};
    assert_int_equal(match(pattern, &first), 1);
    return first;
}

void await_match(const char *pattern) {
    for (int tries = 0; !count_matches(pattern); tries++) {
        assert_true(tries < 6000);
        usleep(10000);
    }
}

void wrap_compiler(const char *commands) {
    char script[2048];
    snprintf(script, sizeof script, "#!/bin/sh\ncd %s\n: > started.$$\n%s\nexec c++ \"$@\"\n",
             folder, commands);
    write_text("compiler", script);
    assert_int_equal(chmod("compiler", 0755), 0);
    setenv("KILN_CXX", inside("compiler").text, 1);
}

size_t compiler_starts(void) {
    return count_matches("started.*");
}

static void keep_message(void *kept, const char *message) {
    size_t length = strlen(kept);
    snprintf((char *)kept + length, sizeof messages - length, "%s\n", message);
}

kiln_queue *logging_queue(const char *device) {
    kiln_queue *queue;
    kiln_queue_options options = {sizeof options, .log = keep_message, .log_data = messages};
    messages[0] = '\0';
    assert_ok(kiln_queue_open(device, &options, &queue));
    return queue;
}

void expect_logged(const char *words) {
    if (!strstr(messages, words))
        fail_msg("\"%s\" is not in the log:\n%s", words, messages);
}

kiln_counters counters_of(const kiln_queue *queue) {
    kiln_counters counters = {.size = sizeof counters};
    assert_ok(kiln_queue_counters(queue, &counters));
    return counters;
}

void expect_multiples(kiln_queue *queue, const kiln_kernel *kernel, int factor) {
    kiln_array *x, *z;
    assert_ok(kiln_array_from_host(queue, KILN_INT32, KILN_SHAPE(3), (int[]){1, 2, 3}, &x));
    assert_ok(kiln_array_from_host(queue, KILN_INT32, KILN_SHAPE(3), (int[]){0, 0, 0}, &z));
    assert_ok(KILN_RUN(queue, kernel, x, z));
    assert_values(z, int, factor, 2 * factor, 3 * factor);
    kiln_array_free(x);
    kiln_array_free(z);
}

kiln_kernel *multiplier(int factor) {
    char operation[64];
    snprintf(operation, sizeof operation, "z[i] = %d * x[i]", factor);
    kiln_kernel *kernel;
    assert_ok(kiln_elementwise("const int *x, int *z", operation, NULL, &kernel));
    return kernel;
}

origin multiply_afresh(const char *device, int factor) {
    kiln_queue *queue = logging_queue(device);
    kiln_kernel *kernel = multiplier(factor);
    expect_multiples(queue, kernel, factor);
    kiln_counters counters = counters_of(queue);
    kiln_kernel_free(kernel);
    kiln_queue_close(queue);
    assert_int_equal(counters.compiles + counters.disk_hits, 1);
    return counters.compiles ? FROM_COMPILER : FROM_DISK;
}

pid_t start_child(void (*body)(void)) {
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child)
        return child;
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    alarm(240);
    body();
    _exit(0);
}

void expect_success(pid_t child) {
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}
