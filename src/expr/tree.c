#include "expr/tree.h"

#include "expr/token.h"

#include <stdlib.h>
#include <string.h>
#include <uthash.h>

/* What makes two nodes equal, in words of one size so that no padding is compared. */
typedef struct node_key {
    int64_t function, operands[KL_MAX_OPERANDS], argument, is_operator;
    int64_t keepdims, axis_count, setting, setting_count, dtype, kind, whole;
    double real, imag;
    int8_t axes[KILN_MAX_DIMS];
} node_key;

struct kl_node_entry {
    UT_hash_handle hh;
    int place;
    node_key key;
    int items[]; /* the rest of the key */
};

static node_key key_of(const kl_node *node) {
    node_key key = {
        .function = node->function ? node->function - kl_functions : -1,
        .operands = {node->operands[0], node->operands[1], node->operands[2], node->operands[3]},
        .argument = node->argument,
        .is_operator = node->is_operator,
        .keepdims = node->keepdims,
        .axis_count = node->axis_count,
        .setting = node->setting,
        .setting_count = node->setting_count,
        .dtype = node->dtype,
        .kind = node->literal.kind,
        .whole = (int64_t)node->literal.whole,
        .real = node->literal.real,
        .imag = node->literal.imag};
    if (node->literal.kind == KL_KIND_SIGNED)
        key.operands[0] = (int64_t)(node->literal.whole >> 64);
    memcpy(key.axes, node->axes, sizeof key.axes);
    return key;
}

static kiln_status append(kl_tree *tree, const kl_node *node) {
    if (tree->count == tree->capacity) {
        int capacity = 2 * tree->capacity + 8;
        kl_node *nodes = realloc(tree->nodes, (size_t)capacity * sizeof *nodes);
        if (!nodes)
            return kl_out_of_memory();
        tree->nodes = nodes;
        tree->capacity = capacity;
    }
    kl_node *added = &tree->nodes[tree->count];
    *added = *node;
    added->items = NULL;
    if (node->item_count) {
        size_t bytes = (size_t)node->item_count * sizeof *node->items;
        added->items = kl_arena_alloc(&tree->arena, bytes);
        if (!added->items)
            return kl_out_of_memory();
        memcpy(added->items, node->items, bytes);
    }
    added->is_constant = !node->argument && !kl_node_measures(node);
    added->is_settled = node->literal.kind || node->is_operator;
    for (int k = 0; k < kl_node_use_count(node); k++) {
        int used = kl_node_use(node, k);
        added->is_constant &= used < 0 || tree->nodes[used].is_constant;
        added->is_settled &= used < 0 || tree->nodes[used].is_settled;
    }
    added->is_settled |= kl_node_measures(node);
    tree->count++;
    return KILN_OK;
}

kiln_status kl_tree_add(kl_tree *tree, const kl_node *node, int *place) {
    size_t item_bytes = (size_t)node->item_count * sizeof *node->items;
    struct kl_node_entry *entry = malloc(sizeof *entry + item_bytes), *equal;
    if (!entry)
        return kl_out_of_memory();
    entry->key = key_of(node);
    entry->place = tree->count;
    for (int k = 0; k < node->item_count; k++)
        entry->items[k] = node->items[k];
    HASH_FIND(hh, tree->index, &entry->key, sizeof entry->key + item_bytes, equal);
    *place = equal ? equal->place : entry->place;
    if (!equal)
        HASH_ADD(hh, tree->index, key, sizeof entry->key + item_bytes, entry);
    if (!equal && entry->hh.tbl)
        return append(tree, node);
    free(entry);
    return equal ? KILN_OK : kl_out_of_memory();
}

static void free_index(kl_tree *tree) {
    struct kl_node_entry *entry = tree->index, *next;
    HASH_CLEAR(hh, tree->index);
    for (; entry; entry = next) {
        next = entry->hh.next;
        free(entry);
    }
}

enum { DROPPED, MEASURED, COMPUTED };

/* Finds what the results need of each node: nothing, its shape, or its elements. */
static void find_needs(kl_tree *tree, int *needs) {
    for (int k = 0; k < tree->result_count; k++)
        needs[tree->results[k]] = COMPUTED;
    for (int place = tree->count - 1; place >= 0; place--) {
        const kl_node *node = &tree->nodes[place];
        if (needs[place] == DROPPED)
            continue;
        tree->has_measures |= kl_node_measures(node);
        int need = kl_node_measures(node) ? MEASURED : needs[place];
        for (int k = 0; k < kl_node_use_count(node); k++) {
            int used = kl_node_use(node, k);
            if (used < 0)
                continue;
            needs[used] = need > needs[used] ? need : needs[used];
            tree->nodes[used].readers += need == COMPUTED;
        }
        for (int k = 0; k < node->setting_count; k++)
            if (node->items[k] >= 0)
                tree->nodes[node->items[k]].is_setting = true;
    }
}

static void renumber(int *nodes, int count, const int *places) {
    for (int k = 0; k < count; k++)
        nodes[k] = nodes[k] < 0 ? nodes[k] : places[nodes[k]];
}

kiln_status kl_tree_finish(kl_tree *tree) {
    free_index(tree);
    int *places = calloc((size_t)tree->count, sizeof *places), count = 0;
    if (!places)
        return kl_out_of_memory();
    /* Each need gives way to the node's new place before any user of the node looks for it. */
    find_needs(tree, places);
    for (int place = 0; place < tree->count; place++) {
        if (places[place] == DROPPED)
            continue;
        kl_node *node = &tree->nodes[count];
        *node = tree->nodes[place];
        places[place] = count++;
        renumber(node->operands, kl_node_arity(node), places);
        renumber(node->items, node->item_count, places);
    }
    renumber(tree->results, tree->result_count, places);
    tree->count = count;
    free(places);
    return KILN_OK;
}

const char *kl_node_name(const kl_tree *tree, const kl_node *node) {
    if (!kl_node_has_form(node, KL_FORM_SORT))
        return node->function->names[0];
    kl_word written = kl_word_at(tree->text + node->offset);
    return kl_function_find(written.start, written.length)->names[0];
}

void kl_tree_free(kl_tree *tree) {
    free_index(tree);
    free(tree->nodes);
    kl_arena_free(&tree->arena);
}
