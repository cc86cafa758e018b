/* Chooses and sizes the GPU skeleton of a reduction or a scan. */
#include "plan/pack.h"
#include "plan/packs.h"

enum {
    WARP = 32,
    SHARED_BYTES = 32 << 10,
    LANE_ACCUMULATOR_BYTES = 32, /* that a thread keeps for its pack of columns */
    SCAN_REGISTER_BYTES = 128,   /* of mapped values that a thread keeps while it looks back */
    TREE_RADIX = 32              /* of look_back.cuh */
};

static int64_t wanted_blocks(const kl_plan *plan, const kl_cuda_tuning *tuning) {
    return (int64_t)kl_queue_device(plan->request->queue)->processors *
           tuning->blocks_per_processor;
}

static int64_t accumulator_bytes(const kl_plan *plan) {
    return (int64_t)plan->accumulator_size;
}

/* Takes the most lanes up to `lanes` that divide `row`, or one if packs would not help. */
static int choose_lanes(kl_plan *plan, int64_t lanes, int64_t row, bool with_post) {
    kl_stage *map = &plan->stages[KL_STAGE_MAP], *post = &plan->stages[KL_STAGE_POST];
    lanes = kl_min(kl_power_of_two_below(lanes), kl_packs_most_lanes(map));
    lanes = with_post ? kl_min(lanes, kl_packs_most_lanes(post)) : lanes;
    while (row & (lanes - 1))
        lanes /= 2;
    bool helps = kl_packs_choose(map, (int)lanes, 0);
    helps |= with_post && kl_packs_choose(post, (int)lanes, 0);
    if (!helps)
        kl_packs_choose(map, (int)(lanes = 1), 0);
    kl_packs_choose(post, with_post ? (int)lanes : 1, 0);
    plan->variant.lanes = (uint8_t)lanes;
    return (int)lanes;
}

static int choose_unroll(kl_plan *plan, const kl_cuda_tuning *tuning, int64_t most) {
    int unroll = kl_packs_unroll(&plan->stages[KL_STAGE_MAP], plan->variant.lanes, tuning);
    plan->variant.unroll = (uint8_t)kl_min(unroll, kl_power_of_two_below(most));
    return plan->variant.unroll;
}

/* Limits `splits` to the scratch budget, and reserves the partial results and their tickets. */
static int64_t reserve_splits(kl_plan *plan, int64_t splits, int64_t tickets) {
    int64_t split_bytes = plan->stages[KL_STAGE_POST].count * accumulator_bytes(plan);
    int64_t ticket_bytes = tickets * (int64_t)sizeof(uint32_t);
    splits =
        kl_clamp((kl_plan_scratch_budget(plan) - ticket_bytes) / kl_max(split_bytes, 1), 1, splits);
    if (splits > 1) {
        plan->scratch_bytes[KL_REGION_PARTIALS] = (size_t)(splits * split_bytes);
        plan->scratch_bytes[KL_REGION_TICKETS] = (size_t)ticket_bytes;
    }
    return splits;
}

static kiln_status reduce_rows(kl_plan *plan, int64_t rows) {
    const kl_cuda_tuning *tuning = &kl_tuned.reduce_rows;
    kl_stage *map = &plan->stages[KL_STAGE_MAP];
    int lanes = kl_packs_most_lanes(map);
    int64_t head = kl_packs_head(map, lanes);
    if (!kl_packs_choose(map, lanes, head))
        kl_packs_choose(map, lanes = 1, head = 0);
    kl_packs_choose(&plan->stages[KL_STAGE_POST], 1, 0);
    plan->variant.skeleton = KL_SKELETON_REDUCE_ROWS;
    plan->variant.lanes = (uint8_t)lanes;
    plan->variant.threads = tuning->threads;
    int unroll = choose_unroll(plan, tuning, tuning->most_unroll);

    /* Where rows are plenty, smaller blocks make several passes and so fold across threads less. */
    int64_t packs = plan->length / lanes, blocks = wanted_blocks(plan, tuning);
    int64_t passes = rows >= blocks ? 4 : 1;
    int64_t threads =
        kl_clamp(kl_power_of_two_below(packs / unroll / passes), 2L * WARP, tuning->threads);
    int64_t tiles = kl_divide_up(packs, threads * unroll);
    int64_t splits = kl_max(kl_min(tiles, kl_divide_up(blocks, kl_max(rows, 1))),
                            kl_divide_up(tiles, kl_tuned.most_tiles_chain));
    splits = reserve_splits(plan, splits, rows);
    struct {
        int64_t length, head;
        kl_divisor splits;
    } geometry = {plan->length, head, kl_divisor_of(splits)};
    kl_pack_geometry(plan, &geometry, sizeof geometry);
    return kl_packs_launch(plan, rows * splits, threads);
}

static kiln_status reduce_short_rows(kl_plan *plan, int64_t rows) {
    const kl_cuda_tuning *tuning = &kl_tuned.reduce_short_rows;
    plan->variant.skeleton = KL_SKELETON_REDUCE_SHORT_ROWS;
    plan->variant.threads = tuning->threads;
    int unroll = choose_unroll(plan, tuning, 2L * LANE_ACCUMULATOR_BYTES / accumulator_bytes(plan));
    int64_t packs = plan->length / plan->variant.lanes;
    int64_t team = kl_power_of_two_below(kl_min(packs / kl_tuned.packs_per_lane, WARP));
    struct {
        int64_t rows, packs, team_shift;
    } geometry = {rows, packs, __builtin_ctzll((uint64_t)team)};
    kl_pack_geometry(plan, &geometry, sizeof geometry);
    return kl_packs_launch(plan, kl_divide_up(rows, tuning->threads / team * unroll),
                           tuning->threads);
}

/* kiln::Strips of cuda/strips.cuh: a block is `across` packs of columns by `down` threads. */
typedef struct strips {
    int64_t length, all_packs;
    kl_divisor row_packs, across, count;
    int64_t down;
} strips;

/* `item_bytes` is what a thread puts in shared memory for each of its columns. */
static strips cut_strips(kl_plan *plan, const kl_cuda_tuning *tuning, int64_t item_bytes,
                         int64_t wanted_across) {
    int lanes = plan->variant.lanes;
    int64_t threads =
        kl_clamp(kl_power_of_two_below(SHARED_BYTES / (item_bytes * lanes)), WARP, tuning->threads);
    int64_t row_packs = plan->inner / lanes, all_packs = plan->outer * row_packs;
    int64_t across =
        kl_clamp(row_packs < 2 * wanted_across ? row_packs : wanted_across, 1, threads);
    int64_t down = kl_clamp(kl_divide_up(plan->length, plan->variant.unroll), 1, threads / across);
    /* Short columns leave threads over, which take more columns. */
    across = kl_clamp(threads / down / across * across, 1, all_packs);
    plan->variant.threads = (uint16_t)threads;
    return (strips){plan->length,
                    all_packs,
                    kl_divisor_of(row_packs),
                    kl_divisor_of(across),
                    kl_divisor_of(kl_divide_up(all_packs, across)),
                    down};
}

static int64_t strip_threads(const strips *cut) {
    return kl_divide_up(cut->across.value * cut->down, WARP) * WARP;
}

static kiln_status reduce_columns(kl_plan *plan) {
    const kl_cuda_tuning *tuning = &kl_tuned.reduce_columns;
    plan->variant.skeleton = KL_SKELETON_REDUCE_COLUMNS;
    int lanes =
        choose_lanes(plan, LANE_ACCUMULATOR_BYTES / accumulator_bytes(plan), plan->inner, false);
    kl_stage *post = &plan->stages[KL_STAGE_POST];
    kl_packs_choose(post, lanes, 0);
    int unroll = choose_unroll(plan, tuning, tuning->most_unroll);
    strips cut = cut_strips(plan, tuning, accumulator_bytes(plan), kl_tuned.reduce_strip_packs);
    int64_t splits = kl_min(wanted_blocks(plan, tuning) / kl_max(cut.count.value, 1),
                            plan->length / (cut.down * unroll * 2));
    struct {
        strips strips;
        int64_t splits;
    } geometry = {cut, reserve_splits(plan, splits, cut.count.value)};
    kl_pack_geometry(plan, &geometry, sizeof geometry);
    return kl_packs_launch(plan, cut.count.value * geometry.splits, strip_threads(&cut));
}

static kiln_status reduce(kl_plan *plan) {
    int64_t results = plan->stages[KL_STAGE_POST].count;
    if (plan->inner > 1 && plan->length > 1)
        return reduce_columns(plan);
    if (results > 1 &&
        plan->length / choose_lanes(plan, WARP, plan->length, false) <= kl_tuned.short_row_packs)
        return reduce_short_rows(plan, results);
    return reduce_rows(plan, results);
}

/* The tagged words of one tree of tile totals. */
static int64_t tree_words(const kl_plan *plan, int64_t tiles) {
    int64_t nodes = 0;
    for (int64_t level = tiles; level > 1; level = kl_divide_up(level, TREE_RADIX))
        nodes += level;
    return nodes * kl_divide_up(kl_plan_item_bytes(plan), sizeof(uint32_t));
}

static int choose_scan_packs(kl_plan *plan, const kl_cuda_tuning *tuning, int64_t row,
                             int64_t most_lanes) {
    int64_t values = SCAN_REGISTER_BYTES / kl_max(kl_plan_item_bytes(plan), sizeof(uint32_t));
    int lanes = choose_lanes(plan, kl_min(values, most_lanes), row, true);
    return choose_unroll(plan, tuning, values / lanes);
}

static kiln_status scan_rows(kl_plan *plan) {
    const kl_cuda_tuning *tuning = &kl_tuned.scan_rows;
    int64_t count = plan->stages[KL_STAGE_MAP].count;
    plan->variant.skeleton = KL_SKELETON_SCAN_ROWS;
    plan->variant.by_rows = plan->length < count;
    plan->variant.segmented |= plan->variant.by_rows;
    plan->variant.threads = tuning->threads;
    int unroll = choose_scan_packs(plan, tuning, 0, WARP);
    int64_t tiles =
        kl_max(kl_divide_up(count / plan->variant.lanes, (int64_t)tuning->threads * unroll), 1);
    struct {
        int64_t count, tiles;
        kl_divisor length;
    } geometry = {count, tiles, kl_divisor_of(plan->variant.by_rows ? plan->length : 1)};
    kl_pack_geometry(plan, &geometry, sizeof geometry);
    plan->scratch_bytes[KL_REGION_TAGGED] = (size_t)tree_words(plan, tiles) * sizeof(uint64_t);
    return kl_packs_launch(plan, tiles, tuning->threads);
}

static kiln_status scan_columns(kl_plan *plan) {
    const kl_cuda_tuning *tuning = &kl_tuned.scan_columns;
    plan->variant.skeleton = KL_SKELETON_SCAN_COLUMNS;
    int unroll = choose_scan_packs(plan, tuning, plan->inner,
                                   LANE_ACCUMULATOR_BYTES / 2 / kl_plan_item_bytes(plan));
    int lanes = plan->variant.lanes;
    int64_t pack_bytes = kl_packs_streamed_bytes(&plan->stages[KL_STAGE_MAP]) * lanes;
    strips cut = cut_strips(plan, tuning, kl_plan_item_bytes(plan),
                            kl_clamp(kl_tuned.scan_strip_bytes / pack_bytes, 1, WARP));

    /* With strips enough to fill the device, a block walks its own from top to bottom. Else each
     * tile has a block, and looks back. */
    int64_t tiles = kl_divide_up(plan->length, cut.down * unroll);
    int64_t words = tree_words(plan, tiles);
    int64_t tagged_bytes = cut.all_packs * lanes * words * (int64_t)sizeof(uint64_t);
    bool looks_back = tiles > 1 && cut.down > 1 && cut.count.value < wanted_blocks(plan, tuning) &&
                      tagged_bytes <= kl_plan_scratch_budget(plan);
    struct {
        strips strips;
        int64_t tiles, tiles_per_block, tree_words;
    } geometry = {cut, tiles, looks_back ? 1 : tiles, words};
    kl_pack_geometry(plan, &geometry, sizeof geometry);
    plan->scratch_bytes[KL_REGION_TAGGED] = looks_back ? (size_t)tagged_bytes : 0;
    return kl_packs_launch(plan, cut.count.value * (looks_back ? tiles : 1), strip_threads(&cut));
}

kiln_status kl_plan_layout_cuda(kl_plan *plan) {
    switch (plan->program->pattern) {
    case KL_ELEMENTWISE:
        return kl_plan_layout_cuda_map(plan);
    case KL_REDUCTION:
        return reduce(plan);
    default:
        return plan->inner > 1 && plan->length > 1 ? scan_columns(plan) : scan_rows(plan);
    }
}
