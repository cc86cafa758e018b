/* Scans. */
#include "kernels.h"

#include <complex.h>

static kiln_kernel *cumsum(void) {
    static kiln_kernel *kernel;
    return kernel = kernel ? kernel : SCAN("T *x", "T", "x[i]", "a + b", "0", );
}

static void scans_are_inclusive_exclusive_or_in_place(void **state) {
    (void)state;
    kiln_array *x = VECTOR(int, 3, 1, 4, 1);
    kiln_array *z = ZEROS(KILN_INT32, 4);
    assert_ok(RUN(cumsum(), x, z));
    assert_values(z, int, 3, 4, 8, 9);
    assert_values(x, int, 3, 1, 4, 1);
    assert_ok(RUN(SCAN("int *x", "int", "x[i]", "a * b", "1", .flags = KILN_SCAN_EXCLUSIVE), x, z));
    assert_values(z, int, 1, 3, 3, 12);
    assert_ok(RUN(cumsum(), x, x));
    assert_values(x, int, 3, 4, 8, 9);
    assert_ok(RUN(SCAN("int *x", "int", "x[i]", "a + b", "0", .post = "x[i] += before"), x));
    assert_values(x, int, 3, 7, 15, 24);
}

static void a_scan_is_flat_or_along_one_axis(void **state) {
    (void)state;
    kiln_array *x = COUNTING(KILN_INT32, 2, 3);
    kiln_array *z;
    assert_ok(RUN(cumsum(), transposed(x), KILN_NEW(&z)));
    assert_shape(keep_array(z), 3, 2);
    assert_values(z, int, 0, 3, 4, 8, 10, 15);
    z = ZEROS(KILN_INT32, 6);
    assert_ok(RUN(cumsum(), x, z));
    assert_values(z, int, 0, 1, 3, 6, 10, 15);
    assert_ok(CALL(cumsum(), WITH(ALONG(-1)), x, KILN_NEW(&z)));
    assert_values(keep_array(z), int, 0, 1, 3, 3, 7, 12);
    assert_ok(CALL(cumsum(), WITH(ALONG(0)), x, x));
    assert_values(x, int, 0, 1, 2, 3, 5, 7);
    assert_ok(CALL(cumsum(), WITH(ALONG(0)), ZEROS(KILN_INT32, 0, 3), KILN_NEW(&z)));
    assert_shape(keep_array(z), 0, 3);
}

static void wide_elements_scan_across_tiles(void **state) {
    (void)state;
    const int64_t lengths[] = {1, 447, 448, 449, 1025, 65537};
    kiln_kernel *fill = MAP("T value, T &z", "z = value", );
    for (size_t k = 0; k < COUNT(lengths); k++) {
        kiln_array *z = ZEROS(KILN_COMPLEX128, lengths[k]);
        assert_ok(RUN(fill, 1 + 2 * I, z));
        assert_ok(RUN(cumsum(), z, z));
        const double complex *held = on_host(z);
        for (int64_t i = 0; i < lengths[k]; i++)
            assert_true(held[i] == (double)(i + 1) * (1 + 2 * I));
    }
}

static void segments_start_again_from_neutral(void **state) {
    (void)state;
    kiln_kernel *kernel =
        SCAN("int *x, bool *head", "int", "x[i]", "a * b", "1", .segment = "head[i]",
             .outputs = "int *with, int &without", .post = "with[i] = a; without = before");
    kiln_array *with = ZEROS(KILN_INT32, 5);
    kiln_array *without = ZEROS(KILN_INT32, 5);
    assert_ok(RUN(kernel, VECTOR(int, 2, 3, 4, 5, 6), VECTOR(bool, false, false, true, true, false),
                  with, without));
    assert_values(with, int, 2, 6, 4, 5, 30);
    assert_values(without, int, 1, 2, 1, 1, 5);
}

static void copy_if_compacts_even_in_place(void **state) {
    (void)state;
    enum { KEPT = 100000 };
    kiln_kernel *copy_if =
        SCAN("const int *x", "int64_t", "x[i] % 3 == 1", "a + b", "0",
             .outputs = "int *kept, int64_t *count",
             .post = "if (a != before) kept[before] = x[i]; if (i == n - 1) count[0] = a");
    kiln_array *x = COUNTING(KILN_INT32, 3 * KEPT);
    int64_t count = 0;
    assert_ok(RUN(copy_if, x, x, KILN_HOST(&count)));
    assert_int_equal(count, KEPT);
    const int *held = on_host(x);
    for (int k = 0; k < 3 * KEPT; k++)
        assert_int_equal(held[k], k < KEPT ? 3 * k + 1 : k);
    assert_fails(CALL(copy_if, WITH(.flags = KILN_CALL_CHECKED), VECTOR(int, 1, 4),
                      ZEROS(KILN_INT32, 1), KILN_HOST(&count)),
                 KILN_ERROR_BOUNDS, "kept", "i = 1");
}

static void unique_looks_at_its_neighbour(void **state) {
    (void)state;
    kiln_kernel *unique =
        SCAN("const T *x", "int", "i == 0 || x[i] != x[i - 1]", "a + b", "0",
             .outputs = "T *kept, int *count",
             .post = "if (a != before) kept[before] = x[i]; if (i == n - 1) *count = a");
    kiln_array *kept = ZEROS(KILN_FLOAT32, 4);
    int count = 0;
    assert_ok(RUN(unique, VECTOR(float, 5, 5, 6, 7, 7, 7, 5), kept, KILN_HOST(&count)));
    assert_int_equal(count, 4);
    assert_values(kept, float, 5, 6, 7, 5);
}

static void the_map_sees_arrays_as_they_were(void **state) {
    (void)state;
    enum { LENGTH = 200000 };
    kiln_array *x = COUNTING(KILN_INT64, LENGTH);
    assert_ok(RUN(
        SCAN("int64_t *x", "int64_t", "i ? x[i - 1] : 0", "a + b", "0", .post = "x[i] = a"), x));
    const int64_t *held = on_host(x);
    for (int64_t k = 0; k < LENGTH; k++)
        assert_int_equal(held[k], k * (k - 1) / 2);
    x = COUNTING(KILN_INT64, LENGTH);
    assert_ok(RUN(cumsum(), x, slice(x, "::-1")));
    held = on_host(x);
    for (int64_t k = 0; k < LENGTH; k++)
        assert_int_equal(held[LENGTH - 1 - k], k * (k + 1) / 2);
}

static void return_ends_one_post(void **state) {
    (void)state;
    kiln_array *z = VECTOR(int, 7, 7, 7, 7);
    assert_ok(RUN(SCAN("int x", "int", "x", "a + b", "0",
                       .post = "if (x == 2) return; if (x == 3) continue; out[i] = a"),
                  VECTOR(int, 1, 2, 3, 4), z));
    assert_values(z, int, 1, 7, 7, 10);
}

/* 100 columns leave a warp with idle threads, which must not make up values to look up. */
static void the_scan_is_given_only_its_own_values(void **state) {
    (void)state;
    enum { COLUMNS = 100 };
    kiln_array *x = COUNTING(KILN_INT32, 2, COLUMNS), *z;
    /* On a GPU this leaves bits in shared memory that are no subscripts. */
    assert_ok(RUN(SCAN("int x", "int", "-1 - x", "min(a, b)", "-1", ), ZEROS(KILN_INT32, 1 << 22),
                  KILN_NEW(&z)));
    keep_array(z);
    kiln_kernel *best =
        SCAN("int x, raw int *score", "int", "x", "score[b] > score[a] ? b : a", "0", );
    assert_ok(CALL(best, WITH(ALONG(0), .flags = KILN_CALL_CHECKED), x,
                   COUNTING(KILN_INT32, 2 * COLUMNS), KILN_NEW(&z)));
    const int *held = on_host(keep_array(z));
    for (int k = 0; k < 2 * COLUMNS; k++)
        assert_int_equal(held[k], k);
}

/* The flag that restarts each matrix doubles such an accumulator. */
static void a_widely_aligned_accumulator_scans_a_middle_axis(void **state) {
    (void)state;
    enum { MATRICES = 3, ROWS = 700, COLUMNS = 5 };
    kiln_kernel *count = SCAN("int x", "wide", "wide{x + 1}", "wide{a.count + b.count}", "wide{0}",
                              .preamble = "struct alignas(32) wide { int count; };",
                              .outputs = "int &z", .post = "z = a.count");
    kiln_array *x = ZEROS(KILN_INT32, MATRICES, ROWS, COLUMNS);
    assert_ok(CALL(count, WITH(ALONG(1)), x, x));
    const int *held = on_host(x);
    for (int k = 0; k < MATRICES * ROWS * COLUMNS; k++)
        assert_int_equal(held[k], k / COLUMNS % ROWS + 1);
}

static void a_wrong_scan_writes_nothing(void **state) {
    (void)state;
    kiln_array *x = COUNTING(KILN_INT32, 2, 2);
    assert_refused(CALL(cumsum(), WITH(ALONG(0, 1)), x, x), "one axis");
    assert_refused(CALL(cumsum(), WITH(ALONG(2)), x, x), "axis 2");
    assert_refused(CALL(cumsum(), WITH(.flags = KILN_CALL_KEEPDIMS), x, x), "keepdims");
    assert_refused(RUN(cumsum(), x, slice(x, "0")), "out", "(2,)", "(2, 2)");
    assert_refused(RUN(cumsum(), x, ZEROS(KILN_INT64, 2, 2)), "out", "int64");
    assert_fails(RUN(SCAN("int *x", "int", "x[i]", "a + nosuch", "0", ), x, x), KILN_ERROR_COMPILE,
                 "scan:1:5");
    assert_fails(RUN(SCAN("int *x", "int", "x[i]", "a + b", "0", .segment = "nosuch"), x, x),
                 KILN_ERROR_COMPILE, "segment:1:1");
    assert_values(x, int, 0, 1, 2, 3);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scans_are_inclusive_exclusive_or_in_place),
        cmocka_unit_test(a_scan_is_flat_or_along_one_axis),
        cmocka_unit_test(wide_elements_scan_across_tiles),
        cmocka_unit_test(segments_start_again_from_neutral),
        cmocka_unit_test(copy_if_compacts_even_in_place),
        cmocka_unit_test(unique_looks_at_its_neighbour),
        cmocka_unit_test(the_map_sees_arrays_as_they_were),
        cmocka_unit_test(return_ends_one_post),
        cmocka_unit_test(the_scan_is_given_only_its_own_values),
        cmocka_unit_test(a_widely_aligned_accumulator_scans_a_middle_axis),
        cmocka_unit_test(a_wrong_scan_writes_nothing),
    };
    return run_suite(tests, argc, argv);
}
