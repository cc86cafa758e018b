/* Reads the errors out of a log of NVRTC, g++ or clang. */
#ifndef KL_GEN_LOG_H
#define KL_GEN_LOG_H

#include "base/error.h"

/* A stretch of the log. */
typedef struct kl_log_text {
    const char *start;
    int length;
} kl_log_text;

typedef enum kl_column_unit {
    KL_COLUMN_BYTES,     /* NVRTC and clang */
    KL_COLUMN_CHARACTERS /* g++ under -ftabstop=1 */
} kl_column_unit;

typedef struct kl_log_place {
    kl_log_text file;
    size_t line, column; /* from 1; a column of 0 is unknown */
    kl_column_unit unit;
} kl_log_place;

enum { KL_MAX_LOG_PLACES = 16 };

typedef struct kl_log_error {
    kl_log_text message;
    kl_log_text detail; /* the first line that says more, such as the types of the arguments */
    kl_log_text quote;  /* the compiler's own copy of the line, with its caret */
    /* Where it is, then the instantiations and macro uses that led there, innermost first. */
    size_t place_count;
    kl_log_place places[KL_MAX_LOG_PLACES];
} kl_log_error;

/* Reads the next error from `*cursor` on, and moves the cursor past it. False if there is none. */
bool kl_log_next_error(const char **cursor, kl_log_error *error);

/* Where `word` first stands in `text`; NULL if nowhere. */
const char *kl_log_find(kl_log_text text, const char *word);

#endif
