/* What every kind of kernel gives the generator and the compilers: the user's texts, and what a
 * token scan learnt of them and of the headers they include. */
#ifndef KL_LANG_UNIT_H
#define KL_LANG_UNIT_H

#include "base/arena.h"

enum { KL_MAX_TEXT_BYTES = 1 << 20, KL_MAX_NESTING = 256 };

/* What a call may need of an array, beyond what the user's text says. */
typedef enum kl_need {
    KL_NEED_CHECKS = 1,
    KL_NEED_ROUNDING = 2,   /* it holds short floats */
    KL_NEED_ATOMICS = 4,    /* two elements may update the same place */
    KL_NEED_SNAPSHOT = 8,   /* one element may read what another writes */
    KL_NEED_UNROLLING = 16, /* loops run over a small window of its neighbours */
    KL_NEED_WRAPPING = 32   /* its subscripts wrap around at most once, and so need no division */
} kl_need;

/* Text that goes into a string's code, in the calls where the parameter `param` has that need.
 * One with no need is a piece of an expanded macro, and goes in with any other at its offset. */
typedef struct kl_edit {
    uint32_t offset, removed; /* in bytes */
    const char *text;
    kl_need need;
    int param;
} kl_edit;

/* One of the user's strings. */
typedef struct kl_part {
    const char *label; /* what messages call it: "operation", "map" */
    const char *text;  /* as given, less a byte-order mark; NULL where the part is absent */
    const char *code;  /* the same length, with aliases in place of C99's complex type names */
    size_t edit_count;
    const kl_edit *edits; /* in the order of the code */
} kl_part;

typedef struct kl_strings {
    size_t count;
    const char **items;
} kl_strings;

/* From a -D option. It becomes a #define after the prelude, which it therefore cannot disturb. */
typedef struct kl_define {
    const char *name; /* with its parameter list, if any */
    const char *value;
} kl_define;

/* A header that NVRTC takes from memory. */
typedef struct kl_stand_in {
    const struct kl_stand_in *next;
    const char *name, *text;
} kl_stand_in;

/* An #if on __CUDA_ARCH__ that has no #else, around statements that store something. */
typedef struct kl_gpu_branch {
    const struct kl_gpu_branch *next;
    const char *condition;
} kl_gpu_branch;

typedef struct kl_unit {
    kl_arena arena;
    const char *name; /* "kiln_" and the user's name made an identifier: the entry point */
    kl_part preamble; /* for a raw kernel, its whole source */

    kl_strings include_dirs;     /* absolute */
    kl_strings compiler_options; /* nvcc's spelling, less -D, -I and those for host code */
    size_t define_count;
    kl_define *defines;
    uint64_t header_digest[2]; /* of the user's headers, nested ones too: paths and contents */
    struct kl_lookup *lookups; /* every path tried for a header, the latest first */
    const kl_stand_in *stand_ins;

    /* Sorted sets, over all the parts, the defines and the user's headers. */
    kl_strings mentioned; /* identifiers, those made by ## included */
    kl_strings included;  /* header names as written, without <> or quotes */
    kl_strings macros;    /* names that are #defined */
    kl_strings declared;  /* types and variables declared at file scope, and generic letters */
    kl_strings functions; /* functions declared at file scope */
    /* It may use read-only loads such as __ldg. The compiler assumes that their memory never
     * changes, and could move them ahead of the wait for the previous kernel, which may write
     * it. */
    bool loads_early;
    /* A function ends in a switch, and a compiler cannot tell whether some case always returns. */
    bool may_return_from_switch;
    const kl_gpu_branch *gpu_branches;
} kl_unit;

/* Scans `preamble` (which may be NULL) and `parts`, whose `label` and `text` the caller sets;
 * absent ones are skipped. Each text is replaced by a copy in the unit, and gains its `code`.
 * Of `options`, the name, include folders and compiler options are read. */
kiln_status kl_unit_init(kl_unit *unit, const char *default_name, const char *preamble_label,
                         const char *preamble, const kiln_kernel_options *options, kl_part *parts,
                         size_t part_count);
/* Also right after a failed init. */
void kl_unit_free(kl_unit *unit);

/* Whether a compiler would still find the headers that `header_digest` describes. */
bool kl_unit_headers_unchanged(const kl_unit *unit);

/* Whether the name of some included header starts with one of `prefixes`, which end in NULL. */
bool kl_unit_includes_any(const kl_unit *unit, const char *const *prefixes);

bool kl_strings_has(const kl_strings *sorted, const char *name);

#endif
