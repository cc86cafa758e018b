/* One expansion of a part, and what each name in it refers to. */
#ifndef KL_LANG_CODE_H
#define KL_LANG_CODE_H

#include "lang/phrase.h"
#include "lang/program.h"
#include "lang/scopes.h"

enum {
    KL_AFTER_FOLD = KL_IN(POST) | KL_IN(EACH), /* they see the result `a`, and the outputs */
    KL_EXPRESSION_PARTS =
        KL_IN(WHERE) | KL_IN(KEY) | KL_IN(MAP) | KL_IN(SEGMENT) | KL_IN(COMBINE) | KL_IN(NEUTRAL),
    KL_STATEMENT_PARTS = KL_IN(LOOP_PREP) | KL_IN(OPERATION) | KL_IN(AFTER_LOOP) | KL_AFTER_FOLD
};

typedef enum kl_referent {
    KL_REFERS_ELSEWHERE, /* or the token is no name */
    KL_REFERS_TO_PARAM,
    KL_REFERS_TO_LOCAL,
    KL_REFERS_TO_I,
    KL_REFERS_TO_J,
    KL_REFERS_TO_N,
    KL_REFERS_TO_COORD,
    KL_REFERS_TO_SHAPE
} kl_referent;

typedef struct kl_meaning {
    kl_referent referent;
    uint32_t which; /* the parameter's index, or that of the token that declares the local */
    uint32_t hides; /* of a local's declaration: the earlier value of its kl_name.local */
    bool captured;  /* it stands in a lambda's list of captures */

    /* Set by kl_follow_locals. */
    bool assigned, escapes; /* of a local's declaration: it is assigned; it may change unseen */
    bool from_i;            /* likewise: its first value depends on the element's index */
    bool is_total;          /* a scan's `a` or `before`, in a `post` that changes neither */
    uint32_t loop;          /* of a loop's counter: 1 + the index of the `for` */
} kl_meaning;

typedef struct kl_code {
    kl_program *program;
    kl_names *names;
    const kl_part *part;
    kl_parts in;
    const kl_tokens *tokens;
    bool certain; /* the compiler will see just these tokens */

    bool has_unknown_names; /* an `enum` or a `using` declares what `scopes` does not list */
    kl_scopes scopes;
    kl_meaning *meanings; /* for each token */
} kl_code;

/* Fills `scopes` and `meanings`. The caller frees them, after a failure too. */
kiln_status kl_code_resolve(kl_code *code);
void kl_code_free(kl_code *code);

/* Any index will do. */
kl_referent kl_referent_at(const kl_code *code, size_t index);
/* NULL unless the token names a parameter. */
kl_param *kl_param_at(const kl_code *code, size_t index);

static inline kl_phrase kl_code_phrase(const kl_code *code, size_t first, size_t end) {
    return (kl_phrase){code->names, code->tokens, first, end};
}

/* The index of the first of `words` from `index` on, skipping bracketed groups. The search also
 * stops at a closing bracket, and at the end. */
size_t kl_code_find(const kl_code *code, size_t index, const char *words);

#endif
