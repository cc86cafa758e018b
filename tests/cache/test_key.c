/* What tells the disk cache's entries apart, and what does not. */
#include "sandbox.h"

#include <stdlib.h>
#include <sys/stat.h>

static kiln_kernel *times_k(const char *preamble, const char *flag) {
    kiln_kernel_options options = {sizeof options, .preamble = preamble,
                                   .include_dirs = (const char *[]){"headers", NULL},
                                   .compiler_options = (const char *[]){flag, NULL}};
    kiln_kernel *kernel;
    assert_ok(kiln_elementwise("const int *x, int *z", "z[i] = K * x[i]", &options, &kernel));
    return kernel;
}

/* Frees the kernel. */
static uint64_t compiles_to_multiply(kiln_kernel *kernel, int factor) {
    kiln_queue *queue = logging_queue(NULL);
    expect_multiples(queue, kernel, factor);
    uint64_t compiles = counters_of(queue).compiles;
    kiln_kernel_free(kernel);
    kiln_queue_close(queue);
    return compiles;
}

static kiln_kernel *with_nested_header(const char *inner) {
    mkdir("headers", 0700);
    write_text("headers/outer.h", "#include \"inner.h\"\n");
    write_text("headers/inner.h", inner);
    return times_k("#include \"outer.h\"", NULL);
}

static void a_nested_header_is_in_the_key(void **state) {
    (void)state;
    assert_int_equal(compiles_to_multiply(with_nested_header("#define K 2\n"), 2), 1);
    assert_int_equal(compiles_to_multiply(with_nested_header("#define K 5\n"), 5), 1);
    assert_int_equal(compiles_to_multiply(with_nested_header("#define K 2\n"), 2), 0);
}

static void a_header_edited_before_the_compile_poisons_nothing(void **state) {
    (void)state;
    kiln_kernel *made_before = with_nested_header("#define K 2\n");
    write_text("headers/inner.h", "#define K 5\n");
    compiles_to_multiply(made_before, 5);
    expect_logged("a header changed");
    assert_int_equal(count_matches("cache/*"), 0);
    assert_int_equal(compiles_to_multiply(with_nested_header("#define K 2\n"), 2), 1);
}

static void options_are_in_the_key(void **state) {
    (void)state;
    mkdir("headers", 0700);
    const char *preamble = "const int K = __cplusplus / 100;";
    assert_int_equal(compiles_to_multiply(times_k(preamble, NULL), 2017), 1);
    assert_int_equal(compiles_to_multiply(times_k(preamble, "--std=c++20"), 2020), 1);
    assert_int_equal(compiles_to_multiply(times_k(preamble, NULL), 2017), 0);
}

static void the_compiler_is_in_the_key_and_a_hit_does_not_start_it(void **state) {
    (void)state;
    wrap_compiler("# release 1");
    assert_int_equal(multiply_afresh("cpu", 2), FROM_COMPILER);
    assert_int_equal(multiply_afresh("cpu", 2), FROM_DISK);
    assert_int_equal(compiler_starts(), 1);
    wrap_compiler("# release 1.1");
    assert_int_equal(multiply_afresh("cpu", 2), FROM_COMPILER);
    assert_int_equal(count_matches("cache/*"), 2);
}

static void with_no_compiler_any_compilers_entry_serves(void **state) {
    (void)state;
    multiply_afresh("cpu", 2);
    multiply_afresh("cpu", 3);
    setenv("KILN_CXX", inside("absent").text, 1);
    assert_int_equal(multiply_afresh("cpu", 2), FROM_DISK);
    assert_int_equal(multiply_afresh("cpu", 3), FROM_DISK);
}

static uint64_t compiles_to_prepare(const char *architecture) {
    kiln_queue *queue = logging_queue(architecture);
    kiln_kernel *kernel = multiplier(2);
    int *none = NULL;
    assert_ok(kiln_prepare(queue, kernel, NULL, KILN_ARGS(KILN_SPAN(none, 3), KILN_SPAN(none, 3))));
    uint64_t compiles = counters_of(queue).compiles;
    kiln_kernel_free(kernel);
    kiln_queue_close(queue);
    return compiles;
}

static void an_architecture_queue_fills_a_cache_for_its_target(void **state) {
    (void)state;
    kiln_queue **architectures;
    if (!test_architectures(&architectures))
        skip_because("there is no NVRTC");
    assert_ok(kiln_cache_clear(NULL));
    assert_int_equal(compiles_to_prepare("sm_80"), 1);
    assert_int_equal(compiles_to_prepare("sm_86"), 1);
    assert_int_equal(count_matches("cache/*"), 2);
    chmod("cache", 0777); /* a team may share GPU code */
    assert_int_equal(compiles_to_prepare("sm_80"), 0);
}

static void a_raw_kernel_is_compiled_once_for_its_types_and_its_code(void **state) {
    (void)state;
    setenv("KILN_CACHE_DIR", "off", 1);
    kiln_queue *queue = logging_queue(NULL);
    kiln_kernel *kernel;
    kiln_array *z;
    assert_ok(kiln_raw("__global__ void count(int *z) { z[threadIdx.x] = threadIdx.x; }", "count",
                       NULL, &kernel));
    assert_ok(kiln_array_from_host(queue, KILN_INT32, KILN_SHAPE(3), (int[]){9, 9, 9}, &z));
    kiln_call call = {sizeof call, .grid = {1}, .block = {3}};
    assert_ok(KILN_CALL(queue, kernel, &call, z));
    assert_values(z, int, 0, 1, 2);
    assert_int_equal(counters_of(queue).compiles, 1);
    kiln_array_free(z);
    kiln_kernel_free(kernel);
    kiln_queue_close(queue);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        sandboxed(a_nested_header_is_in_the_key),
        sandboxed(a_header_edited_before_the_compile_poisons_nothing),
        sandboxed(options_are_in_the_key),
        sandboxed(the_compiler_is_in_the_key_and_a_hit_does_not_start_it),
        sandboxed(with_no_compiler_any_compilers_entry_serves),
        sandboxed(an_architecture_queue_fills_a_cache_for_its_target),
        sandboxed(a_raw_kernel_is_compiled_once_for_its_types_and_its_code),
    };
    return run_suite(tests, argc, argv);
}
