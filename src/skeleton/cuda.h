/* Choosing and sizing a GPU skeleton, in a file for each kind of kernel. */
#ifndef KL_SKELETON_CUDA_H
#define KL_SKELETON_CUDA_H

#include "skeleton/arguments.h"
#include "skeleton/packs.h"

enum { KL_WARP = 32, KL_WORD_BYTES = 4, KL_SECTOR_BYTES = 32 /* the least that memory moves */ };

const kl_skeleton *kl_choose_cuda_map(kl_draft *draft);
/* NULL if no input is worth transposing. */
const kl_skeleton *kl_choose_cuda_tiles(kl_draft *draft);
const kl_skeleton *kl_choose_cuda_reduction(kl_draft *draft);
/* NULL if the rows cannot stay in registers. */
const kl_skeleton *kl_choose_cuda_resident(kl_draft *draft);
const kl_skeleton *kl_choose_cuda_scan(kl_draft *draft);
const kl_skeleton *kl_choose_cuda_sort(kl_draft *draft);
const kl_skeleton *kl_choose_cuda_bins(const kl_draft *draft);
extern const kl_skeleton kl_cuda_select;

/* The shared memory that cuda/radix.cuh leaves for a tile. */
int64_t kl_tile_room(const kl_draft *draft, const kl_block_tuning *tuning);
/* Sets a tile of up to `unroll` single elements for each thread, and gives its size. */
int64_t kl_set_plain_tile(kl_draft *draft, const kl_block_tuning *tuning, int64_t unroll);

/* Of the tree of totals in cuda/look_back.cuh. */
int64_t kl_tree_nodes(int64_t tiles);

static inline const kl_block_tuning *kl_skeleton_tuning(const kl_draft *draft,
                                                        const kl_skeleton *skeleton) {
    return (const kl_block_tuning *)((const char *)kl_tuning_of(draft) + skeleton->tuning);
}

/* That of the skeleton which was chosen. */
static inline const kl_block_tuning *kl_own_tuning(const kl_draft *draft) {
    return kl_skeleton_tuning(draft, draft->variant.skeleton);
}

static inline int64_t kl_wanted_blocks(const kl_draft *draft, const kl_block_tuning *tuning) {
    return (int64_t)kl_queue_device(draft->request->queue)->processors *
           tuning->blocks_per_processor;
}

/* What a choice of skeleton goes by, in place of the device's own number. */
static inline int64_t kl_typical_blocks(const kl_draft *draft, const kl_block_tuning *tuning) {
    return (int64_t)kl_tuning_of(draft)->typical_processors * tuning->blocks_per_processor;
}

/* Then it pays to fold many elements at once, which the reductions of an expression can. */
static inline bool kl_has_costly_totals(const kl_draft *draft) {
    return draft->program->rounds.count &&
           kl_draft_widest_accumulator(draft) >= kl_tuning_of(draft)->costly_total_bytes;
}

/* Sets a one-dimensional launch, and refuses one with more blocks than the device takes. */
kiln_status kl_set_launch(kl_draft *draft, int64_t blocks, int64_t threads);

/* Takes the most lanes up to `lanes` that divide `row`, or one if packs would not help. */
int kl_choose_lanes(kl_draft *draft, int64_t lanes, int64_t row, bool with_post);
/* For all the elements as one row, and results one by one. Gives the position of the first pack. */
int64_t kl_choose_flat_packs(kl_draft *draft);
int kl_choose_unroll(kl_draft *draft, const kl_block_tuning *tuning, int64_t most);

/* Registers for rows that are not there would only crowd out other blocks. */
static inline int64_t kl_most_column_unroll(const kl_draft *draft) {
    bool is_short = draft->length <= kl_tuning_of(draft)->short_column && draft->variant.lanes == 1;
    return is_short ? kl_tuning_of(draft)->short_column : UINT8_MAX;
}

/* The most threads in a block, each of which puts `item_bytes` a column in shared memory. */
int kl_choose_column_threads(kl_draft *draft, const kl_block_tuning *tuning, int64_t item_bytes);

/* cuda/band.cuh says what these mean. */
KL_GEOMETRY(kl_bands, int64_t bands; kl_divisor bands_across, bands_down;);

/* Whether the code reads neighbours in other rows, as a stencil does. */
bool kl_reads_other_rows(const kl_stage *stage);
/* Gives each thread of the map stage a band of packs, if some axis allows it. */
bool kl_choose_bands(kl_draft *draft, const kl_block_tuning *tuning);
kl_bands kl_cut_bands(const kl_draft *draft);

/* Of both skeletons for columns; cuda/strips.cuh has the rest. */
KL_GEOMETRY(kl_strips, int64_t length, all_packs; kl_divisor row_packs, across, count;
            int64_t down, splits;);

kl_strips kl_cut_strips(const kl_draft *draft, int64_t threads, int64_t least_across,
                        int64_t processors);

static inline int64_t kl_strip_threads(const kl_strips *strips) {
    return kl_divide_up(strips->across.value * strips->down, KL_WARP) * KL_WARP;
}

#endif
