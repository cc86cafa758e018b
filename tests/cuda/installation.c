/* Installations that are missing a part, or whose parts do not match. kiln opens the driver once,
 * so each case has a process of its own. */
#include "harness.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void expect_in_report(const char *words) {
    char *report;
    assert_ok(kiln_devices(&report));
    if (!strstr(report, words))
        fail_msg("\"%s\" is not in the report:\n%s", words, report);
    kiln_text_free(report);
}

/* `auto` takes the CPU where there is no GPU at all, and otherwise says what is wrong. */
static void expect_no_cuda(bool has_gpu, const char *cause, const char *advice) {
    kiln_queue *queue;
    assert_fails(kiln_queue_open("cuda", NULL, &queue), KILN_ERROR_UNAVAILABLE, cause, advice);
    assert_fails(kiln_queue_wrap(NULL, NULL, &queue), KILN_ERROR_UNAVAILABLE, cause, advice);
    expect_in_report(cause);
    if (has_gpu) {
        assert_fails(kiln_queue_open("auto", NULL, &queue), KILN_ERROR_UNAVAILABLE, cause);
    } else {
        assert_ok(kiln_queue_open("auto", NULL, &queue));
        assert_string_equal(kiln_queue_device(queue), "cpu");
    }
}

static kiln_queue *open_queue(const char *device) {
    kiln_queue *queue;
    assert_ok(kiln_queue_open(device, &no_disk, &queue));
    return queue;
}

static void no_driver(void) {
    expect_no_cuda(false, "no NVIDIA driver", "install");
}

static void the_toolkits_stub(void) {
    assert_non_null(dlopen(STUB_DRIVER, RTLD_NOW));
    expect_no_cuda(false, "stub", "LD_LIBRARY_PATH");
}

static void no_device(void) {
    use_fake_driver()->init_result = CUDA_ERROR_NO_DEVICE;
    expect_no_cuda(false, "finds no GPU", "CUDA_VISIBLE_DEVICES");
}

static void a_count_of_no_devices(void) {
    use_fake_driver()->device_count = 0;
    expect_no_cuda(false, "finds no GPU", "CUDA_VISIBLE_DEVICES");
}

static void an_old_driver(void) {
    use_fake_driver()->version = 11080;
    expect_no_cuda(true, "too old: it supports CUDA 11.8", "525");
}

static void a_driver_that_lacks_a_function(void) {
    use_fake_driver()->lacks = "cuLaunchKernelEx";
    expect_no_cuda(true, "lacks cuLaunchKernelEx", "reinstall");
}

static void a_driver_unlike_its_kernel_module(void) {
    use_fake_driver()->init_result = CUDA_ERROR_SYSTEM_DRIVER_MISMATCH;
    expect_no_cuda(true, "different versions", "reboot");
}

static void the_child_of_an_application_that_used_cuda(void) {
    use_fake_driver()->init_result = CUDA_ERROR_NOT_INITIALIZED;
    expect_no_cuda(true, "fork", "exec");
}

static void a_healthy_machine(void) {
    use_fake_driver();
    use_fake_nvrtc("12.4");
    assert_string_equal(kiln_queue_device(open_queue("auto")), "cuda:0");
    expect_in_report("NVIDIA driver: CUDA 13.0\n");
    expect_in_report("cuda:0: First Fake, sm_90, 114 multiprocessors, 64 MiB\ncuda:1: Second Fake");
    expect_in_report("NVRTC: 12.4, for sm_75 to sm_90");
}

static void expect_no_compiler(const char *cause, const char *advice) {
    assert_fails(prepare_operation(open_queue("cuda"), "z[i] = i"), KILN_ERROR_UNAVAILABLE, cause,
                 advice);
    expect_in_report(cause);
}

static void no_nvrtc(void) {
    use_fake_driver();
    setenv("KILN_NVRTC", "/nowhere/libnvrtc.so", 1);
    expect_no_compiler("no NVRTC", "/nowhere/libnvrtc.so");
}

static void a_file_that_is_not_nvrtc(void) {
    Dl_info other;
    assert_true(dladdr(use_fake_driver(), &other));
    setenv("KILN_NVRTC", other.dli_fname, 1);
    expect_no_compiler("is not NVRTC", "KILN_NVRTC");
    setenv("KILN_NVRTC", __FILE__, 1);
    expect_no_compiler("NVRTC", "KILN_NVRTC");
}

static void an_nvrtc_too_old(void) {
    use_fake_driver();
    use_fake_nvrtc("11.2");
    expect_no_compiler("is too old", "CUDA 12");
}

static void an_nvrtc_too_new_for_the_driver(void) {
    use_fake_driver()->version = 12040;
    use_fake_nvrtc("13.0");
    expect_no_compiler("too new for the driver, which supports CUDA 12.4", "install NVRTC 12");
    assert_ok(prepare_operation(open_queue("sm_90"), "z[i] = i"));
    expect_no_compiler("too new for the driver", "NVRTC 13");
}

static void an_nvrtc_too_new_for_the_gpu(void) {
    use_fake_driver()->architectures[0] = 70;
    use_fake_nvrtc("13.0");
    expect_no_compiler("cannot compile for sm_70", "older NVRTC");
}

static void an_nvrtc_one_minor_version_ahead(void) {
    fake_driver *fake = use_fake_driver();
    fake->version = 12000;
    fake->refuses_ptx = true;
    use_fake_nvrtc("12.1");
    assert_ok(prepare_operation(open_queue("cuda"), "z[i] = i"));
    assert_int_equal(fake->loads, 1);
    assert_null(fake->misuse);
}

static void a_gpu_that_nvrtc_does_not_know(void) {
    fake_driver *fake = use_fake_driver();
    fake_nvrtc *nvrtc = use_fake_nvrtc("12.6");
    fake->version = 12040;
    fake->architectures[0] = 89;
    assert_ok(prepare_operation(open_queue("cuda"), "z[i] = i"));
    assert_non_null(strstr(nvrtc->options, "-arch=compute_86"));
    expect_in_report("PTX for sm_86");
    fake->refuses_ptx = true;
    assert_fails(prepare_operation(open_queue("cuda"), "z[i] = i"), KILN_ERROR_UNAVAILABLE,
                 "CUDA 12.4", "NVRTC 12.6", "update the driver");
}

static void the_search_passes_over_what_the_driver_cannot_use(void) {
    use_fake_driver()->version = 12080;
    unsetenv("KILN_NVRTC");
    setenv("CUDA_HOME", install_fake_nvrtc("13.1"), 1);
    setenv("CUDA_PATH", install_fake_nvrtc("11.2"), 1);
    setenv("CONDA_PREFIX", install_fake_nvrtc("12.2"), 1);
    expect_in_report("NVRTC: 12.2");
    setenv("CUDA_PATH", install_fake_nvrtc("12.4"), 1);
    expect_in_report("NVRTC: 12.4");
    setenv("CUDA_HOME", install_fake_nvrtc("12.6"), 1);
    expect_in_report("NVRTC: 12.6");
    expect_in_report("CUDA headers: not found");
}

static void an_unknown_architecture(void) {
    use_fake_nvrtc("13.0");
    kiln_queue *queue;
    const char *malformed[] = {"sm_", "sm_9", "sm_90x", "sm_090", "sm_99999999999999999999"};
    for (size_t k = 0; k < COUNT(malformed); k++)
        assert_fails(kiln_queue_open(malformed[k], NULL, &queue), KILN_ERROR_ARGUMENT,
                     "unknown architecture", "sm_90");
    assert_fails(kiln_queue_open("sm_99", NULL, &queue), KILN_ERROR_ARGUMENT,
                 "unknown architecture", "sm_75, sm_80, sm_86, sm_90");
    assert_fails(prepare_operation(open_queue("sm_120"), "z[i] = i"), KILN_ERROR_UNAVAILABLE,
                 "sm_120", "newer NVRTC");
}

static void run_case(void *body) {
    ((void (*)(void))body)();
}

static void in_own_process(void **state) {
    void *driver =
        dlopen("libcuda.so.1", *state == no_driver ? RTLD_LAZY : RTLD_LAZY | RTLD_NOLOAD);
    if (driver && dlclose(driver) == 0)
        skip_because("a real driver is in the way");
    if (*state == the_toolkits_stub && access(STUB_DRIVER, R_OK))
        skip_because("the toolkit has no stub driver");
    in_child(run_case, *state);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        CASE(the_toolkits_stub),
        CASE(no_device),
        CASE(a_count_of_no_devices),
        CASE(an_old_driver),
        CASE(a_driver_that_lacks_a_function),
        CASE(a_driver_unlike_its_kernel_module),
        CASE(the_child_of_an_application_that_used_cuda),
        CASE(a_healthy_machine),
        CASE(no_nvrtc),
        CASE(a_file_that_is_not_nvrtc),
        CASE(an_nvrtc_too_old),
        CASE(an_nvrtc_too_new_for_the_driver),
        CASE(an_nvrtc_too_new_for_the_gpu),
        CASE(an_nvrtc_one_minor_version_ahead),
        CASE(a_gpu_that_nvrtc_does_not_know),
        CASE(the_search_passes_over_what_the_driver_cannot_use),
        CASE(an_unknown_architecture),
        CASE(no_driver), /* last, since looking for a real one may load it for good */
    };
    return run_suite(tests, argc, argv);
}
