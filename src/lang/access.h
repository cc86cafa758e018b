/* What the tokens around one mention of an argument do with it. */
#ifndef KL_LANG_ACCESS_H
#define KL_LANG_ACCESS_H

#include "lang/names.h"

typedef enum kl_form {
    KL_FORM_BARE,      /* x */
    KL_FORM_AT_I,      /* x[i] */
    KL_FORM_SUBSCRIPT, /* x[j] */
    KL_FORM_AXES,      /* x(r, c), x.shape(k) */
    KL_FORM_MEMBER     /* x.size() */
} kl_form;

typedef struct kl_access {
    kl_form form;
    size_t i_index; /* of the `i` in x[i] */
    bool assigned;  /* or incremented */
    bool addressed;
    bool referred_to; /* it initialises a reference */
    bool as_number;   /* bare and compared, tested or subtracted, which a pointer also allows */
    bool indirect; /* through a member's subscript, which may be a pointer's and lead elsewhere */
} kl_access;

/* For an array, `assigned` and `addressed` are about an element, unless the form is bare. */
kl_access kl_access_at(const kl_names *names, const kl_tokens *tokens, size_t index, bool is_array);

#endif
