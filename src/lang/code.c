#include "lang/code.h"

#include "lang/signature.h"

static int visible_param(const kl_code *code, const kl_token *name) {
    if ((code->in == KL_IN(COMBINE) && kl_token_in(name, "a b")) ||
        (code->in & KL_AFTER_FOLD && kl_program_has_type(code->program) && kl_token_is(name, "a")))
        return -1;
    int place = kl_param_find(code->program, name);
    bool unseen =
        place >= 0 && code->program->params[place].from_outputs && !(code->in & KL_AFTER_FOLD);
    return unseen ? -1 : place;
}

static kl_referent own_name(const kl_code *code, const kl_token *token) {
    static const char *const own_names[] = {"i", "j", "n", "coord", "shape"};
    for (size_t k = 0; k < KL_COUNT(own_names); k++)
        if (kl_token_is(token, own_names[k]) &&
            (k == 0 || !kl_names_have(code->names, token, KL_NAME_DECLARED | KL_NAME_FUNCTION)))
            return (kl_referent)(KL_REFERS_TO_I + k);
    return KL_REFERS_ELSEWHERE;
}

/* Catches declarations of `i` in forms that kl_find_scopes does not know. It errs towards yes: to
 * mistake the user's `i` for kiln's would read the wrong element, while the opposite mistake only
 * makes an array indexed. */
static bool may_declare_i(const kl_code *code, size_t index) {
    const kl_tokens *tokens = code->tokens;
    const kl_token *before = kl_token_at(tokens, index - 1);
    if (kl_token_is(before, "(") && kl_at_is(tokens, index + 1, ")"))
        return kl_at_is(tokens, index + 2, "=") &&
               !kl_names_have(code->names, kl_token_at(tokens, index - 2),
                              KL_NAME_ARGUMENT | KL_NAME_FUNCTION);
    return kl_token_is_identifier(before) || kl_token_is_type_keyword(before) ||
           kl_at_in(tokens, index + 1, "= { (");
}

/* Whether the token declares a local or names one. */
static bool resolve_local(const kl_code *code, size_t index) {
    kl_name *name = kl_names_find(code->names, &code->tokens->items[index]);
    const uint32_t *scope_ends = code->scopes.scope_ends;
    kl_meaning *meaning = &code->meanings[index];
    if (!name)
        return false;
    while (name->local && scope_ends[name->local - 1] <= index)
        name->local = code->meanings[name->local - 1].hides;
    meaning->captured = scope_ends[index] == index + 1;
    if (scope_ends[index] > index + 1) {
        meaning->hides = name->local;
        name->local = (uint32_t)index + 1;
        name->flags |= code->in == KL_IN(LOOP_PREP) ? KL_NAME_WORKER_LOCAL : 0;
    }
    if (!name->local)
        return false;
    meaning->referent = KL_REFERS_TO_LOCAL;
    meaning->which = name->local - 1;
    return true;
}

kiln_status kl_code_resolve(kl_code *code) {
    const kl_tokens *tokens = code->tokens;
    code->scopes = kl_find_scopes(tokens, code->in & KL_STATEMENT_PARTS);
    code->meanings = calloc(tokens->count + 1, sizeof *code->meanings);
    if (!code->scopes.scope_ends || !code->meanings)
        return kl_out_of_memory();
    bool i_is_hidden = false;
    for (size_t k = 0; k < tokens->count; k++) {
        const kl_token *token = &tokens->items[k];
        code->has_unknown_names |= kl_token_is(token, "enum") ||
                                   (kl_token_is(token, "using") && kl_at_is(tokens, k + 2, "::"));
        if (token->kind != KL_TOKEN_NAME || kl_at_in(tokens, k - 1, ". -> :: goto") ||
            kl_at_is(tokens, k + 1, "::") || resolve_local(code, k))
            continue;
        kl_meaning *meaning = &code->meanings[k];
        int place = visible_param(code, token);
        meaning->referent = place >= 0 ? KL_REFERS_TO_PARAM : own_name(code, token);
        meaning->which = (uint32_t)place;
        if (meaning->referent == KL_REFERS_TO_I && i_is_hidden)
            meaning->referent = KL_REFERS_ELSEWHERE;
        i_is_hidden |= meaning->referent == KL_REFERS_TO_I && may_declare_i(code, k);
    }
    for (size_t k = 0; k < tokens->count; k++)
        if (code->meanings[k].referent == KL_REFERS_TO_LOCAL)
            kl_names_find(code->names, &tokens->items[k])->local = 0;
    return KILN_OK;
}

void kl_code_free(kl_code *code) {
    free(code->scopes.scope_ends);
    free(code->meanings);
}

kl_referent kl_referent_at(const kl_code *code, size_t index) {
    return index < code->tokens->count ? code->meanings[index].referent : KL_REFERS_ELSEWHERE;
}

kl_param *kl_param_at(const kl_code *code, size_t index) {
    bool is_param = kl_referent_at(code, index) == KL_REFERS_TO_PARAM;
    return is_param ? &code->program->params[code->meanings[index].which] : NULL;
}

size_t kl_code_find(const kl_code *code, size_t index, const char *words) {
    const kl_tokens *tokens = code->tokens;
    while (index < tokens->count && !kl_at_in(tokens, index, words) &&
           !kl_at_in(tokens, index, ") ] }"))
        index = kl_tokens_skip(tokens, index);
    return index < tokens->count ? index : tokens->count;
}
