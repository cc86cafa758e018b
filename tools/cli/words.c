#include "words.h"

#include "fail.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_COMPARED = 64 };

size_t name_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return isdigit((unsigned char)*text) ? 0 : length;
}

bool mentions(const char *code, const char *name) {
    while (*code) {
        size_t length = name_length(code);
        if (length == strlen(name) && !strncmp(code, name, length))
            return true;
        code += length ? length : 1;
    }
    return false;
}

int read_integers(const char *text, char end, int most, int64_t *integers) {
    int count = 0;
    for (text += strspn(text, " "); *text != end; text += strspn(text, " ")) {
        char *after;
        errno = 0;
        int64_t integer = strtoll(text, &after, 10);
        if (after == text || errno || count == most)
            return -1;
        integers[count++] = integer;
        text = after + strspn(after, " ");
        if (*text == ',')
            text++;
        else if (*text != end)
            return -1;
    }
    return count;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Levenshtein's, blind to case. */
static size_t edit_distance(const char *from, const char *to) {
    size_t row[LONGEST_COMPARED + 1], length = strnlen(to, LONGEST_COMPARED);
    for (size_t k = 0; k <= length; k++)
        row[k] = k;
    for (; *from; from++) {
        size_t diagonal = row[0]++;
        for (size_t k = 1; k <= length; k++) {
            bool differs = tolower((unsigned char)*from) != tolower((unsigned char)to[k - 1]);
            size_t replaced = diagonal + differs;
            diagonal = row[k];
            row[k] = smaller(replaced, smaller(row[k], row[k - 1]) + 1);
        }
    }
    return row[length];
}

const char *nearest_word(const char *word, size_t count, const char *const *candidates) {
    const char *nearest = NULL;
    size_t to_beat = smaller(strlen(word), 3);
    for (size_t k = 0; k < count; k++) {
        size_t distance = edit_distance(word, candidates[k]);
        if (distance < to_beat) {
            to_beat = distance;
            nearest = candidates[k];
        }
    }
    return nearest;
}

char *join_words(size_t count, const char *const *words) {
    size_t bytes = 1;
    for (size_t k = 0; k < count; k++)
        bytes += strlen(words[k]) + strlen(", ");
    char *joined = allocated(calloc(bytes, 1)), *end = joined;
    for (size_t k = 0; k < count; k++)
        end = stpcpy(stpcpy(end, k ? ", " : ""), words[k]);
    return joined;
}
