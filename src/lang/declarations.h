/* What a preamble declares at file scope. */
#ifndef KL_LANG_DECLARATIONS_H
#define KL_LANG_DECLARATIONS_H

#include "lang/names.h"

/* Notes the types, variables and functions in `tokens`, which are expanded and paired. */
void kl_note_declarations(kl_names *names, const kl_tokens *tokens);

#endif
