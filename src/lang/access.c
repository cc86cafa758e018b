#include "lang/access.h"

#include "lang/neighbours.h"

static kl_spelling read_spelling(const kl_code *code, kl_phrase *phrase, size_t *i_index) {
    const kl_tokens *tokens = code->tokens;
    size_t next = phrase->end;
    if (kl_spells_neighbour(tokens, next))
        return KL_SPELLED_NEIGHBOUR;
    if (kl_at_is(tokens, next, "."))
        return kl_at_is(tokens, next + 1, "shape") ? KL_SPELLED_SHAPE : KL_SPELLED_MEMBER;
    if (!kl_at_in(tokens, next, "[ ("))
        return KL_SPELLED_BARE;
    phrase->end = kl_tokens_skip(tokens, next);
    if (kl_at_is(tokens, next, "("))
        return KL_SPELLED_AXES;
    size_t inner = next + 1;
    while (kl_at_is(tokens, inner, "("))
        inner++;
    *i_index = inner;
    bool alone = phrase->end - inner == inner - next + 1;
    return alone && kl_referent_at(code, inner) == KL_REFERS_TO_I ? KL_SPELLED_AT_I
                                                                  : KL_SPELLED_SUBSCRIPT;
}

static void take_members(kl_access *access) {
    kl_phrase *phrase = &access->phrase;
    for (kl_phrase_widen(phrase); kl_at_in(phrase->tokens, phrase->end, ". [");
         kl_phrase_widen(phrase)) {
        bool member = kl_at_is(phrase->tokens, phrase->end, ".");
        access->has_members = true;
        access->indirect |= !member;
        phrase->end = member ? phrase->end + 2 : kl_tokens_skip(phrase->tokens, phrase->end);
    }
}

static bool is_treated_as_number(const kl_phrase *phrase) {
    static const char tests[] = "== != < > <= >= && ||";
    const kl_tokens *tokens = phrase->tokens;
    size_t before = phrase->first - 1, after = phrase->end;
    if (kl_phrase_is_dereferenced(*phrase) || kl_at_is(tokens, after, "->"))
        return false;
    return (phrase->first == 0 && after == tokens->count) || kl_at_in(tokens, before, "! -") ||
           kl_at_in(tokens, before, tests) || kl_at_in(tokens, after, tests) ||
           kl_at_in(tokens, after, "? * / %") || kl_at_in(tokens, before, "/ %") ||
           (kl_at_is(tokens, before - 1, "if") && kl_at_is(tokens, after, ")"));
}

/* Whether it is passed to a function that may write to it. One that kiln has not read is assumed
 * to. */
static bool is_lent(const kl_code *code, const kl_phrase *phrase) {
    const kl_tokens *tokens = code->tokens;
    kl_argument_place place;
    if (!kl_phrase_is_argument(phrase, &place))
        return false;
    size_t callee = place.callee;
    const kl_name *name = kl_names_find(code->names, kl_token_at(tokens, callee));
    const kl_param *receiver = kl_param_at(code, callee - 2);
    if (receiver && kl_param_is_array(receiver) && kl_spells_neighbour(tokens, callee - 1))
        return false;
    if (kl_at_in(tokens, callee - 1, ". ->"))
        return !kl_at_in(tokens, callee, "shape real imag");
    return !name || name->references & place.bit || name->flags & KL_NAME_DECLARED ||
           kl_referent_at(code, callee) == KL_REFERS_TO_LOCAL ||
           kl_at_in(tokens, callee, "swap exchange tie ref") ||
           (kl_at_is(tokens, callee - 1, "::") && !kl_at_is(tokens, callee - 2, "std") &&
            kl_token_is_identifier(kl_token_at(tokens, callee - 2)));
}

/* A complex number's real() and imag() read with no argument, and write with one. */
static void read_method(kl_access *access) {
    const kl_tokens *tokens = access->phrase.tokens;
    size_t opener = access->phrase.end;
    bool is_part = kl_at_in(tokens, opener - 1, "real imag");
    access->assigned = is_part && !kl_at_is(tokens, opener + 1, ")");
    access->lent = !is_part;
}

static void read_use(const kl_code *code, kl_access *access) {
    const kl_tokens *tokens = code->tokens;
    take_members(access);
    const kl_phrase *phrase = &access->phrase;
    size_t before = phrase->first - 1, after = phrase->end;
    if (kl_at_is(tokens, after, "(") && access->has_members)
        read_method(access);
    if (kl_at_in(tokens, after, "-> ("))
        return;
    bool is_target = !kl_phrase_is_dereferenced(*phrase);
    access->addressed = kl_phrase_has_prefix(phrase, "&");
    access->referred_to = kl_at_in(tokens, before, "= {") && kl_at_in(tokens, before - 2, "& &&");
    access->lent = is_lent(code, phrase);
    access->updated = kl_at_in(tokens, before, "++ --") || kl_at_in(tokens, after, "++ --") ||
                      (kl_at_in(tokens, after, KL_UPDATE_SIGNS) && is_target);
    access->assigned = access->updated || (kl_at_is(tokens, after, "=") && is_target);
}

kl_access kl_access_at(const kl_code *code, size_t index, bool is_array) {
    kl_access access = {.phrase = kl_code_phrase(code, index, index + 1)};
    kl_phrase_widen(&access.phrase);
    access.opener = access.phrase.end;
    kl_phrase subscripted = access.phrase;
    access.spelling = read_spelling(code, &subscripted, &access.i_index);
    if (is_array)
        access.phrase = subscripted;
    access.as_number = access.spelling == KL_SPELLED_BARE && is_treated_as_number(&access.phrase);
    read_use(code, &access);
    return access;
}

kl_access kl_access_of(const kl_code *code, kl_phrase phrase) {
    kl_access access = {.phrase = phrase};
    read_use(code, &access);
    return access;
}

bool kl_access_through(const kl_code *code, size_t index, kl_access *access) {
    *access = (kl_access){.phrase = kl_code_phrase(code, index, index + 1)};
    kl_phrase *phrase = &access->phrase;
    kl_phrase_widen(phrase);
    if (kl_at_is(code->tokens, phrase->end, "->")) {
        phrase->end += 2;
        access->has_members = true;
    } else if (kl_phrase_has_prefix(phrase, "*") &&
               !kl_at_in(code->tokens, phrase->end, "++ -- [")) {
        phrase->first--;
    } else {
        return false;
    }
    read_use(code, access);
    return true;
}
