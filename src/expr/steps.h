/* The code of one launch, gathered for templates/expr: inputs, steps and the functions that they
 * call. A failure is remembered, so that writers check once, at the end. */
#ifndef KL_EXPR_STEPS_H
#define KL_EXPR_STEPS_H

#include "expr/lower.h"
#include "gen/template.h"

/* A variable in kernel code. */
typedef struct kl_variable {
    const char *name;
    kiln_dtype dtype;
} kl_variable;

typedef struct kl_steps {
    const kl_lowering *lowering;
    kl_expr_launch *launch;
    kiln_status status;
    kl_arena arena;
    kl_scope *scope;
    int count, visits;
    const char *input_names[KILN_MAX_ARGS];
    struct kl_known_function *functions;
} kl_steps;

/* Sets the keys that describe `dtype`, such as T and is_signed. */
void kl_steps_describe(kl_scope *scope, kiln_dtype dtype);

/* Defines the function whose code `flag` picks, for T = `dtype`, and returns its name. `callee`
 * is the prelude's function to call in its place, or NULL. */
const char *kl_steps_define(kl_steps *steps, const char *flag, const char *callee, kiln_dtype dtype,
                            kiln_dtype result, int count, const kl_variable *operands);

/* Each of these adds what is needed, and returns the variable that holds the value. */
kl_variable kl_steps_input(kl_steps *steps, kl_input input);
kl_variable kl_steps_literal(kl_steps *steps, kiln_dtype dtype, const kl_element *element);
kl_variable kl_steps_call(kl_steps *steps, const char *flag, const char *callee, kiln_dtype dtype,
                          kiln_dtype result, int count, const kl_variable *operands);
kl_variable kl_steps_subscript(kl_steps *steps, kl_variable array, kl_variable index);
kl_variable kl_steps_offset(kl_steps *steps, kl_variable walk, kl_variable position);
/* Has the kernel report an index that is outside the guard's `axis`. */
void kl_steps_check(kl_steps *steps, kl_variable guard, int axis, kl_variable index);
kl_variable kl_steps_convert(kl_steps *steps, kl_variable term, kiln_dtype dtype);

/* The steps up to the branch's close run only if `condition` holds, and nothing after it may use
 * them. The variable holds `otherwise` until the close gives it `value`. */
kl_variable kl_steps_open_branch(kl_steps *steps, kl_variable condition, kl_variable otherwise);
void kl_steps_close_branch(kl_steps *steps, kl_variable variable, kl_variable value);

/* The chain of the view at `node` and then those of `parent`. */
int kl_steps_link(kl_steps *steps, int node, int parent);
/* Counts a node that is to be computed, so that too many are refused before their steps are. */
void kl_steps_visit(kl_steps *steps);

/* Calls a function of kl_functions, on operands that already have the dtype that it computes in. */
static inline kl_variable kl_steps_apply(kl_steps *steps, kl_op op, kl_variable a, kl_variable b) {
    return kl_steps_call(steps, kl_functions[op].names[0], NULL, a.dtype, a.dtype,
                         kl_functions[op].arity, (kl_variable[]){a, b});
}

/* Which element is wanted: the one at `position`, counted in C order through the shape of `frame`.
 * To get there, the node goes through the views of `chain`, gains `trailing` axes of length 1, and
 * is broadcast. */
typedef struct kl_place {
    int frame; /* a node, or -1 for the launch itself */
    int chain;
    int trailing;
    kl_variable position;
    int depth; /* of the gathers around it */
} kl_place;

static inline kl_input kl_input_at(kl_place place, kl_input_role role, int node, kiln_dtype dtype) {
    return (kl_input){role, node, place.frame, place.chain, place.trailing, .dtype = dtype};
}

/* One element of `node`, as `dtype`. */
kl_variable kl_steps_element(kl_steps *steps, int node, kiln_dtype dtype, kl_place place);
/* The same for a node that moves elements but is no strided view, in its own dtype. */
kl_variable kl_steps_gather(kl_steps *steps, int node, kl_place place);

#endif
