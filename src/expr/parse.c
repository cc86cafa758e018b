/* Parses Python's expression grammar by operator precedence. Operators, calls and brackets that
 * still lack an operand wait on a stack in the heap, so deep nesting cannot overflow the C
 * stack. */
#include "expr/parser.h"

#include "lang/unit.h"

#include <stdlib.h>

typedef struct operation {
    const char *symbol;
    kl_op op;
    kl_precedence precedence;
} operation;

static const operation prefixes[] = {{"-", KL_OP_NEGATIVE, KL_PRECEDENCE_PREFIX},
                                     {"+", KL_OP_POSITIVE, KL_PRECEDENCE_PREFIX},
                                     {"~", KL_OP_INVERT, KL_PRECEDENCE_PREFIX},
                                     {0}};

static const operation infixes[] = {
    {"+", KL_OP_ADD, KL_PRECEDENCE_SUM},
    {"-", KL_OP_SUBTRACT, KL_PRECEDENCE_SUM},
    {"*", KL_OP_MULTIPLY, KL_PRECEDENCE_TERM},
    {"/", KL_OP_DIVIDE, KL_PRECEDENCE_TERM},
    {"//", KL_OP_FLOOR_DIVIDE, KL_PRECEDENCE_TERM},
    {"%", KL_OP_REMAINDER, KL_PRECEDENCE_TERM},
    {"@", KL_OP_MATMUL, KL_PRECEDENCE_TERM},
    {"**", KL_OP_POWER, KL_PRECEDENCE_POWER},
    {"<<", KL_OP_LEFT_SHIFT, KL_PRECEDENCE_SHIFT},
    {">>", KL_OP_RIGHT_SHIFT, KL_PRECEDENCE_SHIFT},
    {"&", KL_OP_AND, KL_PRECEDENCE_AND},
    {"^", KL_OP_XOR, KL_PRECEDENCE_XOR},
    {"|", KL_OP_OR, KL_PRECEDENCE_OR},
    {"<", KL_OP_LESS, KL_PRECEDENCE_COMPARISON},
    {"<=", KL_OP_LESS_EQUAL, KL_PRECEDENCE_COMPARISON},
    {">", KL_OP_GREATER, KL_PRECEDENCE_COMPARISON},
    {">=", KL_OP_GREATER_EQUAL, KL_PRECEDENCE_COMPARISON},
    {"==", KL_OP_EQUAL, KL_PRECEDENCE_COMPARISON},
    {"!=", KL_OP_NOT_EQUAL, KL_PRECEDENCE_COMPARISON},
    {0},
};

/* What people bring from C, or from Python's scalars. */
static const struct {
    const char *word, *advice;
} habits[] = {
    {"and", "use & between parenthesised comparisons, or logical_and()"},
    {"&&", "use & between parenthesised comparisons, or logical_and()"},
    {"or", "use | between parenthesised comparisons, or logical_or()"},
    {"||", "use | between parenthesised comparisons, or logical_or()"},
    {"!", "use ~ or logical_not()"},
    {"if", "use where(condition, a, b)"},
    {"?", "use where(condition, a, b)"},
    {"=", "only a name at the start of a statement can be assigned, and == compares"},
};

kiln_status kl_expr_unexpected(const kl_expr_parser *in, const char *wanted) {
    if (in->word.kind == KL_WORD_END)
        return kl_expr_error(in, "expected %s, but the expression ends", wanted);
    for (size_t k = 0; k < KL_COUNT(habits); k++)
        if (kl_word_is(in->word, habits[k].word))
            return kl_expr_error(in, "unexpected '%s': %s", habits[k].word, habits[k].advice);
    unsigned char first = (unsigned char)*in->word.start;
    if (first < ' ' || first > '~')
        return kl_expr_error(in, "expected %s, not the byte 0x%02x", wanted, first);
    return kl_expr_error(in, "expected %s, not '%.*s'", wanted, kl_word_width(in->word),
                         in->word.start);
}

static const operation *find_operation(const operation *list, kl_word word) {
    while (list->symbol && !kl_word_is(word, list->symbol))
        list++;
    return list->symbol ? list : NULL;
}

/* Starts `node`, with the operand just read as its first if there is one. */
static kiln_status push(kl_expr_parser *in, kl_precedence precedence, const kl_node *node) {
    bool nests = precedence == KL_PRECEDENCE_BRACKET || precedence >= KL_PRECEDENCE_PREFIX;
    int depth = in->pending ? in->pending->depth + nests : 0;
    if (depth > KL_MAX_NESTING)
        return kl_expr_error(in, "the nesting is too deep: the limit is %d levels", KL_MAX_NESTING);
    kl_pending *top = malloc(sizeof *top);
    if (!top)
        return kl_out_of_memory();
    *top = (kl_pending){in->pending, precedence, depth, .slot = -1, .node = *node};
    top->node.items = top->items;
    if (in->operand >= 0)
        top->node.operands[top->filled++] = in->operand;
    top->seen = (unsigned)top->filled;
    in->pending = top;
    in->operand = -1;
    return KILN_OK;
}

kiln_status kl_expr_open(kl_expr_parser *in, const kl_node *node, const char *closer) {
    KL_TRY(push(in, KL_PRECEDENCE_BRACKET, node));
    in->pending->closer = closer;
    in->pending->is_list = *closer == ']';
    in->open_brackets++;
    kl_expr_advance(in);
    return KILN_OK;
}

void kl_expr_pop(kl_expr_parser *in) {
    kl_pending *top = in->pending;
    in->pending = top->outer;
    in->open_brackets -= top->closer != NULL;
    free(top);
}

kiln_status kl_expr_add_item(kl_expr_parser *in, int item) {
    kl_node *list = &in->pending->node;
    if (kl_node_is(list, KL_OP_SUBSCRIPT) && list->item_count == KL_MAX_ITEMS)
        return kl_expr_error(in, "too many indices: the limit is %d dimensions", KILN_MAX_DIMS);
    if (!kl_node_is(list, KL_OP_SUBSCRIPT) && list->item_count == KILN_MAX_ARGS)
        return kl_expr_error(in, "the list is too long: the limit is %d items", KILN_MAX_ARGS);
    list->items[list->item_count++] = item;
    return KILN_OK;
}

static kiln_status push_operation(kl_expr_parser *in, const operation *found) {
    kl_node node = kl_expr_node(in, &kl_functions[found->op]);
    node.is_operator = found->op != KL_OP_MATMUL;
    KL_TRY(push(in, found->precedence, &node));
    kl_expr_advance(in);
    return KILN_OK;
}

/* Completes the waiting operators that bind at least as tightly as `least`. */
static kiln_status complete_operators(kl_expr_parser *in, kl_precedence least) {
    while (in->pending->precedence >= least) {
        in->pending->node.operands[in->pending->filled] = in->operand;
        KL_TRY(kl_expr_add(in, &in->pending->node));
        kl_expr_pop(in);
    }
    return KILN_OK;
}

static kiln_status read_literal(kl_expr_parser *in) {
    kl_node node = kl_expr_node(in, NULL);
    kiln_status status = kl_word_number(in->word, &node.literal);
    if (status != KILN_OK)
        return status == KILN_ERROR_SYNTAX ? kl_expr_error(in, "%s", kiln_error()) : status;
    kl_expr_advance(in);
    return kl_expr_add(in, &node);
}

/* Whether the rest of the text is one line, not counting line ends within an expression. */
static bool is_last_line(kl_word word) {
    int depth = 0;
    for (kl_word next = kl_word_after(word); next.kind != KL_WORD_END; next = kl_word_after(word)) {
        depth += kl_word_nesting(word);
        bool ends_operand = word.kind != KL_WORD_SYMBOL || kl_word_nesting(word) < 0;
        if (kl_word_is(word, ";") || (!depth && ends_operand && next.starts_line))
            return false;
        word = next;
    }
    return true;
}

/* After an operand. A line that starts with an operator goes on with the statement above it. The
 * exception is a sign on the last line, since a step cannot be the last statement. */
static bool ends_statement(const kl_expr_parser *in) {
    kl_word word = in->word;
    if (word.kind == KL_WORD_END || kl_word_is(word, ";"))
        return true;
    if (!kl_expr_may_end(in, word) || kl_word_is(word, "."))
        return false;
    return !find_operation(infixes, word) || (find_operation(prefixes, word) && is_last_line(word));
}

/* Brackets around one expression with no comma merely group it. */
static kiln_status close_list(kl_expr_parser *in) {
    kl_pending *top = in->pending;
    if (top->is_list)
        KL_TRY(kl_tree_add(in->tree, &top->node, &in->operand));
    if (top->closer)
        kl_expr_advance(in);
    kl_expr_pop(in);
    return KILN_OK;
}

static kiln_status end_item(kl_expr_parser *in) {
    kl_pending *top = in->pending;
    KL_TRY(kl_expr_add_item(in, in->operand));
    if (top->closer ? kl_word_is(in->word, top->closer) : ends_statement(in))
        return close_list(in);
    if (kl_expr_accept(in, ",")) {
        top->is_list = true;
        in->operand = -1;
        return KILN_OK;
    }
    if (!top->closer && in->word.starts_line)
        return kl_expr_unexpected(in, "an operator (only the last statement may lack a name)");
    if (!top->closer)
        return kl_expr_unexpected(in, "an operator");
    if (in->word.kind == KL_WORD_END)
        return kl_expr_unexpected(in, *top->closer == ')' ? "')'" : "']'");
    return kl_expr_unexpected(in,
                              *top->closer == ')' ? "an operator or ')'" : "an operator or ']'");
}

/* Deals with whatever the innermost bracket allows in place of an operand, if that comes next. */
static kiln_status start_item(kl_expr_parser *in, bool *is_read) {
    kl_pending *top = in->pending;
    if (kl_node_is(&top->node, KL_OP_SUBSCRIPT))
        return kl_expr_start_index(in, is_read);
    if (!kl_node_is(&top->node, KL_OP_TUPLE)) {
        *is_read = top->slot < 0;
        return *is_read ? kl_expr_start_argument(in) : KILN_OK;
    }
    *is_read = top->closer ? kl_word_is(in->word, top->closer)
                           : top->is_list && in->word.kind == KL_WORD_END;
    top->is_list |= *is_read;
    return *is_read ? close_list(in) : KILN_OK;
}

static kiln_status read_operand(kl_expr_parser *in) {
    bool is_read = false;
    if (in->pending->precedence == KL_PRECEDENCE_BRACKET)
        KL_TRY(start_item(in, &is_read));
    if (is_read)
        return KILN_OK;
    const operation *prefix = find_operation(prefixes, in->word);
    if (prefix)
        return push_operation(in, prefix);
    if (in->word.kind == KL_WORD_NUMBER)
        return read_literal(in);
    if (kl_word_nesting(in->word) > 0) {
        kl_node list = kl_expr_node(in, &kl_functions[KL_OP_TUPLE]);
        return kl_expr_open(in, &list, kl_word_is(in->word, "(") ? ")" : "]");
    }
    bool in_module = kl_expr_skip_module(in);
    if (in->word.kind != KL_WORD_NAME)
        return kl_expr_unexpected(in, in_module ? "a name" : "a name, a number or '('");
    kl_word next = kl_word_after(in->word);
    if (kl_word_is(next, "(") && !kl_expr_may_end(in, next))
        return kl_expr_read_call(in);
    return kl_expr_read_value(in, in_module);
}

static kiln_status end_operand(kl_expr_parser *in) {
    KL_TRY(complete_operators(in, KL_PRECEDENCE_COMPARISON));
    const kl_node *bracket = &in->pending->node;
    if (kl_node_is(bracket, KL_OP_TUPLE))
        return end_item(in);
    return kl_node_is(bracket, KL_OP_SUBSCRIPT) ? kl_expr_end_index(in) : kl_expr_end_argument(in);
}

static kiln_status read_infix(kl_expr_parser *in, const operation *infix) {
    bool compares = infix->precedence == KL_PRECEDENCE_COMPARISON;
    bool to_the_left = !compares && infix->precedence != KL_PRECEDENCE_POWER;
    KL_TRY(complete_operators(in, to_the_left ? infix->precedence : infix->precedence + 1));
    if (compares && in->pending->precedence == KL_PRECEDENCE_COMPARISON)
        return kl_expr_error(in, "comparisons cannot be chained, and & and | bind tighter than "
                                 "they do; write (a < b) & (b < c)");
    return push_operation(in, infix);
}

static kiln_status read_after_operand(kl_expr_parser *in) {
    if (ends_statement(in))
        return end_operand(in);
    const operation *infix = find_operation(infixes, in->word);
    if (infix)
        return read_infix(in, infix);
    if (kl_word_is(in->word, "[")) {
        kl_node subscript = kl_expr_node(in, &kl_functions[KL_OP_SUBSCRIPT]);
        return kl_expr_open(in, &subscript, "]");
    }
    if (!kl_expr_accept(in, "."))
        return end_operand(in);
    return in->word.kind == KL_WORD_NAME ? kl_expr_read_call(in)
                                         : kl_expr_unexpected(in, "a method's name");
}

kiln_status kl_expr_read(kl_expr_parser *in) {
    kl_node list = kl_expr_node(in, &kl_functions[KL_OP_TUPLE]);
    in->operand = -1;
    KL_TRY(push(in, KL_PRECEDENCE_BRACKET, &list));
    while (in->pending)
        KL_TRY(in->operand < 0 ? read_operand(in) : read_after_operand(in));
    return KILN_OK;
}
