/* The user's headers, in a scratch folder that is the working directory. */
#include "parsed.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && !fclose(file));
}

static int remove_entry(const char *path, const struct stat *entry, int type, struct FTW *walk) {
    (void)entry, (void)type, (void)walk;
    return remove(path);
}

static void headers_are_followed_from_their_own_folder(void **state) {
    (void)state;
    assert_int_equal(mkdir("lib", 0700) | mkdir("lib/deep", 0700), 0);
    write_file("lib/deep/outer.h",
               "\xef\xbb\xbf#include \"inner.h\"\r\n#include <deep/outer.h>\r\n");
    write_file("lib/deep/inner.h", "#define OUT z[i]\nstruct pixel { int k; };");
    assert_roles(MAP("pixel *z", "OUT = {}", .preamble = "#include <deep/outer.h>",
                     .include_dirs = LIST("lib")),
                 "z:element!");
    assert_int_equal(program.unit.include_dirs.count, 1);
    assert_int_equal(program.unit.include_dirs.items[0][0], '/');
    assert_true(kl_strings_has(&program.unit.included, "inner.h"));
}

static void the_working_directory_is_searched_for_quoted_names(void **state) {
    (void)state;
    write_file("body.inc", "z[i] = 1;");
    assert_roles(MAP("int *z", "#include <body.inc>\n#include \"none.h\"", ), "z:element-");
    assert_int_equal(program.unit.include_dirs.count, 0);
    assert_roles(MAP("int *z", "#include BODY", .preamble = "#define BODY \"body.inc\""),
                 "z:element!");
    char *working = getcwd(NULL, 0);
    assert_int_equal(program.unit.include_dirs.count, 1);
    assert_string_equal(program.unit.include_dirs.items[0], working);
    free(working);
}

static uint64_t digest(void) {
    assert_ok(parse(MAP("int *z", "z[i] = K", .preamble = "#include \"first.h\"",
                        .include_dirs = LIST("early"))));
    assert_true(kl_unit_headers_unchanged(&program.unit));
    return program.unit.header_digest[0];
}

static void any_change_to_a_header_is_noticed(void **state) {
    (void)state;
    write_file("first.h", "#include <second.h>");
    write_file("second.h", "#define K 2");
    uint64_t before = digest();
    assert_int_equal(digest(), before);
    write_file("second.h", "#define K 5");
    assert_false(kl_unit_headers_unchanged(&program.unit));
    uint64_t edited = digest();
    assert_int_not_equal(edited, before);
    assert_int_equal(mkdir("early", 0700), 0);
    write_file("early/second.h", "#define K 5");
    assert_false(kl_unit_headers_unchanged(&program.unit));
    assert_int_not_equal(digest(), edited);
}

static void libraries_do_not_get_in_the_way(void **state) {
    (void)state;
    write_file("cuda_fp16.h", "typedef struct __half half;");
    write_file("library.h", "#define A(x) x x x x x x x x\n#define B(x) A(A(A(A(x))))\n"
                            "B(B(B(;)))\n#define OUT z[i]\ntypedef int V;");
    assert_roles(MAP("half *z, V k", "A(OUT = k;)", .include_dirs = LIST("."),
                     .preamble = "#include <cuda_fp16.h>\n#include <library.h>"),
                 "z:element! k:value");
    assert_int_equal(program.params[0].type.dtype, KILN_FLOAT16);
    assert_int_equal(program.params[1].type.named, 1);
}

static void only_files_of_a_sane_size_are_read(void **state) {
    (void)state;
    assert_int_equal(mkfifo("pipe.h", 0600), 0);
    assert_ok(parse(MAP("int *z", "f()", .preamble = "#include \"pipe.h\"\n#include \".\"")));
    assert_int_equal(program.unit.header_digest[0], 0);
    write_file("huge.h", "");
    assert_int_equal(truncate("huge.h", (off_t)1 << 30), 0);
    assert_fails(parse(MAP("int *z", "f()", .preamble = "#include \"huge.h\"")), KILN_ERROR_FILE,
                 "huge.h", "64 MiB");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_are_followed_from_their_own_folder),
        cmocka_unit_test(the_working_directory_is_searched_for_quoted_names),
        cmocka_unit_test(any_change_to_a_header_is_noticed),
        cmocka_unit_test(libraries_do_not_get_in_the_way),
        cmocka_unit_test(only_files_of_a_sane_size_are_read),
    };
    char folder[] = "/tmp/kiln-headers-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder))
        return EXIT_FAILURE;
    int status = run_suite(tests, argc, argv);
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) ? EXIT_FAILURE : status;
}
