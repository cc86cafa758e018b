/* What a queue takes from its options and the environment. */
#include "sandbox.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void wrong_devices_and_options_are_refused(void **state) {
    (void)state;
    kiln_queue *queue;
    static const char *const wrong[] = {"gpu",     "CPU",  "cuda:",          "cuda:-1",
                                        "cuda:1x", "cpu ", "cuda:4294967296"};
    for (size_t k = 0; k < COUNT(wrong); k++) {
        assert_fails(kiln_queue_open(wrong[k], NULL, &queue), KILN_ERROR_ARGUMENT, wrong[k],
                     "cuda:N");
        assert_null(queue);
    }
    kiln_queue_options options = {sizeof options, .flags = 1 << 20};
    assert_fails(kiln_queue_open("cpu", &options, &queue), KILN_ERROR_ARGUMENT, "flags");
    options = (kiln_queue_options){sizeof options, .context = &options};
    assert_fails(kiln_queue_open("cpu", &options, &queue), KILN_ERROR_ARGUMENT, "kiln_queue_wrap");
    setenv("KILN_DEVICE", "tpu", 1);
    assert_fails(kiln_queue_open(NULL, NULL, &queue), KILN_ERROR_ARGUMENT, "KILN_DEVICE", "tpu");
    setenv("KILN_CHECK", "yes", 1);
    assert_fails(kiln_queue_open("cpu", NULL, &queue), KILN_ERROR_ARGUMENT, "KILN_CHECK", "yes");
}

static void null_handles_are_errors(void **state) {
    (void)state;
    assert_fails(kiln_queue_open("cpu", NULL, NULL), KILN_ERROR_ARGUMENT, "NULL");
    assert_fails(kiln_queue_wrap(NULL, NULL, NULL), KILN_ERROR_ARGUMENT, "NULL");
    assert_fails(kiln_queue_wait(NULL), KILN_ERROR_ARGUMENT, "NULL");
    assert_fails(kiln_queue_counters(NULL, NULL), KILN_ERROR_ARGUMENT, "NULL");
    assert_fails(kiln_devices(NULL), KILN_ERROR_ARGUMENT, "NULL");
    assert_fails(kiln_cache_folder(NULL), KILN_ERROR_ARGUMENT, "NULL");
    assert_fails(kiln_cache_info(NULL, NULL), KILN_ERROR_ARGUMENT, "NULL");
    assert_string_equal(kiln_queue_device(NULL), "");
    assert_null(kiln_queue_stream(NULL));
    kiln_queue_close(NULL);
    kiln_code_free(NULL);
}

static void expect_device(const char *asked, const char *got) {
    kiln_queue *queue = logging_queue(asked);
    assert_string_equal(kiln_queue_device(queue), got);
    kiln_queue_close(queue);
}

static void the_environment_names_the_default_device(void **state) {
    (void)state;
    setenv("KILN_DEVICE", "sm_90", 1);
    expect_device(NULL, "sm_90");
    expect_device("cpu", "cpu");
}

static void kiln_check_checks_every_call(void **state) {
    (void)state;
    setenv("KILN_CHECK", "1", 1);
    kiln_queue *queue = logging_queue("cpu");
    kiln_kernel *kernel;
    int x[] = {1, 2, 3}, z[2];
    assert_ok(kiln_elementwise("int *x, int *z", "z[i] = x[i + 1]", NULL, &kernel));
    assert_fails(KILN_RUN(queue, kernel, KILN_SPAN(x, 2), KILN_SPAN(z, 2)), KILN_ERROR_BOUNDS, "x");
    kiln_kernel_free(kernel);
    kiln_queue_close(queue);
}

static void expect_folder(const char *wanted) {
    char *folder;
    assert_ok(kiln_cache_folder(&folder));
    assert_string_equal(folder ? folder : "none", wanted);
    kiln_text_free(folder);
}

static void the_environment_names_the_cache_folder(void **state) {
    (void)state;
    setenv("HOME", "/home/a", 1);
    setenv("XDG_CACHE_HOME", "/xdg", 1);
    setenv("KILN_CACHE_DIR", "near", 1);
    expect_folder(inside("near").text);
    setenv("KILN_CACHE_DIR", "off", 1);
    expect_folder("none");
    setenv("KILN_CACHE_DIR", "", 1);
    expect_folder("/xdg/kiln");
    setenv("XDG_CACHE_HOME", "relative", 1);
    expect_folder("/home/a/.cache/kiln");
    setenv("XDG_CACHE_HOME", "", 1);
    setenv("HOME", "", 1);
    expect_folder("none");
    assert_int_equal(multiply_afresh(NULL, 7), FROM_COMPILER);
    assert_string_equal(only_match("*").text, "tmp");
}

static void run_with(const kiln_kernel *doubler, kiln_queue_options options) {
    kiln_queue *queue;
    options.size = sizeof options;
    assert_ok(kiln_queue_open(NULL, &options, &queue));
    assert_int_equal(chdir("tmp"), 0);
    expect_multiples(queue, doubler, 2);
    assert_int_equal(chdir(".."), 0);
    kiln_queue_close(queue);
}

static void options_move_the_cache_or_turn_it_off(void **state) {
    (void)state;
    kiln_kernel *kernel = multiplier(2);
    run_with(kernel, (kiln_queue_options){.flags = KILN_QUEUE_NO_DISK_CACHE});
    run_with(kernel, (kiln_queue_options){.cache_dir = "chosen"});
    assert_int_equal(count_matches("chosen/*"), 1);
    assert_int_equal(count_matches("cache"), 0);
    kiln_kernel_free(kernel);
}

#define ODD_FOLDER "a b/$(c) \"d\" = %s"

static void expect_in_file(const char *name, const char *words) {
    size_t size;
    char *contents = read_whole(name, &size);
    assert_non_null(memmem(contents, size, words, strlen(words)));
    free(contents);
}

static void kiln_dump_writes_every_kernel_that_is_used(void **state) {
    (void)state;
    setenv("KILN_DUMP", ODD_FOLDER, 1);
    assert_int_equal(multiply_afresh("cpu", 2), FROM_COMPILER);
    path dumped = only_match(ODD_FOLDER "/kiln_*.cpp");
    expect_in_file(dumped.text, "z[i] = 2 * x[i]");
    expect_in_file(only_match("cache/*").text, strrchr(dumped.text, '/') + 1);
    unlink(dumped.text);
    assert_int_equal(multiply_afresh("cpu", 2), FROM_DISK);
    assert_string_equal(only_match(ODD_FOLDER "/*").text, dumped.text);
    assert_int_equal(count_matches(ODD_FOLDER "/.[0-9]*"), 0);
}

static kiln_status run_operation(const char *operation) {
    kiln_queue *queue = logging_queue("cpu");
    kiln_kernel *kernel;
    assert_ok(kiln_elementwise("int *z", operation, NULL, &kernel));
    kiln_status status = KILN_RUN(queue, kernel, KILN_SPAN(&(int){0}, 1));
    kiln_kernel_free(kernel);
    kiln_queue_close(queue);
    return status;
}

static void errors_read_the_same_with_kiln_dump(void **state) {
    (void)state;
    char plain[1024];
    assert_fails(run_operation("int t = 0;\n\tz[i] = t + nosuch"), KILN_ERROR_COMPILE, "nosuch");
    snprintf(plain, sizeof plain, "%s", kiln_error());
    setenv("KILN_DUMP", ODD_FOLDER, 1);
    assert_fails(run_operation("int t = 0;\n\tz[i] = t + nosuch"), KILN_ERROR_COMPILE, plain);
    assert_int_equal(count_matches(ODD_FOLDER "/*"), 1);
}

static void a_dump_that_cannot_be_written_is_an_error(void **state) {
    (void)state;
    write_text("file", "");
    setenv("KILN_DUMP", "file/dump", 1);
    assert_fails(run_operation("z[i] = 1"), KILN_ERROR_FILE, "KILN_DUMP", "file/dump");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        sandboxed(wrong_devices_and_options_are_refused),
        sandboxed(null_handles_are_errors),
        sandboxed(the_environment_names_the_default_device),
        sandboxed(kiln_check_checks_every_call),
        sandboxed(the_environment_names_the_cache_folder),
        sandboxed(options_move_the_cache_or_turn_it_off),
        sandboxed(kiln_dump_writes_every_kernel_that_is_used),
        sandboxed(errors_read_the_same_with_kiln_dump),
        sandboxed(a_dump_that_cannot_be_written_is_an_error),
    };
    return run_suite(tests, argc, argv);
}
