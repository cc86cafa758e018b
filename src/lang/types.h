/* The type names that kiln itself knows. */
#ifndef KL_LANG_TYPES_H
#define KL_LANG_TYPES_H

#include "lang/program.h"
#include "lang/tokens.h"

/* Whether all of `words`, which hold no qualifiers, spell a built-in type. */
bool kl_builtin_type(const kl_tokens *words, kl_type *type);

/* The built-in name, or one of `others`, that `word` may be a slip for; NULL if there is none. */
const char *kl_nearest_type(const kl_token *word, const kl_strings *others);

#endif
