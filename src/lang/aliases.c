#include "lang/aliases.h"

#include <string.h>

/* The alias for the two tokens at `index`, or NULL. */
static const char *alias_at(const kl_tokens *tokens, size_t index, const char *code) {
    const kl_token *first = kl_token_at(tokens, index);
    const kl_token *second = kl_token_at(tokens, index + 1);
    bool real_first = kl_token_in(first, "float double");
    const kl_token *real = real_first ? first : second;
    if (!kl_token_in(real_first ? second : first, "complex _Complex") ||
        !kl_token_in(real, "float double"))
        return NULL;
    bool leaves_directive = first->in_directive && second->starts_line;
    bool spliced_within = strncmp(code + second->offset, second->text, second->length) != 0;
    if (leaves_directive || spliced_within || kl_at_in(tokens, index + 2, "= <") ||
        (kl_at_in(tokens, index - 1, "long define") && !first->starts_line))
        return NULL;
    return kl_token_is(real, "float") ? "complex64" : "complex128";
}

/* An alias is longer than either word, so line breaks between the two move behind it. */
static void overwrite(char *start, char *end, const char *alias, bool in_directive) {
    size_t line_breaks = 0;
    for (char *at = start; at < end; at++) {
        line_breaks += *at == '\n';
        *at = ' ';
    }
    while (*alias)
        *start++ = *alias++;
    for (; line_breaks && end - start > 2; line_breaks--) {
        *--end = '\n';
        if (in_directive)
            *--end = '\\';
    }
}

void kl_alias_complex_types(kl_tokens *tokens, char *code) {
    size_t kept = 0;
    for (size_t k = 0; k < tokens->count; k++) {
        kl_token token = tokens->items[k];
        const char *alias = alias_at(tokens, k, code);
        if (alias) {
            const kl_token *second = &tokens->items[++k];
            overwrite(code + token.offset, code + second->offset + second->length, alias,
                      token.in_directive);
            token.text = alias;
            token.length = (uint32_t)strlen(alias);
        }
        tokens->items[kept++] = token;
    }
    tokens->count = kept;
}
