/* The parts of reductions and scans. */
#include "parsed.h"

#define SUM(signature, map, ...)                                                                   \
    FOLD(KL_REDUCTION, signature, "int", map, "a + b", "0", __VA_ARGS__)
#define CUMSUM(signature, map, ...) FOLD(KL_SCAN, signature, "int", map, "a + b", "0", __VA_ARGS__)
#define TYPED(type, ...) FOLD(KL_REDUCTION, "T *x", type, "x[i]", "a + b", "0", __VA_ARGS__)
#define assert_refused(given, ...) assert_fails(parse(given), KILN_ERROR_ARGUMENT, __VA_ARGS__)

static void the_default_output_is_filled_in(void **state) {
    (void)state;
    assert_roles(SUM("int *x", "x[i]", .post = " ", .outputs = ""), "x:element out:element!");
    assert_string_equal(program.parts[KL_PART_POST].code, "out[i] = a");
    assert_true(program.params[1].from_outputs);
    assert_int_equal(program.params[1].type.dtype, KILN_INT32);
    assert_int_equal(program.params[1].written_in, KL_IN(POST));
    assert_int_equal(program.uses_i, 0);
    assert_string_equal(program.unit.name, "kiln_reduction");

    assert_roles(CUMSUM("int *out", "out[i]", .flags = KILN_SCAN_EXCLUSIVE),
                 "out:element out:element!");
    assert_string_equal(program.parts[KL_PART_POST].code, "kiln_out[i] = before");
    assert_string_equal(program.params[1].code_name, "kiln_out");
    assert_true(kl_strings_has(&program.unit.mentioned, "before"));
}

static void a_post_has_the_default_output_if_it_names_it(void **state) {
    (void)state;
    assert_roles(SUM("int *x", "x[i]", .post = "out[i] = a / n"), "x:element out:element!");
    assert_int_equal(program.uses_n, KL_IN(POST));
    assert_roles(CUMSUM("int *x", "x[i]", .post = "x[i] = a"), "x:element!");
    assert_roles(CUMSUM("int *x, int *out", "x[i]", .post = "out[i] = a"),
                 "x:element out:element!");
}

static void each_part_sees_its_own_names(void **state) {
    (void)state;
    assert_roles(SUM("int *a, int *b", "a[i] * b[i] * j", ), "a:element b:element out:element!");
    assert_int_equal(program.params[0].used_in | program.params[1].used_in, KL_IN(MAP));
    assert_int_equal(program.uses_j, KL_IN(MAP));
    assert_roles(SUM("int *x, int *w", "x[i] * n", .outputs = "int &n, int *z",
                     .post = "n = a; z[i] = w[i]"),
                 "x:element w:indexed n:reference! z:element!");
    assert_int_equal(program.uses_n, KL_IN(MAP));
    assert_int_equal(program.uses_i, KL_IN(POST));
    assert_roles(CUMSUM("int *x", "x[i] > 0", .outputs = "int *kept",
                        .post = "if (x[i] > 0) kept[before] = x[i]"),
                 "x:element kept:indexed!");
}

static void only_some_parts_may_write(void **state) {
    (void)state;
    assert_roles(SUM("int *x", "x[i]++", ), "x:element! out:element!");
    assert_roles(CUMSUM("int *x, out int *y", "f(x, &y[i])", ),
                 "x:pointer y:element!& out:element!");
    assert_int_equal(program.params[1].written_in, 0);
    assert_syntax_error(CUMSUM("int *x", "x[i]++", ), "map:1:1", "write it in `post`");
    assert_syntax_error(CUMSUM("int *x", "1", .segment = "x[i] = 0"), "segment:1:1");
    assert_syntax_error(FOLD(KL_SCAN, "int *x", "int", "1", "x[0] = a", "0", ), "scan:1:1");
    assert_syntax_error(FOLD(KL_REDUCTION, "int &z", "int", "1", "a + b", "z", ), "neutral:1:1");
    assert_syntax_error(SUM("int &z", "1", .post = "z = a"), "post:1:1");
}

static void the_accumulator_is_any_type(void **state) {
    (void)state;
    assert_ok(parse(TYPED("T", )));
    assert_int_equal(program.accumulator.generic, 'T');
    assert_ok(parse(TYPED(" unsigned long long ", )));
    assert_int_equal(program.accumulator.dtype, KILN_UINT64);
    const char *const named[] = {"pair<T>", "decltype(T()+1)", "complex<T>", "typename pair<T>::U"};
    for (size_t k = 0; k < COUNT(named); k++) {
        assert_ok(parse(TYPED(named[k], .preamble = "template <class U> struct pair;")));
        assert_int_equal(program.accumulator.named, 1);
        assert_string_equal(program.params[1].type.spelling, named[k]);
    }
    assert_syntax_error(TYPED("U", ), "type:1:1", "nothing binds");
    assert_syntax_error(TYPED("dobule", ), "type:1:1", "`double`");
    assert_ok(parse(TYPED("U", .outputs = "U *z", .post = "z[i] = a")));
}

static void expressions_may_end_in_a_semicolon(void **state) {
    (void)state;
    assert_ok(parse(SUM("int *x", "x[i]; // each", )));
    assert_string_equal(program.parts[KL_PART_MAP].text, "x[i]; // each");
    assert_string_equal(program.parts[KL_PART_MAP].code, "x[i]  // each");
    assert_syntax_error(SUM("int *x", "int k = x[i]; k", ), "map:1:13", "one expression");
    assert_syntax_error(SUM("int *x", "return x[i];", ), "map:1:1", "one expression");
}

static void missing_and_meaningless_parts_are_named(void **state) {
    (void)state;
    assert_refused(MAP(NULL, "f()", ), "`signature`");
    assert_refused(MAP("int *z", " \n", ), "`operation`");
    assert_refused(SUM("int *x", " /* */ ;", ), "`map`");
    assert_refused(TYPED("", ), "`type`");
    assert_refused(FOLD(KL_REDUCTION, "int *x", "int", "1", NULL, "0", ), "`reduce`");
    assert_refused(FOLD(KL_SCAN, "int *x", "int", "1", "a + b", "", ), "`neutral`");
    assert_refused(SUM("int *x", "1", .outputs = "int *z"), "`outputs`", "`post`");
    assert_refused(SUM("int *x", "1", .loop_prep = "f()"), "a reduction", "`loop_prep`");
    assert_refused(SUM("int *x", "1", .segment = "true"), "`segment`");
    assert_refused(SUM("int *x", "1", .flags = KILN_SCAN_EXCLUSIVE), "exclusive");
    assert_refused(MAP("int *z", "f()", .post = "f()"), "`post`");
    assert_refused(MAP("int *z", "f()", .constants = "k"), "`constants`");
    assert_refused(MAP("int *z", "f()", .flags = 64), "flag");
    assert_refused(CUMSUM("int *x", "1", .flags = KILN_SCAN_EXCLUSIVE, .post = "f()"), "`post`");
    assert_refused(CUMSUM("int before", "1", .flags = KILN_SCAN_EXCLUSIVE), "`before`", "rename");
    assert_syntax_error(SUM("int *x", "1", .outputs = "int z", .post = "z = a"), "outputs:1:5",
                        "`int &z`");
    assert_syntax_error(SUM("int *x", "1", .outputs = "int *a", .post = "f()"), "outputs:1:6");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_output_is_filled_in),
        cmocka_unit_test(a_post_has_the_default_output_if_it_names_it),
        cmocka_unit_test(each_part_sees_its_own_names),
        cmocka_unit_test(only_some_parts_may_write),
        cmocka_unit_test(the_accumulator_is_any_type),
        cmocka_unit_test(expressions_may_end_in_a_semicolon),
        cmocka_unit_test(missing_and_meaningless_parts_are_named),
    };
    return run_suite(tests, argc, argv);
}
