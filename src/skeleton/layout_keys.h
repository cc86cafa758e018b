/* Describes a variant's skeleton and layout class to the templates. */
#ifndef KL_SKELETON_LAYOUT_KEYS_H
#define KL_SKELETON_LAYOUT_KEYS_H

#include "gen/template.h"
#include "skeleton/generate.h"

static inline const char *kl_step_name(kl_step step) {
    static const char *const names[] = {"", "dense", "unit", "zero", "any"};
    return names[step];
}

static inline const char *kl_half_class(kiln_dtype dtype) {
    return dtype == KILN_FLOAT16 ? "kiln_half" : "kiln_bfloat16";
}

void kl_describe_layout(kl_scope *top, const kl_generation *generation);

#endif
