/* Short ways to make and check arrays. Each array is kept by the harness. */
#ifndef TESTS_ARRAY_CHECKS_H
#define TESTS_ARRAY_CHECKS_H

#include "support.h"

/* The array that an array function makes from these arguments. */
#define MAKE(function, ...) made_by(kiln_array_##function(__VA_ARGS__, latest_array()))

/* That call fails with this status and these words, and clears its result. */
#define assert_refused(call, ...) assert_no_array(call, KILN_ERROR_ARGUMENT, __VA_ARGS__)
#define assert_no_array(call, status, ...)                                                         \
    do {                                                                                           \
        kiln_array *unmade = (kiln_array *)&unmade, **result = &unmade;                            \
        assert_fails(call, status, __VA_ARGS__);                                                   \
        assert_null(unmade);                                                                       \
    } while (0)

#define assert_text(array, wanted) expect_text(array, wanted, __FILE__, __LINE__)
#define assert_shape(array, ...) expect_shape(array, KILN_SHAPE(__VA_ARGS__), __FILE__, __LINE__)

static inline kiln_array **latest_array(void) {
    static kiln_array *latest;
    return &latest;
}

static inline kiln_array *made_by(kiln_status status) {
    assert_ok(status);
    return keep_array(*latest_array());
}

static inline kiln_array *literal(kiln_dtype dtype, const char *text) {
    return MAKE(parse, test_queue(), dtype, text);
}

static inline void expect_text(const kiln_array *array, const char *wanted, const char *file,
                               int line) {
    char *text;
    assert_ok(kiln_array_format(array, &text));
    _assert_string_equal(text, wanted, file, line);
    kiln_text_free(text);
}

static inline void expect_shape(const kiln_array *array, int ndim, const int64_t *shape,
                                const char *file, int line) {
    _assert_int_equal(kiln_array_ndim(array), ndim, file, line);
    _assert_memory_equal(kiln_array_shape(array), shape, ndim * sizeof *shape, file, line);
}

#endif
