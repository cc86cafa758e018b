/* Carries out a plan: the memory around the launch, the launch, and what comes back from it. */
#ifndef KL_RUN_LAUNCH_H
#define KL_RUN_LAUNCH_H

#include "plan/plan.h"

kiln_status kl_launch_plan(kl_plan *plan, kl_module *module);

#endif
