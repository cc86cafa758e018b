/* Chooses and sizes the GPU skeleton of a reduction. */
#include "skeleton/cuda.h"

static int64_t accumulator_bytes(const kl_draft *draft) {
    return (int64_t)draft->accumulator_size;
}

/* Limits `splits` to the scratch budget, and reserves the partial results and their tickets. */
static int64_t reserve_splits(kl_draft *draft, int64_t splits, int64_t tickets) {
    int64_t split_bytes = draft->stages[KL_STAGE_POST].count * accumulator_bytes(draft);
    int64_t ticket_bytes = tickets * (int64_t)sizeof(uint32_t);
    splits = kl_clamp((kl_draft_scratch_budget(draft) - ticket_bytes) / kl_max(split_bytes, 1), 1,
                      splits);
    if (splits > 1) {
        draft->scratch_bytes[KL_REGION_PARTIALS] = (size_t)(splits * split_bytes);
        draft->scratch_bytes[KL_REGION_TICKETS] = (size_t)ticket_bytes;
    }
    return splits;
}

static int64_t choose_row_threads(const kl_draft *draft, int64_t rows, int64_t packs) {
    const kl_block_tuning *tuning = kl_own_tuning(draft);
    int64_t most = draft->variant.threads, wanted = packs / draft->variant.unroll;
    if (rows >= kl_wanted_blocks(draft, tuning)) {
        /* Smaller blocks make several passes, and so fold across threads less. */
        wanted /= kl_tuning_of(draft)->row_passes;
    } else if (wanted > most) {
        /* Rows that are split anyway are split over the whole device. */
        int processors = kl_queue_device(draft->request->queue)->processors;
        wanted = kl_max(rows * wanted / processors, kl_tuning_of(draft)->least_split_threads);
    }
    return kl_clamp(kl_power_of_two_below(wanted), kl_tuning_of(draft)->least_row_threads, most);
}

/* Whole waves of blocks, as few as keep each thread's chain of tiles short. */
static int64_t count_splits(const kl_draft *draft, int64_t tiles, int64_t wave) {
    return kl_min(tiles, wave * kl_divide_up(tiles, wave * kl_tuning_of(draft)->most_tiles_chain));
}

KL_GEOMETRY(row_geometry, int64_t length, head; kl_divisor splits;);

static kiln_status lay_out_rows(kl_draft *draft) {
    int64_t rows = draft->stages[KL_STAGE_POST].count;
    const kl_block_tuning *tuning = kl_own_tuning(draft);
    int64_t head = kl_choose_flat_packs(draft), lanes = draft->variant.lanes;
    int64_t fitting = kl_power_of_two_below(kl_tuning_of(draft)->block_accumulator_bytes /
                                            accumulator_bytes(draft));
    draft->variant.threads =
        (uint16_t)kl_clamp(fitting, kl_tuning_of(draft)->least_row_bound, tuning->threads);
    int unroll = kl_choose_unroll(draft, tuning, tuning->most_unroll);

    int64_t packs = draft->length / lanes, blocks = kl_wanted_blocks(draft, tuning);
    int64_t threads = choose_row_threads(draft, rows, packs);
    int64_t tiles = kl_divide_up(packs, threads * unroll);
    int64_t wave = kl_max(blocks / kl_max(rows, 1), 1);
    int64_t splits = reserve_splits(draft, count_splits(draft, tiles, wave), rows);
    row_geometry geometry = {
        .length = draft->length, .head = head, .splits = kl_divisor_of(splits)};
    kl_arguments_begin(draft, &geometry, sizeof geometry);
    return kl_set_launch(draft, rows * splits, threads);
}

KL_GEOMETRY(band_geometry, int64_t length, head; kl_divisor splits; int64_t bands;
            kl_divisor bands_across, bands_down;);

static kiln_status lay_out_bands(kl_draft *draft) {
    const kl_block_tuning *tuning = kl_own_tuning(draft);
    kl_bands cut = kl_cut_bands(draft);
    int64_t tiles = kl_divide_up(cut.bands, tuning->threads),
            wave = kl_wanted_blocks(draft, tuning);
    int64_t splits = reserve_splits(draft, count_splits(draft, tiles, wave), 1);
    draft->variant.threads = tuning->threads;
    band_geometry geometry = {draft->length, 0, kl_divisor_of(splits), cut.bands, cut.bands_across,
                              cut.bands_down};
    kl_arguments_begin(draft, &geometry, sizeof geometry);
    return kl_set_launch(draft, splits, tuning->threads);
}

KL_GEOMETRY(short_row_geometry, int64_t rows, packs, team_shift;);

static kiln_status lay_out_short_rows(kl_draft *draft) {
    int64_t rows = draft->stages[KL_STAGE_POST].count;
    const kl_block_tuning *tuning = kl_own_tuning(draft);
    draft->variant.threads = tuning->threads;
    int unroll = kl_choose_unroll(
        draft, tuning, 2L * kl_tuning_of(draft)->lane_accumulator_bytes / accumulator_bytes(draft));
    int64_t packs = draft->length / draft->variant.lanes;
    int64_t team =
        kl_power_of_two_below(kl_min(packs / kl_tuning_of(draft)->packs_per_lane, KL_WARP));
    short_row_geometry geometry = {
        .rows = rows, .packs = packs, .team_shift = __builtin_ctzll((uint64_t)team)};
    kl_arguments_begin(draft, &geometry, sizeof geometry);
    return kl_set_launch(draft, kl_divide_up(rows, tuning->threads / team * unroll),
                         tuning->threads);
}

KL_GEOMETRY(line_geometry, int64_t rows, length, team_shift;);

static kiln_status lay_out_lines(kl_draft *draft, int64_t team) {
    const kl_block_tuning *tuning = kl_own_tuning(draft);
    int64_t rows = draft->stages[KL_STAGE_POST].count;
    draft->variant.straight_rows = true;
    draft->variant.threads = tuning->threads;
    line_geometry geometry = {rows, draft->length, __builtin_ctzll((uint64_t)team)};
    kl_arguments_begin(draft, &geometry, sizeof geometry);
    return kl_set_launch(draft, kl_divide_up(rows * team, tuning->threads), tuning->threads);
}

static kiln_status lay_out_rows_alike(kl_draft *draft) {
    kl_choose_unroll(draft, kl_own_tuning(draft), UINT8_MAX);
    draft->variant.occupancy = (uint16_t)kl_own_tuning(draft)->blocks_per_processor;
    return lay_out_lines(draft, KL_WARP);
}

/* Lanes share a row until there are enough blocks to keep all processors evenly busy. */
static int64_t pair_team(const kl_draft *draft) {
    const kl_tuning *tuning = kl_tuning_of(draft);
    int64_t wanted = kl_typical_blocks(draft, &tuning->reduce_pairs) * tuning->reduce_pairs.threads;
    int64_t most = kl_min(draft->length / tuning->least_pair_share, KL_WARP);
    return kl_power_of_two_below(
        kl_min(wanted / kl_max(draft->stages[KL_STAGE_POST].count, 1), most));
}

static kiln_status lay_out_pairs(kl_draft *draft) {
    const kl_block_tuning *tuning = kl_own_tuning(draft);
    const kl_stage *map = &draft->stages[KL_STAGE_MAP];
    int lanes = kl_choose_lanes(draft, KL_WARP, draft->length, false);
    /* Elements in memory are those of an inner loop, which is work enough. */
    int64_t element_bytes = 0;
    for (const kl_operand *operand = map->operands; operand < map->operands + map->operand_count;
         operand++)
        if (operand->class->use == KL_USE_MEMORY)
            element_bytes += tuning->bytes_in_flight;
        else if (operand->class->use == KL_USE_REGISTER && operand->class->step != KL_STEP_ZERO)
            element_bytes += (int64_t)operand->bound->size;
    draft->variant.unroll = (uint8_t)kl_power_of_two_below(
        kl_min(tuning->bytes_in_flight / kl_max(element_bytes, 1), tuning->most_unroll) / lanes);
    return lay_out_lines(draft, pair_team(draft));
}

/* Narrow strips let the blocks of a small matrix load their columns at once, and need no split. */
static int64_t least_strip_packs(const kl_draft *draft, int64_t threads) {
    int64_t lanes = draft->variant.lanes, all_packs = draft->outer * draft->inner / lanes;
    int64_t at_once = kl_power_of_two_below(threads * draft->variant.unroll / draft->length);
    int64_t filling =
        kl_power_of_two_below(all_packs / kl_queue_device(draft->request->queue)->processors);
    if (at_once * lanes * kl_packs_streamed_bytes(&draft->stages[KL_STAGE_MAP]) < KL_SECTOR_BYTES ||
        draft->length > threads * draft->variant.unroll)
        return kl_tuning_of(draft)->reduce_strip_packs;
    return kl_min(kl_max(at_once, filling), kl_tuning_of(draft)->reduce_strip_packs);
}

/* Blocks fill the device once; or several times, which evens out their ends, where they stay long
 * or once would leave it half empty. */
static int64_t column_splits(const kl_draft *draft, const kl_strips *cut) {
    int64_t blocks = kl_wanted_blocks(draft, kl_own_tuning(draft));
    int64_t strips = kl_max(cut->count.value, 1), splits = kl_max(blocks / strips, 1);
    int64_t steps = draft->length / (cut->down * draft->variant.unroll);
    if (splits == 1 && 3 * strips < 2 * blocks)
        splits = kl_tuning_of(draft)->most_waves * blocks / strips;
    else if (strips < blocks)
        splits *= kl_clamp(steps / splits / kl_tuning_of(draft)->least_wave_steps, 1,
                           kl_tuning_of(draft)->most_waves);
    return kl_min(splits, steps / 2);
}

static kiln_status lay_out_columns(kl_draft *draft) {
    const kl_block_tuning *tuning = kl_own_tuning(draft);
    int lanes = kl_choose_lanes(
        draft, kl_tuning_of(draft)->lane_accumulator_bytes / accumulator_bytes(draft), draft->inner,
        false);
    kl_stage *post = &draft->stages[KL_STAGE_POST];
    kl_packs_choose(post, lanes, 0);
    kl_choose_unroll(draft, tuning, kl_most_column_unroll(draft));
    int threads = kl_choose_column_threads(draft, tuning, accumulator_bytes(draft));
    kl_strips cut = kl_cut_strips(draft, threads, least_strip_packs(draft, threads),
                                  kl_queue_device(draft->request->queue)->processors);
    cut.splits = reserve_splits(draft, column_splits(draft, &cut), cut.count.value);
    kl_arguments_begin(draft, &cut, sizeof cut);
    return kl_set_launch(draft, cut.count.value * cut.splits, kl_strip_threads(&cut));
}

static const kl_skeleton reduce_rows = {"kernels/cuda/reduce_rows.cu",
                                        row_geometry_fields,
                                        lay_out_rows,
                                        offsetof(kl_tuning, reduce_rows),
                                        .prefetches = true,
                                        .prefetches_early = true,
                                        .stores_last = true};
static const kl_skeleton reduce_bands = {"kernels/cuda/reduce_rows.cu", band_geometry_fields,
                                         lay_out_bands, offsetof(kl_tuning, reduce_bands),
                                         .stores_last = true};
static const kl_skeleton reduce_short_rows = {"kernels/cuda/reduce_short_rows.cu",
                                              short_row_geometry_fields, lay_out_short_rows,
                                              .tuning = offsetof(kl_tuning, reduce_short_rows)};
static const kl_skeleton reduce_rows_alike = {"kernels/cuda/reduce_lines.cu", line_geometry_fields,
                                              lay_out_rows_alike,
                                              .tuning = offsetof(kl_tuning, reduce_rows_alike)};
static const kl_skeleton reduce_pairs = {"kernels/cuda/reduce_lines.cu", line_geometry_fields,
                                         lay_out_pairs,
                                         .tuning = offsetof(kl_tuning, reduce_pairs)};
static const kl_skeleton reduce_columns = {"kernels/cuda/reduce_columns.cu", kl_strips_fields,
                                           lay_out_columns,
                                           .tuning = offsetof(kl_tuning, reduce_columns)};
static const kl_skeleton reduce_costly_columns = {
    "kernels/cuda/reduce_columns.cu", kl_strips_fields, lay_out_columns,
    .tuning = offsetof(kl_tuning, reduce_costly_columns)};

/* Whether an array is the same for every row, and a warp for each row would fill the device. */
static bool has_rows_alike(const kl_draft *draft) {
    const kl_block_tuning *tuning = &kl_tuning_of(draft)->reduce_rows_alike;
    const kl_stage *map = &draft->stages[KL_STAGE_MAP];
    bool is_shared = false;
    for (int k = 0; map->space.ndim == 2 && k < map->operand_count; k++)
        is_shared |=
            map->operands[k].class->use == KL_USE_REGISTER && !map->operands[k].walk.strides[0];
    return is_shared && accumulator_bytes(draft) <= kl_tuning_of(draft)->lane_accumulator_bytes &&
           kl_draft_has_straight_rows(draft) &&
           draft->stages[KL_STAGE_POST].count * KL_WARP >=
               kl_typical_blocks(draft, tuning) * tuning->threads;
}

/* For a reduction of all the elements. */
static bool takes_bands(kl_draft *draft) {
    const kl_tuning *tuning = kl_tuning_of(draft);
    const kl_stage *map = &draft->stages[KL_STAGE_MAP];
    if (!kl_reads_other_rows(map) ||
        accumulator_bytes(draft) * tuning->reduce_bands.threads > tuning->block_accumulator_bytes)
        return false;
    kl_choose_lanes(draft, KL_WARP, map->space.lengths[map->space.ndim - 1], false);
    return kl_choose_bands(draft, &tuning->reduce_bands);
}

const kl_skeleton *kl_choose_cuda_reduction(kl_draft *draft) {
    const kl_tuning *tuning = kl_tuning_of(draft);
    int64_t results = draft->stages[KL_STAGE_POST].count;
    const kl_skeleton *resident = kl_choose_cuda_resident(draft);
    if (resident)
        return resident;
    if (kl_draft_has_columns(draft))
        return kl_has_costly_totals(draft) ? &reduce_costly_columns : &reduce_columns;
    if (draft->all_pairs && kl_draft_has_straight_rows(draft) &&
        draft->length <= tuning->most_pair_length &&
        results * pair_team(draft) >=
            (int64_t)tuning->typical_processors * tuning->least_pair_threads)
        return &reduce_pairs;
    int64_t most_packs = results < kl_typical_blocks(draft, &tuning->reduce_short_rows)
                             ? tuning->few_short_row_packs
                             : tuning->short_row_packs;
    if (results <= 1)
        return results && takes_bands(draft) ? &reduce_bands : &reduce_rows;
    int64_t packs = draft->length / kl_choose_lanes(draft, KL_WARP, draft->length, false);
    if (packs >= tuning->least_alike_packs && packs <= tuning->most_alike_packs &&
        has_rows_alike(draft))
        return &reduce_rows_alike;
    return packs <= most_packs ? &reduce_short_rows : &reduce_rows;
}
