/* Compile errors, from the back end's compiler and from NVRTC, point into the user's text. */
#include "support.h"

#include <string.h>

static const char helpers[] = "void set(float &v) { v = 1; }\n"
                              "template <class T> T twice(T v) { return v.twice(); }\n";

static void expect_error(const kiln_kernel *kernel, const char *wanted, const char *unwanted) {
    kiln_queue **architectures;
    size_t count = test_architectures(&architectures) ? 2 : 1;
    kiln_queue *queues[] = {test_queue(), architectures[0]};
    kiln_arg span = KILN_SPAN((float *)NULL, 1);
    for (size_t k = 0; k < count; k++) {
        assert_fails(kiln_prepare(queues[k], kernel, NULL, KILN_ARGS(span, span)),
                     KILN_ERROR_COMPILE, wanted, "^");
        if (unwanted && strstr(kiln_error(), unwanted))
            fail_msg("\"%s\" is in the message: %s", unwanted, kiln_error());
    }
}

static kiln_kernel *map(const char *operation) {
    kiln_kernel *kernel;
    assert_ok(kiln_elementwise("float *x, float *z", operation, KILN_OPTIONS(.preamble = helpers),
                               &kernel));
    return keep_kernel(kernel);
}

static void lines_and_columns_are_the_users(void **state) {
    (void)state;
    expect_error(map("float t = x[i];\r\n\tz[i] = nosuch"), "operation:2:9:", "kiln_");
    expect_error(map("float complex c = x[i]; z[i] = nosuch"), "float complex c", NULL);
    expect_error(map("/* \xc3\xa9\xc3\xa9 */ z[i] = nosuch"), "operation:1:17:", NULL);
    expect_error(map("z[i] = x[i] +"), "operation:1:14:", NULL);
}

static void each_part_has_its_name_and_is_reported_once(void **state) {
    (void)state;
    kiln_kernel *kernel;
    assert_ok(kiln_reduction("float *x", "float", "x[i]", "a + c", "0", NULL, &kernel));
    expect_error(keep_kernel(kernel), "reduce:1:5:", "^\nreduce:1:5:");
    assert_ok(kiln_scan("float *x", "float", "x[i]", "a + b", "zero", NULL, &kernel));
    expect_error(keep_kernel(kernel), "neutral:1:1:", "^\nneutral:1:1:");
}

static void an_error_in_a_template_shows_its_use(void **state) {
    (void)state;
    expect_error(map("z[i] = twice(x[i])"), "preamble:2:", NULL);
    assert_non_null(strstr(kiln_error(), "operation:1:"));
}

static void hints_give_the_way_out(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"z[i] = sqrtt(x[i])", "did you mean", NULL},
        {"z[i] = x[i] ** 2", "pow(x, y)", NULL},
        {"z[i] = x[i] % 2", "fmod(x, y)", "is an input"},
        {"z[i] = x[0][0]", "x(row, col)", "is an input"},
        {"z[i] = abs(2j)", "2.0f * I", NULL},
        {"z[i] = 1; { enum { i }; z[i] = x[i]; }", "as raw T *x", NULL},
        {"z[i] = rand()", "random_uniform", NULL},
        {"float t[i + 1]; z[i] = t[0] = 1", "operation:1:", NULL},
        {"z[i] = complex64(x[i])", "operation:1:", "hint"},
        {"float t = x[i];\nset(z[i])", "`out float *z`", NULL},
        {"auto &r = z[i]; r = x[i]", "`out T *z`", "x is an input"},
    };
    for (size_t k = 0; k < COUNT(cases); k++)
        expect_error(map(cases[k][0]), cases[k][1], cases[k][2]);
}

static void threads_are_explained_on_the_cpu(void **state) {
    (void)state;
    if (test_on_gpu())
        skip_because("a GPU has threadIdx");
    kiln_arg span = KILN_SPAN((float *)NULL, 1);
    assert_fails(kiln_prepare(test_queue(), map("z[i] = threadIdx.x"), NULL, KILN_ARGS(span, span)),
                 KILN_ERROR_COMPILE, "index is i");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_and_columns_are_the_users),
        cmocka_unit_test(each_part_has_its_name_and_is_reported_once),
        cmocka_unit_test(an_error_in_a_template_shows_its_use),
        cmocka_unit_test(hints_give_the_way_out),
        cmocka_unit_test(threads_are_explained_on_the_cpu),
    };
    return run_suite(tests, argc, argv);
}
