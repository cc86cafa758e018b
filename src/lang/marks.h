/* Text to put beside some tokens of an expansion, and its places in the user's own text. */
#ifndef KL_LANG_MARKS_H
#define KL_LANG_MARKS_H

#include "lang/code.h"
#include "lang/reader.h"

/* Where marks meet at one token, those of a lower layer stand closer to it. */
typedef enum kl_layer {
    KL_LAYER_NAME,
    KL_LAYER_ROUNDING,
    KL_LAYER_ATOMIC,
    KL_LAYER_DIVISOR,
    KL_LAYER_STATEMENT
} kl_layer;

typedef struct kl_marks {
    const kl_code *code;
    const kl_passage *passage;
    bool macros_vary; /* the passage has other expansions */
    bool is_first;    /* of them */
    struct kl_pending_mark *latest;
    size_t count;
} kl_marks;

/* Puts `before` and `after`, either of which may be NULL, around the phrase, for the calls in which
 * `param` has the need. The texts must last as long as the program. */
void kl_mark(kl_marks *marks, const kl_param *param, kl_need need, kl_layer layer,
             const char *before, kl_phrase phrase, const char *after);

/* Makes the marks the part's edits. A macro that has a mark inside is replaced by its expansion;
 * where that cannot be done, the need is noted as unmet. */
kiln_status kl_marks_place(const kl_marks *marks);

#endif
