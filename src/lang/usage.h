/* The token scan that sorts parameters by how the code uses them. */
#ifndef KL_LANG_USAGE_H
#define KL_LANG_USAGE_H

#include "lang/program.h"
#include "lang/reader.h"

enum {
    KL_EXPRESSION_PARTS = KL_IN(MAP) | KL_IN(SEGMENT) | KL_IN(COMBINE) | KL_IN(NEUTRAL),
    KL_STATEMENT_PARTS = KL_IN(LOOP_PREP) | KL_IN(OPERATION) | KL_IN(AFTER_LOOP) | KL_IN(POST)
};

/* Completes the declared parameters, and finds where kiln's own names are used. */
kiln_status kl_usage_scan(kl_program *program, kl_reader *reader,
                          const kl_passage passages[KL_PART_COUNT]);

#endif
