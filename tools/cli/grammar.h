/* The subcommands and options, as tables that both the parser and --help read. */
#ifndef CLI_GRAMMAR_H
#define CLI_GRAMMAR_H

#include <stdbool.h>
#include <stdio.h>

typedef enum subcommand {
    MAP,
    REDUCE,
    SCAN,
    SELECT,
    SORT,
    EVAL,
    RAW,
    DEVICES,
    CACHE,
    SUBCOMMAND_COUNT,
    NO_SUBCOMMAND = SUBCOMMAND_COUNT
} subcommand;

enum { MOST_OPERANDS = 2 };

typedef struct subcommand_spec {
    const char *name;
    const char *operands[MOST_OPERANDS + 1];
    const char *values; /* what follows the operands, if anything may */
    const char *summary, *details, *example;
} subcommand_spec;

typedef enum option_id {
    OPT_TYPE,
    OPT_MAP,
    OPT_REDUCE,
    OPT_SCAN,
    OPT_NEUTRAL,
    OPT_WHERE,
    OPT_KEY,
    OPT_BINS,
    OPT_DESCENDING,
    OPT_LIMIT,
    OPT_AXIS,
    OPT_KEEPDIMS,
    OPT_EXCLUSIVE,
    OPT_SEGMENT,
    OPT_OUTPUTS,
    OPT_POST,
    OPT_EACH,
    OPT_GRID,
    OPT_BLOCK,
    OPT_SHARED,
    OPT_CONSTANT,
    OPT_SHAPE,
    OPT_RANGE,
    OPT_LOOP_PREP,
    OPT_AFTER_LOOP,
    OPT_SAVE,
    OPT_PREAMBLE,
    OPT_INCLUDE,
    OPT_DEFINE,
    OPT_NAME,
    OPT_DEVICE,
    OPT_NO_CHECK,
    OPT_EMIT,
    OPT_ARCH,
    OPT_VERBOSE,
    OPT_HELP,
    OPT_VERSION,
    OPTION_COUNT
} option_id;

typedef struct option_spec {
    const char *name;
    const char *argument; /* NULL for a switch */
    const char *help;
    unsigned subcommands; /* a bit for each that takes it */
    unsigned required;    /* and for each that must have it */
    char letter;
} option_spec;

extern const subcommand_spec subcommand_specs[SUBCOMMAND_COUNT];
extern const option_spec option_specs[OPTION_COUNT];

static inline bool takes_option(subcommand which, option_id id) {
    return option_specs[id].subcommands >> which & 1;
}

static inline bool needs_option(subcommand which, option_id id) {
    return option_specs[id].required >> which & 1;
}

void print_help(subcommand which);

#endif
