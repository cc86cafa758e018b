/* One run of a kernel subcommand. Each step ends the process if it fails. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "value.h"

#define RESULT_NAME "out"

typedef struct slot {
    kiln_parameter parameter;
    const char *name; /* the parameter's, or a raw kernel's label */
    bool is_given;
    value given;
    kiln_array *array;
    void *scalar; /* the host copy of a value passed as such */
    const char *save_path;
} slot;

typedef struct job {
    command line;
    kiln_queue *queue;      /* compiles, and runs if anything does */
    kiln_queue *data_queue; /* holds the arrays: the same, or the CPU where nothing runs */
    kiln_kernel *kernel;
    bool is_result[KILN_MAX_ARGS]; /* for each value of `kiln eval`: it is not an input */
    size_t count;
    slot slots[KILN_MAX_ARGS];
    kiln_arg args[KILN_MAX_ARGS];
} job;

static inline bool slot_is(const slot *at, unsigned flag) {
    return at->parameter.flags & flag;
}

/* The kernel of `kiln eval`. It also sets `is_result`. */
kiln_status make_expression(job *work, const kiln_kernel_options *options);

/* In the order of their use. */
void make_kernel(job *work);
void open_queues(job *work);
void match_names(job *work);
void plan_saves(job *work);
void make_arguments(job *work);
void emit_code(const job *work);
void deliver_outputs(const job *work);

/* Refuses a name that is none of the slots with all of `flags`. */
slot *find_slot(job *work, const char *name, unsigned flags, const char *noun);

#endif
