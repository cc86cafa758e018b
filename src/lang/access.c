#include "lang/access.h"

#include "lang/scopes.h"
#include "lang/types.h"

/* An expression: the tokens from `first` up to, but not including, `end`. */
typedef struct operand {
    const kl_names *names;
    const kl_tokens *tokens;
    size_t first, end;
} operand;

static bool names_type(const kl_names *names, const kl_token *token) {
    kl_token word = *token;
    kl_type type;
    return kl_token_is_type_keyword(token) || kl_token_is_qualifier(token) ||
           (!kl_names_have(names, token, KL_NAME_ARGUMENT) &&
            (kl_names_have(names, token, KL_NAME_TYPE | KL_NAME_GENERIC) ||
             kl_builtin_type(&(kl_tokens){.items = &word, .count = 1}, &type)));
}

static bool ends_cast(const operand *o, size_t index) {
    if (!kl_at_is(o->tokens, index, ")"))
        return false;
    size_t before = (size_t)o->tokens->items[index].partner - 1;
    if (kl_ends_operand(o->tokens, before) && !kl_at_is(o->tokens, before, ")"))
        return false;
    const kl_token *last = kl_token_at(o->tokens, index - 1);
    return kl_token_in(last, "* &") || names_type(o->names, last);
}

static bool follows_operand(const operand *o, size_t index) {
    return kl_ends_operand(o->tokens, index - 1) && !ends_cast(o, index - 1);
}

static bool has_prefix(const operand *o, const char *sign) {
    return kl_at_is(o->tokens, o->first - 1, sign) && !follows_operand(o, o->first - 1) &&
           !(kl_at_is(o->tokens, o->first - 2, "}") && kl_at_is(o->tokens, o->first - 1, "&")) &&
           !(kl_at_in(o->tokens, o->first - 2, "++ --") && follows_operand(o, o->first - 2));
}

/* Also through casts, as in *(int *)x[i]. */
static bool is_dereferenced(operand o) {
    while (ends_cast(&o, o.first - 1))
        o.first = o.tokens->items[o.first - 1].partner;
    return has_prefix(&o, "*");
}

/* Takes in parentheses that only group, as macros write them. */
static void widen(operand *o) {
    while (kl_at_is(o->tokens, o->first - 1, "(") && kl_at_is(o->tokens, o->end, ")") &&
           !follows_operand(o, o->first - 1)) {
        o->first--;
        o->end++;
    }
}

static kl_form read_form(operand *o, size_t *i_index) {
    const kl_tokens *tokens = o->tokens;
    size_t next = o->end;
    if (kl_at_is(tokens, next, "."))
        return kl_at_is(tokens, next + 1, "shape") ? KL_FORM_AXES : KL_FORM_MEMBER;
    if (!kl_at_in(tokens, next, "[ ("))
        return KL_FORM_BARE;
    o->end = kl_tokens_skip(tokens, next);
    if (kl_at_is(tokens, next, "("))
        return KL_FORM_AXES;
    size_t inner = next + 1;
    while (kl_at_is(tokens, inner, "("))
        inner++;
    *i_index = inner;
    bool alone = o->end - inner == inner - next + 1;
    return alone && kl_at_is(tokens, inner, "i") ? KL_FORM_AT_I : KL_FORM_SUBSCRIPT;
}

/* Takes in members and their subscripts, and says whether there was such a subscript. */
static bool take_members(operand *o) {
    bool subscripted = false;
    for (widen(o); kl_at_in(o->tokens, o->end, ". ["); widen(o)) {
        bool member = kl_at_is(o->tokens, o->end, ".");
        subscripted |= !member;
        o->end = member ? o->end + 2 : kl_tokens_skip(o->tokens, o->end);
    }
    return subscripted;
}

static bool is_treated_as_number(const operand *o) {
    static const char tests[] = "== != < > <= >= && ||";
    const kl_tokens *tokens = o->tokens;
    if (is_dereferenced(*o) || kl_at_is(tokens, o->end, "->"))
        return false;
    return (o->first == 0 && o->end == tokens->count) || kl_at_in(tokens, o->first - 1, "! -") ||
           kl_at_in(tokens, o->first - 1, tests) || kl_at_in(tokens, o->end, tests) ||
           kl_at_in(tokens, o->end, "? * / %") || kl_at_in(tokens, o->first - 1, "/ %") ||
           (kl_at_is(tokens, o->first - 2, "if") && kl_at_is(tokens, o->end, ")"));
}

kl_access kl_access_at(const kl_names *names, const kl_tokens *tokens, size_t index,
                       bool is_array) {
    operand o = {names, tokens, index, index + 1};
    kl_access access = {0};
    widen(&o);
    operand subscripted = o;
    access.form = read_form(&subscripted, &access.i_index);
    if (is_array)
        o = subscripted;
    access.as_number = access.form == KL_FORM_BARE && is_treated_as_number(&o);
    access.indirect = take_members(&o);
    if (kl_at_in(tokens, o.end, "-> ("))
        return access;
    access.addressed = has_prefix(&o, "&");
    access.referred_to =
        kl_at_in(tokens, o.first - 1, "= {") && kl_at_in(tokens, o.first - 3, "& &&");
    access.assigned =
        kl_at_in(tokens, o.first - 1, "++ --") || kl_at_in(tokens, o.end, "++ --") ||
        (kl_at_in(tokens, o.end, "= += -= *= /= %= &= |= ^= <<= >>=") && !is_dereferenced(o));
    return access;
}
