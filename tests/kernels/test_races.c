/* Elements that meet in an array. */
#include "kernels.h"

#include <stdio.h>

enum { MANY = 300000 };

static void updates_of_one_place_add_up(void **state) {
    (void)state;
    kiln_array *total = ZEROS(KILN_FLOAT32, 1);
    assert_ok(RUN(MAP("const float *x, float *total", "total[0] += x[i] + 1", ),
                  ZEROS(KILN_FLOAT32, 3000000), total));
    assert_values(total, float, 3000000);
}

static void every_spelling_of_a_count_gives_the_loops_answer(void **state) {
    (void)state;
    const char *const counts[] = {"h[x[i] % 3]++",
                                  "++h[x[i] % 3]",
                                  "h[x[i] % 3] -= -1",
                                  "if (i < 0) return; else(h[x[i] % 3]) += 1",
                                  "BUMP(h, x[i] % 3)",
                                  "BIN(x[i]) += 1",
                                  "(void)(h + 1); h[x[i] % 3] += 1",
                                  "int k = x[i] % 3; h[k] = h[k] + 1",
                                  "int k = x[i] % 3, c = 0; h[k] = h[k] + 1, c++",
                                  "int k = x[i] % 3; k < 3 ? h[k] = h[k] + 1 : 0",
                                  "int k = x[i] % 3, v = h[k] = h[k] + 1; (void)v",
                                  "for (int k = x[i] % 3, c = 0; !c++; h[k] = h[k] + 1) {}",
                                  "auto f = [](int v) { return ++v; }; h[i % 3] = f(h[i % 3])",
                                  "auto f = [](int &v) { return ++v; }; h[i % 3] = f(h[i % 3])",
                                  "#if 1\n h[x[i] % 3] += 1\n#endif"};
    kiln_array *x = COUNTING(KILN_INT32, MANY);
    for (size_t k = 0; k < COUNT(counts); k++) {
        kiln_array *h = ZEROS(KILN_INT32, 3);
        assert_ok(
            RUN(MAP("const int *x, int *h", counts[k],
                    .preamble =
                        "#define BUMP(a, k) do { (a)[k]++; } while (0)\n#define BIN(v) h[(v) % 3]"),
                x, h));
        assert_values(h, int, MANY / 3, MANY / 3, MANY / 3);
    }
}

static void updates_of_every_type_add_up(void **state) {
    (void)state;
    const kiln_dtype dtypes[] = {KILN_UINT8,   KILN_INT16,    KILN_INT64,
                                 KILN_FLOAT16, KILN_BFLOAT16, KILN_FLOAT64};
    kiln_kernel *kernel =
        MAP("const int *x, raw T *h", "if (x[i] % 1000 == 0) h[x[i] / 1000 % 3] += 1", );
    kiln_array *x = COUNTING(KILN_INT32, MANY);
    for (size_t k = 0; k < COUNT(dtypes); k++) {
        kiln_array *h = ZEROS(dtypes[k], 3);
        assert_ok(RUN(kernel, x, h));
        assert_values(cast(h, KILN_INT32), int, 100, 100, 100);
    }
}

static void wide_elements_and_members_are_updated_whole(void **state) {
    (void)state;
    kiln_array *x = COUNTING(KILN_INT32, 40001), *z = parsed(KILN_COMPLEX128, "[1, 0, 0]");
    assert_ok(RUN(MAP("const int *x, complex128 *z",
                      "if (x[i] % 10 == 0) z[0] *= complex128(0, 1); z[1] += complex128(1, 2); "
                      "z[2].y += 1", ),
                  x, z));
    const double wanted[] = {0, 1, 40001, 80002, 0, 40001}, *found = on_host(z);
    for (size_t k = 0; k < COUNT(wanted); k++)
        assert_true(found[k] == wanted[k]);
}

static void an_element_rebuilt_from_its_members_is_an_update(void **state) {
    (void)state;
    kiln_array *z = ZEROS(KILN_COMPLEX64, 1);
    assert_ok(RUN(MAP("const int *k, complex64 *z",
                      "z[k[i]] = complex64(z[k[i]].x + 1, z[k[i]].imag() + 2)", ),
                  ZEROS(KILN_INT32, MANY), z));
    const float *parts = on_host(z);
    assert_true(parts[0] == MANY && parts[1] == 2 * MANY);
}

/* No instruction swaps one of these, and a GPU must still get through so many in good time. */
static void many_may_update_one_wide_element(void **state) {
    (void)state;
    kiln_array *z = ZEROS(KILN_COMPLEX128, 1);
    assert_ok(RUN(MAP("const int *k, complex128 *z", "z[k[i]] = z[k[i]] + complex128(1, 2)", ),
                  ZEROS(KILN_INT32, MANY), z));
    const double *parts = on_host(z);
    assert_true(parts[0] == MANY && parts[1] == 2 * MANY);
}

static void a_pointer_and_after_loop_update_atomically(void **state) {
    (void)state;
    kiln_array *x = ZEROS(KILN_INT32, MANY), *total = ZEROS(KILN_INT32, 1);
    assert_ok(RUN(MAP("const int *x, int *total", "*total += x[i] + 1", ), x, total));
    assert_ok(RUN(MAP("const int *x, int *total", "s += x[i] + 1", .loop_prep = "int s = 0",
                      .after_loop = "total[0] += s"),
                  x, total));
    assert_values(total, int, 2 * MANY);
}

static void a_counter_hands_out_each_place_once(void **state) {
    (void)state;
    kiln_array *count = ZEROS(KILN_INT32, 1), *kept = ZEROS(KILN_INT32, MANY);
    assert_ok(FINISH(MAP("const int *x, int *count, int *kept", "kept[count[0]++] = x[i] + 1", ),
                     COUNTING(KILN_INT32, MANY), count, kept));
    const int *values = on_host(kept);
    int64_t sum = 0;
    for (int k = 0; k < MANY; k++)
        sum += values[k];
    assert_int_equal(sum, (int64_t)MANY * (MANY + 1) / 2);
}

static void a_running_maximum_is_the_maximum(void **state) {
    (void)state;
    const char *const forms[] = {"m[x[i] & 1] = max(m[x[i] & 1], v)",
                                 "if (v > m[x[i] & 1]) m[x[i] & 1] = v",
                                 "int k = x[i] & 1; if (m[k] < v) { m[k] = v; }"};
    const kiln_dtype dtypes[] = {KILN_FLOAT64, KILN_FLOAT16};
    kiln_array *x = COUNTING(KILN_INT32, MANY);
    for (size_t k = 0; k < COUNT(forms) * COUNT(dtypes); k++) {
        char operation[128];
        snprintf(operation, sizeof operation, "T v = x[i] == 70001 ? 2000 : x[i] %% 1999; %s",
                 forms[k / 2]);
        kiln_array *m = ZEROS(dtypes[k % 2], 2);
        assert_ok(RUN(MAP("const int *x, T *m", operation, ), x, m));
        assert_values(cast(m, KILN_INT32), int, 1998, 2000);
    }
}

static const char *const with_side_effects[] = {
    "int c = 0; z[k[i]] = z[k[i]] + ++c",
    "int c = 0; z[k[i]] = z[k[i]] + by_pointer(&c)",
    "int c[1] = {0}; z[k[i]] = z[k[i]] + by_pointer(c)",
    "int c = 0; z[k[i]] = z[k[i]] + by_reference(c)",
    "counter c; z[k[i]] = z[k[i]] + c.next()",
    "int c = 0; auto next = [&] { return ++c; }; z[k[i]] = z[k[i]] + next()",
    "int c = 0; if (z[k[i]] + c++ >= 0) z[k[i]] = z[k[i]] + c",
    "int c = 0; (void)(z[k[i]] = z[k[i]] + ++c)"};

static kiln_kernel *side_effect_kernel(size_t which) {
    return MAP("const int *k, int *z", with_side_effects[which],
               .preamble = "int by_pointer(int *c) { return ++*c; }\n"
                           "int by_reference(int &c) { return ++c; }\n"
                           "struct counter { int c = 0; int next() { return ++c; } };");
}

/* Whether two elements come at the same moment is a matter of timing. */
static void an_update_with_a_side_effect_is_right_or_a_fault(void **state) {
    (void)state;
    kiln_array *k = ZEROS(KILN_INT32, 10 * MANY);
    for (size_t which = 0; which < COUNT(with_side_effects); which++) {
        kiln_array *z = ZEROS(KILN_INT32, 1);
        kiln_status status = FINISH(side_effect_kernel(which), k, z);
        if (status == KILN_OK)
            assert_values(z, int, 10 * MANY);
        else
            assert_refused(status, "one place in z", "side effect");
    }
}

static void an_update_with_a_side_effect_runs_where_none_meet(void **state) {
    (void)state;
    kiln_array *k = COUNTING(KILN_INT32, MANY);
    for (size_t which = 0; which < COUNT(with_side_effects); which++) {
        kiln_array *z = COUNTING(KILN_INT32, MANY);
        assert_ok(FINISH(side_effect_kernel(which), k, z));
        const int *values = on_host(z);
        for (int at = 0; at < MANY; at++)
            assert_int_equal(values[at], at + 1);
    }
    /* These share locks, and one that is taken is no collision. */
    kiln_array *wide = ZEROS(KILN_COMPLEX128, MANY);
    assert_ok(FINISH(MAP("const int *k, complex128 *z", "double c = 0; z[k[i]] = z[k[i]] + ++c", ),
                     k, wide));
    const double *parts = on_host(wide);
    for (int at = 0; at < 2 * MANY; at++)
        assert_true(parts[at] == !(at % 2));
}

static void updates_that_cannot_meet_stay_plain(void **state) {
    (void)state;
    const char *const apart[] = {
        "z[2*i] += x[i]",
        "z[2*i] += x[i]; z[2*i + 1] -= x[i]",
        "for (int k = 0; k < w; k++) z[i*w + k] += x[i]",
        "for (int k = 0; k < w; k++) z[k*n + i] += x[i]",
        "for (int k = 1; k < w; k++) z(i, k) += z(i, k - 1) * x[i]",
        "int k; for (k = w - 1; k > 0; k--) z[i*w + k] = z[i*w + k - 1] + x[i]"};
    kiln_array *x = ZEROS(KILN_INT32, 100), *z = ZEROS(KILN_INT32, 100, 3);
    for (size_t k = 0; k < COUNT(apart); k++) {
        kiln_kernel *kernel = MAP("int w, const int *x, int *z", apart[k], );
        assert_true(SOURCE_HAS(apart[k], kernel, 3, x, z));
    }
    const char *overlapping = "for (int k = 0; k <= w; k++) z[i*w + k] += x[i]";
    assert_false(
        SOURCE_HAS(overlapping, MAP("int w, const int *x, int *z", overlapping, ), 3, x, z));
}

static void reads_see_the_array_from_before_the_call(void **state) {
    (void)state;
    kiln_kernel *reverse = MAP("T *z", "z[i] = z[n-1-i]", );
    kiln_array *z = VECTOR(int, 1, 2, 3, 4);
    assert_ok(RUN(reverse, z));
    assert_values(z, int, 4, 3, 2, 1);
    assert_ok(RUN(reverse, slice(z, "::2")));
    assert_values(z, int, 2, 3, 4, 1);
    kiln_array *halves = parsed(KILN_FLOAT16, "[1, 2, 3]");
    assert_ok(RUN(reverse, halves));
    assert_values(cast(halves, KILN_INT32), int, 3, 2, 1);
    kiln_array *square = COUNTING(KILN_INT32, 2, 2);
    assert_ok(RUN(MAP("int *z", "z(coord(0), coord(1)) = z(coord(1), coord(0))", ), square));
    assert_values(square, int, 0, 2, 1, 3);
}

static void an_element_sees_its_own_writes_and_no_others(void **state) {
    (void)state;
    kiln_array *z = VECTOR(int, 1, 2, 3, 4);
    assert_ok(RUN(
        MAP("int *z", "z[i] *= 10; for (int k = 0; k < 2; k++) z[i] += z[(i + 3 * k) % n]", ), z));
    assert_values(z, int, 24, 41, 62, 83);
    kiln_array *rows = VECTOR(int, 1, 1, 1, 1, 1);
    assert_ok(CALL(MAP("const int *starts, int *z",
                       "for (int k = starts[i] + 1; k < starts[i + 1]; k++) z[k] += z[k - 1]", ),
                   WITH(IN_SHAPE(2)), VECTOR(int, 0, 3, 5), rows));
    assert_values(rows, int, 1, 2, 3, 1, 2);
}

static void a_write_through_a_reference_is_not_lost_in_the_snapshot(void **state) {
    (void)state;
    kiln_array *z = VECTOR(int, 1, 2, 3, 4);
    assert_ok(CALL(MAP("int *z", "int t = z[i]; z[i] = z[3 - i]; set(z[3 - i], t)",
                       .preamble = "void set(int &to, int v) { to = v; }"),
                   WITH(IN_SHAPE(2)), z));
    assert_values(z, int, 4, 3, 2, 1);
}

static void a_macro_that_cannot_be_edited_is_refused(void **state) {
    (void)state;
    kiln_kernel *kernel = MAP(
        "const int *x, int *h", "COUNT(x[i])",
        .preamble = "#ifdef UP\n#define COUNT(k) h[k]++\n#else\n#define COUNT(k) h[k]--\n#endif");
    assert_refused(RUN(kernel, VECTOR(int, 0), ZEROS(KILN_INT32, 1)), "meet in h", "macro");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(updates_of_one_place_add_up),
        cmocka_unit_test(every_spelling_of_a_count_gives_the_loops_answer),
        cmocka_unit_test(updates_of_every_type_add_up),
        cmocka_unit_test(wide_elements_and_members_are_updated_whole),
        cmocka_unit_test(an_element_rebuilt_from_its_members_is_an_update),
        cmocka_unit_test(a_pointer_and_after_loop_update_atomically),
        cmocka_unit_test(a_counter_hands_out_each_place_once),
        cmocka_unit_test(a_running_maximum_is_the_maximum),
        cmocka_unit_test(an_update_with_a_side_effect_is_right_or_a_fault),
        cmocka_unit_test(an_update_with_a_side_effect_runs_where_none_meet),
        cmocka_unit_test(updates_that_cannot_meet_stay_plain),
        cmocka_unit_test(reads_see_the_array_from_before_the_call),
        cmocka_unit_test(an_element_sees_its_own_writes_and_no_others),
        cmocka_unit_test(a_write_through_a_reference_is_not_lost_in_the_snapshot),
        cmocka_unit_test(a_macro_that_cannot_be_edited_is_refused),
        cmocka_unit_test(many_may_update_one_wide_element),
    };
    return run_suite(tests, argc, argv);
}
