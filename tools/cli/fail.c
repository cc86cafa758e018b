#include "fail.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static void report_crash(int number) {
    const char *message =
        number == SIGFPE ? "kiln: the kernel divided an integer by zero, or overflowed dividing\n"
        : number == SIGSEGV || number == SIGBUS
            ? "kiln: the kernel touched memory outside its arrays, or overflowed its stack\n"
            : "kiln: the kernel failed an assertion, or overwrote memory outside its arrays\n";
    (void)!write(STDERR_FILENO, message, strlen(message));
    _exit(EXIT_REFUSED);
}

void catch_crashes(void) {
    static const int crashes[] = {SIGFPE, SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT};
    static char spare_stack[64 << 10];
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    struct sigaction action = {.sa_handler = report_crash, .sa_flags = SA_ONSTACK};
    for (size_t k = 0; k < sizeof crashes / sizeof *crashes; k++)
        sigaction(crashes[k], &action, NULL);
}

void *allocated(void *memory) {
    if (!memory)
        refuse("out of memory");
    return memory;
}
