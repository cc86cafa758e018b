/* An elementwise kernel's last launch. Programs loop over the same arrays, and planning a small
 * call again would cost a sixth of its launch. */
#ifndef KL_RUN_REPEAT_H
#define KL_RUN_REPEAT_H

#include "plan/plan.h"

typedef struct kl_repeat kl_repeat;

/* For free(); NULL when memory is out. */
kl_repeat *kl_repeat_create(const kl_program *program);

/* Keeps the launch of a plan that has just run, if that was all it did. */
void kl_repeat_keep(kl_repeat *repeat, const kl_plan *plan, const kl_cached *code);

/* Launches it again if a request with no kiln_call differs only in its scalars' values. For any
 * other request it does nothing and returns false. */
bool kl_repeat_launch(kl_repeat *repeat, const kl_request *request, kiln_status *status);

#endif
