/* The functions that run kernels: copies, casts, fills, sequences and random arrays. */
#include "checks.h"

#include <math.h>

typedef struct triple {
    int32_t a, b, c;
} triple;

static void a_copy_of_fortran_order_is_in_c_order(void **state) {
    (void)state;
    kiln_array *columns = ARRAY(float, KILN_SHAPE(3, 2), 1, 4, 2, 5, 3, 6);
    kiln_array *copy = MAKE(copy, MAKE(transpose, columns, 0, NULL));
    assert_int_equal(kiln_array_strides(copy)[0], 3);
    assert_values(copy, float, 1, 2, 3, 4, 5, 6);
}

static void a_copy_keeps_every_bit(void **state) {
    (void)state;
    kiln_array *signalling = ARRAY(uint16_t, KILN_SHAPE(3), 0x7c01, 0xfdff, 0x7f81);
    for (kiln_dtype half = KILN_FLOAT16; half <= KILN_BFLOAT16; half++) {
        kiln_array *copy = MAKE(copy, MAKE(slice, MAKE(reinterpret, signalling, half), "::-1"));
        assert_values(MAKE(reinterpret, copy, KILN_UINT16), uint16_t, 0x7f81, 0xfdff, 0x7c01);
    }
}

static void structs_and_vectors_are_filled_and_copied(void **state) {
    (void)state;
    triple value = {1, 2, 3};
    kiln_array *array =
        MAKE(full, test_queue(), KILN_STRUCT(sizeof value), KILN_SHAPE(2), KILN_VALUE(&value));
    assert_ok(kiln_array_set(array, KILN_SHAPE(1), KILN_VALUE((&(triple){4, 5, 6}))));
    assert_values(MAKE(reinterpret, MAKE(copy, MAKE(slice, array, "::-1")), KILN_INT32), int, 4, 5,
                  6, 1, 2, 3);
    kiln_array *pairs = MAKE(ones, test_queue(), KILN_VECTOR(KILN_FLOAT32, 2), KILN_SHAPE(2));
    assert_text(pairs, "[[1, 1], [1, 1]]");
    assert_refused(kiln_array_ones_like(array, result), "struct of 12 bytes");
    assert_refused(kiln_array_cast(array, KILN_INT32, result), "struct", "reinterpret");
}

static void full_stores_a_value_that_fits(void **state) {
    (void)state;
    kiln_array *model = ARRAY(int, KILN_SHAPE(2), 0, 0);
    assert_values(MAKE(full_like, model, KILN_ARG(-7)), int, -7, -7);
    assert_text(MAKE(full, test_queue(), KILN_FLOAT32, KILN_SHAPE(2), KILN_ARG(-0.0)), "[-0, -0]");
    assert_text(MAKE(ones, test_queue(), KILN_COMPLEX64, KILN_SHAPE(2)), "[1+0j, 1+0j]");
    assert_text(MAKE(ones, test_queue(), KILN_BFLOAT16, 0, NULL), "1");
    assert_refused(kiln_array_full_like(model, KILN_ARG(2.5), result), "2.5", "int32");
    assert_refused(kiln_array_full_like(model, KILN_ARG(model), result), "number");
}

static void assigning_broadcasts_into_a_view(void **state) {
    (void)state;
    kiln_array *array = MAKE(zeros, test_queue(), KILN_INT32, KILN_SHAPE(2, 3));
    assert_ok(kiln_array_assign(MAKE(slice, array, ":, 1:"), literal(KILN_INT32, "[[[1, 2]]]")));
    assert_ok(kiln_array_upload(MAKE(slice, array, "::-1, 0"), (int[]){8, 9}, 2 * sizeof(int)));
    assert_fails(kiln_array_assign(array, literal(KILN_INT32, "[1, 2]")), KILN_ERROR_ARGUMENT,
                 "(2,)", "(2, 3)");
    assert_fails(kiln_array_assign(array, literal(0, "1j")), KILN_ERROR_ARGUMENT, "imaginary",
                 "kiln_array_real");
    assert_fails(kiln_array_assign(MAKE(broadcast, array, KILN_SHAPE(2, 2, 3)), array),
                 KILN_ERROR_ARGUMENT, "target");
    assert_values(array, int, 9, 1, 2, 8, 1, 2);
}

static void an_overlapping_source_shows_its_old_values(void **state) {
    (void)state;
    kiln_array *row = ARRAY(int, KILN_SHAPE(4), 1, 2, 3, 4);
    assert_ok(kiln_array_assign(MAKE(slice, row, "1:"), MAKE(slice, row, ":-1")));
    assert_ok(kiln_array_assign(row, row));
    assert_values(row, int, 1, 1, 2, 3);
    kiln_array *square = ARRAY(int, KILN_SHAPE(2, 2), 1, 2, 3, 4);
    assert_ok(kiln_array_assign(square, MAKE(transpose, square, 0, NULL)));
    assert_values(square, int, 1, 3, 2, 4);
}

static void a_sparse_view_of_a_large_array_downloads(void **state) {
    (void)state;
    kiln_array *array =
        MAKE(arange, test_queue(), KILN_INT32, KILN_ARG(0), KILN_ARG(1000000), KILN_ARG(1));
    assert_values(MAKE(slice, array, "::-400000"), int, 999999, 599999, 199999);
}

static void floats_saturate_as_integers(void **state) {
    (void)state;
    kiln_array *values =
        ARRAY(float, KILN_SHAPE(7), NAN, -INFINITY, -1e30F, -1.9F, 2.9F, 0x1p63F, INFINITY);
    assert_values(MAKE(cast, values, KILN_UINT8), uint8_t, 0, 0, 0, 0, 2, 255, 255);
    assert_values(MAKE(cast, values, KILN_INT64), int64_t, 0, INT64_MIN, INT64_MIN, -1, 2,
                  INT64_MAX, INT64_MAX);
}

static void a_double_is_rounded_to_a_half_once(void **state) {
    (void)state;
    kiln_array *values = ARRAY(double, KILN_SHAPE(4), 1 + 0x1p-8 + 0x1p-40, 1 + 0x1p-8,
                               -(1 + 0x3p-8 - 0x1p-40), 1e300);
    assert_values(MAKE(reinterpret, MAKE(cast, values, KILN_BFLOAT16), KILN_UINT16), uint16_t,
                  0x3f81, 0x3f80, 0xbf81, 0x7f80);
}

static void arrays_are_joined_along_any_axis(void **state) {
    (void)state;
    kiln_array *square = literal(KILN_INT32, "[[1, 2], [3, 4]]");
    kiln_array *parts[] = {square, MAKE(slice, square, ":, :0"), MAKE(slice, square, "::-1, 1:")};
    assert_text(MAKE(concatenate, COUNT(parts), parts, -1), "[[1, 2, 4], [3, 4, 2]]");
    assert_refused(kiln_array_concatenate(COUNT(parts), parts, 0, result), "source 1", "(2, 0)");
    assert_refused(kiln_array_concatenate(COUNT(parts), parts, 2, result), "axis 2");
    assert_refused(kiln_array_concatenate(0, parts, 0, result), "at least one");
    parts[1] = literal(KILN_INT64, "[[1, 2]]");
    assert_refused(kiln_array_concatenate(2, parts, 0, result), "source 1 is int64", "int32");
    parts[1] = NULL;
    assert_refused(kiln_array_concatenate(2, parts, 0, result), "source 1 is NULL");
}

#define arange(dtype, start, stop, step)                                                           \
    kiln_array_arange(test_queue(), dtype, KILN_ARG(start), KILN_ARG(stop), KILN_ARG(step), result)

static void integer_ranges_are_exact_at_the_limits(void **state) {
    (void)state;
    kiln_array **result = latest_array();
    assert_values(made_by(arange(KILN_UINT64, UINT64_MAX, UINT64_MAX - 3, -2)), uint64_t,
                  UINT64_MAX, UINT64_MAX - 2);
    assert_values(made_by(arange(KILN_INT64, INT64_MIN, INT64_MAX, INT64_MAX)), int64_t, INT64_MIN,
                  -1, INT64_MAX - 1);
}

static void sequences_that_do_not_fit_are_refused(void **state) {
    (void)state;
    kiln_queue *queue = test_queue();
    assert_refused(arange(KILN_UINT8, 0, 300, 1), "last value is 299", "uint8");
    assert_refused(arange(KILN_INT32, 0, 3, 0.5), "0.5", "int32");
    assert_refused(arange(KILN_INT64, INT64_MIN, -2e19, -1e18), "int64", "below");
    assert_refused(arange(KILN_FLOAT32, 0, 3, 0), "step is 0");
    assert_refused(arange(KILN_FLOAT32, 0, NAN, 1), "stop", "finite");
    assert_refused(arange(KILN_FLOAT64, 0, 1, 1e-300), "too large");
    assert_refused(kiln_array_linspace(queue, KILN_FLOAT16, 0, 1e6, 3, result), "stop", "float16");
    assert_refused(kiln_array_linspace(queue, KILN_FLOAT32, 0, 1, -1, result), "count is -1");
    assert_refused(kiln_array_linspace(queue, KILN_STRUCT(4), 0, 1, 2, result), "struct");
}

enum { DRAWS = 1 << 16 };

typedef struct moments {
    double mean, variance, least, most;
} moments;

static moments measure(const kiln_array *array) {
    static double values[DRAWS];
    assert_ok(kiln_array_download(MAKE(cast, array, KILN_FLOAT64), values, sizeof values));
    moments found = {.least = INFINITY, .most = -INFINITY};
    for (size_t k = 0; k < DRAWS; k++) {
        found.mean += values[k] / DRAWS;
        found.variance += values[k] * values[k] / DRAWS;
        found.least = fmin(found.least, values[k]);
        found.most = fmax(found.most, values[k]);
    }
    found.variance -= found.mean * found.mean;
    return found;
}

static void uniform_values_stay_below_one(void **state) {
    (void)state;
    for (kiln_dtype dtype = KILN_FLOAT16; dtype <= KILN_FLOAT64; dtype++) {
        moments found = measure(MAKE(uniform, test_queue(), dtype, KILN_SHAPE(DRAWS), 1));
        assert_true(found.least >= 0 && found.least < 0.01 && found.most > 0.99 && found.most < 1);
        assert_true(fabs(found.mean - 0.5) < 0.01 && fabs(found.variance - 1.0 / 12) < 0.005);
    }
    assert_refused(kiln_array_uniform(test_queue(), KILN_INT32, 0, NULL, 1, result), "int32");
}

static void normal_values_have_unit_variance(void **state) {
    (void)state;
    moments real = measure(MAKE(normal, test_queue(), KILN_FLOAT32, KILN_SHAPE(DRAWS), 2));
    assert_true(fabs(real.mean) < 0.02 && fabs(real.variance - 1) < 0.03 && real.most > 3.5);
    kiln_array *pairs = MAKE(normal, test_queue(), KILN_COMPLEX128, KILN_SHAPE(DRAWS), 2);
    assert_true(fabs(measure(MAKE(imag, pairs)).variance - 0.5) < 0.02);
}

static void a_seed_gives_one_stream_on_every_device(void **state) {
    (void)state;
    kiln_queue *cpu;
    assert_ok(kiln_queue_open("cpu", NULL, &cpu));
    float here[6], there[8], other[6];
    assert_ok(kiln_array_download(MAKE(uniform, test_queue(), KILN_FLOAT32, KILN_SHAPE(2, 3), 5),
                                  here, sizeof here));
    assert_ok(kiln_array_download(MAKE(uniform, cpu, KILN_COMPLEX64, KILN_SHAPE(4), 5), there,
                                  sizeof there));
    assert_ok(kiln_array_download(MAKE(uniform, test_queue(), KILN_FLOAT32, KILN_SHAPE(6), 6),
                                  other, sizeof other));
    assert_memory_equal(here, there, sizeof here);
    assert_memory_not_equal(here, other, sizeof here);
    kiln_queue_close(cpu);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_of_fortran_order_is_in_c_order),
        cmocka_unit_test(a_copy_keeps_every_bit),
        cmocka_unit_test(structs_and_vectors_are_filled_and_copied),
        cmocka_unit_test(full_stores_a_value_that_fits),
        cmocka_unit_test(assigning_broadcasts_into_a_view),
        cmocka_unit_test(an_overlapping_source_shows_its_old_values),
        cmocka_unit_test(a_sparse_view_of_a_large_array_downloads),
        cmocka_unit_test(floats_saturate_as_integers),
        cmocka_unit_test(a_double_is_rounded_to_a_half_once),
        cmocka_unit_test(arrays_are_joined_along_any_axis),
        cmocka_unit_test(integer_ranges_are_exact_at_the_limits),
        cmocka_unit_test(sequences_that_do_not_fit_are_refused),
        cmocka_unit_test(uniform_values_stay_below_one),
        cmocka_unit_test(normal_values_have_unit_variance),
        cmocka_unit_test(a_seed_gives_one_stream_on_every_device),
    };
    return run_suite(tests, argc, argv);
}
