/* The disk cache among processes that compete, die, or may not write. */
#include "sandbox.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static void triple(void) {
    multiply_afresh("cpu", 3);
}

static void sixteen_processes_compile_once(void **state) {
    (void)state;
    wrap_compiler("");
    pid_t children[16];
    for (size_t k = 0; k < COUNT(children); k++)
        children[k] = start_child(triple);
    for (size_t k = 0; k < COUNT(children); k++)
        expect_success(children[k]);
    assert_int_equal(compiler_starts(), 1);
    assert_int_equal(count_matches("cache/*"), 1);
    assert_int_equal(count_matches("tmp/*"), 0);
    assert_int_equal(multiply_afresh("cpu", 3), FROM_DISK);
}

/* The first compile to start is held until the file `go` exists, and then runs `commands`. */
#define HOLD_FIRST_COMPILE(commands)                                                               \
    wrap_compiler("if mkdir held 2>/dev/null; then\n"                                              \
                  "  for _ in $(seq 1200); do [ -e go ] || sleep 0.05; done; " commands "\nfi")

static void a_killed_writer_costs_a_compile(void **state) {
    (void)state;
    HOLD_FIRST_COMPILE("rm go; : > gone; exit 1");
    pid_t writer = start_child(triple);
    await_match("held");
    path draft = only_match("cache/*.tmp");
    assert_int_equal(truncate(draft.text, 1 << 20), 0); /* as if it had written this much */
    pid_t waiter = start_child(triple);
    kill(writer, SIGKILL);
    waitpid(writer, NULL, 0);
    expect_success(waiter);
    assert_int_equal(count_matches("cache/*"), 1);
    assert_int_equal(multiply_afresh("cpu", 3), FROM_DISK);
    write_text("go", "");
    await_match("gone");
}

static void another_kernel_and_a_clearing_do_not_wait_for_a_compile(void **state) {
    (void)state;
    HOLD_FIRST_COMPILE("[ -e go ] || exit 1");
    pid_t writer = start_child(triple);
    await_match("held");
    assert_int_equal(multiply_afresh("cpu", 5), FROM_COMPILER);
    assert_ok(kiln_cache_clear(NULL));
    write_text("go", "");
    expect_success(writer);
    assert_int_equal(multiply_afresh("cpu", 3), FROM_DISK);
}

static kiln_queue *shared_queue;
static kiln_kernel *shared_kernel;

static void run_shared(void) {
    expect_multiples(shared_queue, shared_kernel, 3);
}

static void *run_shared_in_thread(void *unused) {
    run_shared();
    return unused;
}

static void a_child_forked_in_mid_compile_gets_the_kernel(void **state) {
    (void)state;
    HOLD_FIRST_COMPILE(":");
    shared_queue = logging_queue("cpu");
    shared_kernel = multiplier(3);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run_shared_in_thread, NULL), 0);
    await_match("held");
    pid_t child = start_child(run_shared);
    write_text("go", "");
    expect_success(child);
    pthread_join(thread, NULL);
    assert_int_equal(compiler_starts(), 1);
    kiln_kernel_free(shared_kernel);
    kiln_queue_close(shared_queue);
}

static void work_with_a_read_only_cache(void) {
    if (geteuid() == 0)
        assert_int_equal(setuid(NOBODY), 0);
    assert_int_equal(multiply_afresh("cpu", 3), FROM_DISK);
    assert_int_equal(multiply_afresh("cpu", 7), FROM_COMPILER);
    expect_logged("cannot write to the cache folder");
    assert_fails(kiln_cache_clear(NULL), KILN_ERROR_FILE, "cannot remove");
}

static void a_read_only_cache_gives_what_it_has(void **state) {
    (void)state;
    if (geteuid() == 0 && chown("tmp", NOBODY, NOBODY) != 0)
        skip_because("root cannot become another user here");
    setenv("PATH", "/usr/local/bin:/usr/bin:/bin", 1);
    triple();
    chmod(".", 0755);
    chmod("cache", 0555);
    pid_t child = start_child(work_with_a_read_only_cache);
    int status = -1;
    waitpid(child, &status, 0);
    chmod("cache", 0700);
    assert_int_equal(status, 0);
    assert_int_equal(count_matches("cache/*"), 1);
}

static void limit_file_size(rlim_t bytes) {
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes}), 0);
}

/* Its table makes the library larger than any other file of the compile. */
static kiln_status look_up(int *z) {
    kiln_kernel_options options = {sizeof options, .preamble = "const int table[99999] = {7};"};
    kiln_kernel *kernel;
    kiln_queue *queue = logging_queue("cpu");
    assert_ok(kiln_elementwise("int *z", "z[i] = table[z[i]]", &options, &kernel));
    *z = 0;
    kiln_status status = KILN_RUN(queue, kernel, KILN_SPAN(z, 1));
    kiln_kernel_free(kernel);
    kiln_queue_close(queue);
    return status;
}

static void work_with_no_room(void) {
    int z;
    kiln_cache_usage usage = {.size = sizeof usage};
    assert_ok(look_up(&z));
    assert_ok(kiln_cache_info(NULL, &usage));
    assert_ok(kiln_cache_clear(NULL));
    limit_file_size(usage.bytes - 1);
    assert_ok(look_up(&z));
    assert_int_equal(z, 7);
    expect_logged("cannot write to the cache folder");
    limit_file_size(10);
    assert_fails(look_up(&z), KILN_ERROR_FILE, "TMPDIR");
}

static void no_room_for_an_entry_costs_a_compile_and_raises_no_signal(void **state) {
    (void)state;
    expect_success(start_child(work_with_no_room));
    assert_int_equal(count_matches("cache/*") + count_matches("tmp/*"), 0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        sandboxed(sixteen_processes_compile_once),
        sandboxed(a_killed_writer_costs_a_compile),
        sandboxed(another_kernel_and_a_clearing_do_not_wait_for_a_compile),
        sandboxed(a_child_forked_in_mid_compile_gets_the_kernel),
        sandboxed(a_read_only_cache_gives_what_it_has),
        sandboxed(no_room_for_an_entry_costs_a_compile_and_raises_no_signal),
    };
    return run_suite(tests, argc, argv);
}
