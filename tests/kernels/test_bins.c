/* Keyed reductions, held to a plain loop. */
#include "snapshot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BINS(count) WITH(KILN_BINS(count))
#define BY_KEY(type, map, reduce, neutral, ...)                                                    \
    REDUCTION("const K *g, const V *v", type, map, reduce, neutral, .key = "g[i]", __VA_ARGS__)

static uint64_t seed = 5;

/* Whole numbers from `least` on. `crowded` percent of them are the same. */
static kiln_array *random_numbers(kiln_dtype dtype, int64_t count, int64_t least, int64_t span,
                                  int crowded) {
    void *values = allocate(count, kiln_dtype_size(dtype));
    for (int64_t k = 0; k < count; k++)
        store_number(dtype, values, k,
                     least + (test_random_below(&seed, 100) < crowded
                                  ? span - 1
                                  : test_random_below(&seed, span)));
    kiln_array *array = test_array(dtype, KILN_SHAPE(count), values);
    free(values);
    return array;
}

/* A kernel, and the same fold in plain C. All its values are exact. */
typedef struct keyed_fold {
    kiln_kernel *kernel;
    int64_t neutral, (*add)(int64_t total, int64_t value);
} keyed_fold;

static int64_t add_one(int64_t total, int64_t value) {
    (void)value;
    return total + 1;
}

static int64_t add_value(int64_t total, int64_t value) {
    return total + value;
}

static int64_t add_if_positive(int64_t total, int64_t value) {
    return total + (value > 0 ? value : 0);
}

static int64_t keep_larger(int64_t total, int64_t value) {
    return total > value ? total : value;
}

static void check(const keyed_fold *fold, const kiln_array *g, const kiln_array *v, int64_t bins) {
    name_case(g, "%lld bins", (long long)bins);
    kiln_array *made;
    expect_case_ok(waited(CALL(fold->kernel, BINS(bins), g, v, KILN_NEW(&made))));
    expect_case_shape(made, KILN_SHAPE(bins));
    snapshot keys = snapshot_of(g), values = snapshot_of(v), got = snapshot_taking(made);
    int64_t *wanted = allocate(bins, sizeof *wanted);
    for (int64_t bin = 0; bin < bins; bin++)
        wanted[bin] = fold->neutral;
    for (int64_t i = 0; i < keys.count; i++) {
        int64_t *total = &wanted[(int64_t)value_at(&keys, i)];
        *total = fold->add(*total, (int64_t)value_at(&values, i));
    }
    for (int64_t bin = 0; bin < bins; bin++)
        expect_number("out", bin, (int64_t)value_at(&got, bin), wanted[bin]);
    free(wanted), free(keys.bytes), free(values.bytes), free(got.bytes);
}

static void check_sizes(keyed_fold fold, kiln_dtype dtype, int64_t span) {
    const int64_t bins[] = {1, 3, 256, 512, 513, 20000, 65536, 300001};
    const int64_t lengths[] = {0, 1, 33, 1023, 8191, 8192, 8193, 300007};
    for (size_t n = 0; n < COUNT(lengths); n++) {
        kiln_array *v = random_numbers(dtype, lengths[n], -span / 2, span, 0);
        for (size_t b = 0; b < COUNT(bins); b++)
            check(&fold,
                  random_numbers(KILN_INT32, lengths[n], 0, bins[b], (int)((n + b) % 2 * 90)), v,
                  bins[b]);
    }
}

static void elements_are_counted(void **state) {
    (void)state;
    check_sizes((keyed_fold){BY_KEY("int64_t", "1", "a + b", "0", ), 0, add_one}, KILN_INT32, 2);
}

static void wide_integers_carry(void **state) {
    (void)state;
    check_sizes((keyed_fold){BY_KEY("V", "v[i]", "a + b", "0", ), 0, add_value}, KILN_INT64,
                INT64_C(1) << 40);
}

static void floats_are_summed_where_asked(void **state) {
    (void)state;
    check_sizes(
        (keyed_fold){BY_KEY("V", "v[i]", "a + b", "0", .where = "v[i] > 0"), 0, add_if_positive},
        KILN_FLOAT32, 20);
}

static void an_empty_bin_is_neutral(void **state) {
    (void)state;
    check_sizes((keyed_fold){BY_KEY("V", "v[i]", "max(a, b)", "-30000", ), -30000, keep_larger},
                KILN_INT16, 50000);
}

static void any_strides_and_narrow_keys_will_do(void **state) {
    (void)state;
    const keyed_fold folds[] = {{BY_KEY("int", "v[i]", "a + b", "0", ), 0, add_value},
                                {BY_KEY("double", "v[i]", "a + b", "0", ), 0, add_value}};
    kiln_array *g = random_numbers(KILN_UINT8, 90000, 0, 200, 0),
               *v = random_numbers(KILN_INT8, 90000, -100, 200, 0);
    kiln_array *g2 = strided(g, KILN_SHAPE(300, 300), NUMBERS(300, 1), 0),
               *v2 = strided(v, KILN_SHAPE(300, 300), NUMBERS(300, 1), 0);
    for (size_t k = 0; k < COUNT(folds); k++) {
        check(&folds[k], slice(g, "3:"), slice(v, "3:"), 200);
        check(&folds[k], slice(g, "3:5"), slice(v, "3:5"), 200);
        check(&folds[k], slice(g, "::-3"), slice(v, "::3"), 200);
        check(&folds[k], transposed(g2), v2, 1000);
    }
}

static void check_structs(const char *preamble) {
    const keyed_fold fold = {BY_KEY("Sums", "of(v[i])", "join(a, b)", "Sums{}",
                                    .preamble = preamble, .outputs = "double *z",
                                    .post = "z[i] = a.part[0] + a.part[N - 1]"),
                             0, add_value};
    kiln_array *v = random_numbers(KILN_INT32, 20011, -100, 200, 0);
    for (int64_t bins = 2; bins <= 2000; bins *= 1000)
        check(&fold, random_numbers(KILN_INT32, 20011, 0, bins, 50), v, bins);
}

#define SUMS(count)                                                                                \
    "constexpr int N = " #count "; struct Sums { double part[N]; };"                               \
    "Sums of(int v) { Sums s = {}; s.part[v & 1 ? 0 : N - 1] = v; return s; }"                     \
    "Sums join(Sums a, Sums b) { for (int k = 0; k < N; k++) a.part[k] += b.part[k]; return a; }"

static void the_accumulator_may_be_a_struct(void **state) {
    (void)state;
    check_structs(SUMS(3));
    check_structs(SUMS(24));
}

static void float_sums_are_close_and_the_same_every_time(void **state) {
    (void)state;
    enum { LENGTH = 3000000 };
    kiln_kernel *sum = BY_KEY("float", "0.1f * v[i]", "a + b", "0", );
    kiln_array *v = random_numbers(KILN_FLOAT32, LENGTH, 1, 7, 90);
    snapshot values = snapshot_of(v);
    for (int64_t bins = 100; bins <= 1000000; bins *= 100) {
        kiln_array *g = random_numbers(KILN_INT32, LENGTH, 0, bins, 90),
                   *out = ZEROS(KILN_FLOAT32, bins);
        assert_ok(CALL(sum, BINS(bins), g, v, out));
        snapshot keys = snapshot_of(g), first = snapshot_of(out);
        double wanted = 0;
        for (int64_t i = 0; i < LENGTH; i++)
            wanted += value_at(&keys, i) == bins - 1 ? 0.1F * (float)value_at(&values, i) : 0;
        assert_true(fabs((double)value_at(&first, bins - 1) - wanted) < 2e-5 * wanted);
        for (int again = 0; again < 3; again++) {
            assert_ok(CALL(sum, BINS(bins), g, v, out));
            assert_memory_equal(on_host(out), first.bytes, (size_t)bins * sizeof(float));
        }
        free(keys.bytes), free(first.bytes);
    }
    free(values.bytes);
}

static void map_runs_once_and_post_sees_the_bin(void **state) {
    (void)state;
    kiln_kernel *kernel =
        REDUCTION("const int *g, int *runs", "float", "++runs[i]", "a + b", "0", .key = "g[i]",
                  .where = "g[i] >= 0", .outputs = "int *z", .post = "z[i] = 100 * n + 10 * i + a");
    kiln_array *runs = ZEROS(KILN_INT32, 5), *z = ZEROS(KILN_INT32, 3);
    assert_ok(CALL(kernel, BINS(3), VECTOR(int32_t, 2, -1, 0, 2, 2), runs, z));
    assert_memory_equal(on_host(runs), ((int32_t[]){1, 0, 1, 1, 1}), 5 * sizeof(int32_t));
    assert_memory_equal(on_host(z), ((int32_t[]){501, 510, 523}), 3 * sizeof(int32_t));
}

static void a_key_outside_the_bins_is_a_fault(void **state) {
    (void)state;
    kiln_kernel *kernels[] = {BY_KEY("int", "v[i]", "a + b", "0", ),
                              BY_KEY("float", "v[i]", "a + b", "0", )};
    const kiln_dtype dtypes[] = {KILN_INT32, KILN_FLOAT32};
    kiln_array *g = VECTOR(int64_t, 0, 1, INT64_C(1) << 32, -1), *v = ZEROS(KILN_INT32, 4);
    for (size_t k = 0; k < COUNT(kernels); k++) {
        for (int64_t bins = 2; bins <= 200000; bins *= 100000)
            assert_out_of_bounds(waited(CALL(kernels[k], BINS(bins), g, v, ZEROS(dtypes[k], bins))),
                                 "key 4294967296", "bins", "i = 2");
        assert_out_of_bounds(waited(CALL(kernels[k], BINS(0), g, v, ZEROS(dtypes[k], 0))), "key 0",
                             "the 0 bins", "i = 0");
    }
    kiln_kernel *looked_up = REDUCTION("const int64_t *g, const int *table", "int", "1", "a + b",
                                       "0", .key = "table[g[i]] - 1");
    assert_out_of_bounds(
        waited(CALL(looked_up, BINS(2), g, VECTOR(int32_t, 1, 2), ZEROS(KILN_INT32, 2))),
        "table[4294967296]");
}

static void bad_calls_are_refused(void **state) {
    (void)state;
    kiln_kernel *count = BY_KEY("int", "1", "a + b", "0", ), *kernel;
    kiln_array *g = VECTOR(int32_t, 0, 1), *out = VECTOR(int32_t, 7, 7);
    assert_refused(RUN(count, g, g, out), "number of bins");
    assert_refused(CALL(count, BINS(-1), g, g, out), "bins is -1");
    assert_refused(CALL(count, BINS(INT64_C(1) << 31), g, g, out), "2147483647");
    assert_refused(CALL(count, WITH(KILN_BINS(2), IN_SHAPE(INT64_C(1) << 60, 2)), g, g, out),
                   "too large", "2^48");
    assert_refused(CALL(count, BINS(3), g, g, out), "out", "(3,)");
    assert_refused(CALL(count, WITH(KILN_BINS(2), ALONG(0)), g, g, out), "keyed", "axes");
    assert_refused(CALL(REDUCTION("const int *g", "int", "1", "a + b", "0", ), BINS(2), g, out),
                   "no bins");
    assert_fails(CALL(count, BINS(2), cast(g, KILN_FLOAT32), g, out), KILN_ERROR_COMPILE,
                 "must be an integer");
    assert_memory_equal(on_host(out), ((int32_t[]){7, 7}), 2 * sizeof(int32_t));
    assert_refused(kiln_reduction("int *g", "int", "1", "a + b", "0",
                                  OPTIONS(.key = "g[i]", .each = "g[i] = a"), &kernel),
                   "`each`");
    assert_refused(kiln_scan("int *g", "int", "1", "a + b", "0", OPTIONS(.key = "g[i]"), &kernel),
                   "`key`");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elements_are_counted),
        cmocka_unit_test(wide_integers_carry),
        cmocka_unit_test(floats_are_summed_where_asked),
        cmocka_unit_test(an_empty_bin_is_neutral),
        cmocka_unit_test(any_strides_and_narrow_keys_will_do),
        cmocka_unit_test(the_accumulator_may_be_a_struct),
        cmocka_unit_test(float_sums_are_close_and_the_same_every_time),
        cmocka_unit_test(map_runs_once_and_post_sees_the_bin),
        cmocka_unit_test(a_key_outside_the_bins_is_a_fault),
        cmocka_unit_test(bad_calls_are_refused),
    };
    return run_suite(tests, argc, argv);
}
