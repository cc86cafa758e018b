/* The locals of a piece of code, which hide arguments and kiln's own names. */
#ifndef KL_LANG_SCOPES_H
#define KL_LANG_SCOPES_H

#include "lang/tokens.h"

/* For each of the paired `tokens`, of which there must be some: where the scope ends of the local
 * that it declares, or 0. The caller frees the list, which is NULL if memory ran out. */
uint32_t *kl_find_locals(const kl_tokens *tokens, bool are_statements);

/* Whether the token at `index` ends an operand, which makes a `(` after it a call, a `[` a
 * subscript and an `&` a binary operator. */
bool kl_ends_operand(const kl_tokens *tokens, size_t index);

#endif
