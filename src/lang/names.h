/* Every name met in a kernel's texts, and what is known of it. */
#ifndef KL_LANG_NAMES_H
#define KL_LANG_NAMES_H

#include "lang/tokens.h"

#include <uthash.h>

enum {
    KL_NAME_MENTIONED = 1,
    KL_NAME_IN_PREAMBLE = 2, /* mentioned there, in its headers or in a -D option */
    KL_NAME_INCLUDED = 4,
    KL_NAME_MACRO = 8, /* at some time */
    KL_NAME_DECLARED = 16,
    KL_NAME_TYPE = 32, /* of the declared names, the types */
    KL_NAME_FUNCTION = 64,
    KL_NAME_GENERIC = 128,
    KL_NAME_ARGUMENT = 256,
    KL_NAME_WORKER_LOCAL = 512,  /* declared in loop_prep */
    KL_NAME_IMPURE = 1024,       /* a function that does more than compute on its arguments */
    KL_NAME_HAS_EFFECT = 2048,   /* one that prints, or uses atomics or assembly */
    KL_NAME_TAKES_POINTER = 4096 /* one with a pointer that it may write through */
};

/* What a name means as a macro. */
typedef struct kl_macro {
    struct kl_definition *definitions; /* the latest first; NULL for no macro */
    struct kl_definition *chosen;      /* in the round of expansions numbered `round` */
    size_t round;
    struct kl_macro *next_varied;
    bool expanding;
    uint32_t parameter; /* while a #define is read: 1 + its place among the parameters */
} kl_macro;

typedef struct kl_name {
    UT_hash_handle hh;
    unsigned flags;
    kl_macro macro;
    kl_token constant; /* the literal that a file-scope `const int` stands for, if any */
    /* Of a function, with a bit for each parameter: the references that it may write through, and
     * the pointers that it steps from to other elements. */
    uint32_t references, stepped_pointers;
    /* While one piece of code is read. */
    uint32_t local;      /* 1 + the index of the token that last declared it */
    uint32_t stepped_in; /* the latest `pass` that saw pointer arithmetic on it */
    char text[];
} kl_name;

/* Starts as {0}. A failed allocation is remembered in the arena. */
typedef struct kl_names {
    kl_arena arena; /* for all that lives only while the texts are read */
    kl_name *table;
    uint32_t pass; /* counts the calls of kl_note_steps */
} kl_names;

/* Adds `flags` to a name, which is entered if new. */
kl_name *kl_names_note(kl_names *names, const kl_token *token, unsigned flags);
/* NULL for a token that is no name, or was never noted. */
kl_name *kl_names_find(const kl_names *names, const kl_token *token);
/* Whether the name has any of `flags`. */
bool kl_names_have(const kl_names *names, const kl_token *token, unsigned flags);
/* Whether the user's macros or file-scope declarations give the name a meaning. */
bool kl_names_define(const kl_names *names, const kl_token *token);
/* The names with any of `flags`, sorted, and copied to `arena`. */
kl_strings kl_names_list(const kl_names *names, unsigned flags, kl_arena *arena);
void kl_names_free(kl_names *names);

kl_token kl_name_token(const char *text);

#endif
