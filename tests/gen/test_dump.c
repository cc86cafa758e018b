/* KILN_DUMP keeps the very source that is compiled. */
#include "support.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[] = "/tmp/kiln-dump-XXXXXX", path[256];

static int make_folder(void **state) {
    (void)state;
    memset(folder + sizeof folder - 7, 'X', 6);
    return !mkdtemp(folder) || setenv("KILN_DUMP", folder, 1);
}

static int remove_folder(void **state) {
    (void)state;
    unlink(path);
    return unsetenv("KILN_DUMP") || rmdir(folder);
}

/* The text of the folder's one file, which must be named after the kernel. */
static const char *dumped(const char *name) {
    static char text[1 << 17];
    glob_t found;
    snprintf(path, sizeof path, "%s/%s-*", folder, name);
    assert_int_equal(glob(path, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
    return text;
}

static kiln_queue *open_queue(const char *device) {
    kiln_queue *queue;
    kiln_queue_options options = {.size = sizeof options, .flags = KILN_QUEUE_NO_DISK_CACHE};
    assert_ok(kiln_queue_open(device, &options, &queue));
    return queue;
}

static kiln_kernel *named(const char *name, const char *operation) {
    kiln_kernel *kernel;
    assert_ok(kiln_elementwise("int *z", operation, KILN_OPTIONS(.name = name), &kernel));
    return keep_kernel(kernel);
}

#define SPAN KILN_ARGS(KILN_SPAN((int *)NULL, 8))

static void it_is_what_inspection_gives(void **state) {
    (void)state;
    kiln_queue *queue = open_queue(NULL);
    kiln_kernel *kernel = named("../iota", "z[i] = i");
    assert_ok(kiln_prepare(queue, kernel, NULL, SPAN));
    const char *text = dumped("kiln_*iota");
    kiln_code *code;
    assert_ok(kiln_inspect(queue, kernel, NULL, SPAN, KILN_DETAIL_SOURCE, &code));
    assert_string_equal(text, code->source);
    kiln_code_free(code);
    kiln_queue_close(queue);
}

static void a_source_that_fails_is_kept_too(void **state) {
    (void)state;
    kiln_queue *queue = open_queue(NULL);
    assert_fails(kiln_prepare(queue, named("broken", "z[i] = nosuch"), NULL, SPAN),
                 KILN_ERROR_COMPILE, "operation:1:8:");
    assert_non_null(strstr(dumped("kiln_broken"), "z[i] = nosuch"));
    kiln_queue_close(queue);
}

static void line_tables_point_to_the_file(void **state) {
    (void)state;
    kiln_queue *queue = open_queue("sm_90");
    kiln_code *code;
    kiln_status status =
        kiln_inspect(queue, named("lines", "z[i] = i"), NULL, SPAN, KILN_DETAIL_COMPILED, &code);
    kiln_queue_close(queue);
    dumped("kiln_lines");
    if (status == KILN_ERROR_UNAVAILABLE)
        skip_because("there is no NVRTC");
    assert_ok(status);
    assert_non_null(strstr(code->ptx, path));
    assert_non_null(strstr(code->ptx, ".loc"));
    kiln_code_free(code);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_folder, remove_folder)

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(it_is_what_inspection_gives),
        TEST(a_source_that_fails_is_kept_too),
        TEST(line_tables_point_to_the_file),
    };
    return run_suite(tests, argc, argv);
}
