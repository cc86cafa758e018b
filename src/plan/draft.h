/* Planning goes from a call's arguments to a kernel variant and its launch, and touches no device.
 * Each step below adds to a draft, which is large and holds this call's addresses. The few bytes
 * that later calls need of it become a kl_plan, in src/run. */
#ifndef KL_PLAN_DRAFT_H
#define KL_PLAN_DRAFT_H

#include "plan/argument.h"
#include "plan/variant.h"

enum {
    KL_MAX_ACCUMULATOR_BYTES = 1024,
    KL_MAX_ARGUMENT_BYTES = 128 << 10,
    KL_ARGUMENT_ALIGNMENT = 64,
    KL_MAX_LAUNCH_BYTES = 4096 /* what CUDA passes with a launch */
};

typedef enum kl_bound_kind {
    KL_BOUND_SCALAR,
    KL_BOUND_ARRAY,
    KL_BOUND_HOST,
    KL_BOUND_NEW
} kl_bound_kind;

/* A parameter with its argument. Memory that the call has yet to make has NULL data until then. */
typedef struct kl_bound {
    kl_bound_kind kind;
    kiln_dtype dtype; /* as declared, with any generic bound */
    size_t size, alignment;
    kl_view view;
    bool copied; /* it overlaps an output, so that reads go to `before` */
    kl_view before;
    const void *value; /* a scalar's bytes */
    char number[KL_NUMBER_BYTES];
} kl_bound;

/* A number that is linear in a position's coordinates: an element's offset, `i`, `j`, or one of
 * those coordinates. */
typedef struct kl_walk {
    int64_t logical[KILN_MAX_DIMS]; /* strides along the stage's shape */
    int64_t start;
    int64_t strides[KILN_MAX_DIMS]; /* along its space */
    uint8_t *step;                  /* where its kl_step stands in the variant */
} kl_walk;

/* The places that the element i writes: `count` of them, from slope * i + first. */
typedef struct kl_own_run {
    int64_t slope, first, count;
} kl_own_run;

/* The values of i, and of a scan's totals, for which the proven subscripts are sure to be in
 * bounds. */
typedef struct kl_interior {
    int64_t first, count;
    int64_t least_total, total_count;
} kl_interior;

/* The positions along the space's last axis whose neighbours on it are sure to be in bounds. */
typedef struct kl_middle {
    int64_t first, end;
} kl_middle;

/* A parameter, as one stage uses it. */
typedef struct kl_operand {
    int param;
    kl_bound *bound;
    kl_operand_class *class;
    bool written;
    const kl_view *view;
    kl_walk walk;          /* of this position's element */
    size_t field;          /* where its address or value goes in the arguments */
    int64_t rank_stride;   /* of one that is ranked, whose walk leads to its row's first place */
    kl_own_run own;        /* with a snapshot */
    size_t snapshot_field; /* where that one's address goes */
    const kl_view *neighbours; /* what those are read from; NULL if none are */
    int64_t inner_multiple;    /* the inner length and offsets, or-ed together */
    int64_t neighbour_reads;   /* that the code makes for one element; large if it is unknown */
    size_t neighbours_field;
} kl_operand;

typedef struct kl_stage {
    kl_shape shape; /* as the user's code sees it */
    int64_t n;
    kl_shape space; /* the same positions, reordered and merged */
    int64_t count;  /* of the positions that run */
    kl_space_class *class;
    kl_interior interior;
    kl_middle middle;
    int operand_count;
    kl_operand operands[KILN_MAX_ARGS];
    kl_walk i, j, coordinates[KILN_MAX_DIMS];
    kl_walk row; /* the place of the element's result, in the space of `post` */
    int walk_count;
    kl_walk *walks[KILN_MAX_ARGS + KILN_MAX_DIMS + 3];
} kl_stage;

/* The temporaries through which the launches of one kernel hand on their work. */
enum { KL_CARRIED_PLAIN, KL_CARRIED_ZEROED, KL_CARRIED_COUNT };

typedef struct kl_draft {
    const kl_program *program;
    const kl_request *request;

    kiln_dtype generics[KL_GENERICS];
    kl_bound bound[KILN_MAX_ARGS];
    size_t accumulator_size, accumulator_alignment; /* as code holds it */

    uint32_t along;   /* the axes that are reduced or scanned, a bit each */
    kiln_range range; /* ascending */
    int64_t limit;    /* the places of a row that a sort keeps */
    kl_stage stages[KL_STAGE_COUNT];
    /* A reduction or scan runs along the middle of these three nested counts of positions. */
    int64_t outer, length, inner;
    /* Each array of a reduction is broadcast along all the reduced axes, or all the others. */
    bool all_pairs;

    int pass, pass_count; /* this launch's number, and how many the kernel takes */
    size_t carried_bytes[KL_CARRIED_COUNT];

    kl_variant variant;
    kl_launch launch;
    size_t scratch_bytes[KL_REGION_COUNT];
    size_t scratch_field, sink_field,
        carried_fields[KL_CARRIED_COUNT]; /* in the arguments; 0 for none */
    size_t used;                          /* of `arguments` */
    _Alignas(16) char arguments[KL_MAX_ARGUMENT_BYTES];
} kl_draft;

static inline bool kl_operand_moves(const kl_operand *operand) {
    return kl_use_moves(operand->class->use);
}

static inline bool kl_stage_has_neighbours(const kl_stage *stage) {
    for (int k = 0; k < stage->operand_count; k++)
        if (stage->operands[k].neighbours)
            return true;
    return false;
}

/* Of the first position's element, or of the array. */
static inline uintptr_t kl_operand_address(const kl_operand *operand) {
    int64_t start = kl_operand_moves(operand) ? operand->walk.start : 0;
    return (uintptr_t)operand->view->data + (uintptr_t)start * operand->bound->size;
}

static inline bool kl_program_has_workers(const kl_program *program) {
    return program->parts[KL_PART_LOOP_PREP].text || program->parts[KL_PART_AFTER_LOOP].text;
}

static inline int64_t kl_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t kl_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t kl_clamp(int64_t value, int64_t least, int64_t most) {
    return kl_max(least, kl_min(value, most));
}

static inline int64_t kl_divide_up(int64_t count, int64_t per) {
    return count > 0 ? (count - 1) / per + 1 : 0;
}

/* 1 for less than 1. */
static inline int64_t kl_power_of_two_below(int64_t most) {
    return most > 1 ? INT64_C(1) << (63 - __builtin_clzll((uint64_t)most)) : 1;
}

static inline int64_t kl_power_of_two_above(int64_t least) {
    return kl_power_of_two_below(2 * least - 1);
}

/* Whether a reduction or scan runs down columns, and not along rows. */
static inline bool kl_draft_has_columns(const kl_draft *draft) {
    return draft->inner > 1 && draft->length > 1;
}

/* Whether each row lies on one line of the space's last axis. */
static inline bool kl_draft_has_straight_rows(const kl_draft *draft) {
    const kl_shape *space = &draft->stages[KL_STAGE_MAP].space;
    return draft->length > 0 && space->lengths[space->ndim - 1] % draft->length == 0;
}

/* Whether this launch only runs `each`, after others have folded the rows. */
static inline bool kl_draft_is_each_pass(const kl_draft *draft) {
    return draft->variant.pass == kl_program_round_count(draft->program);
}

/* sizeof(kiln::Row). */
static inline size_t kl_draft_row_bytes(const kl_draft *draft) {
    const kl_rounds *rounds = &draft->program->rounds;
    return rounds->count ? rounds->row_bytes : draft->accumulator_size;
}

static inline int64_t kl_draft_widest_accumulator(const kl_draft *draft) {
    int64_t bytes = (int64_t)draft->accumulator_size;
    for (int round = 0; round < draft->program->rounds.count; round++)
        bytes = kl_max(bytes, (int64_t)draft->program->rounds.total_bytes[round]);
    return bytes;
}

/* Whether one launch may take some rows through all their passes before it starts on others. */
bool kl_draft_may_fuse_passes(const kl_draft *draft);

/* sizeof(kiln::Item): a scan's accumulator, with a flag if the scan restarts. */
static inline int64_t kl_draft_item_bytes(const kl_draft *draft) {
    size_t flag = draft->variant.segmented ? draft->accumulator_alignment : 0;
    return (int64_t)(draft->accumulator_size + flag);
}

/* A hundredth of the input, or 1 MiB. Only a scan with a wide accumulator may need more scratch. */
int64_t kl_draft_scratch_budget(const kl_draft *draft);

/* The steps of planning, in order. */

/* Starts the draft of one of the program's passes, takes each argument's form and binds the
 * generics. The first pass's skeleton may take on all the others. */
kiln_status kl_plan_arguments(kl_draft *draft, const kl_program *program, const kl_request *request,
                              int pass);
/* Checks dtypes and converts scalars. `named` describes the program's named types. */
kiln_status kl_plan_types(kl_draft *draft, const kl_facts *named);
kiln_status kl_plan_shapes(kl_draft *draft);
/* Lists each stage's operands, refuses outputs that overlap, and marks the inputs to copy. */
kiln_status kl_plan_operands(kl_draft *draft);
/* Decides which subscripts are checked, and keeps elements out of each other's way. */
kiln_status kl_plan_subscripts(kl_draft *draft);
/* Orders and merges the axes so that neighbouring positions are neighbours in memory. */
void kl_plan_spaces(kl_draft *draft);

/* Has the call copy the array into `before`, in C order, before its kernel runs. */
void kl_bound_copy_first(kl_bound *bound);

/* Makes `axis` the last but one of the space. */
void kl_space_move_inwards(kl_stage *stage, int axis);

#endif
