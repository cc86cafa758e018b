/* Where a compiler puts the members of a struct. Knowing that saves a compile to ask it. */
#ifndef KL_EXPR_STRUCT_LAYOUT_H
#define KL_EXPR_STRUCT_LAYOUT_H

#include "base/dtype.h"

typedef struct kl_struct_layout {
    size_t size, alignment;
} kl_struct_layout;

static inline kl_struct_layout kl_struct_of(kiln_dtype dtype) {
    return (kl_struct_layout){kiln_dtype_size(dtype), kl_dtype_alignment(dtype)};
}

static inline void kl_struct_add(kl_struct_layout *whole, kl_struct_layout member) {
    whole->size = ((whole->size + member.alignment - 1) & -member.alignment) + member.size;
    whole->alignment = member.alignment > whole->alignment ? member.alignment : whole->alignment;
}

/* With the padding at its end. */
static inline kl_struct_layout kl_struct_closed(kl_struct_layout whole) {
    kl_struct_add(&whole, (kl_struct_layout){0, whole.alignment});
    return whole;
}

#endif
