/* The options that are numbers, as a kiln_call. */
#include "command.h"
#include "fail.h"
#include "words.h"

/* Returns how many integers the option has; 0 if it is absent. */
static int read_option(const command *line, option_id id, int fewest, int most, int64_t lowest,
                       int64_t *integers) {
    const char *text = line->options[id];
    if (!text)
        return 0;
    const option_spec *spec = &option_specs[id];
    int count = read_integers(text, '\0', most, integers);
    if (count < fewest)
        wrong_usage("--%s takes %s (whole numbers, at most %d), not '%s'", spec->name,
                    spec->argument, most, text);
    for (int k = 0; k < count; k++)
        if (integers[k] < lowest)
            wrong_usage("--%s takes numbers from %d up, not '%s'", spec->name, (int)lowest, text);
    return count;
}

void command_read_call(command *line) {
    kiln_call *call = &line->call;
    *call = (kiln_call){.size = sizeof *call};
    if (line->options[OPT_NO_CHECK])
        call->flags |= KILN_CALL_UNCHECKED;
    if (line->options[OPT_KEEPDIMS])
        call->flags |= KILN_CALL_KEEPDIMS;

    call->ndim = read_option(line, OPT_SHAPE, 0, KILN_MAX_DIMS, 0, line->shape);
    call->shape = line->options[OPT_SHAPE] ? line->shape : NULL;
    call->axis_count = read_option(line, OPT_AXIS, 1, KILN_MAX_DIMS, INT64_MIN, line->axes);
    call->axes = call->axis_count ? line->axes : NULL;
    if (read_option(line, OPT_LIMIT, 1, 1, 0, &line->limit))
        call->limit = &line->limit;
    if (read_option(line, OPT_BINS, 1, 1, 0, &line->bins))
        call->bins = &line->bins;

    int64_t range[] = {0, 0, 1};
    if (read_option(line, OPT_RANGE, 2, COUNT(range), INT64_MIN, range)) {
        line->range = (kiln_range){range[0], range[1], range[2]};
        call->range = &line->range;
    }
    read_option(line, OPT_GRID, 1, COUNT(call->grid), 1, call->grid);
    read_option(line, OPT_BLOCK, 1, COUNT(call->block), 1, call->block);
    read_option(line, OPT_SHARED, 1, 1, 0, &call->shared_bytes);
}
