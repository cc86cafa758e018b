/* Small pieces of the command line's syntax. */
#ifndef CLI_WORDS_H
#define CLI_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of the C identifier that `text` starts with; 0 if none. */
size_t name_length(const char *text);
/* Whether `name` is one of the identifiers in `code`. */
bool mentions(const char *code, const char *name);

/* Reads "4, -1" up to the character `end`. Returns how many, or -1 for bad text or too many. */
int read_integers(const char *text, char end, int most, int64_t *integers);

/* The candidate that `word` is most likely a slip for, or NULL if none is close. */
const char *nearest_word(const char *word, size_t count, const char *const *candidates);
/* "a, b, c"; the caller frees it. */
char *join_words(size_t count, const char *const *words);

#endif
