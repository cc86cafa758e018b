/* What a preamble declares at file scope. */
#ifndef KL_LANG_DECLARATIONS_H
#define KL_LANG_DECLARATIONS_H

#include "lang/names.h"

/* Notes the types, variables and functions in `tokens`, which are expanded and paired. They are
 * `certain` if no macro in them could have expanded in another way. */
void kl_note_declarations(kl_names *names, const kl_tokens *tokens, bool certain);

/* Whether the token subscripts, has an effect, or names code that may do either. */
bool kl_is_impure_at(const kl_names *names, const kl_tokens *tokens, size_t index);

/* Whether the token is a name whose use would show if the code ran twice. */
bool kl_has_effect_at(const kl_names *names, const kl_token *token);

#endif
