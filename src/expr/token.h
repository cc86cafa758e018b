/* The tokens of an expression, as Python reads them. */
#ifndef KL_EXPR_TOKEN_H
#define KL_EXPR_TOKEN_H

#include "expr/number.h"

typedef enum kl_word_kind {
    KL_WORD_END,
    KL_WORD_NAME,
    KL_WORD_NUMBER,
    KL_WORD_SYMBOL
} kl_word_kind;

typedef struct kl_word {
    kl_word_kind kind;
    const char *start;
    size_t length;
    bool starts_line;
} kl_word;

/* The first token at or after `at`. Any character that starts no other token is a symbol. */
kl_word kl_word_at(const char *at);

static inline kl_word kl_word_after(kl_word word) {
    return kl_word_at(word.start + word.length);
}

bool kl_word_is(kl_word word, const char *text);

/* 1 for an opening bracket, -1 for a closing one, and otherwise 0. */
int kl_word_nesting(kl_word word);

/* How much of the token a message shows. */
static inline int kl_word_width(kl_word word) {
    return word.length < 64 ? (int)word.length : 64;
}

/* The value of a KL_WORD_NUMBER. A syntax error's message has no caret yet. */
kiln_status kl_word_number(kl_word word, kl_number *number);

#endif
