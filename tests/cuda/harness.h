/* What the tests of the CUDA back end share. */
#ifndef TESTS_CUDA_HARNESS_H
#define TESTS_CUDA_HARNESS_H

#include "doubles/doubles.h"
#include "support.h"

/* Calls the loaded driver, real or fake, and wants success: CU(cuMemAlloc, &address, 4). */
#define CU(name, ...) assert_int_equal(DRIVER_FUNCTION(name)(__VA_ARGS__), CUDA_SUCCESS)
#define DRIVER_FUNCTION(name) ((__typeof__(&(name)))driver_symbol(#name))
void *driver_symbol(const char *name);

CUcontext current_context(void);
/* It becomes current. */
CUcontext create_context(int device);

/* Makes the fake this process's driver, with two healthy GPUs: an sm_90 and an sm_80. */
fake_driver *use_fake_driver(void);
/* Installs a fake NVRTC of this version ("12.4") as ROOT/lib/libnvrtc.so.12, and gives ROOT. */
const char *install_fake_nvrtc(const char *version);
/* Installs one and names it in KILN_NVRTC. */
fake_nvrtc *use_fake_nvrtc(const char *version);

/* A new folder, removed when the program ends. */
const char *scratch_folder(void);

/* Options that keep a test's fake or throwaway kernels off the disk. */
extern const kiln_queue_options no_disk;
/* Prepares `int *z` and `operation` for three elements. */
kiln_status prepare_operation(kiln_queue *queue, const char *operation);
kiln_counters counters_of(const kiln_queue *queue);

/* Runs `body`, which may assert, in a forked child, and wants it to return. */
void in_child(void (*body)(void *data), void *data);
/* A test that hands `body` to its file's own in_own_process, as the state. */
#define CASE(body)                                                                                 \
    { .name = #body, .test_func = in_own_process, .initial_state = (void *)(body) }

/* Runs it on a new thread, with the default stack if `stack_bytes` is 0. Outside a child, it must
 * not assert. */
void on_thread(void *(*body)(void *data), void *data, size_t stack_bytes);

#endif
