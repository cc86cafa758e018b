/* Literals in, and one line of text out. */
#include "checks.h"

#include <string.h>

static void literals_take_numpys_default_dtypes(void **state) {
    (void)state;
    static const struct {
        const char *text;
        kiln_dtype dtype;
        const char *printed;
    } cases[] = {
        {"7", KILN_INT64, "7"},
        {" [[1,2,],\r\n [+3, - 4],] ", KILN_INT64, "[[1, 2], [3, -4]]"},
        {"[true, False, True, false]", KILN_BOOL, "[1, 0, 1, 0]"},
        {"[true, 2]", KILN_INT64, "[1, 2]"},
        {"[-9223372036854775808, 9007199254740993]", KILN_INT64,
         "[-9223372036854775808, 9007199254740993]"},
        {"[18446744073709551615]", KILN_UINT64, "[18446744073709551615]"},
        {"[-1, 9223372036854775808]", KILN_FLOAT64, "[-1, 9.223372036854776e+18]"},
        {"[2., .5, 1E20, 1e-5, 0.0001, -0]", KILN_FLOAT64, "[2, 0.5, 1e+20, 1e-05, 0.0001, -0]"},
        {"[inf, -Infinity, NaN, -nan, 1e-999]", KILN_FLOAT64, "[inf, -inf, nan, nan, 0]"},
        {"[1+2j, -2J, (1 - 0.5j), 3, 1e+2+1e-2j]", KILN_COMPLEX128,
         "[1+2j, 0-2j, 1-0.5j, 3+0j, 100+0.01j]"},
        {"[nan+infj, -0-0j]", KILN_COMPLEX128, "[nan+infj, -0-0j]"},
        {"[]", KILN_FLOAT64, "[]"},
        {"[[], []]", KILN_FLOAT64, "[[], []]"}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        kiln_array *array = literal(0, cases[k].text);
        assert_text(array, cases[k].printed);
        assert_int_equal(kiln_array_dtype(array), cases[k].dtype);
    }
}

static void values_take_the_given_dtype(void **state) {
    (void)state;
    assert_values(literal(KILN_UINT8, "[0, 255, 2.0, true, -0]"), uint8_t, 0, 255, 2, 1, 0);
    assert_values(literal(KILN_FLOAT32, "[0.1, 100000000000000000000]"), float, 0.1F, 1e20F);
    assert_text(literal(KILN_FLOAT32, "[0.1, 3.4028235e38, 33554432]"),
                "[0.1, 3.4028235e+38, 33554432]");
    assert_text(literal(KILN_FLOAT16, "[0.1, 65504, 6e-8]"), "[0.1, 65504, 6e-08]");
    assert_text(literal(KILN_BFLOAT16, "[0.1, 3.14159, 257]"), "[0.1, 3.14, 256]");
    assert_text(literal(KILN_COMPLEX64, "0.1+0.2j"), "0.1+0.2j");
}

static void values_that_do_not_fit_are_pointed_at(void **state) {
    (void)state;
    kiln_queue *queue = test_queue();
    assert_refused(kiln_array_parse(queue, KILN_UINT8, "[1, 300]", result), "value:1:5", "300",
                   "uint8");
    assert_refused(kiln_array_parse(queue, KILN_INT32, "2.5", result), "2.5", "int32");
    assert_refused(kiln_array_parse(queue, KILN_FLOAT32, "1e39", result), "overflows float32");
    assert_refused(kiln_array_parse(queue, KILN_FLOAT32, "1j", result), "complex");
    assert_refused(kiln_array_parse(queue, 0, "-9223372036854775809", result), "64 bits");
    assert_refused(kiln_array_parse(queue, 0, "18446744073709551616", result), "64 bits");
}

static void malformed_text_gets_a_caret(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"", "value:1:1", "expected"},
        {"[1, 2", "value:1:1", "never closed"},
        {"[1 2]", "value:1:4", "comma"},
        {"[1,,2]", "value:1:4", "expected"},
        {"[1]]", "value:1:4", "end"},
        {"[[1, 2],\n [3]]", "value:2:2", "ragged"},
        {"[[1], 2]", "value:1:7", "ragged"},
        {"[1, [2]]", "value:1:5", "ragged"},
        {"[[], [1]]", "value:1:6", "ragged"},
        {"[[], [[]]]", "value:1:7", "ragged"},
        {"1+2", "value:1:4", "expected j"},
        {"--1", "value:1:2", "expected"},
        {"0x10", "value:1:1", "decimal"},
        {"1e999", "value:1:1", "overflows"},
        {"(1, 2)", "value:1:3", "[1, 2]"},
        {"[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]", "value:1:17", "16 dimensions"}};
    for (size_t k = 0; k < COUNT(cases); k++)
        assert_no_array(kiln_array_parse(test_queue(), 0, cases[k][0], result), KILN_ERROR_SYNTAX,
                        cases[k][1], cases[k][2], "^");
}

static void text_past_the_limit_is_refused(void **state) {
    (void)state;
    static char text[(1 << 20) + 2];
    memset(text, '[', sizeof text - 1);
    assert_refused(kiln_array_parse(test_queue(), 0, text, result), "1 MiB");
}

static void innermost_lists_are_a_vectors_lanes(void **state) {
    (void)state;
    kiln_dtype float2 = KILN_VECTOR(KILN_FLOAT32, 2);
    kiln_array *array = literal(float2, "[[1, 2], [3, 4.5], [5, 6]]");
    assert_shape(array, 3);
    assert_text(array, "[[1, 2], [3, 4.5], [5, 6]]");
    assert_int_equal(kiln_array_ndim(literal(float2, "[1, 2]")), 0);
    assert_shape(literal(float2, "[]"), 0);
    assert_refused(kiln_array_parse(test_queue(), float2, "[1, 2, 3]", result), "float2",
                   "2 lanes");
    assert_refused(kiln_array_parse(test_queue(), float2, "1", result), "2 lanes");
}

static void structs_print_as_bytes(void **state) {
    (void)state;
    assert_text(test_array(KILN_STRUCT(3), KILN_SHAPE(2), "\x01\x02\xff\x00\x10\x20"),
                "[<0102ff>, <001020>]");
    assert_refused(kiln_array_parse(test_queue(), KILN_STRUCT(3), "1", result), "no literal");
}

static size_t printed_length(const kiln_array *array) {
    char *text;
    assert_ok(kiln_array_format(array, &text));
    size_t length = strlen(text);
    kiln_text_free(text);
    return length;
}

static void long_axes_are_cut(void **state) {
    (void)state;
    int16_t values[1002];
    for (size_t k = 0; k < COUNT(values); k++)
        values[k] = (int16_t)k;
    kiln_array *array = test_array(KILN_INT16, KILN_SHAPE(COUNT(values)), values);
    assert_text(MAKE(slice, array, ":0:-1"), "[1001, 1000, 999, ..., 3, 2, 1]");
    assert_text(MAKE(reshape, array, KILN_SHAPE(2, -1)),
                "[[0, 1, 2, ..., 498, 499, 500], [501, 502, 503, ..., 999, 1000, 1001]]");
    kiln_array *zero = MAKE(slice, array, "0");
    assert_int_equal(printed_length(MAKE(broadcast, zero, KILN_SHAPE(1000))), 3000);
    assert_text(MAKE(broadcast, zero, KILN_SHAPE(1L << 60, 1)),
                "[[0], [0], [0], ..., [0], [0], [0]]");
    assert_text(MAKE(broadcast, zero, KILN_SHAPE(1L << 60, 0)), "[[], [], [], ..., [], [], []]");
    kiln_array *many_axes = MAKE(broadcast, zero, KILN_SHAPE(6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6));
    assert_in_range(printed_length(many_axes), 1 << 12, 1 << 16);
}

static void every_bfloat16_reads_back(void **state) {
    (void)state;
    uint16_t bits[128], again[128];
    for (int exponent = 0; exponent < 255; exponent++) {
        for (size_t k = 0; k < COUNT(bits); k++)
            bits[k] = (uint16_t)(exponent << 7 | k);
        char *text;
        assert_ok(kiln_array_format(test_array(KILN_BFLOAT16, KILN_SHAPE(128), bits), &text));
        assert_ok(kiln_array_download(literal(KILN_BFLOAT16, text), again, sizeof again));
        kiln_text_free(text);
        assert_memory_equal(bits, again, sizeof bits);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(literals_take_numpys_default_dtypes),
        cmocka_unit_test(values_take_the_given_dtype),
        cmocka_unit_test(values_that_do_not_fit_are_pointed_at),
        cmocka_unit_test(malformed_text_gets_a_caret),
        cmocka_unit_test(text_past_the_limit_is_refused),
        cmocka_unit_test(innermost_lists_are_a_vectors_lanes),
        cmocka_unit_test(structs_print_as_bytes),
        cmocka_unit_test(long_axes_are_cut),
        cmocka_unit_test(every_bfloat16_reads_back),
    };
    return run_suite(tests, argc, argv);
}
