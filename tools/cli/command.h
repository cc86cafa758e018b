/* The command line, checked for all that can be known without the kernel. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "grammar.h"

#include <kiln.h>

typedef struct binding {
    const char *name;
    char *text;
} binding;

typedef struct bindings {
    size_t count;
    binding items[KILN_MAX_ARGS];
} bindings;

/* Ends with NULL. */
typedef struct word_list {
    size_t count;
    const char **items;
} word_list;

typedef struct command {
    subcommand which;
    const char *operands[MOST_OPERANDS];
    const char *options[OPTION_COUNT]; /* NULL if absent, "" for a switch */
    bindings values, constants, saves;
    word_list include_dirs, compiler_options;

    kiln_call call; /* points into the fields below */
    int64_t shape[KILN_MAX_DIMS], axes[KILN_MAX_DIMS], limit, bins;
    kiln_range range;
} command;

/* Keeps and cuts up the words of `argv`. With --help or --version, little else is checked. */
void command_read(int argc, char **argv, command *line);
void command_free(command *line);

/* Fills `line->call` from the options. */
void command_read_call(command *line);

#endif
