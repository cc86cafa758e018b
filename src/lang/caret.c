#include "lang/caret.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { BYTES_BEFORE = 70, BYTES_AFTER = 50, LONGEST_NAME = 64 };

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* Control characters would move the terminal's cursor, and with it the caret. */
static void write_printable(kl_text *out, const char *from, const char *to) {
    for (const char *at = from; at < to; at++) {
        bool control = ((unsigned char)*at < ' ' && *at != '\t') || *at == '\x7f';
        kl_text_append(out, control ? " " : at, 1);
    }
}

static void write_excerpt(kl_text *out, const char *line, const char *spot) {
    const char *line_end = spot + strcspn(spot, "\r\n");
    const char *from = spot - line > BYTES_BEFORE ? spot - BYTES_BEFORE : line;
    const char *to = line_end - spot > BYTES_AFTER ? spot + BYTES_AFTER : line_end;
    while (from < spot && continues_character(*from))
        from++;
    while (to > spot && continues_character(*to))
        to--;
    kl_text_add(out, from > line ? "    ..." : "    ");
    write_printable(out, from, to);
    kl_text_add(out, to < line_end ? "...\n" : "\n");
    kl_text_add(out, from > line ? "       " : "    ");
    for (const char *at = from; at < spot; at++)
        if (!continues_character(*at))
            kl_text_add(out, *at == '\t' ? "\t" : " ");
    kl_text_add(out, "^");
}

void kl_caret_write(kl_text *out, const char *label, const char *source, size_t offset,
                    const char *message) {
    const char *spot = source + strnlen(source, offset);
    const char *line = source;
    size_t row = 1;
    size_t column = 1;
    for (const char *at = source; at < spot; at++) {
        column += !continues_character(*at);
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            line = at + 1;
            row++;
            column = 1;
        }
    }
    kl_text_printf(out, "%s:%zu:%zu: %s\n", label, row, column, message);
    write_excerpt(out, line, spot);
}

void kl_caret_set_error(const char *label, const char *source, size_t offset, const char *format,
                        ...) {
    char message[1024] = "error: ";
    size_t used = strlen(message);
    va_list args;
    va_start(args, format);
    vsnprintf(message + used, sizeof message - used, format, args);
    va_end(args);
    kl_text text = {0};
    kl_caret_write(&text, label, source, offset, message);
    kl_set_error("%s", text.failed ? message : text.data);
    kl_text_free(&text);
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours. Only three rows are kept. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    unsigned char rows[3][LONGEST_NAME + 1] = {{0}};
    for (size_t r = 0; r <= a_length; r++) {
        unsigned char *row = rows[r % 3];
        const unsigned char *above = rows[(r + 2) % 3];
        const unsigned char *two_above = rows[(r + 1) % 3];
        for (size_t c = 0; c <= b_length; c++) {
            size_t best = r + c;
            if (r && c)
                best = least(least(above[c], row[c - 1]) + 1,
                             (size_t)above[c - 1] + (a[r - 1] != b[c - 1]));
            if (r > 1 && c > 1 && a[r - 1] == b[c - 2] && a[r - 2] == b[c - 1])
                best = least(best, (size_t)two_above[c - 2] + 1);
            row[c] = (unsigned char)best;
        }
    }
    return rows[a_length % 3][b_length];
}

const char *kl_nearest_name(const char *name, size_t length, const char *const *known,
                            size_t count) {
    const char *nearest = NULL;
    size_t to_beat = (length + 1) / 3 + 1, most_shared = 0;
    for (size_t k = 0; k < count && length <= LONGEST_NAME; k++) {
        size_t known_length = strlen(known[k]);
        if (known_length > LONGEST_NAME)
            continue;
        size_t distance = edit_distance(name, length, known[k], known_length);
        /* Of equally near names, the one that starts most alike: sinn is sin, not sign. */
        size_t shared = 0;
        while (shared < length && name[shared] == known[k][shared])
            shared++;
        shared += shared == known_length;
        if (distance < to_beat || (nearest && distance == to_beat && shared > most_shared)) {
            to_beat = distance;
            most_shared = shared;
            nearest = known[k];
        }
    }
    return nearest;
}
