/* `kiln eval` has no signature, so a NAME=VALUE is either an input or the array for a result. The
 * library's parser decides which: it is a result's if the text does without such an input and then
 * has a result of that name. */
#include "fail.h"
#include "job.h"
#include "words.h"

#include <stdlib.h>
#include <string.h>

/* The inputs are the values that are not known to be results, less `left_out`. */
static kiln_status make_from_inputs(const job *work, const binding *left_out,
                                    const kiln_kernel_options *options, kiln_kernel **kernel) {
    const bindings *values = &work->line.values;
    const char *names[KILN_MAX_ARGS];
    size_t count = 0;
    for (size_t k = 0; k < values->count; k++)
        if (!work->is_result[k] && &values->items[k] != left_out)
            names[count++] = values->items[k].name;
    char *joined = join_words(count, names);
    kiln_status status = kiln_expression(joined, work->line.operands[0], options, kernel);
    free(joined);
    return status;
}

static bool has_parameter(const kiln_kernel *kernel, const char *name) {
    kiln_queue *queue;
    size_t count;
    require(kiln_queue_open("cpu", NULL, &queue));
    require(kiln_kernel_arity(queue, kernel, &count));
    bool found = false;
    for (size_t k = 0; k < count && !found; k++) {
        kiln_parameter parameter = {.size = sizeof parameter};
        require(kiln_kernel_parameter(queue, kernel, k, &parameter));
        found = !strcmp(parameter.name, name);
    }
    kiln_queue_close(queue);
    return found;
}

static bool is_constant(const char *name) {
    kiln_kernel *kernel;
    kiln_status status = kiln_expression("", name, NULL, &kernel);
    kiln_kernel_free(kernel);
    return status == KILN_OK;
}

static bool is_for_result(const job *work, const binding *given) {
    const char *name = given->name;
    /* A stray `out` beside several results is then refused, and not ignored. */
    if (!strcmp(name, RESULT_NAME) && !mentions(work->line.operands[0], name))
        return true;
    /* "e = 2*e; e, x" would do without its input by taking the constant. */
    if (is_constant(name))
        return false;
    kiln_kernel *trial;
    bool found =
        make_from_inputs(work, given, NULL, &trial) == KILN_OK && has_parameter(trial, name);
    kiln_kernel_free(trial);
    return found;
}

kiln_status make_expression(job *work, const kiln_kernel_options *options) {
    const bindings *values = &work->line.values;
    for (size_t k = 0; k < values->count; k++)
        work->is_result[k] = is_for_result(work, &values->items[k]);
    return make_from_inputs(work, NULL, options, &work->kernel);
}
