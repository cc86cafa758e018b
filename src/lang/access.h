/* What the tokens around one mention of an argument or a local do with it. */
#ifndef KL_LANG_ACCESS_H
#define KL_LANG_ACCESS_H

#include "lang/code.h"

typedef enum kl_spelling {
    KL_SPELLED_BARE,      /* x */
    KL_SPELLED_AT_I,      /* x[i] */
    KL_SPELLED_SUBSCRIPT, /* x[j] */
    KL_SPELLED_AXES,      /* x(r, c) */
    KL_SPELLED_SHAPE,     /* x.shape(k) */
    KL_SPELLED_NEIGHBOUR, /* x.wrap(-1, 0) */
    KL_SPELLED_MEMBER     /* x.size() */
} kl_spelling;

typedef struct kl_access {
    kl_spelling spelling;
    size_t opener;    /* the index of the bracket before its subscripts */
    size_t i_index;   /* of the `i` in x[i] */
    kl_phrase phrase; /* with its subscripts and members */
    bool has_members;
    bool assigned; /* or updated, or given to a setter */
    bool updated;  /* by +=, ++ or the like */
    bool addressed;
    bool referred_to; /* it initialises a reference */
    bool lent;        /* to a function or a method that may write to it */
    bool as_number;   /* bare, and used as a number would be, as in `x != 0` */
    bool indirect;    /* as in x[i].p[k], where p may be a pointer to other memory */
} kl_access;

/* For an array, `assigned` and the rest are about an element, unless it is spelled bare. */
kl_access kl_access_at(const kl_code *code, size_t index, bool is_array);
/* The same for any phrase that is no array. */
kl_access kl_access_of(const kl_code *code, kl_phrase phrase);
/* The same for what a pointer leads to: *x, or x->member. False where it is spelled otherwise. */
bool kl_access_through(const kl_code *code, size_t index, kl_access *access);

static inline bool kl_access_is_subscripted(const kl_access *access) {
    return access->spelling >= KL_SPELLED_AT_I && access->spelling <= KL_SPELLED_AXES;
}

/* By `=`, and not by an update such as `+=`. */
static inline bool kl_access_is_store(const kl_access *access) {
    return access->assigned && kl_at_is(access->phrase.tokens, access->phrase.end, "=");
}

/* Whether it may be written where the text does not show it. */
static inline bool kl_access_escapes(const kl_access *access) {
    return access->addressed || access->referred_to || access->lent;
}

#endif
