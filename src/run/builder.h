/* Puts a plan together. Each kind of kernel adds its buffers and launches, in order. */
#ifndef KL_RUN_BUILDER_H
#define KL_RUN_BUILDER_H

#include "plan/draft.h"
#include "run/plan.h"

/* The code of a plan's launches, which stays loaded until the call ends. */
typedef struct kl_held_code {
    int count;
    const kl_cached *items[KL_MAX_LAUNCHES];
} kl_held_code;

typedef struct kl_builder {
    const kl_request *request;
    kl_draft *draft; /* room to work out one launch in */
    kl_held_code *held;
    kl_plan *plan;
    kl_buffer **buffers_end;
    kl_planned_launch **launches_end;
    int buffer_count;
} kl_builder;

/* Makes `plan`, for the caller to free, once the fields before it are set. */
kiln_status kl_builder_start(kl_builder *builder, const kl_plan_key *key);

/* Each gives the new memory's binding. */
kiln_status kl_builder_add_temporary(kl_builder *builder, const kl_view *view, bool zeroed,
                                     int *binding);
kiln_status kl_builder_add_copy(kl_builder *builder, int original, const kl_view *view,
                                int *binding);
/* For the KILN_NEW that is argument `binding`. */
kiln_status kl_builder_add_result(kl_builder *builder, int binding, const kl_view *view,
                                  bool zeroed);

/* Adds a copy of `launch`, with its arguments and room for as many slots as it counts. The caller
 * fills those in, from counts of 0. The builder takes over `code` even if it fails. */
kiln_status kl_builder_add_launch(kl_builder *builder, const kl_cached *code,
                                  const kl_planned_launch *launch, kl_planned_launch **added);

void kl_builder_need_alignment(kl_builder *builder, int binding, size_t alignment);

/* The first obstacle is the one that is reported. */
static inline void kl_builder_forbid_capture(kl_builder *builder, const char *obstacle) {
    if (!builder->plan->obstacle)
        builder->plan->obstacle = obstacle;
}

#endif
