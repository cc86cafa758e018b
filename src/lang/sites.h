/* The places where code reaches an array's elements: what planning must know of them, and the edits
 * that keep them right. templates/kernels defines the names that the edits use. */
#ifndef KL_LANG_SITES_H
#define KL_LANG_SITES_H

#include "lang/access.h"
#include "lang/marks.h"

typedef struct kl_mention {
    kl_param *param;
    size_t name; /* the index of its token */
    kl_access access;
    bool retried; /* it is the X of a statement such as X = f(X) */
} kl_mention;

/* Those of one expansion, in order. */
typedef struct kl_mentions {
    kl_mention *first, *end;
} kl_mentions;

/* Reads one expansion, once every parameter's role is known. */
kiln_status kl_sites_read(kl_marks *marks);

/* Marks what one element may do to another's place in an array, and the stores that must round. */
void kl_mark_hazards(kl_marks *marks, kl_mentions mentions);

/* Marks the updates that must be atomic if elements may meet. */
void kl_mark_updates(kl_marks *marks, kl_mentions mentions);

static inline bool kl_mention_may_write(const kl_mention *mention) {
    return mention->param->output &&
           (mention->access.assigned || kl_access_escapes(&mention->access));
}

#endif
