/* Which NAME=VALUE goes to which parameter. */
#include "fail.h"
#include "job.h"
#include "words.h"

#include <stdlib.h>
#include <string.h>

static void give(slot *at, const binding *given) {
    at->is_given = true;
    at->name = given->name;
    at->given = value_read(given);
}

slot *find_slot(job *work, const char *name, unsigned flags, const char *noun) {
    const char *names[KILN_MAX_ARGS] = {NULL};
    size_t count = 0;
    for (slot *at = work->slots; at < work->slots + work->count; at++) {
        if ((at->parameter.flags & flags) != flags)
            continue;
        if (!strcmp(at->name, name))
            return at;
        names[count++] = at->name;
    }
    const char *nearest = nearest_word(name, count, names);
    if (nearest)
        refuse("there is no %s %s; did you mean %s?", noun, name, nearest);
    char *all = join_words(count, names);
    note("there is no %s %s; the kernel has %s", noun, name, count ? all : "none");
    free(all);
    exit(EXIT_REFUSED);
}

static void match_by_name(job *work) {
    const bindings *values = &work->line.values;
    for (const binding *given = values->items; given < values->items + values->count; given++)
        give(find_slot(work, given->name, 0, "parameter"), given);
}

/* The kernel was made from the inputs' names, in this order. */
static void match_expression(job *work) {
    const bindings *values = &work->line.values;
    slot *next = work->slots, *last = &work->slots[work->count - 1];
    /* A single result is `out` even beside an input of that name. */
    if (last == work->slots || !slot_is(last - 1, KILN_PARAMETER_OUTPUT))
        last->name = RESULT_NAME;
    for (size_t k = 0; k < values->count; k++) {
        const binding *given = &values->items[k];
        if (work->is_result[k])
            give(find_slot(work, given->name, KILN_PARAMETER_OUTPUT, "output"), given);
        else
            give(next++, given);
    }
}

static void warn_if_out_of_order(const job *work, size_t place) {
    const char *label = work->slots[place].name;
    for (size_t k = 0; k < work->count; k++) {
        const char *name = work->slots[k].parameter.name;
        if (k != place && name && !strcmp(name, label))
            note("warning: values go in parameter order, and %s is value %zu but parameter %zu",
                 label, place + 1, k + 1);
    }
}

static void match_in_order(job *work) {
    const bindings *values = &work->line.values, *constants = &work->line.constants;
    size_t wanted = work->count - constants->count;
    if (values->count != wanted)
        refuse("%s takes %zu argument%s, but %zu given; write a LABEL=VALUE for each parameter, in "
               "order",
               work->line.operands[1], wanted, wanted == 1 ? "" : "s", values->count);
    for (size_t k = 0; k < wanted; k++) {
        give(&work->slots[k], &values->items[k]);
        warn_if_out_of_order(work, k);
    }
    for (size_t k = 0; k < constants->count; k++)
        give(&work->slots[wanted + k], &constants->items[k]);
}

static void check_omitted(const slot *at) {
    if (!slot_is(at, KILN_PARAMETER_OUTPUT))
        refuse("the input %s is missing; give it as %s=VALUE", at->name, at->name);
    if (!slot_is(at, KILN_PARAMETER_SHAPED))
        refuse("the output %s takes no part in the call's shape, so its size is unknown; give it, "
               "as in %s='zeros(4)'",
               at->name, at->name);
}

void match_names(job *work) {
    require(kiln_kernel_arity(work->queue, work->kernel, &work->count));
    if (work->count > KILN_MAX_ARGS)
        refuse("a kernel takes at most %d arguments", KILN_MAX_ARGS);
    for (size_t k = 0; k < work->count; k++) {
        slot *at = &work->slots[k];
        at->parameter.size = sizeof at->parameter;
        require(kiln_kernel_parameter(work->queue, work->kernel, k, &at->parameter));
        at->name = at->parameter.name;
    }
    if (work->line.which == RAW)
        match_in_order(work);
    else if (work->line.which == EVAL)
        match_expression(work);
    else
        match_by_name(work);
    for (size_t k = 0; k < work->count; k++)
        if (!work->slots[k].is_given)
            check_omitted(&work->slots[k]);
}
