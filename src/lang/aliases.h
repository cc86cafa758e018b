/* C99's complex type names, which NVRTC lacks. */
#ifndef KL_LANG_ALIASES_H
#define KL_LANG_ALIASES_H

#include "lang/tokens.h"

/* Writes complex64 or complex128 over each such name in `code`, a copy of the text that `tokens`
 * came from, keeping its length and its number of lines. The tokens are changed to match. */
void kl_alias_complex_types(kl_tokens *tokens, char *code);

#endif
