/* Matches brackets. Those still open form a stack, linked through their `partner`. */
#include "lang/tokens.h"

static const uint32_t NONE = UINT32_MAX;

static uint32_t pop(kl_tokens *tokens, uint32_t *top, size_t partner) {
    uint32_t opener = *top;
    *top = tokens->items[opener].partner;
    tokens->items[opener].partner = (uint32_t)partner;
    return opener;
}

static void forget_angles(kl_tokens *tokens, uint32_t *top) {
    while (kl_at_is(tokens, *top, "<"))
        pop(tokens, top, *top);
}

/* Only a compiler can tell a template from a comparison, so a `<` is given up at the first
 * operator that is unusual in template arguments. */
static void pair_angles(kl_tokens *tokens, uint32_t *top, size_t index) {
    kl_token *token = &tokens->items[index];
    if (!kl_at_is(tokens, *top, "<") || kl_token_in(token, ":: , * + - / ..."))
        return;
    if (kl_token_is(token, ">")) {
        token->partner = pop(tokens, top, index);
    } else if (kl_token_is(token, ">>") && kl_at_is(tokens, tokens->items[*top].partner, "<")) {
        pop(tokens, top, index);
        token->partner = pop(tokens, top, index);
    } else {
        forget_angles(tokens, top);
    }
}

static char closer_of(const kl_token *opener) {
    return (char)(opener->text[0] == '(' ? ')' : opener->text[0] == '[' ? ']' : '}');
}

static kiln_status close_bracket(kl_tokens *tokens, uint32_t *top, size_t index,
                                 const kl_part *part, kl_strictness strictness) {
    kl_token *token = &tokens->items[index];
    forget_angles(tokens, top);
    if (*top == NONE)
        return strictness == KL_STRICT
                   ? kl_token_error(part, token, "this `%c` closes nothing", token->text[0])
                   : KILN_OK;
    char wanted = closer_of(&tokens->items[*top]);
    if (strictness == KL_STRICT && wanted != token->text[0])
        return kl_token_error(part, token, "expected `%c` before this `%c`", wanted,
                              token->text[0]);
    token->partner = pop(tokens, top, index);
    return KILN_OK;
}

kiln_status kl_tokens_pair(kl_tokens *tokens, const kl_part *part, kl_strictness strictness) {
    uint32_t top = NONE;
    for (size_t k = 0; k < tokens->count; k++) {
        kl_token *token = &tokens->items[k];
        token->partner = (uint32_t)k;
        if (token->kind != KL_TOKEN_PUNCTUATION || token->in_directive)
            continue;
        if (kl_token_in(token, "( [ {") ||
            (kl_token_is(token, "<") && kl_token_at(tokens, k - 1)->kind == KL_TOKEN_NAME)) {
            token->partner = top;
            top = (uint32_t)k;
        } else if (kl_token_in(token, ") ] }")) {
            KL_TRY(close_bracket(tokens, &top, k, part, strictness));
        } else {
            pair_angles(tokens, &top, k);
        }
    }
    for (forget_angles(tokens, &top); top != NONE; forget_angles(tokens, &top)) {
        const kl_token *opener = &tokens->items[pop(tokens, &top, tokens->count - 1)];
        if (strictness == KL_STRICT)
            return kl_token_error(part, opener, "this `%c` is never closed", opener->text[0]);
    }
    return KILN_OK;
}
