/* What tells one compiled form of a kernel from another: dtypes and a layout class, never a length.
 * It is both the memory cache's key and all that the generator is told of a call. */
#ifndef KL_PLAN_VARIANT_H
#define KL_PLAN_VARIANT_H

#include "base/dtype.h"
#include "cache/cache.h"
#include "lang/program.h"

enum { KL_PACK_BYTES = 16 /* the widest load */ };

typedef enum kl_use {
    KL_USE_NONE, /* the stage does not mention it */
    KL_USE_SCALAR,
    KL_USE_OFFSET,   /* the offset of this position's element, of an array with no memory */
    KL_USE_REGISTER, /* this position's element, in a register */
    KL_USE_MEMORY,   /* this position's element, in memory */
    KL_USE_INDEXED,
    KL_USE_POINTER
} kl_use;

/* Whether it has a walk. */
static inline bool kl_use_moves(kl_use use) {
    return use == KL_USE_OFFSET || use == KL_USE_REGISTER || use == KL_USE_MEMORY;
}

/* How an offset grows from one position to the next. */
typedef enum kl_step {
    KL_STEP_NONE,  /* there is no such walk */
    KL_STEP_DENSE, /* it is the position itself */
    KL_STEP_UNIT,  /* by strides, the innermost being 1 */
    KL_STEP_ZERO,  /* by strides, the innermost being 0 */
    KL_STEP_ANY
} kl_step;

/* How a thread moves its pack of neighbouring elements. */
typedef enum kl_transfer {
    KL_TRANSFER_EACH,
    KL_TRANSFER_PACKED,    /* in one aligned access */
    KL_TRANSFER_SHIFTED,   /* narrow and misaligned: as whole words, shifted into place */
    KL_TRANSFER_TRANSPOSED /* transposed, through shared memory */
} kl_transfer;

/* KL_PROVEN: an array needs no checks in the stage's interior. The others say whether that depends
 * on i, and on a scan's totals. */
enum { KL_PROVEN = 1, KL_PROVEN_BY_I = 2, KL_PROVEN_BY_TOTALS = 4 };

/* How an array's neighbours are read. "Inner" is the axis that the space runs along. */
enum {
    KL_NEIGHBOURS_READ = 1,
    KL_NEIGHBOURS_NARROW = 2,       /* 32-bit arithmetic is enough */
    KL_NEIGHBOURS_UNIT = 4,         /* the inner stride is 1 */
    KL_NEIGHBOURS_CONSTANT = 8,     /* the compiler can tell the inner offsets */
    KL_NEIGHBOURS_BOUNDED = 16,     /* planning can, so the stage's middle holds for it */
    KL_NEIGHBOURS_PACKED = 32,      /* a pack's own columns, in any row, take one aligned access */
    KL_NEIGHBOURS_ALIGNED = 64,     /* its rows, and the inner offsets, are whole aligned packs */
    KL_NEIGHBOURS_ACROSS_ROWS = 128 /* a constant offset leads to another row */
};

typedef struct kl_operand_class {
    uint8_t use, step, transfer;
    uint8_t ndim;          /* of an indexed array */
    uint8_t band_step;     /* the kl_step along the band's axis, if it is worth knowing */
    uint8_t proven;        /* a set of the KL_PROVEN flags */
    uint16_t needs;        /* a set of kl_need */
    uint16_t neighbours;   /* a set of the KL_NEIGHBOURS flags */
    uint16_t fitting_axes; /* along which those have the call's length or more, a bit each */
} kl_operand_class;

typedef struct kl_param_class {
    kiln_dtype dtype;
    kl_operand_class stages[KL_STAGE_COUNT];
} kl_param_class;

typedef struct kl_space_class {
    uint8_t ndim;       /* after merging */
    uint8_t narrow;     /* 32-bit arithmetic is enough */
    uint8_t whole_rows; /* no pack straddles two rows */
    uint8_t i_step, j_step;
    uint8_t axes; /* 1 + the dimensions that coord(), shape() and neighbours see; or 0 */
    uint8_t coordinate_steps[KILN_MAX_DIMS]; /* a kl_step for each of those */
    uint8_t band_steps[KILN_MAX_DIMS];       /* and another, along the band's axis */
} kl_space_class;

/* The axis whose coordinate changes along the space's last one; -1 if none that is used does. */
static inline int kl_space_inner_axis(const kl_space_class *space) {
    int axis = space->axes - 1;
    while (--axis >= 0)
        if (space->coordinate_steps[axis] && space->coordinate_steps[axis] != KL_STEP_ZERO)
            return axis;
    return -1;
}

/* It has no padding, and only the first param_count of `params` count. */
typedef struct kl_variant {
    kl_cache_key key;
    const struct kl_skeleton *skeleton;
    uint8_t lanes;         /* elements in a pack */
    uint8_t unroll;        /* packs that a thread has in flight */
    uint8_t checked;       /* it has subscripts, and checks them */
    uint8_t ranged;        /* a range over several dimensions */
    uint8_t segmented;     /* a scan that restarts */
    uint8_t by_rows;       /* a scan that restarts at each row */
    uint8_t indirect;      /* the arguments are too large for a launch, and lie in device memory */
    uint8_t columns;       /* a fold takes several columns at once */
    uint8_t band_axis;     /* 1 + the axis along which a thread's packs are neighbours; or 0 */
    uint8_t post_unroll;   /* what a thread takes at once in the `post` of a select or a scan */
    uint8_t pass;          /* of a reduction that takes a launch for each pass over its elements */
    uint8_t index_bytes;   /* that a sort carries beside each key; 0 if `post` needs none */
    uint8_t spare_output;  /* 1 + an output that a sort's keys pass through on their way */
    uint8_t keeps_rows;    /* so that what is known of each row goes through memory */
    uint8_t row_step;      /* the kl_step of the walk to that */
    uint8_t straight_rows; /* no row straddles two lines of the space */
    uint8_t ragged;        /* rows are not whole packs */
    uint8_t staged;        /* they go through shared memory; or the values for bins do */
    uint8_t filled;        /* every thread that holds a part of one has all its packs */
    uint8_t team_rows;     /* that a team holds at once */
    uint16_t far_subscripts; /* x(row, col) needs 64-bit offsets */
    uint16_t chained;        /* a scan's tile waits only for the one above it */
    uint16_t cached_bins;    /* that a block keeps, where it has no room for all */
    uint16_t team;           /* lanes of a warp that hold a row; 0 for whole blocks */
    uint16_t cluster;        /* blocks that hold a row together; 0 for one */
    uint16_t threads;        /* the most in a block */
    uint16_t width;          /* of a CPU's strip of columns, or of a ragged tile */
    uint16_t occupancy;      /* blocks that a processor should hold; 0 leaves it to the compiler */
    kiln_dtype accumulator;
    kl_space_class spaces[KL_STAGE_COMBINE];
    kl_param_class params[KILN_MAX_ARGS];
} kl_variant;

static inline size_t kl_variant_size(const kl_program *program) {
    return offsetof(kl_variant, params) + (size_t)program->param_count * sizeof(kl_param_class);
}

static inline unsigned kl_stage_proofs(const kl_variant *variant, const kl_program *program,
                                       kl_stage_id stage) {
    unsigned all = 0;
    for (int p = 0; variant->checked && p < program->param_count; p++)
        all |= variant->params[p].stages[stage].proven;
    return all;
}

/* Whether the middle of a row runs a copy of the code that skips the edges. On a GPU that pays only
 * where the lanes of a pack would each load for themselves. */
static inline bool kl_stage_has_middle(const kl_variant *variant, const kl_program *program,
                                       kl_stage_id stage, kl_dialect dialect) {
    if (dialect == KL_DIALECT_CUDA && variant->lanes == 1)
        return false;
    for (int p = 0; p < program->param_count; p++)
        if ((variant->params[p].stages[stage].neighbours &
             (KL_NEIGHBOURS_BOUNDED | KL_NEIGHBOURS_PACKED)) == KL_NEIGHBOURS_BOUNDED)
            return true;
    return false;
}

/* The parts whose elements this launch may load or store. */
static inline kl_parts kl_variant_parts(const kl_program *program, const kl_variant *variant) {
    int later_rounds = kl_program_round_count(program) - 1 - variant->pass;
    return !variant->keeps_rows ? UINT16_MAX
           : later_rounds < 0   ? KL_IN(EACH)
                                : (kl_parts)~KL_IN(EACH);
}

/* Those that store in this launch. */
static inline kl_parts kl_variant_storing_parts(const kl_program *program,
                                                const kl_variant *variant) {
    bool is_early = variant->keeps_rows && variant->pass < kl_program_round_count(program) - 1;
    return is_early ? 0 : kl_variant_parts(program, variant);
}

/* Whether the accumulator is a whole number. */
static inline bool kl_variant_is_whole(const kl_variant *variant) {
    kl_kind kind = kl_dtype_kind(variant->accumulator);
    return kind == KL_KIND_BOOL || kind == KL_KIND_SIGNED || kind == KL_KIND_UNSIGNED;
}

/* Only a number type is tested, since kiln cannot make up valid values of a struct. */
static inline bool kl_variant_tests_operator(const kl_program *program, const kl_variant *variant) {
    return program->operator_is_pure && kl_dtype_is_number(variant->accumulator);
}

/* Whether elements may meet in an update that cannot run again. */
static inline bool kl_variant_may_collide(const kl_program *program, const kl_variant *variant) {
    for (int p = 0; p < program->param_count; p++)
        for (int id = 0; id < program->stage_count; id++)
            if (variant->params[p].stages[id].needs & KL_NEED_ATOMICS &&
                program->params[p].subscripts.updated_once_in)
                return true;
    return false;
}

/* Whether the kernel may report any kl_fault_kind. */
static inline bool kl_variant_reports(const kl_program *program, const kl_variant *variant) {
    return variant->checked || kl_program_selects(program) || kl_program_has_bins(program) ||
           kl_variant_tests_operator(program, variant) || kl_variant_may_collide(program, variant);
}

enum { KL_GENERICS = 'Z' - 'A' + 1 };

#endif
