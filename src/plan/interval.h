/* The values that a formula takes in one call. */
#ifndef KL_PLAN_INTERVAL_H
#define KL_PLAN_INTERVAL_H

#include "plan/draft.h"

/* The positions of one stage whose i is from `first` to `last`. With `by_totals`, only those whose
 * `a` and `before` are also from `least_total` to `most_total`. */
typedef struct kl_positions {
    const kl_draft *draft;
    const kl_stage *stage;
    int64_t first, last;
    bool by_totals;
    int64_t least_total, most_total;
} kl_positions;

/* The values slope * i + offset. The offset runs from `least` to `most` in steps of `stride`, which
 * is 0 if there is only one offset. */
typedef struct kl_interval {
    bool known;
    kiln_dtype dtype; /* as C gives it; 0 for what is no integer */
    __int128 slope, least, most, stride;
} kl_interval;

/* It is unknown for a NULL formula, and wherever C's arithmetic could overflow or wrap. */
kl_interval kl_interval_of(const kl_formula *formula, const kl_positions *elements);

/* Whether a remainder's dividend is never negative, and always less than twice its divisor. */
bool kl_term_wraps_once(const kl_formula *formula, int term, const kl_positions *elements);

/* The same values with no slope. */
kl_interval kl_interval_flatten(kl_interval values, const kl_positions *elements);
/* An interval that covers both. It is unknown unless they have the same slope. */
kl_interval kl_interval_join(kl_interval a, kl_interval b);

/* Whether it is worth trying to prove the formula in bounds. It is not if it uses an array's
 * integer of over 16 bits, unless a mask or a cast narrows that. The answer depends only on the
 * call's forms and dtypes, never on a length or a value. */
bool kl_formula_is_tame(const kl_formula *formula, const kl_draft *draft);

#endif
