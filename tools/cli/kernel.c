/* The kernel that the command line describes. */
#include "fail.h"
#include "job.h"
#include "words.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SOURCE_BYTES = 1 << 20 };

static char *join_names(const bindings *list) {
    const char *names[KILN_MAX_ARGS];
    for (size_t k = 0; k < list->count; k++)
        names[k] = list->items[k].name;
    return join_words(list->count, names);
}

static char *read_source(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        refuse("cannot read '%s': %s", path, strerror(errno));
    char *source = allocated(calloc(MOST_SOURCE_BYTES + 2, 1));
    size_t length = fread(source, 1, MOST_SOURCE_BYTES + 1, file);
    const char *fault = ferror(file)                 ? strerror(errno)
                        : length > MOST_SOURCE_BYTES ? "it passes the limit of 1 MiB"
                        : strlen(source) < length
                            ? "it has NUL bytes, as UTF-16 does; save it as UTF-8"
                            : NULL;
    fclose(file);
    if (fault) {
        free(source);
        refuse("cannot read '%s': %s", path, fault);
    }
    return source;
}

static kiln_status make_raw(job *work, kiln_kernel_options options) {
    const command *line = &work->line;
    char *source = read_source(line->operands[0]);
    char *constants = line->constants.count ? join_names(&line->constants) : NULL;
    char *path = allocated(strdup(line->operands[0]));

    /* As with any compiler, a header beside the file is found first. */
    const char **folders = allocated(calloc(line->include_dirs.count + 2, sizeof *folders));
    folders[0] = dirname(path);
    for (size_t k = 0; k < line->include_dirs.count; k++)
        folders[k + 1] = line->include_dirs.items[k];
    options.include_dirs = folders;
    options.constants = constants;
    kiln_status status = kiln_raw(source, line->operands[1], &options, &work->kernel);
    free((void *)folders);
    free(path);
    free(constants);
    free(source);
    return status;
}

void make_kernel(job *work) {
    const command *line = &work->line;
    const char *const *text = line->options;
    const uint64_t flags = (text[OPT_EXCLUSIVE] ? KILN_SCAN_EXCLUSIVE : 0) |
                           (text[OPT_DESCENDING] ? KILN_SORT_DESCENDING : 0);
    const kiln_kernel_options options = {.size = sizeof options,
                                         .flags = flags,
                                         .name = text[OPT_NAME],
                                         .preamble = text[OPT_PREAMBLE],
                                         .include_dirs = line->include_dirs.items,
                                         .compiler_options = line->compiler_options.items,
                                         .loop_prep = text[OPT_LOOP_PREP],
                                         .after_loop = text[OPT_AFTER_LOOP],
                                         .outputs = text[OPT_OUTPUTS],
                                         .post = text[OPT_POST],
                                         .segment = text[OPT_SEGMENT],
                                         .each = text[OPT_EACH],
                                         .where = line->which == REDUCE ? text[OPT_WHERE] : NULL,
                                         .key = line->which == REDUCE ? text[OPT_KEY] : NULL};
    const char *signature = line->operands[0];
    if (line->which == MAP)
        require(kiln_elementwise(signature, line->operands[1], &options, &work->kernel));
    else if (line->which == REDUCE)
        require(kiln_reduction(signature, text[OPT_TYPE], text[OPT_MAP], text[OPT_REDUCE],
                               text[OPT_NEUTRAL], &options, &work->kernel));
    else if (line->which == SCAN)
        require(kiln_scan(signature, text[OPT_TYPE], text[OPT_MAP], text[OPT_SCAN],
                          text[OPT_NEUTRAL], &options, &work->kernel));
    else if (line->which == SELECT)
        require(kiln_select(signature, text[OPT_WHERE], &options, &work->kernel));
    else if (line->which == SORT)
        require(kiln_sort(signature, text[OPT_TYPE], text[OPT_KEY], &options, &work->kernel));
    else if (line->which == EVAL)
        require(make_expression(work, &options));
    else
        require(make_raw(work, options));
}
