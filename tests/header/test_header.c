/* What kiln.h's macros make of the caller's values. It is built as strict C11, and as C++. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef __cplusplus
#include <complex>
extern "C" {
#endif
#include <cmocka.h>

/* Macros that programs define before their includes. */
#define A 1
#define N 2
#define T float
#define X 3
#include "kiln.h"
#ifdef __cplusplus
}
#endif

static kiln_arg taken[4];
static int64_t lengths[4];

static size_t take(size_t count, const kiln_arg *args) {
    memcpy(taken, args, count * sizeof *args);
    return count;
}

static int take_shape(int ndim, const int64_t *shape) {
    memcpy(lengths, shape, (size_t)ndim * sizeof *shape);
    return ndim;
}

#define assert_arg(arg, wanted_kind, wanted_dtype)                                                 \
    assert_true((arg).kind == (wanted_kind) && (arg).dtype == (wanted_dtype))

static void the_header_and_the_library_have_one_version(void **state) {
    (void)state;
    char start[32];
    int length = snprintf(start, sizeof start, "%d.%d.", KILN_VERSION_MAJOR, KILN_VERSION_MINOR);
    assert_memory_equal(kiln_version(), start, (size_t)length);
}

static void numbers_keep_their_type_and_value(void **state) {
    (void)state;
    assert_int_equal(take(KILN_ARGS((int8_t)-3, UINT64_MAX, 0.1f, (bool)true)), 4);
    assert_arg(taken[0], KILN_ARG_INT, KILN_INT8);
    assert_arg(taken[1], KILN_ARG_UINT, KILN_UINT64);
    assert_arg(taken[2], KILN_ARG_REAL, KILN_FLOAT32);
    assert_arg(taken[3], KILN_ARG_UINT, KILN_BOOL);
    assert_true(taken[0].as.integer == -3 && taken[1].as.natural == UINT64_MAX);
    assert_true(taken[2].as.parts[0] == (double)0.1f && taken[3].as.natural == 1);
}

static void pointers_keep_their_type_and_constness(void **state) {
    (void)state;
    short writable[2] = {0, 0};
    const double constant[3] = {0, 0, 0};
    kiln_array *made = NULL;
    take(KILN_ARGS(KILN_SPAN(writable, 2), KILN_SPAN(constant, 3), KILN_HOST(writable),
                   KILN_NEW_AS(KILN_FLOAT16, &made)));
    assert_arg(taken[0], KILN_ARG_SPAN, KILN_INT16);
    assert_arg(taken[1], KILN_ARG_READ_SPAN, KILN_FLOAT64);
    assert_arg(taken[2], KILN_ARG_HOST, KILN_INT16);
    assert_arg(taken[3], KILN_ARG_NEW, KILN_FLOAT16);
    assert_true(taken[1].as.span.data == constant && taken[1].as.span.count == 3);
    assert_ptr_equal(taken[3].as.created, &made);
}

static void every_argument_is_evaluated_once(void **state) {
    (void)state;
    float values[2] = {0, 0}, *span = values, *host = values, *value = values;
    int number = 0, length = 5;
    take(KILN_ARGS(number++, KILN_SPAN(span++, 1), KILN_HOST(host++), KILN_VALUE(value++)));
    assert_true(number == 1 && span == values + 1 && host == span && value == span);
    /* NOLINTNEXTLINE(bugprone-macro-repeated-side-effects): the other use is in a sizeof */
    assert_int_equal(take_shape(KILN_SHAPE(length++, -1)), 2);
    assert_true(length == 6 && lengths[0] == 5 && lengths[1] == -1);
}

#ifndef __cplusplus
static void option_structs_get_their_size_and_lists(void **state) {
    (void)state;
    const kiln_call *call =
        KILN_WITH(KILN_ALONG(0, -1), .flags = KILN_CALL_KEEPDIMS, KILN_IN_SHAPE(4, 5, 6));
    assert_true(call->size == sizeof *call && call->flags == KILN_CALL_KEEPDIMS && !call->range);
    assert_true(call->axis_count == 2 && call->axes[1] == -1);
    assert_true(call->ndim == 3 && call->shape[2] == 6);
    assert_null(call->limit);
    call = KILN_WITH(KILN_LIMIT(0));
    assert_true(call->limit && *call->limit == 0);
    assert_null(call->bins);
    call = KILN_WITH(KILN_BINS(256));
    assert_true(call->bins && *call->bins == 256 && !call->limit);
    const kiln_kernel_options *options = KILN_OPTIONS(.name = "f", .post = "g");
    assert_true(options->size == sizeof *options && !options->preamble);
    assert_string_equal(options->post, "g");
    assert_arg(KILN_VALUE(&(kiln_range){1, 2, 3}), KILN_ARG_VALUE, KILN_STRUCT(24));
}
#endif

static void a_host_pointer_of_another_type_is_refused(void **state) {
    (void)state;
    kiln_queue *queue;
    kiln_array *x, *pairs, *halves;
    double doubles[2] = {1, 2};
    float floats[2] = {1, 2};
    uint16_t bits[2] = {0, 0};
    assert_int_equal(kiln_queue_open("cpu", NULL, &queue), KILN_OK);
    assert_int_equal(kiln_array_from_host(queue, KILN_FLOAT32, KILN_SHAPE(1, 2), doubles, &x),
                     KILN_ERROR_ARGUMENT);
    assert_non_null(strstr(kiln_error(), "pointer is to float64, but the array is float32"));
    assert_null(x);
    assert_int_equal(kiln_array_borrow(queue, KILN_FLOAT32, KILN_SHAPE(2), NULL, doubles, &x),
                     KILN_ERROR_ARGUMENT);
#ifndef __cplusplus
    assert_int_equal(
        kiln_array_from_host(queue, KILN_FLOAT32, 2, (int64_t[]){1, 2}, (double[]){1, 2}, &x),
        KILN_ERROR_ARGUMENT);
    assert_int_equal(kiln_array_from_host(queue, KILN_INT32, KILN_SHAPE(30),
                                          (int[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4,
                                                  5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5, 6, 7, 8, -9},
                                          &x),
                     KILN_OK);
    kiln_array_free(x);
#endif
    int evaluations = 0;
    assert_int_equal(
        kiln_array_from_host(queue, KILN_FLOAT32, KILN_SHAPE(2), floats + evaluations++, &x),
        KILN_OK);
    assert_int_equal(evaluations, 1);
    assert_int_equal(kiln_array_upload(x, doubles, sizeof floats), KILN_ERROR_ARGUMENT);
    assert_int_equal(kiln_array_download(x, doubles, sizeof floats), KILN_ERROR_ARGUMENT);
    assert_int_equal(kiln_array_download(x, (void *)doubles, sizeof floats), KILN_OK);
    assert_int_equal(kiln_array_upload(x, (unsigned char *)doubles, sizeof floats), KILN_OK);
    assert_int_equal(kiln_array_from_host(queue, KILN_COMPLEX64, KILN_SHAPE(1), floats, &pairs),
                     KILN_OK);
    assert_int_equal(kiln_array_borrow(queue, KILN_BFLOAT16, KILN_SHAPE(2), NULL, bits, &halves),
                     KILN_OK);
    kiln_array_free(x);
    kiln_array_free(pairs);
    kiln_array_free(halves);
    kiln_queue_close(queue);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_pointer_of_another_type_is_refused),
        cmocka_unit_test(the_header_and_the_library_have_one_version),
        cmocka_unit_test(numbers_keep_their_type_and_value),
        cmocka_unit_test(pointers_keep_their_type_and_constness),
        cmocka_unit_test(every_argument_is_evaluated_once),
#ifndef __cplusplus
        cmocka_unit_test(option_structs_get_their_size_and_lists),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
