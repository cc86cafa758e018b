/* A select makes its KILN_NEW outputs with room for every element, and so reads its input once. */
#ifndef KL_RUN_TRIM_H
#define KL_RUN_TRIM_H

#include "lang/program.h"
#include "plan/request.h"

/* Waits for the count of a call that has made any, and cuts them to that length. A failure frees
 * all that the call has made. */
kiln_status kl_trim_selected(const kl_program *program, const kl_request *request);

#endif
