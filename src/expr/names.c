/* What the names in an expression mean. */
#include "expr/parser.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_SUGGESTED_STEPS = 64 };

static const struct {
    const char *name;
    kl_number value;
} constants[] = {
    {"pi", {.kind = KL_KIND_FLOAT, .real = M_PI}},
    {"e", {.kind = KL_KIND_FLOAT, .real = M_E}},
    {"inf", {.kind = KL_KIND_FLOAT, .real = INFINITY}},
    {"nan", {.kind = KL_KIND_FLOAT, .real = NAN}},
    {"true", {.kind = KL_KIND_BOOL, .whole = 1, .real = 1}},
    {"True", {.kind = KL_KIND_BOOL, .whole = 1, .real = 1}},
    {"false", {.kind = KL_KIND_BOOL}},
    {"False", {.kind = KL_KIND_BOOL}},
};

/* 1 + the argument's index; 0 if there is none. */
static int find_argument(const kl_tree *tree, kl_word word) {
    for (int k = 0; k < tree->name_count; k++)
        if (kl_word_is(word, tree->names[k]))
            return k + 1;
    return 0;
}

kiln_status kl_expr_read_names(kl_tree *tree, const char *list) {
    for (kl_word word = kl_word_at(list); word.kind != KL_WORD_END;) {
        size_t offset = (size_t)(word.start - list);
        if (word.kind != KL_WORD_NAME)
            return kl_syntax_error("names", list, offset, "expected a name, as in \"a, x, y\"");
        if (find_argument(tree, word))
            return kl_syntax_error("names", list, offset, "%.*s is named twice",
                                   kl_word_width(word), word.start);
        if (tree->name_count == KILN_MAX_ARGS - 1)
            return kl_syntax_error("names", list, offset,
                                   "too many names: the limit is %d arguments, the result included",
                                   KILN_MAX_ARGS);
        const char *name = kl_arena_copy(&tree->arena, word.start, word.length);
        if (!name)
            return kl_out_of_memory();
        tree->names[tree->name_count++] = name;
        word = kl_word_after(word);
        if (kl_word_is(word, ","))
            word = kl_word_after(word);
        else if (word.kind != KL_WORD_END)
            return kl_syntax_error("names", list, (size_t)(word.start - list),
                                   "expected a comma: the list has names alone, with no types");
    }
    return KILN_OK;
}

kiln_status kl_expr_check_unused(const kl_tree *tree) {
    uint64_t used = 0;
    for (int place = 0; place < tree->count; place++)
        used |= UINT64_C(1) << tree->nodes[place].argument;
    for (int place = 0; place < tree->count; place++) {
        const kl_node *node = &tree->nodes[place];
        bool may_be_named = node->literal.kind && node->literal.kind != KL_KIND_SIGNED;
        kl_word word = may_be_named ? kl_word_at(tree->text + node->offset) : (kl_word){0};
        for (int k = 0; word.kind == KL_WORD_NAME && k < tree->name_count; k++)
            if (!(used >> (k + 1) & 1) && strlen(tree->names[k]) == word.length &&
                !kl_word_is(word, tree->names[k]) &&
                !strncasecmp(tree->names[k], word.start, word.length))
                return kl_syntax_error("expression", tree->text, node->offset,
                                       "this is the constant %.*s, and the argument %s is never "
                                       "used; write %s, or leave that argument out",
                                       kl_word_width(word), word.start, tree->names[k],
                                       tree->names[k]);
    }
    return KILN_OK;
}

bool kl_expr_skip_module(kl_expr_parser *in) {
    if (!kl_word_is(in->word, "np") && !kl_word_is(in->word, "numpy"))
        return false;
    kl_word dot = kl_word_after(in->word);
    if (!kl_word_is(dot, ".") || find_argument(in->tree, in->word) ||
        kl_expr_use_step(in, in->word) >= 0)
        return false;
    in->word = kl_word_after(dot);
    return true;
}

/* Names that people expect, for which a near one would mislead. */
static const struct {
    const char *name, *advice;
} absent[] = {
    {"float", "a cast names its size, as float32() does"},
    {"double", "a cast names its size, as float64() does"},
    {"int", "a cast names its size, as int32() does"},
    {"complex", "a cast names its size, as complex64() does"},
};

static kiln_status unknown(const kl_expr_parser *in, const char *what, const char *const *known,
                           size_t count, const char *otherwise) {
    const char *nearest = kl_nearest_name(in->word.start, in->word.length, known, count);
    if (nearest)
        return kl_expr_error(in, "unknown %s '%.*s'; did you mean '%s'?", what,
                             kl_word_width(in->word), in->word.start, nearest);
    return kl_expr_error(in, "unknown %s '%.*s'%s", what, kl_word_width(in->word), in->word.start,
                         otherwise);
}

static kiln_status unknown_value(const kl_expr_parser *in) {
    if (kl_word_is(in->word, "not"))
        return kl_expr_error(in, "'not' does not apply to arrays; use ~ or logical_not()");
    if (kl_function_find(in->word.start, in->word.length))
        return kl_expr_error(in, "'%.*s' is a function, and no argument has that name",
                             kl_word_width(in->word), in->word.start);
    const char *known[MOST_SUGGESTED_STEPS + KILN_MAX_ARGS + KL_COUNT(constants)];
    size_t count = kl_expr_list_steps(in, known, MOST_SUGGESTED_STEPS);
    kl_text arguments = {0};
    for (int k = 0; k < in->tree->name_count; k++) {
        known[count++] = in->tree->names[k];
        kl_text_printf(&arguments, "%s%s", k ? ", " : "; the arguments are ", in->tree->names[k]);
    }
    for (size_t k = 0; k < KL_COUNT(constants); k++)
        known[count++] = constants[k].name;
    kiln_status status = unknown(in, "name", known, count,
                                 arguments.data ? arguments.data : "; pass it as an argument");
    kl_text_free(&arguments);
    return status;
}

static kiln_status add_value(kl_expr_parser *in, bool in_module) {
    kl_node node = kl_expr_node(in, NULL);
    node.argument = in_module ? 0 : find_argument(in->tree, in->word);
    for (size_t k = 0; k < KL_COUNT(constants) && !node.argument; k++)
        if (kl_word_is(in->word, constants[k].name))
            node.literal = constants[k].value;
    if (node.argument || node.literal.kind)
        return kl_expr_add(in, &node);
    if (!kl_word_is(in->word, "None") && !kl_word_is(in->word, "newaxis"))
        return unknown_value(in);
    node.function = &kl_functions[KL_OP_NONE];
    return kl_expr_add(in, &node);
}

kiln_status kl_expr_read_value(kl_expr_parser *in, bool in_module) {
    in->operand = in_module ? -1 : kl_expr_use_step(in, in->word);
    if (in->operand < 0)
        KL_TRY(add_value(in, in_module));
    kl_expr_advance(in);
    return KILN_OK;
}

static kiln_status unknown_function(const kl_expr_parser *in) {
    for (size_t k = 0; k < KL_COUNT(absent); k++)
        if (kl_word_is(in->word, absent[k].name))
            return kl_expr_error(in, "unknown function '%s'; %s", absent[k].name, absent[k].advice);
    const char **known =
        calloc(kl_function_count * KL_MAX_SPELLINGS + KL_NUMBER_DTYPES_END, sizeof *known);
    if (!known)
        return kl_out_of_memory();
    size_t count = 0;
    for (size_t row = 0; row < kl_function_count; row += 1 + kl_functions[row].has_pair)
        for (int k = 0; k < KL_MAX_SPELLINGS && kl_functions[row].names[k]; k++)
            if (!strchr(kl_functions[row].names[k], ' '))
                known[count++] = kl_functions[row].names[k];
    for (kiln_dtype dtype = KILN_BOOL; kl_dtype_is_number(dtype); dtype++)
        known[count++] = kiln_dtype_name(dtype);
    kiln_status status = unknown(in, "function", known, count, "");
    free((void *)known);
    return status;
}

kiln_status kl_expr_read_function(kl_expr_parser *in, kl_node *node) {
    node->dtype = kl_function_find_dtype(in->word.start, in->word.length);
    node->function =
        node->dtype ? &kl_functions[KL_OP_CAST] : kl_function_find(in->word.start, in->word.length);
    if (!node->function && kl_word_is(in->word, "not"))
        return unknown_value(in);
    if (!node->function)
        return unknown_function(in);
    node->is_operator =
        kl_function_is(node->function, KL_OP_REAL) || kl_function_is(node->function, KL_OP_IMAG);
    kl_expr_advance(in);
    return KILN_OK;
}
