/* Parses strings for the tests, and says in a line what came of them. */
#ifndef TESTS_LANG_PARSED_H
#define TESTS_LANG_PARSED_H

#include "lang/program.h"
#include "support.h"

typedef struct strings {
    kl_program_text text;
    kiln_kernel_options options;
} strings;

/* The rest are fields of kiln_kernel_options. */
#define MAP(signature_, operation_, ...)                                                           \
    (&(strings){{.pattern = KL_ELEMENTWISE, .signature = (signature_), .operation = (operation_)}, \
                {.size = sizeof(kiln_kernel_options), __VA_ARGS__}})
#define FOLD(pattern_, signature_, type_, map_, combine_, neutral_, ...)                           \
    (&(strings){{pattern_, signature_, NULL, type_, map_, combine_, .neutral = (neutral_)},        \
                {.size = sizeof(kiln_kernel_options), __VA_ARGS__}})
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* What was parsed last. */
extern kl_program program;
kiln_status parse(const strings *given);

/* The parameters, as in "x:element z:indexed!&#": ! is an output, & addressed, # needs its axes
 * and - unused. Where parsing fails, the message. */
const char *roles(const strings *given);
#define assert_roles(given, wanted) assert_string_equal(roles(given), wanted)
#define assert_syntax_error(given, ...) assert_fails(parse(given), KILN_ERROR_SYNTAX, __VA_ARGS__)

/* `head`, `count` times `middle`, and `tail`; valid until the next call. */
const char *repeated(const char *head, const char *middle, size_t count, const char *tail);

#endif
