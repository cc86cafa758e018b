/* The parsed strings of an elementwise kernel, a reduction or a scan. */
#ifndef KL_LANG_PROGRAM_H
#define KL_LANG_PROGRAM_H

#include "lang/unit.h"

typedef enum kl_pattern { KL_ELEMENTWISE, KL_REDUCTION, KL_SCAN } kl_pattern;

typedef enum kl_part_id {
    KL_PART_SIGNATURE,
    KL_PART_OUTPUTS,
    KL_PART_TYPE,
    KL_PART_LOOP_PREP,
    KL_PART_OPERATION,
    KL_PART_AFTER_LOOP,
    KL_PART_MAP,
    KL_PART_SEGMENT,
    KL_PART_COMBINE, /* `reduce` or `scan` */
    KL_PART_NEUTRAL,
    KL_PART_POST,
    KL_PART_COUNT
} kl_part_id;

/* A set of parts. */
typedef uint16_t kl_parts;
#define KL_IN(part) ((kl_parts)(1U << KL_PART_##part))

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

typedef struct kl_param {
    const char *name;      /* in messages and on the command line */
    const char *code_name; /* in code: the same, but for a default output whose name is taken */
    kl_type type;
    kl_role role;
    bool is_const;     /* declared so */
    bool output;       /* it may be written */
    bool addressed;    /* an address is taken in it, so its elements stay in memory */
    bool needs_axes;   /* x(r, c) or x.shape(k) appears */
    bool from_outputs; /* declared in `outputs`, or the default output */
    kl_parts used_in;
    kl_parts written_in; /* for `out` and T &z, wherever it is used; empty for an input */
} kl_param;

typedef struct kl_program {
    kl_unit unit;
    kl_pattern pattern;
    kl_part parts[KL_PART_COUNT]; /* a default `post` is filled in */

    int param_count; /* the signature's, then the outputs' */
    kl_param params[KILN_MAX_ARGS];
    kl_type accumulator;
    kl_strings named_types; /* the distinct spellings that only a compiler can resolve */

    /* Where kiln's own names are used, other than the `i` of an element's x[i], and not hidden by
     * an argument or a file-scope name. The scan may err towards saying that one is. */
    kl_parts uses_i, uses_j, uses_n;
    kl_parts uses_axes;   /* coord() or shape() */
    int least_ndim;       /* that the literal arguments of coord() and shape() need */
    bool may_have_effect; /* it uses an output, prints, or could write memory in some other way */
} kl_program;

/* The required strings; the optional ones come in kiln_kernel_options. */
typedef struct kl_program_text {
    kl_pattern pattern;
    const char *signature, *operation, *type, *map, *combine, *neutral;
} kl_program_text;

/* `options` has been through kl_options_read. A failure leaves nothing to free. */
kiln_status kl_program_parse(const kl_program_text *text, const kiln_kernel_options *options,
                             kl_program *program);
void kl_program_free(kl_program *program);

#endif
