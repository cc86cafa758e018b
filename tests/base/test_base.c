/* Scalars, size-led structs and views. */
#include "base/options.h"
#include "base/scalar.h"
#include "base/view.h"
#include "support.h"

#include <complex.h>
#include <float.h>
#include <math.h>

static uint16_t to_half(kiln_dtype dtype, double value) {
    uint16_t bits = 0;
    kiln_arg number = KILN_ARG(value);
    assert_ok(kl_scalar_store(&number, dtype, "x", &bits));
    return bits;
}

static double from_half(kiln_dtype dtype, unsigned bits) {
    return kl_scalar_load(dtype, &(uint16_t){(uint16_t)bits}).as.parts[0];
}

static void check_rounding(kiln_dtype dtype, unsigned largest) {
    for (unsigned bits = 0; bits < largest; bits++) {
        double value = from_half(dtype, bits);
        double middle = (value + from_half(dtype, bits + 1)) / 2;
        assert_int_equal(to_half(dtype, -value), bits | 0x8000);
        assert_int_equal(to_half(dtype, nextafter(middle, 0)), bits);
        assert_int_equal(to_half(dtype, middle), bits + bits % 2);
        assert_int_equal(to_half(dtype, nextafter(middle, INFINITY)), bits + 1);
    }
    assert_int_equal(to_half(dtype, INFINITY), largest + 1);
    assert_true(isnan(from_half(dtype, to_half(dtype, NAN))));
}

static void halves_round_to_the_nearest_and_ties_to_even(void **state) {
    (void)state;
    assert_true(from_half(KILN_FLOAT16, 0x0001) == 0x1p-24);
    assert_true(from_half(KILN_FLOAT16, 0x3e00) == 1.5);
    assert_true(from_half(KILN_FLOAT16, 0x7bff) == 65504);
    assert_true(from_half(KILN_BFLOAT16, 0x0001) == 0x1p-133);
    assert_true(from_half(KILN_BFLOAT16, 0xc049) == -3.140625);
    check_rounding(KILN_FLOAT16, 0x7bff);
    check_rounding(KILN_BFLOAT16, 0x7f7f);
}

static void integers_reach_their_limits(void **state) {
    (void)state;
    const kiln_arg limits[] = {
        KILN_ARG((bool)true), KILN_ARG((int8_t)INT8_MIN), KILN_ARG((uint16_t)UINT16_MAX),
        KILN_ARG(INT32_MAX),  KILN_ARG(INT64_MIN),        KILN_ARG(UINT64_MAX)};
    for (size_t k = 0; k < COUNT(limits); k++) {
        uint64_t element = 0;
        assert_ok(kl_scalar_store(&limits[k], limits[k].dtype, "x", &element));
        assert_int_equal(kl_scalar_load(limits[k].dtype, &element).as.natural,
                         limits[k].as.natural);
    }
}

static void what_does_not_fit_is_refused_and_not_stored(void **state) {
    (void)state;
    const struct {
        kiln_arg number;
        kiln_dtype dtype;
    } misfits[] = {
        {KILN_ARG(2), KILN_BOOL},           {KILN_ARG(300), KILN_UINT8},
        {KILN_ARG(2.5), KILN_UINT8},        {KILN_ARG(-1), KILN_UINT64},
        {KILN_ARG(-129), KILN_INT8},        {KILN_ARG(0x1p63), KILN_INT64},
        {KILN_ARG(UINT64_MAX), KILN_INT64}, {KILN_ARG(NAN), KILN_INT32},
        {KILN_ARG(65520), KILN_FLOAT16},    {KILN_ARG(1e39), KILN_FLOAT32},
        {KILN_ARG(1 + I), KILN_FLOAT64},    {KILN_ARG(1e39 * I), KILN_COMPLEX64},
    };
    for (size_t k = 0; k < COUNT(misfits); k++) {
        uint64_t element = 7;
        assert_fails(kl_scalar_store(&misfits[k].number, misfits[k].dtype, "gain", &element),
                     KILN_ERROR_ARGUMENT, "gain", kiln_dtype_name(misfits[k].dtype));
        assert_int_equal(element, 7);
    }
}

static void a_wide_integer_is_rounded_once(void **state) {
    (void)state;
    kiln_arg number = KILN_ARG((INT64_C(1) << 60) + (INT64_C(1) << 36) + 1);
    float single = 0;
    assert_ok(kl_scalar_store(&number, KILN_FLOAT32, "x", &single));
    assert_true(single == 0x1p60F * (1 + FLT_EPSILON));
}

static void option_structs_may_be_older_or_newer(void **state) {
    (void)state;
    size_t ours[3];
    assert_ok(kl_options_read("options", (size_t[]){16, 5, 6}, ours, sizeof ours));
    assert_true(ours[1] == 5 && ours[2] == 0);
    assert_ok(kl_options_read("options", (size_t[]){32, 5, 6, 0}, ours, sizeof ours));
    assert_int_equal(ours[2], 6);

    size_t theirs[4] = {16, 9, 9, 9};
    assert_ok(kl_options_write("options", ours, sizeof ours, theirs));
    assert_memory_equal(theirs, ((size_t[]){16, 5, 9, 9}), sizeof theirs);
    theirs[0] = sizeof theirs;
    assert_ok(kl_options_write("options", ours, sizeof ours, theirs));
    assert_memory_equal(theirs, ((size_t[]){32, 5, 6, 0}), sizeof theirs);

    assert_fails(kl_options_read("options", (size_t[]){32, 5, 6, 1}, ours, sizeof ours),
                 KILN_ERROR_ARGUMENT, "newer");
    assert_fails(kl_options_read("options", (size_t[]){0}, ours, sizeof ours), KILN_ERROR_ARGUMENT,
                 "sizeof(options)");
}

static void shapes_broadcast_as_in_numpy(void **state) {
    (void)state;
    kl_shape shape = {2, {3, 1}};
    assert_true(kl_shape_broadcast(&shape, &(kl_shape){3, {0, 1, 4}}));
    assert_string_equal(kl_shape_text(&shape).text, "(0, 3, 4)");
    assert_false(kl_shape_broadcast(&shape, &(kl_shape){1, {3}}));
    assert_string_equal(kl_shape_text(&shape).text, "(0, 3, 4)");
    assert_fails(kl_shape_read(KILN_SHAPE(2, -1), &shape), KILN_ERROR_ARGUMENT, "negative");
    assert_fails(kl_shape_read(KILN_SHAPE(INT64_MAX, 0, 2), &shape), KILN_ERROR_ARGUMENT, "large");
}

static void views_know_their_layout_and_reach(void **state) {
    (void)state;
    int32_t memory[12];
    kl_view view = {(char *)&memory[8], KILN_INT32, {3, {3, 1, 2}}, {-4, 99, 1}};
    kl_extent extent;
    assert_true(kl_view_extent(&view, &extent));
    assert_true(extent.first == (uintptr_t)memory && extent.end == (uintptr_t)&memory[10]);
    assert_false(kl_view_is_contiguous(&view));
    view.strides[0] = 2;
    assert_true(kl_view_is_contiguous(&view));
    view.strides[0] = INT64_MAX / 4;
    assert_false(kl_view_extent(&view, &extent));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(halves_round_to_the_nearest_and_ties_to_even),
        cmocka_unit_test(integers_reach_their_limits),
        cmocka_unit_test(what_does_not_fit_is_refused_and_not_stored),
        cmocka_unit_test(a_wide_integer_is_rounded_once),
        cmocka_unit_test(option_structs_may_be_older_or_newer),
        cmocka_unit_test(shapes_broadcast_as_in_numpy),
        cmocka_unit_test(views_know_their_layout_and_reach),
    };
    return run_suite(tests, argc, argv);
}
