/* The disk cache's files: damage, trust, bounds and housekeeping. */
#include "sandbox.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static kiln_cache_usage usage_of(const char *folder) {
    kiln_cache_usage usage = {.size = sizeof usage};
    assert_ok(kiln_cache_info(folder, &usage));
    return usage;
}

static void a_second_run_comes_from_disk(void **state) {
    (void)state;
    setenv("KILN_CACHE_DIR", "made/with/parents", 1);
    assert_int_equal(multiply_afresh(NULL, 2), FROM_COMPILER);
    expect_logged("compiled kiln_");
    assert_int_equal(multiply_afresh(NULL, 2), FROM_DISK);
    expect_logged("in the disk cache");
    assert_int_equal(count_matches("made/with/parents/*"), 1);
}

static uint64_t compiles_for_product(void) {
    kiln_queue *queue = logging_queue(NULL);
    kiln_kernel *product;
    kiln_array *x;
    int result = 0;
    assert_ok(kiln_reduction("int *x", "int", "x[i]", "a*b", "1", NULL, &product));
    assert_ok(kiln_array_from_host(queue, KILN_INT32, KILN_SHAPE(3), (int[]){2, 3, 4}, &x));
    assert_ok(KILN_RUN(queue, product, x, KILN_HOST(&result)));
    assert_int_equal(result, 24);
    uint64_t compiles = counters_of(queue).compiles;
    kiln_array_free(x);
    kiln_kernel_free(product);
    kiln_queue_close(queue);
    return compiles;
}

static void expect_rebuild(void) {
    assert_int_equal(compiles_for_product(), 1);
    expect_logged("is damaged");
    assert_int_equal(compiles_for_product(), 0);
    assert_int_equal(count_matches("cache/*"), 1);
}

static void flip_byte(const char *name, off_t at) {
    int file = open(name, O_RDWR | O_CLOEXEC);
    char byte = 0;
    assert_int_equal(pread(file, &byte, 1, at), 1);
    byte ^= 1;
    assert_int_equal(pwrite(file, &byte, 1, at), 1);
    close(file);
}

static void a_damaged_entry_is_rebuilt(void **state) {
    (void)state;
    assert_int_equal(compiles_for_product(), 1);
    path entry = only_match("cache/*");
    off_t size = (off_t)usage_of(NULL).bytes;
    const off_t cut_to[] = {0, size / 2, size + 1}, flipped[] = {0, size / 2};
    for (size_t k = 0; k < COUNT(cut_to); k++) {
        assert_int_equal(truncate(entry.text, cut_to[k]), 0);
        expect_rebuild();
    }
    for (size_t k = 0; k < COUNT(flipped); k++) {
        flip_byte(entry.text, flipped[k]);
        expect_rebuild();
    }
    unlink(entry.text);
    assert_int_equal(mkfifo(entry.text, 0600), 0);
    expect_rebuild();
}

static void another_kernels_entry_is_not_taken(void **state) {
    (void)state;
    multiply_afresh(NULL, 2);
    path entry = only_match("cache/*");
    assert_int_equal(rename(entry.text, "aside"), 0);
    multiply_afresh(NULL, 3);
    assert_int_equal(rename(only_match("cache/*").text, entry.text), 0);
    assert_int_equal(multiply_afresh(NULL, 2), FROM_COMPILER);
}

static void a_folder_that_cannot_be_made_costs_a_compile(void **state) {
    (void)state;
    write_text("file", "");
    setenv("KILN_CACHE_DIR", "file/cache", 1);
    assert_int_equal(multiply_afresh(NULL, 7), FROM_COMPILER);
    expect_logged("cannot use the cache folder");
    kiln_cache_usage usage = {.size = sizeof usage};
    assert_fails(kiln_cache_info(NULL, &usage), KILN_ERROR_FILE, "file/cache");
}

static void expect_distrust(void) {
    assert_int_equal(multiply_afresh("cpu", 2), FROM_COMPILER);
    expect_logged("another user");
}

static void native_code_comes_from_nowhere_that_others_can_write(void **state) {
    (void)state;
    setenv("KILN_CACHE_DIR", "above/cache", 1);
    umask(0);
    multiply_afresh("cpu", 2);
    assert_int_equal(multiply_afresh("cpu", 2), FROM_DISK);
    path entry = only_match("above/cache/*");
    const struct {
        const char *name;
        mode_t unsafe, safe;
    } places[] = {{entry.text, 0664, 0644},
                  {"above/cache", 0770, 0755},
                  {"above/cache", 01777, 0700},
                  {"above", 0777, 01777}};
    for (size_t k = 0; k < COUNT(places); k++) {
        chmod(places[k].name, places[k].unsafe);
        expect_distrust();
        chmod(places[k].name, places[k].safe);
        assert_int_equal(multiply_afresh("cpu", 2), FROM_DISK);
    }
    assert_int_equal(symlink("above/cache", "link"), 0);
    setenv("KILN_CACHE_DIR", "link", 1);
    assert_int_equal(multiply_afresh("cpu", 2), FROM_DISK);
    chmod("above", 0777);
    expect_distrust();
}

static void native_code_comes_from_nothing_that_others_own(void **state) {
    (void)state;
    write_text("probe", "");
    if (geteuid() != 0 || chown("probe", NOBODY, NOBODY) != 0)
        skip_because("only root can give a file away");
    setenv("KILN_CACHE_DIR", "above/cache", 1);
    multiply_afresh("cpu", 2);
    path entry = only_match("above/cache/*");
    const char *const places[] = {entry.text, "above/cache", "above"};
    for (size_t k = 0; k < COUNT(places); k++) {
        assert_int_equal(chown(places[k], NOBODY, NOBODY), 0);
        expect_distrust();
        assert_int_equal(chown(places[k], 0, 0), 0);
    }
    assert_int_equal(multiply_afresh("cpu", 2), FROM_DISK);
}

static path draft_of(path entry) {
    memcpy(strrchr(entry.text, '.'), ".tmp", sizeof ".tmp");
    return entry;
}

static void links_in_the_cache_are_neither_loaded_nor_written_through(void **state) {
    (void)state;
    multiply_afresh(NULL, 2);
    path entry = only_match("cache/*");
    assert_int_equal(rename(entry.text, "aside"), 0);
    assert_int_equal(symlink("../aside", entry.text), 0);
    write_text("precious", "kept");
    assert_int_equal(symlink("../precious", draft_of(entry).text), 0);
    assert_int_equal(multiply_afresh(NULL, 2), FROM_COMPILER);
    unlink(draft_of(entry).text);
    assert_int_equal(link("precious", draft_of(entry).text), 0);
    assert_int_equal(multiply_afresh(NULL, 2), FROM_COMPILER);
    assert_int_equal(multiply_afresh(NULL, 2), FROM_DISK);
    size_t size;
    char *contents = read_whole("precious", &size);
    assert_string_equal(contents, "kept");
    free(contents);
}

static void the_least_recently_used_entry_goes_first(void **state) {
    (void)state;
    multiply_afresh(NULL, 3);
    write_text("cache/notes.txt", "not kiln's");
    assert_int_equal(utimensat(AT_FDCWD, "cache/notes.txt", (struct timespec[2]){0}, 0), 0);
    char limit[32];
    snprintf(limit, sizeof limit, "%d", (int)usage_of(NULL).bytes * 5 / 2);
    setenv("KILN_CACHE_LIMIT", limit, 1);
    multiply_afresh(NULL, 5);
    usleep(20000); /* a tick of the file system's clock */
    assert_int_equal(multiply_afresh(NULL, 3), FROM_DISK);
    multiply_afresh(NULL, 7);
    kiln_cache_usage usage = usage_of(NULL);
    assert_int_equal(usage.entries, 2);
    assert_true(usage.bytes <= usage.limit_bytes);
    assert_int_equal(multiply_afresh(NULL, 3), FROM_DISK);
    assert_int_equal(multiply_afresh(NULL, 7), FROM_DISK);
    assert_int_equal(access("cache/notes.txt", F_OK), 0);

    setenv("KILN_CACHE_LIMIT", "100", 1);
    assert_int_equal(multiply_afresh(NULL, 5), FROM_COMPILER);
    expect_logged("KILN_CACHE_LIMIT");
}

static void clearing_removes_only_kilns_files(void **state) {
    (void)state;
    assert_int_equal(usage_of(NULL).entries, 0);
    assert_ok(kiln_cache_clear(NULL));
    assert_int_equal(count_matches("cache"), 0);
    multiply_afresh(NULL, 2);
    path entry = only_match("cache/*");
    struct stat status;
    assert_int_equal(stat(entry.text, &status), 0);
    write_text("cache/mine.kiln", "text");
    write_text("cache/0123456789abcdef-0123456789abcdef-0123456789abcdef.kiln.bak", "text");
    assert_int_equal(usage_of("cache").entries, 1);
    assert_int_equal(usage_of("cache").bytes, status.st_size);
    write_text(draft_of(entry).text, "left by a killed process");
    assert_ok(kiln_cache_clear("cache"));
    assert_int_equal(usage_of(NULL).bytes, 0);
    assert_int_equal(count_matches("cache/*"), 2);
}

static void the_limit_takes_units_and_refuses_the_rest(void **state) {
    (void)state;
    assert_int_equal(usage_of(NULL).limit_bytes, 1 << 30);
    setenv("KILN_CACHE_LIMIT", "64M", 1);
    assert_int_equal(usage_of(NULL).limit_bytes, 64 << 20);
    static const char *const wrong[] = {
        "-1", "1.5G", "G", "12 M", "5Mx", "99999999999T", "99999999999999999999999"};
    for (size_t k = 0; k < COUNT(wrong); k++) {
        kiln_queue *queue;
        setenv("KILN_CACHE_LIMIT", wrong[k], 1);
        assert_fails(kiln_queue_open("cpu", NULL, &queue), KILN_ERROR_ARGUMENT, "KILN_CACHE_LIMIT",
                     wrong[k]);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        sandboxed(a_second_run_comes_from_disk),
        sandboxed(a_damaged_entry_is_rebuilt),
        sandboxed(another_kernels_entry_is_not_taken),
        sandboxed(a_folder_that_cannot_be_made_costs_a_compile),
        sandboxed(native_code_comes_from_nowhere_that_others_can_write),
        sandboxed(native_code_comes_from_nothing_that_others_own),
        sandboxed(links_in_the_cache_are_neither_loaded_nor_written_through),
        sandboxed(the_least_recently_used_entry_goes_first),
        sandboxed(clearing_removes_only_kilns_files),
        sandboxed(the_limit_takes_units_and_refuses_the_rest),
    };
    return run_suite(tests, argc, argv);
}
