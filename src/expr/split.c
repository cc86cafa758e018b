/* Makes the trees of a split's head and tail, as copies of the whole with some nodes replaced. */
#include "expr/split.h"

#include <stdlib.h>
#include <string.h>

enum { FOR_HEAD = 1, FOR_TAIL = 2 };

typedef struct splitter {
    const kl_tree *whole;
    const kl_operand_value *values; /* of the nodes up to the mask */
    kl_split *split;
    size_t offset; /* that messages about the select point to */
    int *places;   /* of the whole's nodes, in the copy */
    int *items;    /* room for those of one node */
    kl_tree *copy;
    int indices; /* the tail's node for them */
} splitter;

static kl_op learnt_by(const kl_split *split) {
    return split->learns_key ? KL_OP_LARGEST_KEY : KL_OP_FLATNONZERO;
}

static bool is_selection(const splitter *s, const kl_node *node) {
    return kl_node_is(node, learnt_by(s->split)) && node->operands[0] == s->split->mask;
}

static bool is_mask(const splitter *s, const kl_node *user, int used) {
    return used == s->split->mask && s->split->mask_ndim && kl_node_is(user, KL_OP_SUBSCRIPT);
}

/* Whether the head has a sort that gives this node too, as that of a topk's values does. */
static bool comes_with_head(const splitter *s, const int *needs, int place) {
    const kl_node *node = &s->whole->nodes[place];
    if (place > s->split->mask || !kl_node_has_form(node, KL_FORM_SORT))
        return false;
    for (int twin = node->operands[0]; twin <= s->split->mask; twin++)
        if (needs[twin] & FOR_HEAD && kl_nodes_rank_alike(s->whole, s->values, twin, place))
            return true;
    return false;
}

/* Goes down the tree to find which side needs the elements of each node. What there is no room to
 * pass is computed by both. */
static void find_shared(const splitter *s, int room, int *needs) {
    const kl_tree *tree = s->whole;
    kl_split *split = s->split;
    needs[split->mask] = FOR_HEAD;
    for (int k = 0; k < tree->result_count; k++)
        needs[tree->results[k]] |= FOR_TAIL;
    for (int place = tree->count - 1; place >= 0; place--) {
        const kl_node *node = &tree->nodes[place];
        if (!node->function || kl_node_measures(node) || is_selection(s, node))
            continue;
        if (needs[place] & FOR_TAIL && node->function->form > KL_FORM_TAKE &&
            (needs[place] & FOR_HEAD || comes_with_head(s, needs, place)) &&
            split->shared_count < room) {
            split->shared[split->shared_count++] = place;
            needs[place] = FOR_HEAD;
        }
        for (int k = 0; k < kl_node_use_count(node); k++) {
            int used = kl_node_use(node, k);
            if (used >= 0 && (k < kl_node_arity(node) || !is_mask(s, node, used)))
                needs[used] |= needs[place];
        }
    }
}

static kl_node new_node(const splitter *s, kl_op op, int operand) {
    return (kl_node){&kl_functions[op], {operand}, .axis_count = -1, .offset = s->offset};
}

/* Appends an index for each axis of the mask. */
static kiln_status add_mask_axes(const splitter *s, kl_node *subscript) {
    int size;
    kl_node part = new_node(s, KL_OP_SIZE, s->places[s->split->mask]);
    KL_TRY(kl_tree_add(s->copy, &part, &size));
    part = new_node(s, KL_OP_MASK_AXIS, s->indices);
    part.items = &size;
    part.item_count = part.axis_count = 1;
    part.setting = s->split->mask_ndim;
    for (; part.axes[0] < s->split->mask_ndim; part.axes[0]++)
        KL_TRY(kl_tree_add(s->copy, &part, &subscript->items[subscript->item_count++]));
    return KILN_OK;
}

static kiln_status copy_node(const splitter *s, int place) {
    const kl_node *original = &s->whole->nodes[place];
    kl_node node = *original;
    node.readers = node.item_count = 0;
    node.is_setting = false;
    node.items = s->items;
    for (int k = 0; k < kl_node_arity(original); k++)
        node.operands[k] = s->places[original->operands[k]];
    for (int k = 0, slice_end = 0; k < original->item_count; k++) {
        int item = original->items[k];
        slice_end = item == KL_ITEM_SLICE ? k + 1 + KL_SLICE_PARTS : slice_end;
        if (k >= slice_end && is_mask(s, original, item))
            KL_TRY(add_mask_axes(s, &node));
        else
            node.items[node.item_count++] = item < 0 ? item : s->places[item];
    }
    if (original->setting_count == original->item_count)
        node.setting_count = node.item_count;
    return kl_tree_add(s->copy, &node, &s->places[place]);
}

static void start_copy(splitter *s, kl_tree *copy) {
    s->copy = copy;
    copy->name_count = s->whole->name_count;
    memcpy((void *)copy->names, (const void *)s->whole->names, sizeof copy->names);
    copy->results_offset = s->whole->results_offset;
}

static void add_result(kl_tree *tree, const char *name, int node) {
    tree->result_names[tree->result_count] = name;
    tree->results[tree->result_count++] = node;
}

static kiln_status make_head(splitter *s, kl_tree *head) {
    const kl_split *split = s->split;
    start_copy(s, head);
    for (int place = 0; place <= split->mask; place++)
        KL_TRY(copy_node(s, place));
    for (int k = 0; k < split->shared_count; k++)
        add_result(head, "a temporary", s->places[split->shared[k]]);
    if (split->learns_key) {
        add_result(head, "the largest key", s->places[split->mask]);
        return kl_tree_finish(head);
    }
    for (kl_op op = KL_OP_KEPT; op <= KL_OP_KEPT_COUNT; op++) {
        kl_node selected = new_node(s, op, s->places[split->mask]);
        int place;
        KL_TRY(kl_tree_add(head, &selected, &place));
        add_result(head, selected.function->names[0], place);
    }
    return kl_tree_finish(head);
}

static kiln_status add_argument(const splitter *s, const kl_node *replaced, int *place) {
    s->copy->names[s->copy->name_count++] = replaced->function->names[0];
    kl_node argument = {
        .argument = s->copy->name_count, .axis_count = -1, .offset = replaced->offset};
    return kl_tree_add(s->copy, &argument, place);
}

static kiln_status make_tail(splitter *s, kl_tree *tail) {
    const kl_tree *whole = s->whole;
    const kl_split *split = s->split;
    start_copy(s, tail);
    for (int place = 0; place < whole->count; place++)
        s->places[place] = -1;
    for (int k = 0; k < split->shared_count; k++)
        KL_TRY(add_argument(s, &whole->nodes[split->shared[k]], &s->places[split->shared[k]]));
    kl_node selection = new_node(s, learnt_by(split), 0);
    KL_TRY(add_argument(s, &selection, &s->indices));
    for (int place = 0; place < whole->count; place++)
        if (is_selection(s, &whole->nodes[place]))
            s->places[place] = s->indices;
        else if (s->places[place] < 0)
            KL_TRY(copy_node(s, place));
    for (int k = 0; k < whole->result_count; k++)
        add_result(tail, whole->result_names[k], s->places[whole->results[k]]);
    return kl_tree_finish(tail);
}

static kiln_status make_parts(const kl_expression *whole, splitter *s) {
    const kl_tree *tree = &whole->tree;
    int room = KILN_MAX_ARGS - (int)kl_tree_parameter_count(tree) - 1;
    if (room < 0)
        return kl_node_refuse(
            tree, &(kl_node){.offset = s->offset},
            "with this %s the expression passes the limit of %d arguments; split it",
            s->split->learns_key ? "bincount" : "mask", KILN_MAX_ARGS);
    find_shared(s, room, s->places);
    KL_TRY(kl_expression_derive(whole, &s->split->head));
    KL_TRY(make_head(s, &s->split->head->tree));
    KL_TRY(kl_expression_derive(whole, &s->split->tail));
    return make_tail(s, &s->split->tail->tree);
}

static kiln_status add_split(const kl_expression *whole, const kl_expression_frame *frame,
                             const kl_split *wanted) {
    const kl_tree *tree = &whole->tree;
    int most_items = 1;
    for (int place = 0; place < tree->count; place++)
        most_items =
            tree->nodes[place].item_count > most_items ? tree->nodes[place].item_count : most_items;
    splitter s = {tree,
                  frame->values,
                  malloc(sizeof *s.split),
                  frame->mask_offset,
                  calloc((size_t)tree->count, sizeof(int)),
                  .items = calloc((size_t)most_items * KILN_MAX_DIMS, sizeof(int))};
    if (s.split)
        *s.split = *wanted;
    kiln_status status =
        s.split && s.places && s.items ? make_parts(whole, &s) : kl_out_of_memory();
    free(s.places);
    free(s.items);
    if (status != KILN_OK) {
        kl_splits_free(s.split);
        return status;
    }
    s.split->next = atomic_load(&whole->lowered->splits);
    atomic_store(&whole->lowered->splits, s.split);
    return KILN_OK;
}

static const kl_split *find_split(const kl_expression *whole, const kl_split *wanted) {
    const kl_split *split = atomic_load(&whole->lowered->splits);
    while (split && (split->mask != wanted->mask || split->mask_ndim != wanted->mask_ndim))
        split = split->next;
    return split;
}

kiln_status kl_expression_split(const kl_expression *whole, const kl_expression_frame *frame,
                                const kl_split **split) {
    kl_split wanted = {.mask = frame->mask, .learns_key = frame->learns_key};
    if (frame->types[frame->mask].result == KILN_BOOL)
        wanted.mask_ndim = kl_value_shape(&frame->values[frame->mask])->ndim;
    *split = find_split(whole, &wanted);
    if (*split)
        return KILN_OK;
    kl_lock_take(&whole->lowered->lock);
    kiln_status status = find_split(whole, &wanted) ? KILN_OK : add_split(whole, frame, &wanted);
    kl_lock_drop(&whole->lowered->lock);
    *split = find_split(whole, &wanted);
    return status;
}

void kl_splits_free(kl_split *first) {
    for (kl_split *split = first, *next; split; split = next) {
        next = split->next;
        kiln_kernel_free((kiln_kernel *)split->head);
        kiln_kernel_free((kiln_kernel *)split->tail);
        free(split);
    }
}
