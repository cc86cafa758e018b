/* Compiling, with the real NVRTC and with fakes of its older releases. */
#include "harness.h"

#include <link.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static kiln_queue *queue;
static char *nvrtc_setting;

static void open_queue(const char *device, const kiln_queue_options *options) {
    kiln_queue_close(queue);
    queue = NULL;
    assert_ok(kiln_queue_open(device, options, &queue));
}

static void need_real_nvrtc(void) {
    char *report;
    assert_ok(kiln_devices(&report));
    bool missing = strstr(report, "NVRTC: unavailable");
    kiln_text_free(report);
    if (missing)
        skip_because("there is no NVRTC");
    open_queue("sm_90", &no_disk);
}

static int tidy(void **state) {
    (void)state;
    kiln_queue_close(queue);
    queue = NULL;
    return nvrtc_setting ? setenv("KILN_NVRTC", nvrtc_setting, 1) : unsetenv("KILN_NVRTC");
}

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)number, (void)info, (void)context;
}

static void expect_compiles_to_leave_the_process_alone(void) {
    const int signals[] = {SIGINT, SIGTERM, SIGXFSZ, SIGPIPE, SIGUSR1};
    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO}, now;
    for (size_t k = 0; k < COUNT(signals); k++)
        sigaction(signals[k], &ours, NULL);
    assert_non_null(setlocale(LC_ALL, "C.UTF-8"));
    struct rlimit stack_before, stack_after;
    getrlimit(RLIMIT_STACK, &stack_before);
    sigset_t mask_before, mask_after;
    pthread_sigmask(SIG_SETMASK, NULL, &mask_before);

    assert_fails(prepare_operation(queue, "z[i] = nosuch"), KILN_ERROR_COMPILE, "nosuch");
    assert_ok(prepare_operation(queue, "z[i] = 1"));
    assert_ok(prepare_operation(queue, "z[i] = 2"));

    assert_int_equal(counters_of(queue).disk_hits, 0);
    pthread_sigmask(SIG_SETMASK, NULL, &mask_after);
    for (size_t k = 0; k < COUNT(signals); k++) {
        sigaction(signals[k], NULL, &now);
        assert_ptr_equal(now.sa_sigaction, on_signal);
        assert_int_equal(now.sa_flags & (SA_SIGINFO | SA_RESTART), SA_SIGINFO);
        assert_int_equal(sigismember(&mask_after, signals[k]),
                         sigismember(&mask_before, signals[k]));
        signal(signals[k], SIG_DFL);
    }
    assert_string_equal(setlocale(LC_ALL, NULL), "C.UTF-8");
    assert_ptr_equal(uselocale((locale_t)0), LC_GLOBAL_LOCALE);
    getrlimit(RLIMIT_STACK, &stack_after);
    assert_int_equal(stack_after.rlim_cur, stack_before.rlim_cur);
    setlocale(LC_ALL, "C");
}

static void the_first_compile_leaves_the_process_alone(void **state) {
    (void)state;
    need_real_nvrtc();
    expect_compiles_to_leave_the_process_alone();
}

static void each_release_gets_its_options_and_leaves_the_process_alone(void **state) {
    (void)state;
    const struct {
        const char *version;
        bool minimal, no_cache;
    } releases[] = {{"12.0", false, false}, {"12.2", false, false}, {"12.4", true, false},
                    {"12.8", true, false},  {"12.9", true, true},   {"13.0", true, true}};
    for (size_t k = 0; k < COUNT(releases); k++) {
        const fake_nvrtc *nvrtc = use_fake_nvrtc(releases[k].version);
        open_queue("sm_90", &no_disk);
        expect_compiles_to_leave_the_process_alone();
        assert_non_null(strstr(nvrtc->options, "--modify-stack-limit=false"));
        assert_int_equal(strstr(nvrtc->options, "--minimal") != NULL, releases[k].minimal);
        assert_int_equal(strstr(nvrtc->options, "--no-cache") != NULL, releases[k].no_cache);
    }
}

typedef struct attempt {
    const char *operation;
    kiln_status status;
    bool named_the_fault;
} attempt;

static void *attempt_compile(void *data) {
    attempt *outcome = data;
    outcome->status = prepare_operation(queue, outcome->operation);
    outcome->named_the_fault = strstr(kiln_error(), "nosuch");
    return NULL;
}

static void a_small_stack_is_enough(void **state) {
    (void)state;
    need_real_nvrtc();
    attempt good = {.operation = "z[i] = 3"}, bad = {.operation = "z[i] = nosuch"};
    on_thread(attempt_compile, &good, 64 << 10);
    on_thread(attempt_compile, &bad, 64 << 10);
    assert_int_equal(good.status, KILN_OK);
    assert_int_equal(bad.status, KILN_ERROR_COMPILE);
    assert_true(bad.named_the_fault);
}

static void different_kernels_compile_at_once(void **state) {
    (void)state;
    fake_nvrtc *nvrtc = use_fake_nvrtc("13.0");
    open_queue("sm_90", &no_disk);
    assert_ok(prepare_operation(queue, "z[i] = 0"));
    nvrtc->rendezvous = 2;
    attempt first = {.operation = "z[i] = 1"}, second = {.operation = "z[i] = 2"};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, attempt_compile, &first), 0);
    attempt_compile(&second);
    pthread_join(thread, NULL);
    assert_int_equal(first.status, KILN_OK);
    assert_int_equal(second.status, KILN_OK);
}

static void refuse_to_compile(void *data) {
    (void)data;
    assert_fails(prepare_operation(queue, "z[i] = 3"), KILN_ERROR_UNAVAILABLE, "fork");
}

static void a_fork_in_mid_compile_is_an_error_and_no_hang(void **state) {
    (void)state;
    fake_nvrtc *nvrtc = use_fake_nvrtc("13.0");
    open_queue("sm_90", &no_disk);
    nvrtc->rendezvous = 2;
    attempt held = {.operation = "z[i] = 1"};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, attempt_compile, &held), 0);
    while (!nvrtc->compiles)
        sched_yield();
    in_child(refuse_to_compile, NULL);
    nvrtc->rendezvous = 0;
    pthread_join(thread, NULL);
    assert_int_equal(held.status, KILN_OK);
}

static void every_program_is_destroyed(void **state) {
    (void)state;
    const fake_driver *fake = use_fake_driver();
    const fake_nvrtc *nvrtc = use_fake_nvrtc("13.0");
    open_queue("cuda", &no_disk);
    int objects = fake->objects;
    for (int k = 0; k < 1000; k++) {
        char operation[32];
        snprintf(operation, sizeof operation, "z[i] = %d%s", k / 2, k % 2 ? " nosuch" : "");
        assert_int_equal(prepare_operation(queue, operation), k % 2 ? KILN_ERROR_COMPILE : KILN_OK);
    }
    assert_int_equal(nvrtc->programs_made, 1000);
    assert_int_equal(nvrtc->programs_destroyed, 1000);
    assert_int_equal(fake->loads, 500);
    assert_int_equal(fake->objects, objects);
}

static int is_under(struct dl_phdr_info *object, size_t size, void *folder) {
    (void)size;
    return !strncmp(object->dlpi_name, folder, strlen(folder));
}

static void expect_disk(uint64_t hits, uint64_t compiles) {
    assert_ok(prepare_operation(queue, "z[i] = i"));
    assert_int_equal(counters_of(queue).disk_hits, hits);
    assert_int_equal(counters_of(queue).compiles, compiles);
}

static void the_key_has_the_release_and_a_hit_loads_no_compiler(void **state) {
    (void)state;
    use_fake_driver();
    kiln_queue_options options = {.size = sizeof options, .cache_dir = scratch_folder()};
    use_fake_nvrtc("12.4");
    open_queue("sm_90", &options);
    expect_disk(0, 1);
    open_queue("cuda:1", &options);
    expect_disk(0, 1);
    use_fake_nvrtc("12.6");
    open_queue("sm_90", &options);
    expect_disk(0, 1);

    char library[128];
    snprintf(library, sizeof library, "%s/lib/libnvrtc.so.12", install_fake_nvrtc("12.6"));
    setenv("KILN_NVRTC", library, 1);
    open_queue("cuda:0", &options);
    expect_disk(1, 0);
    assert_false(dl_iterate_phdr(is_under, library));
}

static void a_cache_filled_with_no_gpu_runs_with_no_nvrtc(void **state) {
    (void)state;
    const fake_driver *fake = use_fake_driver();
    need_real_nvrtc();
    kiln_queue_options options = {.size = sizeof options, .cache_dir = scratch_folder()};
    open_queue("sm_90", &options);
    expect_disk(0, 1);
    setenv("KILN_NVRTC", "/nowhere", 1);
    open_queue("cuda", &options);
    expect_disk(1, 0);
    assert_int_equal(fake->loads, 1);
    assert_fails(prepare_operation(queue, "z[i] = -i"), KILN_ERROR_UNAVAILABLE, "no NVRTC");
}

static kiln_status inspect(const char *operation, const kiln_kernel_options *options,
                           kiln_code **code) {
    kiln_kernel *kernel;
    assert_ok(kiln_elementwise("float *z", operation, options, &kernel));
    kiln_status status = kiln_inspect(queue, kernel, NULL, KILN_ARGS(KILN_SPAN((float *)NULL, 3)),
                                      KILN_DETAIL_COMPILED, code);
    kiln_kernel_free(kernel);
    return status;
}

static void resource_use_is_the_entry_points(void **state) {
    (void)state;
    need_real_nvrtc();
    kiln_kernel_options options = {
        .size = sizeof options,
        .preamble = "__global__ void a(int *p) { __shared__ int s[9]; s[*p] = 1; *p = s[p[1]]; }\n"
                    "__global__ void y(int *p) { __shared__ int s[7]; s[*p] = 1; *p = s[p[1]]; }"};
    kiln_code *code;
    assert_ok(inspect("__shared__ float s[100]; volatile float own[500]; int k = z[i];"
                      "s[k] = own[k] = 1; z[i] = s[k / 2] + own[k / 3];",
                      &options, &code));
    assert_non_null(strstr(code->ptx, ".target sm_90"));
    assert_in_range(code->registers, 8, 255);
    assert_int_equal(code->shared_bytes, 400);
    assert_true(code->stack_bytes >= 2000);
    assert_int_equal(code->spill_bytes, 0);
    kiln_code_free(code);
}

static void options_reach_the_compiler_and_a_bad_one_is_named(void **state) {
    (void)state;
    need_real_nvrtc();
    kiln_kernel_options options = {
        .size = sizeof options,
        .compiler_options =
            (const char *[]){"-O3", "--use_fast_math", "-std=c++20", "-arch=sm_90a", NULL}};
    kiln_code *code;
    assert_ok(inspect("static_assert(__cplusplus > 201703); z[i] = sinf(z[i])", &options, &code));
    assert_non_null(strstr(code->ptx, "sin.approx"));
    assert_non_null(strstr(code->ptx, ".target sm_90a"));
    kiln_code_free(code);
    options.compiler_options =
        (const char *[]){"-std=c++11", "--std",   "c++14", "--optimize",
                         "3",          "-Xptxas", "-O1",   "--expt-relaxed-constexpr",
                         NULL};
    assert_ok(inspect("static_assert(__cplusplus == 201703); z[i] = 1", &options, &code));
    kiln_code_free(code);
    options.compiler_options = (const char *[]){"--no-such-thing", NULL};
    assert_fails(inspect("z[i] = 0", &options, &code), KILN_ERROR_COMPILE, "option",
                 "--no-such-thing");
}

static void the_toolkits_headers_and_textures_are_there(void **state) {
    (void)state;
    need_real_nvrtc();
    kiln_kernel_options options = {.size = sizeof options, .preamble = "#include <cuda_fp16.h>"};
    kiln_code *code;
    assert_ok(inspect("z[i] = __half2float(__float2half(z[i]))", &options, &code));
    assert_non_null(strstr(code->ptx, "cvt.rn.f16.f32"));
    kiln_code_free(code);
    assert_ok(inspect("z[i] = tex1Dfetch<float>(1, (int)i)", NULL, &code));
    assert_non_null(strstr(code->ptx, "tex.1d"));
    kiln_code_free(code);
}

#define TEST(name) cmocka_unit_test_teardown(name, tidy)

int main(int argc, char **argv) {
    nvrtc_setting = getenv("KILN_NVRTC");
    const struct CMUnitTest tests[] = {
        TEST(every_program_is_destroyed), /* first, so that no real driver is ever loaded */
        TEST(the_first_compile_leaves_the_process_alone),
        TEST(each_release_gets_its_options_and_leaves_the_process_alone),
        TEST(a_small_stack_is_enough),
        TEST(different_kernels_compile_at_once),
        TEST(a_fork_in_mid_compile_is_an_error_and_no_hang),
        TEST(the_key_has_the_release_and_a_hit_loads_no_compiler),
        TEST(a_cache_filled_with_no_gpu_runs_with_no_nvrtc),
        TEST(resource_use_is_the_entry_points),
        TEST(options_reach_the_compiler_and_a_bad_one_is_named),
        TEST(the_toolkits_headers_and_textures_are_there),
    };
    return run_suite(tests, argc, argv);
}
