/* What the files that work out shapes share. */
#ifndef KL_EXPR_SITE_H
#define KL_EXPR_SITE_H

#include "expr/shapes.h"

/* A node whose shape is being found. */
typedef struct kl_site {
    const kl_tree *tree;
    const kl_node *node;
    const char *name;
    const kl_operand_value *values;
    kl_operand_value *operands[KL_MAX_OPERANDS];
    kl_operand_value *value;
    kl_shape *shape; /* the value's, which starts with no axes */
} kl_site;

#define kl_site_refuse(at, ...) kl_node_refuse((at)->tree, (at)->node, __VA_ARGS__)
#define KL_SHAPE_TEXT(shape) (kl_shape_text(shape).text)

static inline int kl_site_place(const kl_site *at) {
    return (int)(at->node - at->tree->nodes);
}

/* Refuses a shape with a negative length or too many elements. */
kiln_status kl_site_check_size(const kl_site *at);
/* Refuses the node's axis number `k` if it is outside `ndim` dimensions. */
kiln_status kl_site_check_axis(const kl_site *at, int k, int ndim);
/* Sets the value's `axes`, of which none may be repeated. */
kiln_status kl_site_read_axes(const kl_site *at, const kl_shape *shape);
/* Refuses an item that is no weak integer. `what` is the subject of the message. */
kiln_status kl_site_check_integer(const kl_site *at, int item, const char *what);

/* Each finds the shape of one form of function. */
kiln_status kl_infer_subscript(const kl_site *at);
kiln_status kl_infer_view(const kl_site *at);
kiln_status kl_infer_gather(const kl_site *at);
kiln_status kl_infer_sort(const kl_site *at);
kiln_status kl_infer_select(const kl_site *at);
kiln_status kl_infer_lookup(const kl_site *at);
kiln_status kl_infer_edge_lookup(const kl_site *at);
kiln_status kl_infer_bins(const kl_site *at);

#endif
