#include "fail.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char *help_topic;

#define PRINT_MESSAGE(format)                                                                      \
    do {                                                                                           \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        fputs("kiln: ", stderr);                                                                   \
        vfprintf(stderr, format, args);                                                            \
        fputc('\n', stderr);                                                                       \
        va_end(args);                                                                              \
    } while (0)

void note(const char *format, ...) {
    PRINT_MESSAGE(format);
}

void refuse(const char *format, ...) {
    PRINT_MESSAGE(format);
    exit(EXIT_REFUSED);
}

void wrong_usage(const char *format, ...) {
    PRINT_MESSAGE(format);
    fprintf(stderr, "See 'kiln %s%s--help'.\n", help_topic ? help_topic : "",
            help_topic ? " " : "");
    exit(EXIT_USAGE);
}

void set_help_topic(const char *subcommand) {
    help_topic = subcommand;
}

void require(kiln_status status) {
    if (status != KILN_OK)
        refuse("%s", kiln_error());
}

void *allocated(void *memory) {
    if (!memory)
        refuse("out of memory");
    return memory;
}
