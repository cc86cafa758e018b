/* Sizes the GPU skeleton that keeps each row in registers while a reduction goes over it again.
 *
 * A thread holds a few packs of its row. The longer the row, the larger its team: some lanes of a
 * warp, then a block, then a cluster of blocks. */
#include "skeleton/cuda.h"

enum { FIRST_CLUSTER_ARCHITECTURE = 90, MOST_CLUSTER_BLOCKS = 8, MOST_BLOCK_THREADS = 1024 };

KL_GEOMETRY(resident_geometry, int64_t rows, length, head, share, ahead;);

static const kl_resident_tuning *tuning_of(const kl_draft *draft) {
    return &kl_tuning_of(draft)->resident;
}

/* A long row starts its packs where memory is aligned, and takes the elements around them singly.
 * For a short one that is too much work, so its packs are narrow enough to divide it. */
static void choose_packs(kl_draft *draft) {
    kl_stage *map = &draft->stages[KL_STAGE_MAP];
    kl_variant *variant = &draft->variant;
    int lanes = kl_packs_most_lanes(draft, map);
    int64_t head = kl_packs_head(map, lanes);
    variant->straight_rows = kl_draft_has_straight_rows(draft);
    variant->lanes = (uint8_t)lanes;
    variant->ragged = (draft->length | head) & (lanes - 1) &&
                      draft->length / lanes >= tuning_of(draft)->least_ragged_packs &&
                      kl_packs_choose(map, lanes, head);
    if (variant->ragged)
        kl_packs_choose(&draft->stages[KL_STAGE_POST], 1, 0);
    else
        kl_choose_lanes(draft, lanes, draft->length, false);
}

/* The packs that fill `bytes` of a thread's registers. From one pass to the next, a narrow element
 * is held as a word. */
static int64_t packs_in(const kl_draft *draft, int64_t bytes) {
    int64_t element = kl_packs_streamed_bytes(&draft->stages[KL_STAGE_MAP]);
    if (draft->variant.keeps_rows)
        element = kl_max(element, sizeof(float));
    return kl_clamp(bytes / (element * draft->variant.lanes), 1, tuning_of(draft)->most_unroll);
}

static void choose_lanes_team(kl_draft *draft, int64_t packs, int64_t wanted) {
    kl_variant *variant = &draft->variant;
    int64_t pack_bytes = kl_packs_streamed_bytes(&draft->stages[KL_STAGE_MAP]) * variant->lanes;
    /* A team should move whole lines of memory at once, and needs a lane for each edge element. */
    int64_t least = kl_min(kl_divide_up(tuning_of(draft)->team_bytes, pack_bytes), packs);
    least = kl_max(least, variant->ragged ? 2 * variant->lanes : 1);
    int64_t team =
        kl_min(kl_power_of_two_above(kl_max(kl_divide_up(packs, wanted), least)), KL_WARP);
    variant->team = (uint8_t)team;
    variant->unroll = (uint8_t)kl_divide_up(packs, team);
    variant->team_rows =
        (uint8_t)kl_clamp(tuning_of(draft)->bytes_in_flight / (variant->unroll * pack_bytes), 1,
                          tuning_of(draft)->most_team_rows);
    variant->threads = (uint16_t)tuning_of(draft)->threads;
}

static int64_t block_threads(const kl_draft *draft) {
    const kl_variant *variant = &draft->variant;
    int64_t per_thread = variant->unroll * kl_max(variant->cluster, 1);
    return kl_divide_up(draft->length / variant->lanes, per_thread * KL_WARP) * KL_WARP;
}

static bool choose_blocks_team(kl_draft *draft, int64_t packs, int64_t wanted) {
    kl_variant *variant = &draft->variant;
    bool has_clusters =
        kl_queue_device(draft->request->queue)->architecture >= FIRST_CLUSTER_ARCHITECTURE;
    int64_t blocks =
        kl_power_of_two_above(kl_divide_up(packs, wanted * tuning_of(draft)->cluster_threads));
    blocks = kl_min(blocks, has_clusters ? MOST_CLUSTER_BLOCKS : 1);
    if (packs > blocks * MOST_BLOCK_THREADS * wanted)
        return false;
    variant->cluster = (uint8_t)(blocks > 1 ? blocks : 0);
    variant->unroll = (uint8_t)wanted;
    variant->team_rows = 1;
    variant->threads = (uint16_t)kl_power_of_two_above(block_threads(draft));
    return true;
}

static kiln_status lay_out(kl_draft *draft) {
    kl_variant *variant = &draft->variant;
    variant->occupancy = (uint16_t)(tuning_of(draft)->processor_threads / variant->threads);
    const kl_stage *map = &draft->stages[KL_STAGE_MAP];
    int64_t rows = draft->stages[KL_STAGE_POST].count;
    int64_t ahead_bytes =
        tuning_of(draft)->prefetch_bytes * kl_queue_device(draft->request->queue)->processors;
    resident_geometry geometry = {
        .rows = rows,
        .length = draft->length,
        .head = kl_packs_head(map, variant->lanes),
        .share = variant->team
                     ? draft->length * (variant->threads / variant->team) * variant->team_rows
                     : draft->length / kl_max(variant->cluster, 1),
        .ahead = ahead_bytes ? ahead_bytes / kl_packs_streamed_bytes(map) : rows * draft->length};
    kl_arguments_begin(draft, &geometry, sizeof geometry);
    if (variant->team)
        return kl_set_launch(
            draft, kl_divide_up(rows, variant->threads / variant->team * variant->team_rows),
            variant->threads);
    return kl_set_launch(draft, rows * kl_max(variant->cluster, 1), block_threads(draft));
}

static const kl_skeleton resident_rows = {"kernels/cuda/resident_rows.cu", resident_geometry_fields,
                                          lay_out, .fuses_passes = true};

/* A single pass gains where totals are costly to join, and the rows alone fill the device. */
static bool is_worth_holding(const kl_draft *draft) {
    const kl_resident_tuning *tuning = tuning_of(draft);
    return draft->variant.keeps_rows ||
           (draft->program->rounds.count &&
            (int64_t)draft->accumulator_size >= tuning->costly_total_bytes && !draft->all_pairs &&
            draft->stages[KL_STAGE_POST].count >= kl_tuning_of(draft)->typical_processors);
}

const kl_skeleton *kl_choose_cuda_resident(kl_draft *draft) {
    const kl_resident_tuning *tuning = tuning_of(draft);
    if (!is_worth_holding(draft) || !kl_draft_may_fuse_passes(draft) ||
        kl_draft_widest_accumulator(draft) > tuning->accumulator_bytes)
        return NULL;
    choose_packs(draft);
    int64_t packs = draft->length / draft->variant.lanes;
    int64_t wanted = packs_in(draft, tuning->thread_bytes);
    if (packs <= KL_WARP * wanted) {
        choose_lanes_team(draft, packs, packs_in(draft, tuning->lane_bytes));
        return &resident_rows;
    }
    if (choose_blocks_team(draft, packs, wanted))
        return &resident_rows;
    draft->variant.ragged = draft->variant.straight_rows = false;
    return NULL;
}
