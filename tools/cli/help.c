#include "grammar.h"

enum { HELP_COLUMN = 29 };

static const char values_help[] =
    "\nA VALUE is file.npy, 2.5, 1+2j, [[1,2],[3,4]] or zeros(4,4). A literal takes the\n"
    "declared type, else NumPy's default; [1,2]:int64 forces one. Outputs are printed\n"
    "as z = [1, 1, 0], and input files are never changed.\n";

static const char overview_end[] =
    "\nEnvironment:\n"
    "  KILN_DEVICE     the default for --device; auto takes the CPU where there is no GPU\n"
    "  KILN_CACHE_DIR  the folder of the disk cache\n"
    "  KILN_DUMP       a folder that gets the source of every kernel used\n"
    "\nExit status: 0; 1 for refused input or a failed compile or run; 2 for wrong usage.\n"
    "'kiln COMMAND --help' lists a command's options.\n";

static void print_synopsis(subcommand which) {
    const subcommand_spec *spec = &subcommand_specs[which];
    printf("kiln %s", spec->name);
    for (const char *const *operand = spec->operands; *operand; operand++)
        printf(" %s", *operand);
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (needs_option(which, id))
            printf(" --%s %s", option_specs[id].name, option_specs[id].argument);
    if (spec->values)
        printf(" [%s...]", spec->values);
    putchar('\n');
}

static void print_option(const option_spec *spec) {
    int width = printf("  ");
    if (spec->letter)
        width += printf("-%c, ", spec->letter);
    width += printf("--%s %s", spec->name, spec->argument ? spec->argument : "");
    printf("%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", spec->help);
}

static void print_example(subcommand which) {
    printf("\nExample:\n  kiln %s %s\n", subcommand_specs[which].name,
           subcommand_specs[which].example);
}

static void print_overview(void) {
    puts("kiln compiles a kernel from strings and runs it, on the GPU or the CPU.\n\nUsage:");
    for (subcommand which = 0; which < SUBCOMMAND_COUNT; which++) {
        fputs("  ", stdout);
        print_synopsis(which);
        printf("      %s\n", subcommand_specs[which].summary);
    }
    puts("\nCommon options:");
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (takes_option(MAP, id) && takes_option(REDUCE, id))
            print_option(&option_specs[id]);
    fputs(values_help, stdout);
    print_example(MAP);
    fputs(overview_end, stdout);
}

void print_help(subcommand which) {
    if (which == NO_SUBCOMMAND) {
        print_overview();
        return;
    }
    const subcommand_spec *spec = &subcommand_specs[which];
    fputs("Usage: ", stdout);
    print_synopsis(which);
    printf("  %s\n", spec->summary);
    if (!spec->values)
        return;
    printf("\n%s\n\nOptions:\n", spec->details);
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (takes_option(which, id))
            print_option(&option_specs[id]);
    fputs(values_help, stdout);
    print_example(which);
}
