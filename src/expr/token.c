#include "expr/token.h"
#include "os/locale.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

static const char name_characters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS;

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static const char *skip_blanks(const char *at) {
    for (at += strspn(at, " \t\r\n\f"); *at == '#'; at += strspn(at, " \t\r\n\f"))
        at += strcspn(at, "\r\n");
    return at;
}

/* 2, 8 or 16 after a prefix such as 0x. */
static int base_of(const char *number) {
    int letter = number[0] == '0' ? number[1] | 0x20 : 0;
    return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
}

/* Letters count too, so that 1.0f is one bad number. */
static size_t number_length(const char *start) {
    const char *at = start + strspn(start, DIGITS "_");
    at += *at == '.';
    at += strspn(at, name_characters);
    if (base_of(start) == 10 && (at[-1] | 0x20) == 'e' && (*at == '+' || *at == '-'))
        at += 1 + strspn(at + 1, name_characters);
    return (size_t)(at - start);
}

static size_t symbol_length(const char *at) {
    static const char *const pairs[] = {"**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
    if (strncmp(at, "...", 3) == 0)
        return 3;
    for (size_t k = 0; k < KL_COUNT(pairs); k++)
        if (at[0] == pairs[k][0] && at[1] == pairs[k][1])
            return 2;
    size_t length = 1;
    while (((unsigned char)at[length] & 0xc0) == 0x80)
        length++;
    return length;
}

kl_word kl_word_at(const char *at) {
    const char *start = skip_blanks(at);
    kl_word word = {KL_WORD_NAME, start, strspn(start, name_characters), false};
    for (; at < start; at++)
        word.starts_line |= *at == '\n' || *at == '\r';
    if (!*start) {
        word.kind = KL_WORD_END;
    } else if (is_digit(start[start[0] == '.'])) {
        word.kind = KL_WORD_NUMBER;
        word.length = number_length(start);
    } else if (!word.length) {
        word.kind = KL_WORD_SYMBOL;
        word.length = symbol_length(start);
    }
    return word;
}

int kl_word_nesting(kl_word word) {
    char first = *word.start;
    return (first == '(' || first == '[') - (first == ')' || first == ']');
}

bool kl_word_is(kl_word word, const char *text) {
    return strncmp(text, word.start, word.length) == 0 && !text[word.length];
}

static kiln_status malformed(void) {
    return kl_fail(KILN_ERROR_SYNTAX, "this is no number; write one as in Python, such as 3, 0xff, "
                                      "2.5, 1e-3 or 2j");
}

static kiln_status read_whole(const char *digits, int base, kl_number *number) {
    static const char symbols[] = DIGITS "abcdef";
    kl_whole value = 0;
    for (const char *at = digits; *at; at++) {
        const char *symbol = memchr(symbols, *at | 0x20, (size_t)base);
        if (!symbol)
            return malformed();
        if (__builtin_mul_overflow(value, (kl_whole)base, &value) ||
            __builtin_add_overflow(value, (kl_whole)(symbol - symbols), &value))
            return kl_fail(KILN_ERROR_SYNTAX,
                           "this integer needs more than 128 bits; write a float");
    }
    if (!*digits || (base == 10 && *digits == '0' && value))
        return malformed();
    *number = (kl_number){.kind = KL_KIND_SIGNED, .whole = value, .real = (double)value};
    return KILN_OK;
}

static kiln_status read_float(const char *digits, kl_number *number) {
    locale_t callers;
    KL_TRY(kl_locale_enter(&callers));
    char *end;
    double value = strtod(digits, &end);
    kl_locale_leave(callers);
    if (!*end)
        *number = (kl_number){.kind = KL_KIND_FLOAT, .real = value};
    else if ((*end | 0x20) == 'j' && !end[1])
        *number = (kl_number){.kind = KL_KIND_COMPLEX, .imag = value};
    else
        return malformed();
    return KILN_OK;
}

kiln_status kl_word_number(kl_word word, kl_number *number) {
    char *digits = calloc(word.length + 1, 1);
    if (!digits)
        return kl_out_of_memory();
    for (size_t from = 0, to = 0; from < word.length; from++)
        if (word.start[from] != '_')
            digits[to++] = word.start[from];
    int base = base_of(digits);
    kiln_status status = base != 10                       ? read_whole(digits + 2, base, number)
                         : digits[strspn(digits, DIGITS)] ? read_float(digits, number)
                                                          : read_whole(digits, base, number);
    free(digits);
    return status;
}
