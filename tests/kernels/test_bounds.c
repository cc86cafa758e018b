/* Subscripts are checked with default settings, and the shape that `i` runs over. */
#include "kernels.h"

#include <stdio.h>

static void a_neighbour_past_the_end_is_a_fault(void **state) {
    (void)state;
    kiln_kernel *difference = MAP("const int *x, int *z", "z[i] = x[i+1] - x[i]", .name = "diff");
    kiln_array *x = VECTOR(int, 1, 2, 4), *z = NULL;
    assert_out_of_bounds(FINISH(difference, x, KILN_NEW(&z)), "diff", "x[3]", "i = 2");
    kiln_array_free(z);
    assert_ok(kiln_queue_wait(test_queue()));
    z = ZEROS(KILN_INT32, 2);
    assert_ok(FINISH(difference, x, z));
    assert_values(z, int, 1, 2);
}

static void the_lowest_i_is_reported(void **state) {
    (void)state;
    kiln_kernel *kernel = MAP("const float *x, float *z", "z[i] = x[i] - x[0]", );
    assert_out_of_bounds(
        FINISH(kernel, ZEROS(KILN_FLOAT32, 1000), ZEROS(KILN_FLOAT32, 10000, 1000)), "x[1000]",
        "i = 1000,");
}

static void a_stray_store_touches_nothing(void **state) {
    (void)state;
    kiln_kernel *scatter = MAP("const int64 *k, int *z", "z[k[i]] = 9", );
    kiln_array *whole = ZEROS(KILN_INT32, 8), *z = slice(whole, ":4");
    assert_out_of_bounds(FINISH(scatter, VECTOR(int64_t, 0, 7), z), "z[7]", "i = 1");
    assert_out_of_bounds(FINISH(scatter, VECTOR(int64_t, INT64_MIN, 1LL << 40, -1, INT64_MAX), z),
                         "i = 0");
    assert_values(whole, int, 9, 0, 0, 0, 0, 0, 0, 0);
}

static void every_stage_is_checked(void **state) {
    (void)state;
    kiln_array *x = VECTOR(int, 1, 2, 9), *table = VECTOR(int, 0, 1, 2), *z = ZEROS(KILN_INT32, 3);
    int total = 0;
    const char *signature = "const int *x, raw const int *t";
    assert_out_of_bounds(
        RUN(REDUCTION(signature, "int", "t[x[i]]", "a + b", "0", ), x, table, KILN_HOST(&total)),
        "t[9]");
    assert_out_of_bounds(RUN(REDUCTION(signature, "int", "x[i]", "t[a] > t[b] ? a : b", "0", ), x,
                             table, KILN_HOST(&total)),
                         "t[9]");
    assert_out_of_bounds(
        RUN(REDUCTION(signature, "int", "x[i]", "a + b", "0", .post = "out[i] = t[a]"), x, table,
            KILN_HOST(&total)),
        "t[12]");
    assert_int_equal(total, 0);
    assert_out_of_bounds(FINISH(SCAN(signature, "int", "t[i + 1]", "a + b", "0", ), x, table, z),
                         "t[3]");
    assert_out_of_bounds(
        FINISH(SCAN("const int *x", "int", "x[i] > 1", "a + b", "0", .outputs = "int *kept",
                    .post = "if (a != before) kept[before] = x[i]"),
               x, slice(z, ":1")),
        "kept[1]", "i = 2");
    assert_out_of_bounds(FINISH(MAP("const int *x, int *z", "s += x[i]", .loop_prep = "int s = 0",
                                    .after_loop = "z[3] += s"),
                                x, z),
                         "z[3]");
}

static void a_download_returns_the_fault_once(void **state) {
    (void)state;
    if (!test_on_gpu())
        skip_because("on the CPU the call itself returns the fault");
    kiln_kernel *gather = MAP("const int *k, raw const int *x, int *z", "z[i] = x[k[i]]", );
    kiln_array *k = VECTOR(int, 5), *z = ZEROS(KILN_INT32, 1);
    int value;
    assert_ok(RUN(gather, k, k, z));
    assert_out_of_bounds(kiln_array_download(z, &value, sizeof value), "x[5]");
    assert_ok(kiln_array_download(z, &value, sizeof value));
}

static void the_flag_turns_the_checks_off(void **state) {
    (void)state;
    kiln_array *whole = ZEROS(KILN_INT32, 4);
    assert_ok(waited(CALL(MAP("const int *k, int *z", "z[k[i]] = 9", ),
                          WITH(.flags = KILN_CALL_UNCHECKED), VECTOR(int, 3), slice(whole, ":2"))));
    assert_values(whole, int, 0, 0, 0, 9);
}

static void a_float_is_no_subscript(void **state) {
    (void)state;
    kiln_kernel *kernel = MAP("const T *k, raw const int *x, int *z", "z[i] = x[k[i]]", );
    kiln_array *z = ZEROS(KILN_INT32, 1);
    assert_fails(RUN(kernel, VECTOR(float, 0.5F), VECTOR(int, 1), z), KILN_ERROR_COMPILE,
                 "must be an integer");
}

static void the_subscripts_of_a_pointer_are_checked(void **state) {
    (void)state;
    kiln_kernel *kernel = MAP("const int *k, const int *x, int *z", "z[i] = first(x) + x[k[i]]",
                              .preamble = "int first(const int *p) { return *p; }");
    kiln_array *x = VECTOR(int, 10, 20), *z = ZEROS(KILN_INT32, 2);
    assert_ok(FINISH(kernel, VECTOR(int, 1, 0), x, z));
    assert_values(z, int, 30, 20);
    assert_out_of_bounds(FINISH(kernel, VECTOR(int, 1, 2), x, z), "x[2]");
    kiln_kernel *moved = MAP("const int *x, int *z", "x += 2; z[i] = x[-1 - i]", );
    assert_ok(FINISH(moved, x, z));
    assert_values(z, int, 20, 10);
}

static void a_search_that_runs_off_its_array_ends(void **state) {
    (void)state;
    const char *const searches[] = {"int k = 0; while (x[k] != 7) k++; z[i] = k",
                                    "int k = -1; do k++; while (x[k] != 7); z[i] = k",
                                    "int k = 0; for (;; k++) if (x[k] == 7) break; z[i] = k"};
    for (size_t k = 0; k < COUNT(searches); k++) {
        kiln_kernel *kernel = MAP("const int *x, int *z", searches[k], );
        kiln_array *z = ZEROS(KILN_INT32, 1);
        assert_ok(FINISH(kernel, VECTOR(int, 1, 7), z));
        assert_values(z, int, 1);
        assert_out_of_bounds(FINISH(kernel, VECTOR(int, 1, 2), z), "x[2]");
    }
}

static void a_repeated_call_is_proven_again_for_new_scalars(void **state) {
    (void)state;
    kiln_kernel *shifted = MAP("int by, raw const int *x, int *z", "z[i] = x[i + by]", );
    kiln_array *x = ZEROS(KILN_INT32, 1001), *z = ZEROS(KILN_INT32, 1000);
    assert_ok(FINISH(shifted, 1, x, z));
    assert_ok(FINISH(shifted, 1, x, z));
    assert_out_of_bounds(FINISH(shifted, 500, x, z), "x[1001]", "i = 501");
}

static void a_local_that_changes_unseen_proves_nothing(void **state) {
    (void)state;
    static const char *const changes[] = {"int t = 0; (i < 99 ? s : t) = 31",
                                          "int t = 0, &p = i > 99 ? t : s; p = 31",
                                          "int t = 0; set(i > 99 ? t : (i < 99 ? s : t))",
                                          "(i + 1, s) += 30",
                                          "holder h{s}; h.held = 31",
                                          "reader r; r >> s",
                                          "[&]() -> int & { return s; }() = 31",
                                          "enum { MORE = 30 }",
                                          "using other::MORE"};
    const char *preamble = "void set(int &v) { v = 31; } struct holder { int &held; };"
                           "struct reader { void operator>>(int &v) { v = 31; } };"
                           "const int MORE = 0; namespace other { const int MORE = 30; }";
    kiln_array *x = COUNTING(KILN_INT32, 4), *z = ZEROS(KILN_INT32, 4);
    for (size_t k = 0; k < COUNT(changes); k++) {
        char text[256];
        snprintf(text, sizeof text, "int s = 1; %s; z[i] = x[(i + s + MORE) %% n] + y[s + MORE]",
                 changes[k]);
        kiln_kernel *kernel =
            MAP("const int *x, raw const int *y, int *z", text, .preamble = preamble);
        assert_out_of_bounds(FINISH(kernel, x, x, z), "y[31]");
        assert_values(z, int, 3, 0, 1, 2);
    }
}

static void the_shape_comes_from_the_arrays_that_i_subscripts(void **state) {
    (void)state;
    const char *changes = "if (i && x[i] != x[i-1]) atomicAdd(count, 1)";
    kiln_array *x = VECTOR(int, 0, 1, 0, 1, 0, 1), *count = ZEROS(KILN_INT32, 1), *z;
    assert_ok(RUN(MAP("int *count, int *x", changes, ), count, x));
    assert_values(count, int, 5);
    assert_ok(RUN(MAP("int *x, int *count", changes, ), x, count));
    assert_values(count, int, 10);
    kiln_kernel *filter = MAP("const int *h, const int *x, int *z",
                              "int s = 0;"
                              "for (int k = 0; k < h.size(); k++) if (i >= k) s += h[k] * x[i-k];"
                              "z[i] = s", );
    assert_ok(RUN(filter, VECTOR(int, 1, 2), VECTOR(int, 1, 2, 3, 4, 5), KILN_NEW(&z)));
    assert_values(keep_array(z), int, 1, 4, 7, 10, 13);
    kiln_kernel *through_local =
        MAP("raw int *t, raw int *k, int *z", "long at = n - 1 - i; z[i] = t[k[at]]", );
    assert_ok(RUN(through_local, VECTOR(int, 5, 6), VECTOR(int, 0, 1, 1), KILN_NEW(&z)));
    assert_values(keep_array(z), int, 6, 6, 5);
}

static void arrays_that_disagree_need_a_shape(void **state) {
    (void)state;
    kiln_kernel *kernel = MAP("raw int *x, int *z", "z[n - i] = x[i]", );
    kiln_array *x = VECTOR(int, 1, 2, 3), *z = ZEROS(KILN_INT32, 4);
    assert_refused(RUN(kernel, x, z), "(3,)", "(4,)", "give the call its shape");
    assert_ok(CALL(kernel, WITH(IN_SHAPE(3)), x, z));
    assert_values(z, int, 0, 3, 2, 1);
    assert_ok(CALL(MAP("raw int *x, raw int *z", "z[i + 1] = x[i]", ), WITH(OVER(0, 3, 1)), x, z));
    assert_values(z, int, 0, 1, 2, 3);
}

static void an_indexed_array_is_not_mistaken_for_a_broadcast_one(void **state) {
    (void)state;
    kiln_array *w = VECTOR(int, 1, 1), *x = ARRAY(int, KILN_SHAPE(2, 2), 1, 2, 3, 4);
    const char *map = "w[i] * (x[i] - x[0])";
    int total;
    assert_refused(
        RUN(REDUCTION("int *w, int *x", "int", map, "a + b", "0", ), w, x, KILN_HOST(&total)),
        "(2, 2)", "raw");
    assert_ok(
        RUN(REDUCTION("int *w, raw int *x", "int", map, "a + b", "0", ), w, x, KILN_HOST(&total)));
    assert_int_equal(total, 1);
}

static void a_scans_totals_are_checked_up_to_the_last_element(void **state) {
    (void)state;
    enum { LENGTH = 30000, GUARD = 8 };
    static const struct {
        const char *type, *post;
        int pitch, first;
    } cases[] = {{"int", "if (a != before) z[before] = 1", 1, 0},
                 {"unsigned", "if (a != before) z[a - 1] = 1", 1, 0},
                 {"long", "if (a != before) z[3 * a + 2] = 1", 3, 5},
                 {"int", "if (a != before) a += 7, z[a] = 1", 1, 8}};
    kiln_array *x = COUNTING(KILN_INT32, LENGTH);
    for (size_t c = 0; c < COUNT(cases); c++) {
        kiln_kernel *kernel = SCAN("const int *x", cases[c].type, "x[i] % 3 == 0", "a + b", "0",
                                   .outputs = "raw int *z", .post = cases[c].post);
        const int last = cases[c].first + cases[c].pitch * (LENGTH / 3 - 1);
        const int sizes[] = {last + 1, last, last / 2, 1};
        for (size_t s = 0; s < COUNT(sizes); s++) {
            kiln_array *whole = ZEROS(KILN_INT32, last + GUARD);
            kiln_status status =
                FINISH(kernel, x, strided(whole, KILN_SHAPE(sizes[s]), NUMBERS(1), 0));
            assert_int_equal(status, s ? KILN_ERROR_BOUNDS : KILN_OK);
            const int *z = on_host(whole);
            for (int k = 0; k < last + GUARD; k++)
                assert_int_equal(z[k], k < sizes[s] && k >= cases[c].first &&
                                           (k - cases[c].first) % cases[c].pitch == 0);
        }
    }
}

static void a_table_that_covers_every_key_needs_no_checks(void **state) {
    (void)state;
    kiln_kernel *lookup = MAP("const T *x, const int *table, int *z", "z[i] = table[x[i]]", );
    kiln_array *x = VECTOR(uint8_t, 0, 255), *z = ZEROS(KILN_INT32, 2);
    kiln_array *table = COUNTING(KILN_INT32, 256);
    assert_false(SOURCE_HAS("Checker", lookup, x, table, z));
    assert_ok(FINISH(lookup, x, table, z));
    assert_values(z, int, 0, 255);
    assert_out_of_bounds(FINISH(lookup, x, slice(table, ":255"), z), "table[255]");
    assert_out_of_bounds(FINISH(lookup, VECTOR(int8_t, 0, -1), table, z), "table[-1]");
    assert_out_of_bounds(FINISH(lookup, VECTOR(int, 0, INT32_MIN), table, z), "table[-2147483648]");
    assert_out_of_bounds(FINISH(lookup, VECTOR(uint32_t, 0, UINT32_MAX), table, z),
                         "table[4294967295]");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_neighbour_past_the_end_is_a_fault),
        cmocka_unit_test(the_lowest_i_is_reported),
        cmocka_unit_test(a_stray_store_touches_nothing),
        cmocka_unit_test(every_stage_is_checked),
        cmocka_unit_test(a_download_returns_the_fault_once),
        cmocka_unit_test(the_flag_turns_the_checks_off),
        cmocka_unit_test(a_float_is_no_subscript),
        cmocka_unit_test(the_subscripts_of_a_pointer_are_checked),
        cmocka_unit_test(a_search_that_runs_off_its_array_ends),
        cmocka_unit_test(a_repeated_call_is_proven_again_for_new_scalars),
        cmocka_unit_test(a_local_that_changes_unseen_proves_nothing),
        cmocka_unit_test(the_shape_comes_from_the_arrays_that_i_subscripts),
        cmocka_unit_test(arrays_that_disagree_need_a_shape),
        cmocka_unit_test(an_indexed_array_is_not_mistaken_for_a_broadcast_one),
        cmocka_unit_test(a_scans_totals_are_checked_up_to_the_last_element),
        cmocka_unit_test(a_table_that_covers_every_key_needs_no_checks),
    };
    return run_suite(tests, argc, argv);
}
