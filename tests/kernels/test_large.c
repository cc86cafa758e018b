/* Arrays of 2^28 elements and more. Each test frees its memory before the next. */
#include "sorting.h"

#include <math.h>
#include <unistd.h>

static const int64_t two_to_32 = INT64_C(1) << 32;

static void skip_without_room(int64_t bytes) {
    if (!test_on_gpu() && bytes > sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE))
        skip_because("the test would take more than half of the memory");
}

static kiln_array *large(kiln_dtype dtype, int64_t count) {
    static kiln_array *array;
    kiln_array_free(array);
    array = NULL;
    skip_without_room(count * (int64_t)kiln_dtype_size(dtype));
    kiln_status status = kiln_array_zeros(test_queue(), dtype, 1, &count, &array);
    if (status == KILN_ERROR_MEMORY)
        skip_because(kiln_error());
    assert_ok(status);
    return array;
}

static int byte_at(const kiln_array *array, int64_t index) {
    uint8_t byte = 0;
    assert_ok(kiln_array_get(array, 1, &index, KILN_HOST(&byte)));
    return byte;
}

static int64_t byte_sum(const kiln_array *array) {
    int64_t total = 0;
    assert_ok(RUN(REDUCTION("unsigned char *z", "int64", "z[i]", "a+b", "0", ), array,
                  KILN_HOST(&total)));
    return total;
}

static void indices_pass_32_bits(void **state) {
    (void)state;
    kiln_array *z = large(KILN_UINT8, two_to_32 + 5);
    assert_ok(RUN(MAP("unsigned char *z", "z[i] = i % 251", ), z));
    assert_int_equal(byte_at(z, two_to_32 / 2), 187);
    assert_int_equal(byte_at(z, -1), 127);
    assert_int_equal(byte_sum(z), 536870904753);

    kiln_array *far_apart;
    kiln_array *picked = ZEROS(KILN_UINT8, 3);
    assert_ok(
        kiln_array_view(z, KILN_SHAPE(3), NUMBERS(-two_to_32 / 2), two_to_32 + 4, &far_apart));
    assert_ok(RUN(MAP("T *x, raw T *all, T *z", "z[i] = x[i] + all[all.size() - 1]", ), far_apart,
                  z, picked));
    kiln_array_free(far_apart);
    assert_values(picked, uint8_t, 127 + 127, (191 + 127) % 256, 4 + 127);
}

static void a_loop_ends_just_below_32_bits(void **state) {
    (void)state;
    kiln_array *z = large(KILN_UINT8, two_to_32 - 1);
    assert_ok(RUN(MAP("unsigned char *z", "z[i] = 1", ), z));
    assert_int_equal(byte_sum(z), 4294967295);
}

static void byte_offsets_pass_31_bits(void **state) {
    (void)state;
    kiln_array *z = large(KILN_FLOAT64, (1 << 28) + 2);
    double last = 0;
    assert_ok(RUN(MAP("double *z", "z[i] = i", ), z));
    assert_ok(kiln_array_get(z, KILN_SHAPE(-1), KILN_HOST(&last)));
    assert_true(last == 268435457);
}

static void a_scan_carries_past_32_bits(void **state) {
    (void)state;
    kiln_array *x = large(KILN_UINT8, two_to_32 + 3);
    assert_ok(kiln_array_set(x, KILN_SHAPE(0), KILN_ARG(2)));
    assert_ok(kiln_array_set(x, KILN_SHAPE(-1), KILN_ARG(5)));
    assert_ok(RUN(SCAN("T *x", "T", "x[i]", "a+b", "0", ), x, x));
    int64_t others = 0;
    assert_ok(RUN(REDUCTION("T *x", "int64", "x[i] != 2", "a + b", "0", ), x, KILN_HOST(&others)));
    assert_int_equal(others, 1);
    assert_int_equal(byte_at(x, -1), 7);
}

static void a_selection_counts_past_32_bits(void **state) {
    (void)state;
    kiln_array *x = large(KILN_UINT8, two_to_32 + 5), *last = ZEROS(KILN_INT64, 3);
    assert_ok(kiln_array_set(x, KILN_SHAPE(7), KILN_ARG(1)));
    assert_ok(kiln_array_set(x, KILN_SHAPE(-2), KILN_ARG(1)));
    kiln_kernel *kernel;
    assert_ok(kiln_select(
        "const uint8 *x, int64 from", "x[i] == 0",
        OPTIONS(.outputs = "int64 *last", .post = "if (rank >= from) last[rank - from] = i"),
        &kernel));
    int64_t count = 0;
    assert_ok(RUN(keep_kernel(kernel), x, two_to_32, last, KILN_HOST(&count)));
    assert_int_equal(count, two_to_32 + 3);
    assert_values(last, int64_t, two_to_32 + 1, two_to_32 + 2, two_to_32 + 4);
}

static void a_bin_counts_past_32_bits(void **state) {
    (void)state;
    kiln_array *x = large(KILN_UINT8, two_to_32 + 5), *counts = ZEROS(KILN_INT64, 3);
    assert_ok(kiln_array_set(x, KILN_SHAPE(7), KILN_ARG(1)));
    assert_ok(kiln_array_set(x, KILN_SHAPE(-2), KILN_ARG(2)));
    assert_ok(CALL(REDUCTION("const uint8 *x", "int64", "1", "a + b", "0", .key = "x[i]"),
                   WITH(KILN_BINS(3)), x, counts));
    assert_values(counts, int64_t, two_to_32 + 3, 1, 1);
}

static void a_sort_places_keys_past_32_bits(void **state) {
    (void)state;
    const int64_t repeats = two_to_32 / 251 + 1;
    skip_without_room(2 * two_to_32); /* the result and the scratch */
    kiln_array *x = large(KILN_UINT8, 251 * repeats);
    kiln_array *bytes =
        strided(COUNTING(KILN_UINT8, 251), KILN_SHAPE(repeats, 251), NUMBERS(0, 1), 0);
    kiln_status status = RUN(SORT("const T *x", "T", "x[i]", ), bytes, x);
    if (status == KILN_ERROR_MEMORY)
        skip_because(kiln_error());
    assert_ok(status);
    int64_t misplaced = -1;
    assert_ok(RUN(REDUCTION("T *x, int64 repeats", "int64", "x[i] != i / repeats", "a + b", "0", ),
                  x, repeats, KILN_HOST(&misplaced)));
    assert_int_equal(misplaced, 0);
}

static uint32_t scrambled(uint32_t i) {
    return i * 2654435761U >> 8;
}

static void a_float_sum_of_uniform_values_is_accurate(void **state) {
    (void)state;
    enum { SIZE = 1 << 28, PARTS = 4 };
    kiln_array *x = large(KILN_FLOAT32, SIZE);
    assert_ok(RUN(MAP("float *x", "x[i] = (uint32_t(i) * 2654435761U >> 8) / 16777216.0f", ), x));
    uint64_t exact[2][PARTS] = {{0}}; /* of each column, and of each row */
    for (uint32_t i = 0; i < SIZE; i++) {
        exact[0][i % PARTS] += scrambled(i);
        exact[1][i / (SIZE / PARTS)] += scrambled(i);
    }
    kiln_kernel *sum = REDUCTION("float *x", "float", "x[i]", "a + b", "0", );
    kiln_arg all = KILN_SPAN((float *)kiln_array_data(x), SIZE);
    const kiln_call *const calls[] = {WITH(IN_SHAPE(SIZE / PARTS, PARTS), ALONG(0)),
                                      WITH(IN_SHAPE(PARTS, SIZE / PARTS), ALONG(1))};
    kiln_array *z = ZEROS(KILN_FLOAT32, PARTS);
    for (size_t axis = 0; axis < COUNT(calls); axis++) {
        assert_ok(CALL(sum, calls[axis], all, z));
        const float *held = on_host(z);
        for (int k = 0; k < PARTS; k++)
            assert_true(fabs(held[k] * 0x1p24 / (double)exact[axis][k] - 1) < 1e-6);
    }
    float total = 0;
    uint64_t whole = exact[0][0] + exact[0][1] + exact[0][2] + exact[0][3];
    assert_ok(RUN(sum, x, KILN_HOST(&total)));
    assert_true(fabs(total * 0x1p24 / (double)whole - 1) < 1e-6);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indices_pass_32_bits),
        cmocka_unit_test(a_loop_ends_just_below_32_bits),
        cmocka_unit_test(byte_offsets_pass_31_bits),
        cmocka_unit_test(a_scan_carries_past_32_bits),
        cmocka_unit_test(a_selection_counts_past_32_bits),
        cmocka_unit_test(a_bin_counts_past_32_bits),
        cmocka_unit_test(a_sort_places_keys_past_32_bits),
        cmocka_unit_test(a_float_sum_of_uniform_values_is_accurate),
    };
    return run_suite(tests, argc, argv);
}
