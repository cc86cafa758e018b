#include "raw.h"

kiln_kernel *raw_kernel_with(const char *source, const char *entry, const char *constants) {
    kiln_kernel *kernel;
    kiln_kernel_options options = {.size = sizeof options, .constants = constants};
    assert_ok(kiln_raw(source, entry, &options, &kernel));
    return keep_kernel(kernel);
}

kiln_kernel *raw_kernel(const char *source, const char *entry) {
    return raw_kernel_with(source, entry, NULL);
}

kiln_array *zeros(kiln_dtype dtype, int64_t length) {
    kiln_array *array;
    assert_ok(kiln_array_zeros(test_queue(), dtype, 1, &length, &array));
    return keep_array(array);
}

kiln_status launch(const kiln_kernel *kernel, const kiln_call *call, size_t count,
                   const kiln_arg *args) {
    kiln_queue **architectures;
    for (size_t k = test_architectures(&architectures); k--;)
        assert_ok(kiln_prepare(architectures[k], kernel, NULL, count, args));
    return kiln_run(test_queue(), kernel, call, count, args);
}

bool ran_on_gpu(kiln_status status, const char *operation) {
    if (test_on_gpu())
        assert_ok(status);
    else
        assert_fails(status, KILN_ERROR_UNAVAILABLE, operation, "needs a GPU");
    return test_on_gpu();
}
