/* Text that is wrong, odd or too large. Nothing is compiled. */
#include "expressions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static kiln_status parse(const char *names, const char *text) {
    kiln_kernel *kernel;
    kiln_status status = kiln_expression(names, text, NULL, &kernel);
    assert_true((status == KILN_OK) == (kernel != NULL));
    kiln_kernel_free(kernel);
    return status;
}

/* Parses an expression of `x`, and generates its source. */
static kiln_status lower(const char *text) {
    kiln_kernel *kernel;
    kiln_array *unused;
    kiln_code *code = NULL;
    kiln_status status = kiln_expression("x", text, NULL, &kernel);
    if (status == KILN_OK)
        status = kiln_inspect(test_queue(), kernel, NULL,
                              KILN_ARGS(KILN_SPAN((int *)NULL, 4), KILN_NEW(&unused)),
                              KILN_DETAIL_SOURCE, &code);
    kiln_code_free(code);
    kiln_kernel_free(kernel);
    return status;
}

static void a_mistake_gets_a_caret_and_advice(void **state) {
    (void)state;
    static const struct {
        const char *text;
        int column;
        const char *phrase;
    } cases[] = {
        {"1 + wieght", 5, "did you mean 'weight'?"},
        {"x + q", 5, "the arguments are x, weight"},
        {"sqr(x)", 1, "did you mean 'sqrt'?"},
        {"sinn(x)", 1, "did you mean 'sin'?"},
        {"expf(x)", 1, "did you mean 'exp'?"},
        {"x.summ()", 3, "did you mean 'sum'?"},
        {"flaot32(x)", 1, "did you mean 'float32'?"},
        {"float(x)", 1, "float32()"},
        {"x[1:2:3:4]", 8, "expected ',' or ']'"},
        {"x[..., 0, ...]", 11, "only one ..."},
        {"x[]", 3, "expected a name"},
        {"x[[0, 1]]", 2, "stack()"},
        {"x[0] = 1; x", 6, "only a name"},
        {"x.shape + 1", 9, "x.shape[0]"},
        {"x.shape[1:]", 8, "one length"},
        {"frexp(x)[2]", 9, "2 values"},
        {"stack(x)", 1, "a tuple or a list"},
        {"arange()", 8, "needs a stop"},
        {"diff(x, weight)", 9, "written out"},
        {"pad(x, (1, 2, 3))", 1, "(before, after)"},
        {"pad(x, 1, 'mean')", 12, "'reflect'"},
        {"z = x + 1", 1, "must be the result"},
        {"h = x; g = 2; h", 8, "nothing uses g"},
        {"h = x; h = 2; h", 1, "nothing uses h"},
        {"x + 1; x", 1, "nothing uses this"},
        {"h = h + 1; h", 5, "unknown name 'h'"},
        {"total = x; totl", 12, "did you mean 'total'?"},
        {"a, b, c = frexp(x); a", 1, "3 names are given for 2 values"},
        {"a, b = x; a", 1, "one value"},
        {"x += 1; x", 4, "only a name"},
        {"(x, x) * 2", 8, "a tuple"},
        {"x, (x, x)", 1, "a tuple"},
        {"clip(None, 0, 1)", 1, "None stands"},
        {"sin + 1", 1, "is a function"},
        {"", 1, "the expression ends"},
        {"x +", 4, "the expression ends"},
        {"(x + 1", 7, "expected ')'"},
        {"x + 1)", 6, "expected an operator"},
        {"2 x", 3, "expected an operator"},
        {"x * 1.0f", 5, "no number"},
        {"x + 010", 5, "no number"},
        {"0 < x < 1", 7, "cannot be chained"},
        {"x > 0 and x < 1", 7, "use &"},
        {"not x", 1, "logical_not"},
        {"x ? 1 : 0", 3, "where("},
        {"x \xc3\x97 2", 3, "byte 0xc3"},
        {"hypot(x)", 8, "takes 2 operands"},
        {"sin(x, x)", 8, "takes 1 operand"},
        {"max(x, weight)", 8, "maximum"},
        {"sum(x, axes=0)", 8, "axis="},
        {"sum(x, axis=0, axis=1)", 16, "twice"},
        {"sum(x, axis=1.5)", 13, "integer"},
        {"argmax(x, axis=(0, 1))", 16, "one axis"},
        {"cumsum(x, keepdims=true)", 11, "unexpected 'keepdims'"},
        {"modf(x) + 1", 9, "modf(x)[0]"},
        {"astype(x, float)", 11, "float32"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        char caret[80];
        snprintf(caret, sizeof caret, "%s\n    %*s", cases[k].text, cases[k].column, "^");
        assert_fails(parse("x, weight", cases[k].text), KILN_ERROR_SYNTAX, cases[k].phrase, caret);
    }
}

static void names_and_options_are_checked(void **state) {
    (void)state;
    kiln_kernel *kernel;
    assert_fails(parse("float *x", "x"), KILN_ERROR_SYNTAX, "names:1:7", "no types");
    assert_fails(parse("x, x", "x"), KILN_ERROR_SYNTAX, "named twice");
    assert_refused(parse(NULL, "1"), "names is NULL");
    assert_refused(parse("", NULL), "expression is NULL");
    assert_refused(kiln_expression("x", "x", OPTIONS(.preamble = "int a;"), &kernel), "preamble");
}

static void text_from_a_file_is_read(void **state) {
    (void)state;
    assert_ok(lower("\xef\xbb\xbfx +  # a comment\r\n\t1\r\n"));
    assert_fails(lower("x +\r\n y\r\n"), KILN_ERROR_SYNTAX, "expression:2:2");
}

/* `count` times `before`, then x, then `count` times `after`. A '#' becomes the count so far. */
static kiln_status lower_nested(int count, const char *before, const char *after) {
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    for (int k = 0; k < 2 * count; k++) {
        fputs(k == count ? "x" : "", stream);
        for (const char *at = k < count ? before : after; *at; at++)
            *at == '#' ? fprintf(stream, "%d", k) : fputc(*at, stream);
    }
    fclose(stream);
    kiln_status status = lower(text);
    free(text);
    return status;
}

static void limits_are_refused(void **state) {
    (void)state;
    assert_ok(lower_nested(256, "sin(", ")"));
    assert_fails(lower_nested(257, "(", ")"), KILN_ERROR_SYNTAX, "256 levels");
    assert_fails(lower_nested(500000, "-", ""), KILN_ERROR_SYNTAX, "256 levels");
    assert_fails(lower_nested(300000, "", "**x"), KILN_ERROR_SYNTAX, "256 levels");
    assert_refused(lower_nested(1 << 19, "", "+x"), "1 MiB");
    assert_ok(lower_nested(2000, "", "+x"));
    assert_refused(lower_nested(500000, "", "+x"), "10000 operations");
    assert_refused(lower_nested(300, "", "+sum(x+#)"), "256 launches");
    assert_refused(lower_nested(70, "", "+sum(x+#)"), "64 arguments");
    assert_refused(lower_nested(17, "take(", ",x)"), "16 levels");
    assert_refused(lower_nested(17, "roll(", ",1)"), "16 levels");
    assert_refused(lower_nested(200000, "", ".T"), "256 views");
    assert_refused(lower_nested(40, "x = x[1:] + x[:-1]\n", ""), "64 arguments");
    assert_refused(lower_nested(20000, "x = x[1:] + x[:-1]\n", ""), "256 views");
    assert_refused(lower_nested(15, "x = stack((x, x, x))[0]\n", ""), "limit");
    assert_ok(lower_nested(2000, "x = x * x\n", ""));
    assert_ok(lower("diff(x, 20)"));
    assert_refused(lower("x + 9**9**9"), "128 bits");

    char names[KILN_MAX_ARGS * 5] = "";
    for (int k = 0; k < KILN_MAX_ARGS; k++) {
        assert_ok(parse(names, "1"));
        snprintf(names + strlen(names), 5, "a%d,", k);
    }
    assert_fails(parse(names, "1"), KILN_ERROR_SYNTAX, "64 arguments");
}

static void any_jumble_of_tokens_gets_code_or_a_caret(void **state) {
    (void)state;
    static const char *const operands[] = {
        "x",    "x",    "x",     "x",     "2",      "0.5",     "1j",     "true",  "-x",
        "(",    "sum(", "take(", "int8(", "where(", "np.",     "dot(",   "modf(", "axis=0",
        "None", "[",    "pad(",  "roll(", "stack(", "arange(", "x = x;", "..."};
    static const char *const links[] = {
        "+", "**", "//",     "<",     "<<",        "@",         ",",   ",",     ")",
        ")", ")",  "[1]",    ".real", ".max",      ".cumsum()", "",    "[",     "]",
        ":", ".T", ".shape", ".size", ".reshape(", ".diff()",   "[x]", "[::-1]"};
    _Static_assert(COUNT(operands) == COUNT(links), "one draw picks from either");
    uint64_t seed = 1;
    int accepted = 0;
    for (int round = 0; round < 20000; round++) {
        char text[200] = "";
        for (int64_t left = 1 + test_random_below(&seed, 8); left > 0; left--) {
            size_t length = strlen(text);
            bool wants_operand = !length || strchr("+*/<@,(.[;", text[length - 1]);
            snprintf(text + length, sizeof text - length, " %s",
                     (wants_operand ? operands : links)[test_random_below(&seed, COUNT(links))]);
        }
        if (lower(text) == KILN_OK)
            accepted++;
        else if (!strstr(kiln_error(), text))
            fail_msg("%s: %s", text, kiln_error());
    }
    assert_true(accepted > 1000);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mistake_gets_a_caret_and_advice),
        cmocka_unit_test(names_and_options_are_checked),
        cmocka_unit_test(text_from_a_file_is_read),
        cmocka_unit_test(limits_are_refused),
        cmocka_unit_test(any_jumble_of_tokens_gets_code_or_a_caret),
    };
    return run_suite(tests, argc, argv);
}
