/* What NVRTC makes of each kernel shape. It needs no GPU. */
#include "kernels.h"

#include <stdlib.h>
#include <string.h>

enum { SIDE = 1024, SIZE = SIDE * SIDE };

static kiln_queue *architecture(size_t index) {
    kiln_queue **queues;
    size_t count = test_architectures(&queues);
    if (!count)
        skip_because("there is no NVRTC");
    return index < count ? queues[index] : NULL;
}

/* Valid until the next call. */
static const kiln_code *compiled(kiln_queue *queue, const kiln_kernel *kernel,
                                 const kiln_call *call, size_t count, const kiln_arg *args) {
    static kiln_code *code;
    kiln_code_free(code);
    assert_ok(kiln_inspect(queue, kernel, call, count, args, KILN_DETAIL_COMPILED, &code));
    return code;
}

/* `shape` is code that only the wanted template has. */
static void check_shape(const char *shape, const kiln_kernel *kernel, const kiln_call *call,
                        size_t count, const kiln_arg *args) {
    for (size_t k = 0; architecture(k); k++) {
        const kiln_code *code = compiled(architecture(k), kernel, call, count, args);
        if (!strstr(code->source, shape) || code->spill_bytes || code->stack_bytes)
            fail_msg("%s on %s: %s, with %d bytes spilt and %d of stack", shape,
                     kiln_queue_device(architecture(k)),
                     strstr(code->source, shape) ? "chosen" : "not chosen", code->spill_bytes,
                     code->stack_bytes);
        assert_in_range(code->registers, 1, 128);
    }
}

static void elementwise_shapes_compile(void **state) {
    (void)state;
    kiln_kernel *add = MAP("const T *x, T *z", "z[i] += x[i]", );
    kiln_array *x = ZEROS(KILN_FLOAT32, SIDE, SIDE);
    kiln_array *z = ZEROS(KILN_FLOAT32, SIDE, SIDE);
    kiln_array *bytes = ZEROS(KILN_UINT8, SIZE);
    check_shape("edge.operation", add, NULL, KILN_ARGS(slice(x, "0"), z));
    check_shape("edge.operation", add, WITH(OVER(9, 1, -2)), KILN_ARGS(slice(x, "::-1"), z));
    check_shape("edge.operation", add, NULL,
                KILN_ARGS(slice(bytes, "1:9001"), slice(bytes, "-9000:")));
    check_shape("struct Tiles", add, NULL, KILN_ARGS(transposed(x), z));
    static const int64_t sides[] = {SIDE, 101, SIDE + 1};
    for (size_t k = 0; k < COUNT(sides); k++)
        check_shape(sides[k] > SIDE ? "int skew" : "struct Tiles", add, NULL,
                    KILN_ARGS(transposed(ZEROS(KILN_UINT8, sides[k], sides[k])),
                              ZEROS(KILN_UINT8, sides[k], sides[k])));
    check_shape("kiln_worker",
                MAP("const T *x, T *z", "sum += x[i]", .loop_prep = "T sum = 0",
                    .after_loop = "atomicAdd(&z[0], sum)"),
                NULL, KILN_ARGS(x, z));
}

static void reduction_shapes_compile(void **state) {
    (void)state;
    kiln_kernel *sum = REDUCTION("const T *x", "T", "x[i]", "a + b", "0", );
    kiln_arg x = KILN_SPAN((float *)NULL, SIZE);
    kiln_array *z;
    check_shape("kl_divisor splits", sum, NULL, KILN_ARGS(x, KILN_NEW(&z)));
    check_shape("team_shift", sum, WITH(IN_SHAPE(SIZE / 4, 4), ALONG(1)),
                KILN_ARGS(x, KILN_NEW(&z)));
    check_shape(
        "along<LANES>",
        REDUCTION("float *p, float *c", "float", "abs(p[i] - c[i])", "min(a, b)", "INFINITY", ),
        WITH(IN_SHAPE(SIZE, 64), ALONG(1)),
        KILN_ARGS(ZEROS(KILN_FLOAT32, SIZE, 1), ZEROS(KILN_FLOAT32, 64), KILN_NEW(&z)));
    check_shape(
        "along<LANES>", REDUCTION("T *m, T *v", "T", "m[i] * v[i]", "a + b", "0", ), WITH(ALONG(1)),
        KILN_ARGS(ZEROS(KILN_FLOAT32, 4L * SIDE, SIDE), ZEROS(KILN_FLOAT32, SIDE), KILN_NEW(&z)));
    check_shape("fold_down", sum, WITH(IN_SHAPE(SIDE, SIDE), ALONG(0)), KILN_ARGS(x, KILN_NEW(&z)));
}

static void resident_rows_compile(void **state) {
    (void)state;
    kiln_kernel *norm = REDUCTION("const T *x", "T", "x[i] * x[i]", "a + b", "0",
                                  .each = "out[i] = x[i] * rsqrt(a)");
    const struct {
        int64_t width;
        const char *shape;
    } rows[] = {
        {10, "STEP = 4"}, {1001, "STEP = 32"}, {4096, "BLOCKS = 1"}, {SIZE, "kl_divisor splits"}};
    for (size_t k = 0; k < COUNT(rows); k++) {
        kiln_arg x = KILN_SPAN((float *)NULL, SIDE * rows[k].width);
        check_shape(rows[k].shape, norm, WITH(IN_SHAPE(SIDE, rows[k].width), ALONG(1)),
                    KILN_ARGS(x, x));
    }
}

static void only_a_gpu_with_clusters_holds_a_long_row(void **state) {
    (void)state;
    kiln_kernel *norm =
        REDUCTION("const T *x", "T", "x[i]", "a + b", "0", .each = "out[i] = x[i] / a");
    kiln_arg x = KILN_SPAN((float *)NULL, SIZE);
    for (size_t k = 0; architecture(k); k++) {
        const kiln_code *code =
            compiled(architecture(k), norm, WITH(IN_SHAPE(8, SIZE / 8), ALONG(1)), KILN_ARGS(x, x));
        bool has_clusters =
            strtol(kiln_queue_device(architecture(k)) + strlen("sm_"), NULL, 10) >= 90;
        assert_int_equal(strstr(code->source, "__cluster_dims__") != NULL, has_clusters);
        assert_int_equal(code->next == NULL, has_clusters);
    }
}

static void scan_shapes_compile(void **state) {
    (void)state;
    kiln_kernel *cumsum = SCAN("const T *x", "T", "x[i]", "a + b", "0", );
    kiln_arg x = KILN_SPAN((float *)NULL, SIZE);
    check_shape("scan_stretches", cumsum, NULL, KILN_ARGS(x, x));
    check_shape("scan_stretches", cumsum, WITH(IN_SHAPE(SIDE, SIDE), ALONG(1)), KILN_ARGS(x, x));
    check_shape("scan_stretches", cumsum, WITH(IN_SHAPE(SIZE / 4, 4), ALONG(0)), KILN_ARGS(x, x));
    kiln_arg most = KILN_SPAN((float *)NULL, 64L * SIZE);
    check_shape("scan_stretches",
                SCAN("T *x, T *u, T *v, T *w", "T", "x[i]", "a + b", "0", .outputs = "T &z",
                     .post = "z = a * u[i] + v[i] * w[i]"),
                NULL, KILN_ARGS(most, most, most, most, most));
    check_shape(
        "has a head start", cumsum, WITH(IN_SHAPE(SIDE, 2501), ALONG(0)),
        KILN_ARGS(KILN_SPAN((float *)NULL, SIDE * 2501L), KILN_SPAN((float *)NULL, SIDE * 2501L)));
    check_shape("scan_down", cumsum, WITH(IN_SHAPE(64, SIZE / 64), ALONG(0)), KILN_ARGS(x, x));
}

static void keyed_reduction_shapes_compile(void **state) {
    (void)state;
    kiln_kernel *sum =
        REDUCTION("const int *g, const T *x", "T", "x[i]", "a + b", "0", .key = "g[i]");
    kiln_arg g = KILN_SPAN((int *)NULL, SIZE), x = KILN_SPAN((float *)NULL, SIZE);
    kiln_array *z;
    check_shape("bins, copies;", sum, WITH(KILN_BINS(256)), KILN_ARGS(g, g, KILN_NEW(&z)));
    check_shape("bins, splits, team;", sum, WITH(KILN_BINS(256)), KILN_ARGS(g, x, KILN_NEW(&z)));
    check_shape("band, bands", sum, WITH(KILN_BINS(SIZE)), KILN_ARGS(g, x, KILN_NEW(&z)));
}

static void a_select_compiles(void **state) {
    (void)state;
    kiln_kernel *positive;
    assert_ok(kiln_select("const T *x", "x[i] > 0", NULL, &positive));
    check_shape("count, skew, tiles", keep_kernel(positive), NULL,
                KILN_ARGS(KILN_SPAN((float *)NULL, SIZE), KILN_SPAN((int64_t *)NULL, SIZE),
                          KILN_SPAN((int64_t *)NULL, 1)));
}

/* A sort may spill, so this checks only which one is chosen. */
static void sort_shapes_compile(void **state) {
    (void)state;
    kiln_kernel *sort;
    kiln_array *z;
    assert_ok(kiln_sort("const T *x", "T", "x[i]", NULL, &sort));
    keep_kernel(sort);
    const struct {
        const kiln_call *call;
        const char *shape;
    } sorts[] = {{WITH(KILN_LIMIT(10)), "limit, capacity"},
                 {WITH(IN_SHAPE(SIDE, SIDE), ALONG(1)), "rows, tile_rows"},
                 {NULL, "portions, second_keys"}};
    for (size_t s = 0; s < COUNT(sorts); s++)
        for (size_t k = 0; architecture(k); k++) {
            const kiln_code *code =
                compiled(architecture(k), sort, sorts[s].call,
                         KILN_ARGS(KILN_SPAN((float *)NULL, SIZE), KILN_NEW(&z)));
            assert_non_null(strstr(code->source, sorts[s].shape));
        }
}

/* Whether a line of the PTX has `instruction` on 16 bytes. */
static bool has_wide(const char *ptx, const char *instruction) {
    for (const char *at = ptx; (at = strstr(at, instruction)); at++) {
        size_t length = strcspn(at, " \t");
        const char *const forms[] = {".v4.f32", ".v4.u32", ".v4.b32", ".v2.u64", ".v2.b64"};
        for (size_t k = 0; k < COUNT(forms); k++)
            if (memmem(at, length, forms[k], strlen(forms[k])))
                return true;
    }
    return false;
}

static void a_dense_kernel_moves_sixteen_bytes_at_a_time(void **state) {
    (void)state;
    kiln_kernel *axpy = MAP("float a, float *x, float *y, float *z", "z[i] = a*x[i] + y[i]", );
    kiln_arg some = KILN_SPAN((float *)NULL, SIZE);
    for (size_t k = 0; architecture(k); k++) {
        const char *ptx =
            compiled(architecture(k), axpy, NULL, KILN_ARGS(2, some, some, some))->ptx;
        assert_true(has_wide(ptx, "ld.global"));
        assert_true(has_wide(ptx, "st.global"));
        assert_null(strstr(ptx, ".local"));
        assert_null(strstr(ptx, "ld.global.nc"));
    }
}

#define FOUR_NEIGHBOURS "u.wrap(-1, 0) + u.clamp(1, 0) + u.near(0, -1, 0) + u.wrap(0, 1)"

static void stencils_stay_in_registers(void **state) {
    (void)state;
    kiln_arg u = KILN_SPAN((float *)NULL, SIZE), odd = KILN_SPAN((float *)NULL, 1001 * 1001);
    const kiln_call *square = WITH(IN_SHAPE(SIDE, SIDE));
    kiln_kernel *step = MAP("const T *u, T *z", "z[i] = " FOUR_NEIGHBOURS, );
    check_shape("true, 4, 1>;", step, square, KILN_ARGS(u, u));
    check_shape("struct Band", step, WITH(IN_SHAPE(1001, 1001)), KILN_ARGS(odd, odd));
    check_shape("Middle map_middle",
                MAP("const T *u, T *z", "z[i] = u.wrap(0, -1) + u.wrap(0, 1)", ),
                WITH(IN_SHAPE(1001, 1001)), KILN_ARGS(odd, odd));
    check_shape("true, 4, 1>;",
                REDUCTION("const T *u, T &z", "T", "abs((z = " FOUR_NEIGHBOURS ") - u[i])",
                          "max(a, b)", "0", ),
                square, KILN_ARGS(u, u, KILN_SPAN((float *)NULL, 1)));
    check_shape("edge.operation",
                MAP("raw const T *u, T *z",
                    "int r = coord(0) * 0.3f, c = coord(1) * 0.3f; z[i] = 0; "
                    "for (int k = 0; k < 2; k++) z[i] += u(r + k, c + k)", ),
                square, KILN_ARGS(ZEROS(KILN_FLOAT32, SIDE, SIDE), u));
    check_shape("KILN_UNROLLED for",
                MAP("const T *u, T *z",
                    "z[i] = 0; for (int r = -2; r <= 2; r++) "
                    "for (int c = -2; c <= 2; c++) z[i] += u.clamp(r, c)", ),
                square, KILN_ARGS(u, u));
}

static void stencils_and_gathered_rows_move_sixteen_bytes_at_a_time(void **state) {
    (void)state;
    static const char *const texts[] = {"roll(u, 1, 0) + roll(u, -1, 1)", "pad(u, 1)[2:, :-2]",
                                        "u[k]"};
    kiln_array *u = ZEROS(KILN_FLOAT16, 64, 64), *k = ZEROS(KILN_INT64, 100), *z;
    for (size_t t = 0; t < COUNT(texts); t++) {
        kiln_kernel *kernel;
        assert_ok(kiln_expression("u, k", texts[t], NULL, &kernel));
        keep_kernel(kernel);
        for (size_t a = 0; architecture(a); a++) {
            const kiln_code *code =
                compiled(architecture(a), kernel, NULL, KILN_ARGS(u, k, KILN_NEW(&z)));
            assert_true(has_wide(code->ptx, "ld.global"));
            assert_true(has_wide(code->ptx, "st.global"));
            /* NVRTC 12.0 spills one register where it also calls the report of a fault. */
            assert_in_range(code->spill_bytes, 0, strstr(code->ptx, "report_fault") ? 8 : 0);
        }
    }
}

static void a_kernel_that_may_load_early_does_not_overlap_the_last(void **state) {
    (void)state;
    kiln_arg some = KILN_SPAN((float *)NULL, SIZE);
    kiln_kernel *plain =
        MAP("raw const float *s, float *z", "z[i] *= by", .loop_prep = "float by = s[0]");
    kiln_kernel *cached =
        MAP("const float *s, float *z", "z[i] *= by", .loop_prep = "float by = __ldg(s)");
    if (strcmp(kiln_queue_device(architecture(1)), "sm_90") != 0)
        skip_because("launches overlap only from sm_90 on");
    assert_non_null(strstr(compiled(architecture(1), plain, NULL, KILN_ARGS(some, some))->ptx,
                           "griddepcontrol.wait"));
    assert_null(strstr(compiled(architecture(1), cached, NULL, KILN_ARGS(some, some))->ptx,
                       "griddepcontrol"));
}

static void a_sound_operator_leaves_no_test_in_the_code(void **state) {
    (void)state;
    kiln_arg x = KILN_SPAN((float *)NULL, SIZE), total = KILN_SPAN((float *)NULL, 1);
    kiln_kernel *sum = REDUCTION("const T *x", "T", "x[i]", "a + b", "0", );
    assert_null(strstr(compiled(architecture(1), sum, NULL, KILN_ARGS(x, total))->ptx, "call.uni"));
}

static void a_function_that_can_end_without_its_return_is_refused(void **state) {
    (void)state;
    static const char *const preambles[] = {"int f(int v) { v * 2; }",
                                            "int f(int v) { if (v > 0) return 1; }"};
    char *report;
    assert_ok(kiln_devices(&report));
    const char *minor = strstr(report, "NVRTC: 12.");
    bool is_silent = minor && strtol(minor + strlen("NVRTC: 12."), NULL, 10) < 4;
    kiln_text_free(report);
    if (is_silent)
        skip_because("this NVRTC is too old to notice a missing return");
    kiln_arg z = KILN_SPAN((int *)NULL, 1);
    for (size_t k = 0; k < COUNT(preambles); k++)
        assert_fails(kiln_prepare(architecture(0),
                                  MAP("int &z", "z = f(z)", .preamble = preambles[k]), NULL,
                                  KILN_ARGS(z)),
                     KILN_ERROR_COMPILE, "missing return");
    kiln_kernel *every_case =
        MAP("int &z", "z = f(z > 0)",
            .preamble = "int f(int v) { switch (v) { case 0: return 5; case 1: return 7; } }");
    assert_ok(kiln_prepare(architecture(0), every_case, NULL, KILN_ARGS(z)));
}

static void every_scan_stores_sixteen_bytes_at_a_time(void **state) {
    (void)state;
    kiln_kernel *cumsum = SCAN("const T *x", "T", "x[i]", "a + b", "0", );
    kiln_kernel *checked = SCAN("const int *x", "int", "x[i]", "a + b", "0",
                                .outputs = "int *z, int *marks", .post = "z[i] = a; marks[a] = 1");
    kiln_arg x = KILN_SPAN((int *)NULL, SIZE);
    const kiln_call *calls[] = {NULL, WITH(IN_SHAPE(SIDE, SIDE), ALONG(1)),
                                WITH(IN_SHAPE(SIZE / 32, 32), ALONG(0)),
                                WITH(IN_SHAPE(64, SIZE / 64), ALONG(0))};
    for (size_t k = 0; k < COUNT(calls); k++) {
        assert_true(has_wide(compiled(architecture(1), cumsum, calls[k], KILN_ARGS(x, x))->ptx,
                             "st.global"));
        assert_true(has_wide(compiled(architecture(1), checked, calls[k], KILN_ARGS(x, x, x))->ptx,
                             "st.global"));
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementwise_shapes_compile),
        cmocka_unit_test(reduction_shapes_compile),
        cmocka_unit_test(resident_rows_compile),
        cmocka_unit_test(only_a_gpu_with_clusters_holds_a_long_row),
        cmocka_unit_test(scan_shapes_compile),
        cmocka_unit_test(keyed_reduction_shapes_compile),
        cmocka_unit_test(a_select_compiles),
        cmocka_unit_test(sort_shapes_compile),
        cmocka_unit_test(a_dense_kernel_moves_sixteen_bytes_at_a_time),
        cmocka_unit_test(stencils_stay_in_registers),
        cmocka_unit_test(stencils_and_gathered_rows_move_sixteen_bytes_at_a_time),
        cmocka_unit_test(a_kernel_that_may_load_early_does_not_overlap_the_last),
        cmocka_unit_test(a_sound_operator_leaves_no_test_in_the_code),
        cmocka_unit_test(a_function_that_can_end_without_its_return_is_refused),
        cmocka_unit_test(every_scan_stores_sixteen_bytes_at_a_time),
    };
    return run_suite(tests, argc, argv);
}
