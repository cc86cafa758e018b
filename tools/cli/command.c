#include "command.h"

#include "fail.h"
#include "words.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

/* getopt_long's codes: an operand, and the first option that has no letter. */
enum { OPERAND_CODE = 1, FIRST_LONG_CODE = 256 };

/* In order, and with a code of its own for a missing argument. */
static const char short_options[] = "-:o:I:D:h";

typedef struct reader {
    int argc;
    char **argv;
    command *line;
    size_t operand_count;
} reader;

static int option_code(option_id id) {
    return option_specs[id].letter ? option_specs[id].letter : FIRST_LONG_CODE + (int)id;
}

static option_id option_of(int code) {
    option_id id = 0;
    while (id < OPTION_COUNT && option_code(id) != code)
        id++;
    return id;
}

static _Noreturn void refuse_unknown(const char *kind, const char *dashes, const char *word,
                                     size_t count, const char *const *known) {
    const char *nearest = nearest_word(word, count, known);
    if (nearest)
        wrong_usage("unknown %s %s%s; did you mean %s%s?", kind, dashes, word, dashes, nearest);
    wrong_usage("unknown %s %s%s", kind, dashes, word);
}

static _Noreturn void refuse_option(char *word) {
    if (option_of(optopt) < OPTION_COUNT)
        wrong_usage("--%s takes no argument", option_specs[option_of(optopt)].name);
    if (optopt)
        wrong_usage("unknown option %s", word);
    const char *names[OPTION_COUNT];
    for (option_id id = 0; id < OPTION_COUNT; id++)
        names[id] = option_specs[id].name;
    word[strcspn(word, "=")] = '\0';
    refuse_unknown("option", "--", word + strlen("--"), OPTION_COUNT, names);
}

static subcommand find_subcommand(const char *word) {
    const char *names[SUBCOMMAND_COUNT];
    for (subcommand which = 0; which < SUBCOMMAND_COUNT; which++) {
        names[which] = subcommand_specs[which].name;
        if (!strcmp(word, names[which]))
            return which;
    }
    refuse_unknown("command", "", word, SUBCOMMAND_COUNT, names);
}

static void add_binding(bindings *list, char *word, const char *form) {
    size_t length = name_length(word);
    if (!length || word[length] != '=' || !word[length + 1])
        wrong_usage("expected %s, not '%s'%s", form, word,
                    strpbrk(word, ",])") ? "; quote a value that has spaces" : "");
    word[length] = '\0';
    for (size_t k = 0; k < list->count; k++)
        if (!strcmp(list->items[k].name, word))
            refuse("%s is given twice", word);
    if (list->count == KILN_MAX_ARGS)
        refuse("a kernel takes at most %d arguments", KILN_MAX_ARGS);
    list->items[list->count++] = (binding){word, word + length + 1};
}

static void take_operand(reader *in, char *word) {
    command *line = in->line;
    if (line->which == NO_SUBCOMMAND) {
        if (!strcmp(word, "help")) {
            line->options[OPT_HELP] = "";
            return;
        }
        line->which = find_subcommand(word);
        set_help_topic(word);
        return;
    }
    const subcommand_spec *spec = &subcommand_specs[line->which];
    if (spec->operands[in->operand_count])
        line->operands[in->operand_count++] = word;
    else if (spec->values)
        add_binding(&line->values, word, spec->values);
    else
        wrong_usage("unexpected argument '%s'", word);
}

static void take_option(command *line, option_id id, char *argument) {
    if (id == OPT_SAVE) {
        add_binding(&line->saves, argument, "NAME=FILE.npy after -o");
    } else if (id == OPT_CONSTANT) {
        add_binding(&line->constants, argument, "NAME=VALUE after --constant");
    } else if (id == OPT_INCLUDE) {
        line->include_dirs.items[line->include_dirs.count++] = argument;
    } else if (id == OPT_DEFINE) {
        line->compiler_options.items[line->compiler_options.count++] = "-D";
        line->compiler_options.items[line->compiler_options.count++] = argument;
    } else if (argument && line->options[id]) {
        wrong_usage("--%s is given twice", option_specs[id].name);
    }
    line->options[id] = argument ? argument : "";
}

static bool starts_with_given_name(const reader *in, const char *text) {
    size_t length = name_length(text);
    for (int k = optind + 1; length && k < in->argc; k++)
        if (!strncmp(in->argv[k], text, length) && in->argv[k][length] == '=')
            return true;
    return false;
}

/* Where an expression or operation is due, "-x", "-I*V" and "--z[i]" are code, not options. */
static bool is_code_with_dash(const reader *in, const char *word) {
    subcommand which = in->line->which;
    bool is_due =
        (which == EVAL && in->operand_count == 0) || (which == MAP && in->operand_count == 1);
    if (!is_due || word[0] != '-' || !word[1] || !strcmp(word, "--"))
        return false;
    if (word[1] == '-') {
        const char *after = word + strspn(word, "-abcdefghijklmnopqrstuvwxyz");
        return (*after && *after != '=') || (!*after && starts_with_given_name(in, word + 2));
    }
    option_id id = option_of(word[1]);
    if (id == OPTION_COUNT)
        return true;
    if (option_specs[id].argument)
        return word[2] && starts_with_given_name(in, word + 1);
    return word[2] || starts_with_given_name(in, word + 1);
}

static void read_words(reader *in) {
    struct option long_options[OPTION_COUNT + 1] = {0};
    for (option_id id = 0; id < OPTION_COUNT; id++)
        long_options[id] = (struct option){
            option_specs[id].name, option_specs[id].argument ? required_argument : no_argument,
            NULL, option_code(id)};
    while (optind < in->argc) {
        char *word = in->argv[optind];
        if (is_code_with_dash(in, word)) {
            take_operand(in, in->argv[optind++]);
            continue;
        }
        int code = getopt_long(in->argc, in->argv, short_options, long_options, NULL);
        if (code == -1)
            break;
        if (code == OPERAND_CODE)
            take_operand(in, word);
        else if (code == ':')
            wrong_usage("%s needs %s", word, option_specs[option_of(optopt)].argument);
        else if (code == '?')
            refuse_option(word);
        else
            take_option(in->line, option_of(code), optarg);
    }
    while (optind < in->argc)
        take_operand(in, in->argv[optind++]);
}

static bool is_device(const char *text) {
    if (strncmp(text, "cuda:", strlen("cuda:")) != 0)
        return !strcmp(text, "auto") || !strcmp(text, "cpu") || !strcmp(text, "cuda");
    const char *ordinal = text + strlen("cuda:");
    return *ordinal && !ordinal[strspn(ordinal, "0123456789")];
}

static void check_choices(const command *line) {
    const char *device = line->options[OPT_DEVICE], *emit = line->options[OPT_EMIT];
    const char *arch = line->options[OPT_ARCH];
    if (device && !is_device(device))
        wrong_usage("--device takes auto, cpu, cuda or cuda:N, not '%s'", device);
    if (emit && strcmp(emit, "cu") && strcmp(emit, "ptx"))
        wrong_usage("--emit takes cu or ptx, not '%s'", emit);
    if (arch && (strncmp(arch, "sm_", strlen("sm_")) || !isdigit((unsigned char)arch[3])))
        wrong_usage("--arch takes an architecture such as sm_90, not '%s'", arch);
}

static void check_complete(const reader *in) {
    const command *line = in->line;
    if (line->which == NO_SUBCOMMAND)
        wrong_usage("give a command: map, reduce, scan, select, sort, eval, raw, devices or cache");
    const subcommand_spec *spec = &subcommand_specs[line->which];
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (line->options[id] && !takes_option(line->which, id))
            wrong_usage("%s takes no --%s", spec->name, option_specs[id].name);
    if (spec->operands[in->operand_count])
        wrong_usage("%s needs %s", spec->name, spec->operands[in->operand_count]);
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        const option_spec *wanted = &option_specs[id];
        if (needs_option(line->which, id) && !line->options[id])
            wrong_usage("%s needs --%s %s (%s)", spec->name, wanted->name, wanted->argument,
                        wanted->help);
    }
}

void command_read(int argc, char **argv, command *line) {
    *line = (command){.which = NO_SUBCOMMAND};
    line->include_dirs.items = allocated(calloc((size_t)argc + 1, sizeof(char *)));
    line->compiler_options.items = allocated(calloc(2 * (size_t)argc + 1, sizeof(char *)));
    reader in = {argc, argv, line, 0};
    read_words(&in);
    if (line->options[OPT_HELP] || line->options[OPT_VERSION])
        return;
    check_complete(&in);
    check_choices(line);
    command_read_call(line);
}

void command_free(command *line) {
    free((void *)line->include_dirs.items);
    free((void *)line->compiler_options.items);
}
