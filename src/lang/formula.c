/* Parses a subscript into a formula, by precedence climbing. A local that never changes is replaced
 * by its initial value, and a loop's counter by its start, limit and step. Anything that is not
 * understood gives no formula, and planning then assumes that the subscript has any value. */
#include "lang/formula.h"

#include "base/dtype.h"
#include "lang/locals.h"

enum { DEEPEST = 64, LONGEST_LITERAL = 32 };

/* From the loosest binding to the tightest. */
enum { LEVEL_AND, LEVEL_SHIFT, LEVEL_SUM, LEVEL_PRODUCT, LEVEL_OPERAND };

static const struct {
    const char *sign;
    int level;
    kl_term_kind kind;
} operators[] = {{"&", LEVEL_AND, KL_TERM_AND},
                 {"<<", LEVEL_SHIFT, KL_TERM_SHIFT_LEFT},
                 {">>", LEVEL_SHIFT, KL_TERM_SHIFT_RIGHT},
                 {"+", LEVEL_SUM, KL_TERM_ADD},
                 {"-", LEVEL_SUM, KL_TERM_SUBTRACT},
                 {"*", LEVEL_PRODUCT, KL_TERM_MULTIPLY},
                 {"/", LEVEL_PRODUCT, KL_TERM_DIVIDE},
                 {"%", LEVEL_PRODUCT, KL_TERM_REMAINDER}};

typedef struct reader {
    const kl_code *code;
    size_t at;
    int depth, count;
    kl_term terms[KL_MAX_TERMS];
} reader;

static bool read_level(reader *in, int level);

static bool add(reader *in, kl_term term) {
    if (in->count == KL_MAX_TERMS)
        return false;
    in->terms[in->count++] = term;
    return true;
}

static bool add_int(reader *in, int number) {
    return add(in, (kl_term){KL_TERM_NUMBER, .dtype = KILN_INT32, .number = number});
}

static bool add_cast(reader *in, kiln_dtype dtype) {
    return kl_dtype_is_integer(dtype) && add(in, (kl_term){KL_TERM_CAST, .dtype = dtype});
}

static bool take(reader *in, const char *text) {
    bool found = kl_at_is(in->code->tokens, in->at, text);
    in->at += found;
    return found;
}

/* Reads all of `phrase`, and then restores the reader's place. */
static bool read_phrase(reader *in, kl_phrase phrase, int level) {
    size_t back = in->at;
    in->at = phrase.first;
    bool whole = read_level(in, level) && in->at == phrase.end;
    in->at = back;
    return whole;
}

static bool read_literal(const kl_token *token, kl_term *term) {
    char text[LONGEST_LITERAL] = "", *suffix;
    if (token->kind != KL_TOKEN_NUMBER || token->length >= sizeof text)
        return false;
    uint64_t value = strtoull(memcpy(text, token->text, token->length), &suffix, 0);
    bool has_u = strpbrk(suffix, "uU");
    bool is_long =
        strpbrk(suffix, "lL") || value > (has_u || *text == '0' ? UINT32_MAX : INT32_MAX);
    *term = (kl_term){KL_TERM_NUMBER, .number = (int64_t)value};
    if (is_long)
        term->dtype = has_u ? KILN_UINT64 : KILN_INT64;
    else
        term->dtype = has_u || value > INT32_MAX ? KILN_UINT32 : KILN_INT32;
    return value <= INT64_MAX && !suffix[strspn(suffix, "uUlL")];
}

/* The `(k)` of coord or shape. */
static bool read_axis(reader *in, kl_term term) {
    kl_term axis;
    if (!take(in, "(") || !read_literal(kl_token_at(in->code->tokens, in->at++), &axis) ||
        axis.number >= KILN_MAX_DIMS)
        return false;
    term.axis = (int8_t)axis.number;
    return take(in, ")") && add(in, term);
}

static bool read_param(reader *in, int8_t place) {
    const kl_param *param = &in->code->program->params[place];
    kl_role role = param->role;
    kl_term length = {KL_TERM_LENGTH, place, .axis = KL_WHOLE};
    if (role == KL_ROLE_INDEXED && take(in, "."))
        return take(in, "shape")
                   ? read_axis(in, length)
                   : take(in, "size") && take(in, "(") && take(in, ")") && add(in, length);
    if (!param->takes_scalar && role != KL_ROLE_REFERENCE) {
        if (!kl_at_in(in->code->tokens, in->at, "[ ("))
            return false;
        in->at = kl_tokens_skip(in->code->tokens, in->at);
    }
    return add(in, (kl_term){KL_TERM_VALUE, .param = place});
}

static bool read_initial_value(reader *in, kl_phrase value, const kl_phrase *type) {
    return read_phrase(in, value, LEVEL_AND) &&
           (kl_at_is(type->tokens, type->end - 1, "auto") || add_cast(in, kl_phrase_dtype(type)));
}

static bool read_local(reader *in, const kl_meaning *meaning) {
    const kl_code *code = in->code;
    const kl_meaning *local = &code->meanings[meaning->which];
    kl_phrase type;
    kl_counted_loop loop;
    if (!code->certain || !kl_local_type(code, meaning->which, &type))
        return false;
    bool is_auto = kl_at_is(code->tokens, type.end - 1, "auto");
    if (meaning->loop && !is_auto && kl_read_counted_loop(code, meaning->loop - 1, &loop))
        return read_initial_value(in, loop.start, &type) &&
               read_phrase(in, loop.limit, LEVEL_SHIFT) &&
               (loop.step.first == loop.step.end ? add_int(in, 1)
                                                 : read_phrase(in, loop.step, LEVEL_AND)) &&
               add(in, (kl_term){loop.up ? KL_TERM_COUNT_UP : KL_TERM_COUNT_DOWN,
                                 .inclusive = loop.inclusive});
    bool is_const = kl_at_in(code->tokens, type.first, "const constexpr");
    size_t first = meaning->which + 2;
    return (is_const || (!local->assigned && !local->escapes)) &&
           kl_at_is(code->tokens, first - 1, "=") &&
           read_initial_value(in, kl_code_phrase(code, first, kl_code_find(code, first, ", ;")),
                              &type);
}

/* A constant of the preamble's, min or max, or a cast such as int(k). */
static bool read_other_name(reader *in, size_t index) {
    const kl_code *code = in->code;
    const kl_token *token = &code->tokens->items[index];
    const kl_name *name = kl_names_find(code->names, token);
    kl_term literal;
    if (name && name->flags & (KL_NAME_DECLARED | KL_NAME_FUNCTION))
        return read_literal(&name->constant, &literal) && literal.dtype == KILN_INT32 &&
               add(in, literal);
    if (!take(in, "(") || !read_level(in, LEVEL_AND))
        return false;
    kl_phrase type = kl_code_phrase(code, index, index + 1);
    if (!kl_token_in(token, "min max"))
        return take(in, ")") && add_cast(in, kl_phrase_dtype(&type));
    return take(in, ",") && read_level(in, LEVEL_AND) && take(in, ")") &&
           add(in, (kl_term){.kind = kl_token_is(token, "min") ? KL_TERM_MIN : KL_TERM_MAX});
}

static bool read_name(reader *in, size_t index) {
    const kl_code *code = in->code;
    const kl_meaning *meaning = &code->meanings[index];
    if (meaning->referent == KL_REFERS_TO_LOCAL)
        return read_local(in, meaning);
    if (meaning->is_total)
        return add(in, (kl_term){.kind = KL_TERM_TOTAL});
    if (kl_names_have(code->names, &code->tokens->items[index], KL_NAME_WORKER_LOCAL))
        return false;
    switch (meaning->referent) {
    case KL_REFERS_TO_PARAM:
        return read_param(in, (int8_t)meaning->which);
    case KL_REFERS_TO_I:
        return add(in, (kl_term){.kind = KL_TERM_I});
    case KL_REFERS_TO_J:
        return add(in, (kl_term){.kind = KL_TERM_J});
    case KL_REFERS_TO_N:
        /* The `n` of `each` is not that of its stage. */
        return in->code->in != KL_IN(EACH) && add(in, (kl_term){.kind = KL_TERM_N});
    case KL_REFERS_TO_COORD:
        return read_axis(in, (kl_term){.kind = KL_TERM_COORD});
    case KL_REFERS_TO_SHAPE:
        return read_axis(in, (kl_term){KL_TERM_LENGTH, .param = KL_WHOLE});
    default:
        return read_other_name(in, index);
    }
}

static bool read_operand(reader *in) {
    size_t index = in->at++;
    const kl_token *token = kl_token_at(in->code->tokens, index);
    kl_term literal;
    if (token->kind == KL_TOKEN_NAME)
        return read_name(in, index);
    if (kl_token_is(token, "-"))
        return add_int(in, 0) && read_level(in, LEVEL_OPERAND) &&
               add(in, (kl_term){.kind = KL_TERM_SUBTRACT});
    if (!kl_token_is(token, "("))
        return read_literal(token, &literal) && add(in, literal);
    kl_phrase inside = kl_code_phrase(in->code, index + 1, token->partner);
    bool is_name = kl_referent_at(in->code, inside.first) != KL_REFERS_ELSEWHERE;
    kiln_dtype cast = is_name ? 0 : kl_phrase_dtype(&inside);
    in->at = inside.end + 1;
    return cast ? read_level(in, LEVEL_OPERAND) && add_cast(in, cast)
                : read_phrase(in, inside, LEVEL_AND);
}

/* An operand, with all the operators after it that bind at least as tightly as `level`. */
static bool read_level(reader *in, int level) {
    bool followed = ++in->depth < DEEPEST && read_operand(in);
    for (size_t k = 0; followed && k < KL_COUNT(operators);)
        if (operators[k].level >= level && take(in, operators[k].sign)) {
            kl_term_kind left = in->terms[in->count - 1].kind;
            kl_term term = {operators[k].kind, .divisor_first = (uint32_t)in->at};
            term.wraps =
                term.kind == KL_TERM_REMAINDER && (left == KL_TERM_ADD || left == KL_TERM_SUBTRACT);
            followed = read_level(in, operators[k].level + 1);
            term.divisor_end = (uint32_t)in->at;
            followed = followed && add(in, term);
            k = 0;
        } else {
            k++;
        }
    in->depth--;
    return followed;
}

const kl_formula *kl_formula_read(const kl_code *code, size_t first, size_t end) {
    reader in = {.code = code};
    if (code->has_unknown_names || !read_phrase(&in, kl_code_phrase(code, first, end), LEVEL_AND))
        return NULL;
    size_t bytes = (size_t)in.count * sizeof *in.terms;
    kl_formula *formula = kl_arena_alloc(&code->program->unit.arena, sizeof *formula + bytes);
    if (!formula)
        return NULL;
    formula->count = in.count;
    memcpy(formula->terms, in.terms, bytes);
    for (int k = 0; k < in.count; k++)
        if (in.terms[k].kind == KL_TERM_VALUE)
            code->program->params[in.terms[k].param].in_subscripts = true;
    return formula;
}
