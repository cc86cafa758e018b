/* A subscript as integer arithmetic, from which planning can tell the values that it takes. */
#ifndef KL_LANG_FORMULA_H
#define KL_LANG_FORMULA_H

#include "kiln.h"

enum { KL_MAX_TERMS = 128, KL_WHOLE = -1 };

typedef enum kl_term_kind {
    /* With no operand. */
    KL_TERM_NUMBER,
    KL_TERM_I,
    KL_TERM_J,
    KL_TERM_N,
    KL_TERM_COORD,
    KL_TERM_TOTAL,  /* a scan's `a` or `before` */
    KL_TERM_VALUE,  /* of the scalar `param`, or of some element of that array */
    KL_TERM_LENGTH, /* of an axis, or the size; of `param`, or of the call */
    /* With one. */
    KL_TERM_CAST,
    /* With two. */
    KL_TERM_ADD,
    KL_TERM_SUBTRACT,
    KL_TERM_MULTIPLY,
    KL_TERM_DIVIDE,
    KL_TERM_REMAINDER,
    KL_TERM_SHIFT_LEFT,
    KL_TERM_SHIFT_RIGHT,
    KL_TERM_AND,
    KL_TERM_MIN,
    KL_TERM_MAX,
    /* A loop's counter, from its start, its limit and its step. */
    KL_TERM_COUNT_UP,
    KL_TERM_COUNT_DOWN
} kl_term_kind;

typedef struct kl_term {
    uint8_t kind;
    int8_t param, axis; /* KL_WHOLE for the call's, and for all axes */
    bool inclusive;     /* a counter reaches its limit */
    bool wraps;         /* the remainder of a sum, as in (i + 1) % n */
    kiln_dtype dtype;   /* of a number or a cast */
    int64_t number;
    uint32_t divisor_first, divisor_end; /* the tokens of one that wraps */
} kl_term;

/* The terms are in postfix order: each follows its operands. */
typedef struct kl_formula {
    int count;
    kl_term terms[];
} kl_formula;

static inline int kl_term_operands(const kl_term *term) {
    return (term->kind >= KL_TERM_CAST) + (term->kind >= KL_TERM_ADD) +
           (term->kind >= KL_TERM_COUNT_UP);
}

static inline bool kl_formula_has(const kl_formula *formula, kl_term_kind kind) {
    for (int k = 0; formula && k < formula->count; k++)
        if (formula->terms[k].kind == kind)
            return true;
    return false;
}

static inline bool kl_formula_has_loop(const kl_formula *formula) {
    return kl_formula_has(formula, KL_TERM_COUNT_UP) || kl_formula_has(formula, KL_TERM_COUNT_DOWN);
}

struct kl_code;

/* Reads the tokens from `first` up to `end`, once kl_follow_locals has run. The formula lies in the
 * program's arena, and is NULL where they hold anything that kiln cannot follow. */
const kl_formula *kl_formula_read(const struct kl_code *code, size_t first, size_t end);

#endif
