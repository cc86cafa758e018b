/* Parameter lists, and the accumulator's type. */
#ifndef KL_LANG_SIGNATURE_H
#define KL_LANG_SIGNATURE_H

#include "lang/program.h"
#include "lang/reader.h"

/* Appends the parameters to the program's, as they are declared: an array is KL_ROLE_ELEMENT, or
 * KL_ROLE_INDEXED if `raw`, and `output` is set for `out`, T &z and everything in `outputs`. */
kiln_status kl_signature_parse(kl_program *program, kl_reader *reader, kl_passage *passage);

kiln_status kl_accumulator_parse(kl_program *program, kl_reader *reader, kl_passage *passage);

/* Once all parameters are known: refuses a generic letter here that none of them binds. */
kiln_status kl_generics_check(const kl_program *program, const kl_reader *reader,
                              const kl_passage *passage);

/* The parameter's index, or -1. */
int kl_param_find(const kl_program *program, const kl_token *name);

#endif
