/* What the files of the parser share. */
#ifndef KL_EXPR_PARSER_H
#define KL_EXPR_PARSER_H

#include "expr/token.h"
#include "expr/tree.h"

/* A diff of order n reads n + 1 slices, each an argument of its launch. */
enum { KL_MAX_DIFF_ORDER = KILN_MAX_ARGS - 2 };

typedef enum kl_precedence {
    KL_PRECEDENCE_BRACKET,
    KL_PRECEDENCE_COMPARISON,
    KL_PRECEDENCE_OR,
    KL_PRECEDENCE_XOR,
    KL_PRECEDENCE_AND,
    KL_PRECEDENCE_SHIFT,
    KL_PRECEDENCE_SUM,
    KL_PRECEDENCE_TERM,
    KL_PRECEDENCE_PREFIX,
    KL_PRECEDENCE_POWER
} kl_precedence;

/* An operator or a bracket that waits for an operand. */
typedef struct kl_pending {
    struct kl_pending *outer;
    kl_precedence precedence;
    int depth;
    const char *closer; /* of a bracket; NULL for the list that a whole statement is */
    bool is_list;       /* it has a comma or square brackets, so it does not merely group */
    int filled;         /* operands so far */
    int slot;           /* the operand of a call, or the part of a slice, being read; or -1 */
    unsigned seen;      /* and those that have been, a bit each */
    unsigned options;   /* the KL_OPTION flags that it has been given */
    kl_node node;
    int items[KL_MAX_ITEMS];
} kl_pending;

/* A name that a statement has bound. */
typedef struct kl_named_step kl_named_step;

typedef struct kl_expr_parser {
    kl_tree *tree;
    kl_word word; /* the next one */
    int operand;  /* the node just read; -1 where one must follow */
    kl_pending *pending;
    int open_brackets;
    bool in_step; /* the statement binds names, so another must follow it */
    kl_named_step *steps;
} kl_expr_parser;

static inline size_t kl_expr_offset(const kl_expr_parser *in) {
    return (size_t)(in->word.start - in->tree->text);
}

static inline void kl_expr_advance(kl_expr_parser *in) {
    in->word = kl_word_after(in->word);
}

static inline bool kl_expr_accept(kl_expr_parser *in, const char *text) {
    bool found = kl_word_is(in->word, text);
    if (found)
        kl_expr_advance(in);
    return found;
}

/* A node that stands at the next token. */
static inline kl_node kl_expr_node(const kl_expr_parser *in, const kl_function *function) {
    return (kl_node){.function = function, .axis_count = -1, .offset = kl_expr_offset(in)};
}

/* A node that messages blame on `call`. */
static inline kl_node kl_expr_part_of(const kl_node *call, kl_op op, int a, int b) {
    return (kl_node){.function = &kl_functions[op],
                     .operands = {a, b},
                     .axis_count = -1,
                     .offset = call->offset};
}

/* Whether a line's end before `word` may end the statement. */
static inline bool kl_expr_may_end(const kl_expr_parser *in, kl_word word) {
    return word.starts_line && in->in_step && !in->open_brackets;
}

#define kl_expr_error_at(in, offset, ...)                                                          \
    kl_syntax_error("expression", (in)->tree->text, offset, __VA_ARGS__)
/* A syntax error at the next token. */
#define kl_expr_error(in, ...) kl_expr_error_at(in, kl_expr_offset(in), __VA_ARGS__)

/* parse.c */

/* Reads a statement's expression into `operand`. Several, with commas between, make a tuple. */
kiln_status kl_expr_read(kl_expr_parser *in);
kiln_status kl_expr_unexpected(const kl_expr_parser *in, const char *wanted);
/* Starts `node` at its opening bracket, with the operand just read as its first if there is one. */
kiln_status kl_expr_open(kl_expr_parser *in, const kl_node *node, const char *closer);
/* Drops the innermost operator or bracket. */
void kl_expr_pop(kl_expr_parser *in);
/* Appends to the items of the innermost bracket. */
kiln_status kl_expr_add_item(kl_expr_parser *in, int item);

/* calls.c */

/* name(...), or x.name(...) with x as its first operand, or an attribute such as x.real. */
kiln_status kl_expr_read_call(kl_expr_parser *in);
/* Where one of a call's arguments, or its ")", must come. */
kiln_status kl_expr_start_argument(kl_expr_parser *in);
kiln_status kl_expr_end_argument(kl_expr_parser *in);

/* options.c */

/* Gives a call the options that it has unless it says otherwise. */
void kl_expr_set_defaults(kl_node *call);
/* Reads one option of the innermost call, such as `axis=1`. */
kiln_status kl_expr_read_option(kl_expr_parser *in);

/* rewrite.c */

/* Refuses what is no array or number, such as a tuple, with a caret at `offset`. */
kiln_status kl_expr_check_value(const kl_expr_parser *in, int place, size_t offset);
/* Adds a node whose operands must be values, and makes it the operand just read. */
kiln_status kl_expr_add(kl_expr_parser *in, const kl_node *node);
/* The same for a call as it is written, in which -1 is an operand that was left out. */
kiln_status kl_expr_add_call(kl_expr_parser *in, kl_node *call);
kiln_status kl_expr_add_cast(kl_expr_parser *in, const kl_node *call, int operand,
                             kiln_dtype dtype);
kiln_status kl_expr_add_integer(kl_expr_parser *in, const kl_node *blamed, int value);
/* Adds the length of one axis of what `shape` measures, which must have `ndim` of them. */
kiln_status kl_expr_add_length(kl_expr_parser *in, int shape, int axis, int ndim);

/* Each adds a tuple: of two nodes, or of the results of a function that has a pair. */
kiln_status kl_expr_add_two(kl_expr_parser *in, const kl_node *call, int first, int second);
kiln_status kl_expr_add_pair(kl_expr_parser *in, kl_node *call);

/* rewrite_ranks.c */

kiln_status kl_expr_add_topk(kl_expr_parser *in, kl_node *call);
/* Also a median. */
kiln_status kl_expr_add_quantile(kl_expr_parser *in, kl_node *call);
/* Also unique_counts. */
kiln_status kl_expr_add_unique(kl_expr_parser *in, const kl_node *call);
/* Adds one result of the node `nonzero`, whose operand must have `ndim` axes unless that is 0. */
kiln_status kl_expr_add_coordinate(kl_expr_parser *in, int nonzero, int axis, int ndim);

/* rewrite_bins.c */

kiln_status kl_expr_add_bincount(kl_expr_parser *in, kl_node *call);
kiln_status kl_expr_add_histogram(kl_expr_parser *in, kl_node *call);

/* lists.c */

/* Adds a reshape, roll, pad, concatenate or stack, whose lists become the items of its node. */
kiln_status kl_expr_add_with_lists(kl_expr_parser *in, kl_node *call);

/* subscripts.c */

/* Each is called where an item of the innermost subscript must start, or may end. */
kiln_status kl_expr_start_index(kl_expr_parser *in, bool *is_read);
kiln_status kl_expr_end_index(kl_expr_parser *in);

/* statements.c */

/* The node that a statement has bound to `word`, or -1. The statement then counts as used. */
int kl_expr_use_step(const kl_expr_parser *in, kl_word word);
/* Gives the names of the latest steps, and returns how many. */
size_t kl_expr_list_steps(const kl_expr_parser *in, const char **names, size_t most);

/* names.c */

/* Fills the tree's names from a list such as "a, x, y". */
kiln_status kl_expr_read_names(kl_tree *tree, const char *list);
/* Refuses an unused argument, such as E, that may have been meant where a constant stands. */
kiln_status kl_expr_check_unused(const kl_tree *tree);
/* Skips "np." or "numpy.", and tells whether it was there. */
bool kl_expr_skip_module(kl_expr_parser *in);
/* Each reads the next token, a name; an unknown name gets the nearest known one. */
kiln_status kl_expr_read_value(kl_expr_parser *in, bool in_module);
kiln_status kl_expr_read_function(kl_expr_parser *in, kl_node *node);

#endif
