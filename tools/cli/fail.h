/* How the command ends when it cannot go on. */
#ifndef CLI_FAIL_H
#define CLI_FAIL_H

#include <kiln.h>

enum { EXIT_REFUSED = 1, EXIT_USAGE = 2 };

#define COUNT(items) (sizeof(items) / sizeof *(items))
#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

PRINTF_LIKE void note(const char *format, ...);
PRINTF_LIKE _Noreturn void refuse(const char *format, ...);
/* The command line itself is malformed, whatever the kernel and the data are. */
PRINTF_LIKE _Noreturn void wrong_usage(const char *format, ...);
/* Names the subcommand whose help wrong_usage points to. */
void set_help_topic(const char *subcommand);

/* Refuses with the library's message. */
void require(kiln_status status);
/* Passes on the result of an allocation, unless it failed. */
void *allocated(void *memory);

/* On the CPU a kernel's fault is the process's own. From here on, one is a failed run. */
void catch_crashes(void);

#endif
