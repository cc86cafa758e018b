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
    variant->lanes = (uint8_t)lanes;
    variant->ragged = (draft->length | head) & (lanes - 1) &&
                      draft->length / lanes >= tuning_of(draft)->least_ragged_packs &&
                      kl_packs_choose(map, lanes, head);
    if (variant->ragged)
        kl_packs_choose(&draft->stages[KL_STAGE_POST], 1, 0);
    else
        kl_choose_lanes(draft, lanes, draft->length, false);
}

static bool has_wide_elements(const kl_stage *stage) {
    for (int k = 0; k < stage->operand_count; k++)
        if (kl_operand_moves(&stage->operands[k]) && stage->operands[k].bound->size > sizeof(float))
            return true;
    return false;
}

/* The packs that fill `bytes` of a thread's registers. From one pass to the next, a narrow element
 * is held as a word, and arithmetic on a wide one takes as many registers again. */
static int64_t packs_in(const kl_draft *draft, int64_t bytes) {
    const kl_stage *map = &draft->stages[KL_STAGE_MAP];
    int64_t element = kl_packs_streamed_bytes(map);
    if (draft->variant.keeps_rows)
        element = kl_max(element, sizeof(float)) * (has_wide_elements(map) ? 2 : 1);
    return kl_clamp(bytes / (element * draft->variant.lanes), 1, tuning_of(draft)->most_unroll);
}

static void set_lanes_team(kl_draft *draft, int64_t team, int64_t packs) {
    kl_variant *variant = &draft->variant;
    variant->team = (uint16_t)team;
    variant->unroll = (uint8_t)kl_divide_up(packs, team);
    int64_t bytes =
        kl_packs_streamed_bytes(&draft->stages[KL_STAGE_MAP]) * variant->lanes * variant->unroll;
    variant->team_rows = (uint8_t)kl_clamp(tuning_of(draft)->bytes_in_flight / kl_max(bytes, 1), 1,
                                           tuning_of(draft)->most_team_rows);
    variant->threads = (uint16_t)tuning_of(draft)->threads;
}

/* Short rows that end inside sectors go through shared memory. That takes aligned arrays, and
 * outputs that are sure to be stored whole, as an expression's are. */
static bool choose_staging(kl_draft *draft) {
    const kl_stage *map = &draft->stages[KL_STAGE_MAP];
    int64_t bytes = 0;
    bool splits_sectors = false;
    if (!draft->program->rounds.count || !draft->program->parts[KL_PART_EACH].text ||
        draft->length > tuning_of(draft)->most_staged_length)
        return false;
    for (const kl_operand *operand = map->operands; operand < map->operands + map->operand_count;
         operand++) {
        if (operand->class->use != KL_USE_REGISTER || operand->class->step != KL_STEP_DENSE)
            continue;
        if (kl_operand_address(operand) % KL_PACK_BYTES)
            return false;
        bytes += (int64_t)operand->bound->size;
        splits_sectors |=
            operand->written && draft->length * (int64_t)operand->bound->size % KL_SECTOR_BYTES;
    }
    set_lanes_team(draft, 1, draft->length / kl_choose_lanes(draft, KL_WARP, draft->length, false));
    draft->variant.staged = splits_sectors && bytes * draft->length * draft->variant.team_rows *
                                                      draft->variant.threads <=
                                                  tuning_of(draft)->staged_bytes;
    return draft->variant.staged;
}

static void choose_lanes_team(kl_draft *draft, int64_t packs) {
    const kl_variant *variant = &draft->variant;
    const kl_resident_tuning *tuning = tuning_of(draft);
    int64_t pack_bytes = kl_packs_streamed_bytes(&draft->stages[KL_STAGE_MAP]) * variant->lanes;
    int64_t wanted =
        packs_in(draft, kl_has_costly_totals(draft) ? tuning->warp_bytes : tuning->lane_bytes);
    /* A team should move whole sectors, and needs a lane for each element around the packs. */
    int64_t least = kl_max(kl_min(kl_divide_up(KL_SECTOR_BYTES, pack_bytes), packs),
                           variant->ragged ? 2 * variant->lanes : 1);
    set_lanes_team(
        draft, kl_min(kl_power_of_two_above(kl_max(kl_divide_up(packs, wanted), least)), KL_WARP),
        packs);
}

static int64_t block_threads(const kl_draft *draft) {
    const kl_variant *variant = &draft->variant;
    int64_t per_thread = variant->unroll * kl_max(variant->cluster, 1);
    return kl_divide_up(draft->length / variant->lanes, per_thread * KL_WARP) * KL_WARP;
}

/* Whether the code is known to fit the registers of a full processor. A spill costs more than a
 * block fewer does. */
static bool needs_few_registers(const kl_draft *draft) {
    const kl_rounds *rounds = &draft->program->rounds;
    return rounds->count && rounds->steps <= tuning_of(draft)->most_light_steps &&
           draft->variant.keeps_rows && !has_wide_elements(&draft->stages[KL_STAGE_MAP]);
}

/* The fewest blocks that share `threads` so that a processor has few threads to spare. */
static int64_t choose_cluster(const kl_draft *draft, int64_t threads, int64_t most_each) {
    const kl_resident_tuning *tuning = tuning_of(draft);
    if (kl_queue_device(draft->request->queue)->architecture < FIRST_CLUSTER_ARCHITECTURE)
        return 1;
    int64_t best = kl_clamp(kl_divide_up(threads, most_each), 1, MOST_CLUSTER_BLOCKS);
    int64_t most_busy = 0;
    for (int64_t blocks = best; blocks <= MOST_CLUSTER_BLOCKS && threads > tuning->small_block;
         blocks++) {
        int64_t each = kl_divide_up(threads, blocks * KL_WARP) * KL_WARP;
        int64_t busy = tuning->processor_threads / each * threads / blocks;
        if (busy > most_busy + tuning->spare_threads) {
            most_busy = busy;
            best = blocks;
        }
    }
    return best;
}

static bool choose_blocks_team(kl_draft *draft, int64_t packs) {
    kl_variant *variant = &draft->variant;
    const kl_resident_tuning *tuning = tuning_of(draft);
    /* A few packs keep memory busy, and compile sooner than many. */
    int64_t pack_bytes = kl_packs_streamed_bytes(&draft->stages[KL_STAGE_MAP]) * variant->lanes;
    int64_t wanted = kl_min(packs_in(draft, tuning->thread_bytes),
                            kl_max(kl_divide_up(tuning->lane_bytes, pack_bytes),
                                   kl_divide_up(packs, tuning->small_block)));
    int64_t threads =
        kl_divide_up(packs, variant->keeps_rows ? wanted : packs_in(draft, tuning->thread_bytes));
    /* A single pass has other ways than a large team. */
    if (!variant->keeps_rows && threads > tuning->small_block)
        return false;
    bool is_light = needs_few_registers(draft);
    int64_t blocks =
        choose_cluster(draft, threads, is_light ? tuning->large_block : tuning->small_block);
    if (threads > blocks * MOST_BLOCK_THREADS)
        return false;
    variant->cluster = (uint16_t)(blocks > 1 ? blocks : 0);
    variant->team = 0;
    variant->team_rows = 1;
    threads = kl_max(kl_divide_up(threads, blocks * KL_WARP), 1) * KL_WARP;
    variant->unroll = (uint8_t)kl_divide_up(packs, threads * blocks);
    variant->threads = (uint16_t)kl_power_of_two_above(threads);
    if (is_light)
        variant->occupancy = (uint16_t)(tuning->processor_threads / variant->threads);
    return true;
}

static kiln_status lay_out(kl_draft *draft) {
    kl_variant *variant = &draft->variant;
    const kl_stage *map = &draft->stages[KL_STAGE_MAP];
    int64_t rows = draft->stages[KL_STAGE_POST].count, blocks = kl_max(variant->cluster, 1);
    int64_t block_rows = variant->team ? variant->threads / variant->team * variant->team_rows : 1;
    int64_t processors = kl_queue_device(draft->request->queue)->processors;
    int64_t team = variant->team ? variant->team : blocks * block_threads(draft);
    variant->filled = !variant->ragged && draft->length == team * variant->unroll * variant->lanes;
    int64_t prefetch_bytes =
        variant->team ? tuning_of(draft)->lanes_prefetch_bytes : tuning_of(draft)->prefetch_bytes;
    resident_geometry geometry = {.rows = rows,
                                  .length = draft->length,
                                  .head = kl_packs_head(map, variant->lanes),
                                  .share = draft->length * block_rows / blocks,
                                  .ahead =
                                      processors * prefetch_bytes / kl_packs_streamed_bytes(map)};
    kl_arguments_begin(draft, &geometry, sizeof geometry);
    return kl_set_launch(draft, kl_divide_up(rows, block_rows) * blocks,
                         variant->team ? variant->threads : block_threads(draft));
}

static const kl_skeleton resident_rows = {"kernels/cuda/resident_rows.cu", resident_geometry_fields,
                                          lay_out, .fuses_passes = true};

/* A single pass gains if it can fold many elements at once, and the rows alone fill the device. */
static bool is_worth_holding(const kl_draft *draft) {
    return draft->variant.keeps_rows ||
           (kl_has_costly_totals(draft) && !draft->all_pairs &&
            draft->stages[KL_STAGE_POST].count >= kl_tuning_of(draft)->typical_processors);
}

static bool choose_team(kl_draft *draft) {
    draft->variant.straight_rows = kl_draft_has_straight_rows(draft);
    if (choose_staging(draft))
        return true;
    choose_packs(draft);
    int64_t packs = draft->length / draft->variant.lanes;
    if (packs > KL_WARP * packs_in(draft, tuning_of(draft)->warp_bytes))
        return choose_blocks_team(draft, packs);
    choose_lanes_team(draft, packs);
    return true;
}

const kl_skeleton *kl_choose_cuda_resident(kl_draft *draft) {
    if (is_worth_holding(draft) && kl_draft_may_fuse_passes(draft) &&
        kl_draft_widest_accumulator(draft) <= tuning_of(draft)->accumulator_bytes &&
        choose_team(draft))
        return &resident_rows;
    draft->variant.ragged = draft->variant.straight_rows = false;
    return NULL;
}
