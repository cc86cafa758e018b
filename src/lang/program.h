/* The parsed strings of an elementwise kernel, a reduction, a scan, a select or a sort. */
#ifndef KL_LANG_PROGRAM_H
#define KL_LANG_PROGRAM_H

#include "lang/formula.h"
#include "lang/unit.h"

typedef enum kl_pattern { KL_ELEMENTWISE, KL_REDUCTION, KL_SCAN, KL_SELECT, KL_SORT } kl_pattern;

typedef enum kl_part_id {
    KL_PART_SIGNATURE,
    KL_PART_OUTPUTS,
    KL_PART_TYPE,
    KL_PART_LOOP_PREP,
    KL_PART_OPERATION,
    KL_PART_AFTER_LOOP,
    KL_PART_WHERE,
    KL_PART_KEY,
    KL_PART_MAP,
    KL_PART_SEGMENT,
    KL_PART_COMBINE, /* `reduce` or `scan` */
    KL_PART_NEUTRAL,
    KL_PART_POST,
    KL_PART_EACH,
    KL_PART_COUNT
} kl_part_id;

/* A set of parts. */
typedef uint16_t kl_parts;
#define KL_IN(part) ((kl_parts)(1U << KL_PART_##part))
/* The parts that run once for each worker, and so for no one element. */
enum { KL_AROUND_ELEMENTS = KL_IN(LOOP_PREP) | KL_IN(AFTER_LOOP) };

/* What a stage runs once for. */
typedef enum kl_domain {
    KL_OVER_ELEMENTS, /* of the call's shape */
    KL_OVER_RESULTS,  /* what is left of that shape when some axes are reduced; or the bins */
    KL_OVER_PAIRS     /* of accumulators, which have no position */
} kl_domain;

/* The user's strings run in stages, each with operands of its own. */
typedef struct kl_stage_spec {
    const char *name;
    kl_parts parts;
    kl_parts writing_parts; /* those that may write to arrays */
    kl_domain domain;
    bool has_j;      /* an index along the folded axes */
    bool has_before; /* the total of the elements before this one */
    bool has_rank;   /* it runs for the elements that a select or sort gives a place */
    bool in_order;   /* its pairs come in the order of the elements, so it need not commute */
} kl_stage_spec;

/* The places in a program's list. An elementwise kernel has only the first, and only a fold the
 * last. */
typedef enum kl_stage_id {
    KL_STAGE_MAP,
    KL_STAGE_POST,
    KL_STAGE_COMBINE,
    KL_STAGE_COUNT
} kl_stage_id;

/* Exactly one of `dtype`, `generic` and `named` is set. */
typedef struct kl_type {
    kiln_dtype dtype; /* a built-in type */
    char generic;     /* a capital letter that the preamble does not define */
    uint8_t named;    /* a type of the preamble's: 1 + its index in kl_program.named_types */
    /* Its name in kernel code. C's own spellings are kept, since long is not long long. */
    const char *spelling;
} kl_type;

typedef enum kl_role {
    KL_ROLE_ELEMENT,  /* T *x, spelled only as x[i], or never */
    KL_ROLE_INDEXED,  /* T *x with other subscripts, x(r, c), x.size() or x.shape(k); or raw */
    KL_ROLE_POINTER,  /* T *x used bare */
    KL_ROLE_VALUE,    /* T x, const T &x */
    KL_ROLE_REFERENCE /* T &z */
} kl_role;

typedef enum kl_action { KL_READS = 1, KL_STORES = 2, KL_UPDATES = 4 } kl_action;

/* One place in the code where an indexed array or a pointer is subscripted. */
typedef struct kl_site {
    const struct kl_site *next;
    kl_parts in;
    kl_action action;
    bool by_axes;                   /* x(r, c) */
    int count;                      /* of the subscripts; 0 if none can be followed */
    const kl_formula *subscripts[]; /* NULL for one that cannot */
} kl_site;

static inline bool kl_site_has(const kl_site *site, kl_term_kind kind) {
    for (int k = 0; k < site->count; k++)
        if (kl_formula_has(site->subscripts[k], kind))
            return true;
    return false;
}

/* One place that reads a neighbour, such as u.wrap(-1, 0). */
typedef struct kl_neighbour_site {
    const struct kl_neighbour_site *next;
    kl_parts in;
    const char *method;
    bool has_fill;
    bool is_counted;                          /* the compiler is sure to see `count` offsets too */
    int count;                                /* of the offsets */
    const kl_formula *offsets[KILN_MAX_DIMS]; /* NULL for one that cannot be followed */
} kl_neighbour_site;

/* Planning reads every site of an array. Past this many, it counts as one that it cannot follow. */
enum { KL_MAX_SITES = 512 };

/* How the code subscripts one array, and what it does with addresses in it. */
typedef struct kl_subscripts {
    const kl_site *sites;
    int site_count;
    bool use_i, at_i; /* some subscript depends on i; one is just i */
    kl_parts checked_in, updated_in;
    kl_parts updated_once_in; /* by an X = f(X) that has side effects, and so cannot run again */
    /* The parts that both write and read it. A read is "first" if the element cannot have written
     * to the array yet, and "later" if it may have. */
    kl_parts read_first_in, read_later_in;
    unsigned unmet_needs; /* their edits would fall in a macro that kiln cannot expand */

    bool steps, steps_in_row; /* from &x[j], and from &x(r, c), to other elements */
    bool address_as_number;
    size_t pointee_bytes; /* of the widest type that an address is cast to point at */
} kl_subscripts;

typedef struct kl_param {
    const char *name;      /* in messages and on the command line */
    const char *code_name; /* in code: the same, but for a default output whose name is taken */
    kl_type type;
    kl_role role;
    bool is_const; /* declared so */
    bool is_raw;
    bool takes_scalar;  /* T x; or raw T x that is never subscripted */
    bool output;        /* it may be written */
    bool addressed;     /* an address is taken in it, so its elements stay in memory */
    bool needs_axes;    /* x(r, c) or x.shape(k) appears */
    bool from_outputs;  /* declared in `outputs`, or the default output */
    bool of_results;    /* its elements are those of `post`, and not those of `map` */
    bool ranked;        /* its element is the one at `rank` */
    bool is_count;      /* of a select; the skeleton stores it */
    bool is_counter;    /* of an expression: its value is its element's offset */
    bool captured;      /* by name, in a lambda */
    bool as_number;     /* it is raw, and the code is right only for a scalar */
    bool moved;         /* the pointer itself is changed */
    bool in_subscripts; /* some formula has its value */
    bool always_stored; /* every element is assigned before anything reads it */
    kl_subscripts subscripts;
    const kl_neighbour_site *neighbours;
    int neighbour_count;
    kl_parts neighbours_in;
    kl_parts used_in;
    kl_parts written_in; /* for `out` and T &z, wherever it is used; empty for an input */
} kl_param;

/* Whether the code sees an array, and not one element. */
static inline bool kl_param_is_array(const kl_param *param) {
    return param->role != KL_ROLE_VALUE && param->role != KL_ROLE_REFERENCE;
}

/* Whether the parameter, given an array, has an element for each position. */
static inline bool kl_param_is_shaped(const kl_param *param) {
    return param->role != KL_ROLE_INDEXED && param->role != KL_ROLE_POINTER;
}

enum { KL_MAX_ROUNDS = 8 };

/* A reduction that kiln writes for itself may fold each row several times, as a softmax does. Its
 * strings have no `type`. Its preamble defines these instead:
 *
 *   kiln_row         what is known of a row, which `post` adds to and `map` and `each` see as `row`
 *   kiln_mapped<R>   what `map` gives in round R
 *   kiln_total<R>    that round's accumulator
 *   kiln_fold        makes a kiln_total<R> of an array of kiln_mapped<R>, or of its first packs
 *   kiln_trial       `trial` in `map` and `each`: whether they may try a shortcut, and if it failed
 *   kiln_memo        `memo` in those two: what an element that stays in registers need not redo
 *
 * All but `each` see R as kiln_round. Only the last round's `post` stores, and `map` does only if
 * it runs just once. Neither has another effect, so a skeleton may run them where it has no use for
 * the result. */
typedef struct kl_rounds {
    int count; /* 0 for a user's reduction */
    int steps; /* operations in all its strings */
    size_t total_bytes[KL_MAX_ROUNDS], row_bytes;
} kl_rounds;

typedef struct kl_program {
    kl_unit unit;
    const char *phrase; /* "a reduction", for messages */
    int stage_count;
    kl_stage_spec stages[KL_STAGE_COUNT]; /* zeros past the count */
    kl_part parts[KL_PART_COUNT];         /* a default `post` is filled in */

    int param_count; /* the signature's, then the outputs' */
    kl_param params[KILN_MAX_ARGS];
    kl_type accumulator; /* or the key of a sort */
    bool descending;
    kl_rounds rounds;
    kl_strings named_types; /* the distinct spellings that only a compiler can resolve */

    /* Where kiln's own names are used, other than the `i` of an element's x[i], and not hidden by
     * an argument or a file-scope name. The scan may err towards saying that one is. */
    kl_parts uses_i, uses_j, uses_n;
    kl_parts uses_axes; /* coord() or shape() */
    /* The axes that coord() may ask for, a bit each, counted from the first and from the last. */
    uint32_t coordinates, coordinates_from_end;
    int least_ndim;       /* that the literal arguments of coord() and shape() need */
    bool may_have_effect; /* it uses an output, prints, or could write memory in some other way */
    bool is_generated, has_default_post;
    bool operator_is_pure; /* `reduce` or `scan` may be tried on any numbers */
    bool adds, counts;     /* the operator is a + b; and `map` is 1 besides */
} kl_program;

static inline bool kl_program_has_accumulator(const kl_program *program) {
    return program->stage_count > KL_STAGE_COMBINE;
}

static inline bool kl_program_has_post(const kl_program *program) {
    return program->stage_count > KL_STAGE_POST;
}

/* Whether it is a select or a sort. */
static inline bool kl_program_ranks(const kl_program *program) {
    return program->stages[KL_STAGE_POST].has_rank;
}

static inline bool kl_program_sorts(const kl_program *program) {
    return kl_program_ranks(program) && program->parts[KL_PART_KEY].text;
}

/* Whether it is a keyed reduction. */
static inline bool kl_program_has_bins(const kl_program *program) {
    return !kl_program_ranks(program) && program->parts[KL_PART_KEY].text;
}

/* Whether its launches run the same code, and hand on their work in memory of their own. */
static inline bool kl_program_has_buffers(const kl_program *program) {
    return program->parts[KL_PART_KEY].text;
}

static inline bool kl_program_selects(const kl_program *program) {
    return kl_program_ranks(program) && !kl_program_sorts(program);
}

/* Whether `post` sees an `a`. */
static inline bool kl_program_has_type(const kl_program *program) {
    return kl_program_has_accumulator(program) || kl_program_sorts(program);
}

/* The stage whose positions the outputs have. */
static inline kl_stage_id kl_output_stage(const kl_program *program) {
    return kl_program_has_post(program) ? KL_STAGE_POST : KL_STAGE_MAP;
}

/* What the parameter's array has one element for, unless it is subscripted freely. */
static inline kl_domain kl_param_domain(const kl_program *program, const kl_param *param) {
    return program->stages[param->of_results ? KL_STAGE_POST : KL_STAGE_MAP].domain;
}

static inline bool kl_program_drops_axes(const kl_program *program) {
    return program->stages[kl_output_stage(program)].domain == KL_OVER_RESULTS;
}

static inline bool kl_program_keeps_order(const kl_program *program) {
    return program->stages[KL_STAGE_COMBINE].in_order || kl_program_ranks(program);
}

static inline bool kl_program_scans(const kl_program *program) {
    return program->stages[KL_STAGE_COMBINE].in_order;
}

static inline int kl_program_round_count(const kl_program *program) {
    return program->rounds.count ? program->rounds.count : 1;
}

/* How often the code goes over the elements: once for each round, and once for `each`. */
static inline int kl_program_pass_count(const kl_program *program) {
    return kl_program_round_count(program) + (program->parts[KL_PART_EACH].text != NULL);
}

/* The required strings; the optional ones come in kiln_kernel_options. */
typedef struct kl_program_text {
    kl_pattern pattern;
    const char *signature, *operation, *type, *map, *combine, *neutral;
    const char *where, *key;
    kl_rounds rounds;
    bool is_generated; /* by kiln, which has planned its steps from one element's address to others
                        */
} kl_program_text;

/* `options` has been through kl_options_read. A failure leaves nothing to free. */
kiln_status kl_program_parse(const kl_program_text *text, const kiln_kernel_options *options,
                             kl_program *program);
void kl_program_free(kl_program *program);

#endif
