/* What a call takes, and what it refuses. */
#include "kernels.h"

#include <stdio.h>
#include <string.h>

static kiln_kernel *scale(void) {
    static kiln_kernel *kernel;
    return kernel = kernel ? kernel : MAP("float a, float *x, float *z", "z[i] = a*x[i]", );
}

static void another_dtype_is_never_reinterpreted(void **state) {
    (void)state;
    kiln_array *z = VECTOR(float, 7, 7, 7);
    assert_refused(RUN(scale(), 2, VECTOR(double, 1, 2, 3), z), "x", "float32", "float64");
    assert_values(z, float, 7, 7, 7);
    kiln_array *wide = VECTOR(int64_t, 1);
    assert_refused(RUN(MAP("int *x, int *y, int *z", "z[i] = x[i] + y[i]", ), wide, wide, wide),
                   "x is int64", "int32", "int64_t", "generic T");
    assert_refused(RUN(MAP("T *x, T *z", "z[i] = x[i]", ), wide, z), "z", "float32", "int64");
    assert_refused(RUN(scale(), 2, slice(z, "0"), KILN_HOST(&(double){0})), "z", "float64");
}

static void the_count_is_checked(void **state) {
    (void)state;
    kiln_array *x = VECTOR(float, 2, 4);
    assert_refused(RUN(scale(), x, x), "wanted 3", "given 2");
    assert_refused(RUN(scale(), 2, x, x, x), "wanted 3", "given 4");
    assert_values(x, float, 2, 4);
}

static void a_scalar_is_converted_if_it_fits(void **state) {
    (void)state;
    kiln_array *z = VECTOR(float, 2, 4);
    assert_ok(RUN(scale(), 2.5, z, z));
    assert_refused(RUN(scale(), 1e39, z, z), "a", "overflows float32");
    assert_values(z, float, 5, 10);
    kiln_kernel *fill = MAP("T level, T *z", "z[i] = level", );
    z = ZEROS(KILN_UINT8, 1);
    assert_ok(RUN(fill, 255.0, z));
    assert_refused(RUN(fill, 2.5, z), "level", "2.5", "uint8");
    assert_refused(RUN(fill, 300, z), "level", "300", "uint8");
    assert_refused(RUN(fill, -1, z), "level", "-1", "uint8");
    assert_values(z, uint8_t, 255);
}

static void arguments_of_the_wrong_form_are_refused(void **state) {
    (void)state;
    kiln_array *x = VECTOR(float, 2, 4);
    kiln_array *made;
    assert_refused(RUN(scale(), 2, 3, x), "x", "scalar");
    assert_refused(RUN(scale(), 2, (kiln_array *)NULL, x), "x", "NULL");
    assert_refused(RUN(scale(), 2, KILN_NEW(&made), x), "x", "input");
    assert_refused(RUN(scale(), 2, x, KILN_HOST(&(float){0})), "z", "(2,)");
    assert_refused(RUN(scale(), 2, x, (kiln_arg){0}), "z", "kind");
    assert_refused(CALL(scale(), WITH(ALONG(0)), 2, x, x), "axes");
    assert_refused(CALL(scale(), WITH(.grid = {1}), 2, x, x), "grid");
    assert_refused(CALL(scale(), &(kiln_call){0}, 2, x, x), "size");
    assert_refused(KILN_RUN(NULL, scale(), 2, x, x), "queue");
    assert_refused(RUN(NULL, 2, x, x), "kernel");
    assert_refused(kiln_elementwise("int *z", "z[i] = 0", NULL, NULL), "NULL");
    assert_values(x, float, 2, 4);
}

static void spans_are_typed_and_take_the_calls_shape(void **state) {
    (void)state;
    kiln_array *x = COUNTING(KILN_FLOAT32, 2, 2);
    kiln_array *z = ZEROS(KILN_FLOAT32, 4);
    float *data = kiln_array_data(z);
    assert_ok(RUN(scale(), 2, x, KILN_SPAN(data, 4)));
    assert_values(z, float, 0, 2, 4, 6);
    assert_ok(RUN(scale(), 3, KILN_SPAN((const float *)data, 2),
                  KILN_SPAN_AS(KILN_FLOAT32, data + 1, 2)));
    assert_refused(RUN(scale(), 2, x, KILN_SPAN(data, 3)), "z", "(3,)");
    assert_refused(RUN(scale(), 2, x, KILN_SPAN((int *)data, 4)), "z", "int32");
    assert_refused(RUN(scale(), 2, x, KILN_SPAN((const float *)data, 4)), "z", "const");
    assert_refused(RUN(scale(), 2, x, KILN_SPAN((float *)NULL, 4)), "z", "NULL");
    assert_refused(RUN(scale(), 2, x, KILN_SPAN(data, -4)), "z", "-4");
    assert_refused(RUN(scale(), 2, 1, KILN_SPAN_AS(0, data, 4)), "x");
    assert_refused(RUN(scale(), 2, slice(x, "0"), KILN_SPAN_AS(KILN_FLOAT32, (char *)data + 2, 2)),
                   "z", "multiple of 4");
    assert_values(z, float, 0, 0, 6, 6);
}

static void memory_that_the_gpu_cannot_reach_is_refused(void **state) {
    (void)state;
    if (!test_on_gpu())
        skip_because("the CPU reaches all memory");
    kiln_array *x = VECTOR(float, 2, 4);
    float *data = kiln_array_data(x);
    assert_refused(RUN(scale(), 2, KILN_SPAN(data, INT64_C(1) << 40), KILN_NEW(&x)), "x");
}

static void outputs_may_be_made_or_brought_to_the_host(void **state) {
    (void)state;
    kiln_kernel *positive = MAP("T *x, T *z", "if (x[i] > 0) z[i] += x[i]", );
    kiln_array *x = transposed(ARRAY(int, KILN_SHAPE(2, 2), 1, -2, 3, 4));
    kiln_array *z;
    assert_ok(RUN(positive, x, KILN_NEW(&z)));
    assert_shape(keep_array(z), 2, 2);
    assert_values(z, int, 1, 3, 0, 4);

    float product = 0;
    assert_ok(RUN(scale(), 3, VECTOR(float, 5), KILN_HOST(&product)));
    assert_true(product == 15);
    int kept = 10;
    assert_ok(RUN(positive, VECTOR(int, 5), KILN_HOST(&kept)));
    assert_int_equal(kept, 15);
    int count = 0;
    assert_ok(RUN(MAP("int *x, int *count", "if (x[i] > 0) atomicAdd(count, 1)", ), x,
                  KILN_HOST(&count)));
    assert_int_equal(count, 3);

    assert_refused(RUN(MAP("int *z", "z[i] = i", ), KILN_NEW(&z)), "shape");
    assert_refused(RUN(MAP("int *x, int *z", "z[0] = x[i]", ), x, KILN_NEW(&z)), "z", "size");
    assert_refused(RUN(MAP("int *x, U *z", "z[i] = x[i]", ), x, KILN_NEW(&z)), "U", "z");
}

static void sixty_four_arrays_of_sixteen_dimensions_fit(void **state) {
    (void)state;
    enum { INPUTS = KILN_MAX_ARGS - 1, SIZE = 1 << KILN_MAX_DIMS };
    char signature[1024] = "int *z";
    char operation[1024] = "z[i] = 0";
    int64_t shape[KILN_MAX_DIMS];
    for (int axis = 0; axis < KILN_MAX_DIMS; axis++)
        shape[axis] = 2;
    kiln_array *z = zeros(KILN_INT32, KILN_MAX_DIMS, shape);
    kiln_array *x = counting(KILN_INT32, KILN_MAX_DIMS, shape);
    kiln_array *bits_reversed = transposed(x);
    kiln_arg args[KILN_MAX_ARGS] = {KILN_ARG(z)};
    for (int k = 1; k <= INPUTS; k++) {
        sprintf(signature + strlen(signature), ", int *x%d", k);
        sprintf(operation + strlen(operation), " + x%d[i]", k);
        args[k] = KILN_ARG(k % 3 ? bits_reversed : x);
    }
    assert_ok(kiln_run(test_queue(), MAP(signature, operation, ), NULL, COUNT(args), args));
    const int *held = on_host(z);
    for (int i = 0; i < SIZE; i++) {
        int reversed = 0;
        for (int bit = 0; bit < KILN_MAX_DIMS; bit++)
            reversed = 2 * reversed + (i >> bit & 1);
        assert_int_equal(held[i], INPUTS / 3 * (i + 2 * reversed));
    }
    const int64_t too_many[KILN_MAX_DIMS + 1] = {0};
    assert_refused(CALL(scale(), WITH(.ndim = COUNT(too_many), .shape = too_many), 1,
                        VECTOR(float, 1), KILN_NEW(&z)),
                   "17", "16");
}

static void a_kernel_describes_its_parameters(void **state) {
    (void)state;
    kiln_kernel *kernel = MAP("double a, T *x, raw int *table, T &z", "z = a * x[i] + table[0]", );
    const kiln_parameter wanted[] = {
        {0, "a", KILN_FLOAT64, 0,
         KILN_PARAMETER_SCALAR | KILN_PARAMETER_ARRAY | KILN_PARAMETER_SHAPED},
        {0, "x", 0, 'T', KILN_PARAMETER_ARRAY | KILN_PARAMETER_SHAPED},
        {0, "table", KILN_INT32, 0, KILN_PARAMETER_ARRAY},
        {0, "z", 0, 'T', KILN_PARAMETER_ARRAY | KILN_PARAMETER_OUTPUT | KILN_PARAMETER_SHAPED},
    };
    size_t count;
    assert_ok(kiln_kernel_arity(test_queue(), kernel, &count));
    assert_int_equal(count, COUNT(wanted));
    kiln_parameter got = {.size = sizeof got};
    for (size_t k = 0; k < COUNT(wanted); k++) {
        assert_ok(kiln_kernel_parameter(test_queue(), kernel, k, &got));
        assert_string_equal(got.name, wanted[k].name);
        assert_int_equal(got.dtype, wanted[k].dtype);
        assert_int_equal(got.generic, wanted[k].generic);
        assert_int_equal(got.flags, wanted[k].flags);
    }
    assert_refused(kiln_kernel_parameter(test_queue(), kernel, count, &got), "4");
    kernel = MAP("real *z", "z[i] = 0", .preamble = "typedef double real;");
    assert_ok(kiln_kernel_parameter(test_queue(), kernel, 0, &got));
    assert_int_equal(got.dtype, KILN_FLOAT64);
}

static uint64_t loads(void) {
    kiln_counters counted = counters(test_queue());
    return counted.compiles + counted.disk_hits;
}

static void new_lengths_and_values_compile_nothing(void **state) {
    (void)state;
    kiln_kernel *kernel = MAP("float a, float *x, float *z", "z[i] = a*x[i]", );
    uint64_t before = loads();
    kiln_arg some = KILN_SPAN((float *)NULL, 1000);
    uint64_t launches = counters(test_queue()).launches;
    assert_ok(kiln_prepare(test_queue(), kernel, NULL, KILN_ARGS(1, some, some)));
    assert_int_equal(loads(), before + 1);
    assert_int_equal(counters(test_queue()).launches, launches);
    const int64_t lengths[] = {1, 2, 3, 1000, 1001, 65536, 100003};
    for (size_t k = 0; k < COUNT(lengths); k++) {
        kiln_array *x = COUNTING(KILN_FLOAT32, lengths[k], 1);
        kiln_array *z = ZEROS(KILN_FLOAT32, lengths[k], 1);
        before = loads();
        assert_ok(RUN(kernel, k, x, z));
        assert_int_equal(loads(), before);
        assert_true(((const float *)on_host(z))[lengths[k] - 1] == (float)(k * (lengths[k] - 1)));
    }
}

static void the_source_holds_the_users_text(void **state) {
    (void)state;
    const char *preamble = "__device__ int   twice(int k) { return 2*k; } // {{ $x %s";
    const char *operation = "z[i]  =  twice(z[i]);\n   /* \"kept\" */";
    kiln_kernel *kernel = MAP("int *z", operation, .preamble = preamble, .name = "doubler");
    kiln_array *z = VECTOR(int, 1);
    kiln_code *code;
    uint64_t before = loads();
    assert_ok(kiln_inspect(test_queue(), kernel, NULL, KILN_ARGS(z), KILN_DETAIL_SOURCE, &code));
    bool whole = strstr(code->source, preamble) && strstr(code->source, operation) &&
                 strstr(code->source, "kiln_doubler") && !code->ptx && !code->next;
    kiln_code_free(code);
    assert_true(whole);
    assert_int_equal(loads(), before);
    assert_values(z, int, 1);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_dtype_is_never_reinterpreted),
        cmocka_unit_test(the_count_is_checked),
        cmocka_unit_test(a_scalar_is_converted_if_it_fits),
        cmocka_unit_test(arguments_of_the_wrong_form_are_refused),
        cmocka_unit_test(spans_are_typed_and_take_the_calls_shape),
        cmocka_unit_test(memory_that_the_gpu_cannot_reach_is_refused),
        cmocka_unit_test(outputs_may_be_made_or_brought_to_the_host),
        cmocka_unit_test(sixty_four_arrays_of_sixteen_dimensions_fit),
        cmocka_unit_test(a_kernel_describes_its_parameters),
        cmocka_unit_test(new_lengths_and_values_compile_nothing),
        cmocka_unit_test(the_source_holds_the_users_text),
    };
    return run_suite(tests, argc, argv);
}
