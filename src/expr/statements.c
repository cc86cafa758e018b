/* Reads a program: steps that bind names, and then its results. A step adds nothing to the tree but
 * its expression. Its name simply stands for that node, so naming a part changes no code. */
#include "expr/parser.h"

#include "lang/unit.h"

#include <string.h>
#include <uthash.h>

/* A statement that binds names. Using any one of them is enough. */
typedef struct assignment {
    struct assignment *next;
    kl_word first_name;
    bool is_used;
} assignment;

struct kl_named_step {
    const char *name;
    int node;
    assignment *source;
    UT_hash_handle hh;
};

static size_t offset_of(const kl_expr_parser *in, kl_word word) {
    return (size_t)(word.start - in->tree->text);
}

static kl_named_step *find_step(const kl_expr_parser *in, kl_word word) {
    kl_named_step *step;
    HASH_FIND(hh, in->steps, word.start, word.length, step);
    return step;
}

int kl_expr_use_step(const kl_expr_parser *in, kl_word word) {
    const kl_named_step *step = find_step(in, word);
    if (!step)
        return -1;
    step->source->is_used = true;
    return step->node;
}

size_t kl_expr_list_steps(const kl_expr_parser *in, const char **names, size_t most) {
    size_t total = HASH_COUNT(in->steps), count = 0;
    for (const kl_named_step *step = in->steps; step; step = step->hh.next)
        if (total-- <= most)
            names[count++] = step->name;
    return count;
}

static kiln_status bind(kl_expr_parser *in, kl_word word, int node, assignment *source) {
    kl_named_step *step = find_step(in, word);
    if (!step) {
        step = kl_arena_alloc(&in->tree->arena, sizeof *step);
        const char *name = kl_arena_copy(&in->tree->arena, word.start, word.length);
        if (!step || !name)
            return kl_out_of_memory();
        step->name = name;
        HASH_ADD_KEYPTR(hh, in->steps, name, word.length, step);
        if (!step->hh.tbl)
            return kl_out_of_memory();
    }
    step->node = node;
    step->source = source;
    return KILN_OK;
}

/* The names before a statement's "=". */
typedef struct targets {
    kl_word first;
    int count;
    bool unpacks;
} targets;

/* Reads up to the expression, and gives a count of 0 for a statement that binds nothing. */
static targets read_targets(kl_expr_parser *in) {
    bool in_brackets = kl_word_is(in->word, "(");
    kl_word word = in_brackets ? kl_word_after(in->word) : in->word;
    targets found = {.first = word};
    while (word.kind == KL_WORD_NAME) {
        found.count++;
        word = kl_word_after(word);
        if (!kl_word_is(word, ","))
            break;
        found.unpacks = true;
        word = kl_word_after(word);
    }
    bool is_closed = !in_brackets || kl_word_is(word, ")");
    word = in_brackets ? kl_word_after(word) : word;
    if (!found.count || !is_closed || !kl_word_is(word, "="))
        return (targets){.count = 0};
    in->word = kl_word_after(word);
    return found;
}

static kl_word next_target(kl_word name) {
    return kl_word_after(kl_word_after(name));
}

/* rows, columns = x.shape, or nonzero(x) */
static kiln_status bind_axes(kl_expr_parser *in, const targets *names, assignment *source) {
    kl_word word = names->first;
    bool is_shape = kl_node_is(&in->tree->nodes[in->operand], KL_OP_SHAPE);
    for (int k = 0, whole = in->operand; k < names->count; k++, word = next_target(word)) {
        KL_TRY(
            (is_shape ? kl_expr_add_length : kl_expr_add_coordinate)(in, whole, k, names->count));
        KL_TRY(bind(in, word, in->operand, source));
    }
    return KILN_OK;
}

static kiln_status bind_all(kl_expr_parser *in, const targets *names, assignment *source) {
    if (!names->unpacks)
        return bind(in, names->first, in->operand, source);
    const kl_node *tuple = &in->tree->nodes[in->operand];
    if (kl_node_is(tuple, KL_OP_SHAPE) || kl_node_is(tuple, KL_OP_NONZERO))
        return bind_axes(in, names, source);
    if (!kl_node_is(tuple, KL_OP_TUPLE))
        return kl_expr_error_at(in, offset_of(in, names->first),
                                "one value cannot be taken apart into %d names", names->count);
    if (tuple->item_count != names->count)
        return kl_expr_error_at(in, offset_of(in, names->first), "%d names are given for %d values",
                                names->count, tuple->item_count);
    kl_word word = names->first;
    for (int k = 0; k < names->count; k++, word = next_target(word))
        KL_TRY(bind(in, word, tuple->items[k], source));
    return KILN_OK;
}

static bool is_parameter(const kl_tree *tree, const char *name) {
    for (int k = 0; k < tree->name_count; k++)
        if (strcmp(tree->names[k], name) == 0)
            return true;
    for (int k = 0; k < tree->result_count; k++)
        if (tree->result_names[k] && strcmp(tree->result_names[k], name) == 0)
            return true;
    return false;
}

/* The token after the bracket that closes the one at `word`, or simply the next. */
static kl_word skip_group(kl_word word) {
    int depth = 0;
    do {
        depth += kl_word_nesting(word);
        word = kl_word_after(word);
    } while (depth > 0 && word.kind != KL_WORD_END);
    return word;
}

static bool ends_item(kl_word word) {
    return word.kind == KL_WORD_END || kl_word_is(word, ",") || kl_word_is(word, ";") ||
           kl_word_nesting(word) < 0;
}

/* A result that is written as a step's bare name is called so. The tree cannot tell which those
 * are, since two names may stand for one node, so this goes over the tokens again. */
static void name_after_steps(const kl_expr_parser *in, kl_word word) {
    kl_tree *tree = in->tree;
    if (kl_word_nesting(word) > 0 && ends_item(skip_group(word)) &&
        !kl_word_is(skip_group(word), ","))
        word = kl_word_after(word);
    for (int k = 0; k < tree->result_count; k++, word = kl_word_after(word)) {
        const kl_named_step *step = ends_item(kl_word_after(word)) ? find_step(in, word) : NULL;
        if (step && step->node == tree->results[k] && !is_parameter(tree, step->name))
            tree->result_names[k] = step->name;
        while (!ends_item(word))
            word = skip_group(word);
    }
}

static kiln_status name_results(const kl_expr_parser *in, kl_word first) {
    kl_tree *tree = in->tree;
    if (tree->result_count > 1)
        name_after_steps(in, first);
    else if (!is_parameter(tree, "out"))
        tree->result_names[0] = "out";
    for (int k = 0; k < tree->result_count; k++) {
        if (tree->result_names[k])
            continue;
        const char *name = kl_arena_printf(&tree->arena, "out%d", k);
        while (name && is_parameter(tree, name))
            name = kl_arena_printf(&tree->arena, "%s_", name);
        if (!name)
            return kl_out_of_memory();
        tree->result_names[k] = name;
    }
    return KILN_OK;
}

/* The operand just read, from `first` on, is the result or a tuple of them. */
static kiln_status take_results(const kl_expr_parser *in, kl_word first) {
    kl_tree *tree = in->tree;
    const kl_node *last = &tree->nodes[in->operand];
    bool is_tuple = kl_node_is(last, KL_OP_TUPLE) && last->item_count;
    int count = is_tuple ? last->item_count : 1;
    if (tree->name_count + count > KILN_MAX_ARGS)
        return kl_expr_error_at(in, offset_of(in, first),
                                "too many results: the limit is %d arguments, the results included",
                                KILN_MAX_ARGS);
    for (int k = 0; k < count; k++) {
        tree->results[k] = is_tuple ? last->items[k] : in->operand;
        KL_TRY(kl_expr_check_value(in, tree->results[k], offset_of(in, first)));
    }
    tree->result_count = count;
    tree->results_offset = offset_of(in, first);
    return name_results(in, first);
}

static void skip_semicolons(kl_expr_parser *in) {
    while (kl_word_is(in->word, ";"))
        kl_expr_advance(in);
}

static kiln_status read_steps(kl_expr_parser *in, assignment **end) {
    in->in_step = true;
    for (targets names = read_targets(in); names.count; names = read_targets(in)) {
        assignment *statement = *end = kl_arena_alloc(&in->tree->arena, sizeof *statement);
        if (!statement)
            return kl_out_of_memory();
        statement->first_name = names.first;
        end = &statement->next;
        KL_TRY(kl_expr_read(in));
        KL_TRY(bind_all(in, &names, statement));
        skip_semicolons(in);
        if (in->word.kind == KL_WORD_END)
            return kl_expr_error_at(in, offset_of(in, names.first),
                                    "nothing uses %.*s: the last statement must be the result, "
                                    "with no '='",
                                    kl_word_width(names.first), names.first.start);
    }
    in->in_step = false;
    return KILN_OK;
}

static kiln_status read_program(kl_expr_parser *in) {
    assignment *statements = NULL;
    KL_TRY(read_steps(in, &statements));
    kl_word first = in->word;
    KL_TRY(kl_expr_read(in));
    skip_semicolons(in);
    if (in->word.kind != KL_WORD_END)
        return kl_expr_error_at(in, offset_of(in, first),
                                "nothing uses this, as only the last statement is a result; name "
                                "it, or put commas between several results");
    for (const assignment *step = statements; step; step = step->next)
        if (!step->is_used)
            return kl_expr_error_at(in, offset_of(in, step->first_name),
                                    "nothing uses %.*s; make it a result, or remove this step",
                                    kl_word_width(step->first_name), step->first_name.start);
    KL_TRY(take_results(in, first));
    return kl_expr_check_unused(in->tree);
}

static kiln_status admit(const char *label, const char **text) {
    if (!*text)
        return kl_refuse("the %s is NULL", label);
    if (strnlen(*text, KL_MAX_TEXT_BYTES + 1) > KL_MAX_TEXT_BYTES)
        return kl_refuse("the %s is too long: the limit is 1 MiB", label);
    *text = kl_skip_byte_order_mark(*text);
    return KILN_OK;
}

kiln_status kl_tree_parse(const char *names, const char *text, kl_tree *tree) {
    *tree = (kl_tree){0};
    KL_TRY(admit("list of names", &names));
    KL_TRY(admit("expression", &text));
    KL_TRY(kl_expr_read_names(tree, names));
    tree->text = kl_arena_copy(&tree->arena, text, strlen(text));
    if (!tree->text)
        return kl_out_of_memory();
    kl_expr_parser in = {.tree = tree, .word = kl_word_at(tree->text)};
    kiln_status status = read_program(&in);
    while (in.pending)
        kl_expr_pop(&in);
    HASH_CLEAR(hh, in.steps);
    return status == KILN_OK ? kl_tree_finish(tree) : status;
}
