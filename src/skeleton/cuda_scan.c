/* Chooses and sizes the GPU skeleton of a scan. */
#include "skeleton/cuda.h"

enum {
    TREE_RADIX = 32, /* of look_back.cuh */
    GROUP_BYTES = 16,
    MOST_WIDTH = 64, /* of scan_tiles.cu */
    MOST_COLUMN_ITEM_BYTES = 32,
    LONG_PERIOD = 1 << 20
};

int64_t kl_tree_nodes(int64_t tiles) {
    int64_t nodes = 0;
    for (int64_t level = tiles; level > 1; level = kl_divide_up(level, TREE_RADIX))
        nodes += level;
    return nodes;
}

static int64_t blocks_ahead(const kl_draft *draft, int64_t tile_positions) {
    int64_t tile_bytes = tile_positions * kl_packs_streamed_bytes(&draft->stages[KL_STAGE_MAP]);
    return kl_divide_up((int64_t)kl_queue_device(draft->request->queue)->processors *
                            kl_tuning_of(draft)->prefetch_bytes,
                        tile_bytes);
}

/* Each block sweeps down a strip. */
static kl_strips choose_sweep(kl_draft *draft, int64_t processors) {
    const kl_block_tuning *tuning = &kl_tuning_of(draft)->scan_columns;
    int64_t item_bytes = kl_draft_item_bytes(draft);
    int64_t register_bytes = kl_max(item_bytes, sizeof(uint32_t));
    int lanes = kl_choose_lanes(draft, GROUP_BYTES / register_bytes, draft->inner, true);
    kl_choose_unroll(draft, tuning,
                     kl_min(kl_tuning_of(draft)->sweep_register_bytes / register_bytes / lanes,
                            kl_most_column_unroll(draft)));
    int64_t pack_bytes = kl_packs_streamed_bytes(&draft->stages[KL_STAGE_MAP]) * lanes;
    return kl_cut_strips(draft, kl_choose_column_threads(draft, tuning, item_bytes),
                         kl_clamp(kl_tuning_of(draft)->sweep_strip_bytes / pack_bytes, 1, KL_WARP),
                         processors);
}

static kiln_status lay_out_sweep(kl_draft *draft) {
    kl_strips strips = choose_sweep(draft, kl_queue_device(draft->request->queue)->processors);
    kl_arguments_begin(draft, &strips, sizeof strips);
    return kl_set_launch(draft, strips.count.value, kl_strip_threads(&strips));
}

/* cuda/scan_tiles.cu says what these mean. */
KL_GEOMETRY(tiling, int64_t rows, inner, tile_rows, stretch, tiles, tree_words, step, tiles_ahead,
            pitch, pause;
            kl_divisor width, strips, length, period;);

static int64_t slot_bytes(const kl_draft *draft) {
    return (int64_t)draft->accumulator_size + !!draft->program->parts[KL_PART_SEGMENT].text;
}

/* The compiler cannot see that shared memory limits the blocks, and would spill to fit more. Flags,
 * wide totals and strides need the registers of one block fewer. */
static int most_occupancy(const kl_draft *draft) {
    bool has_flags = draft->program->parts[KL_PART_SEGMENT].text ||
                     (draft->variant.columns && draft->variant.by_rows);
    bool is_wide = kl_draft_item_bytes(draft) > (int64_t)sizeof(uint64_t);
    bool has_strides = draft->stages[KL_STAGE_MAP].space.ndim > 1;
    return kl_own_tuning(draft)->blocks_per_processor - (has_flags || is_wide || has_strides);
}

/* The most rows, up to `most`, that keep a warp's stretches in different banks. */
static int64_t spread_stretch(int64_t most, int64_t inner) {
    return kl_max(inner > 1 ? kl_power_of_two_below(most + 1) - 1 : (most - 1) | 1, 1);
}

/* A small scan has small tiles, so that it uses the whole device; but the smallest has one, and
 * never looks back. */
static int64_t choose_stretch(const kl_draft *draft, const tiling *cut, int64_t stretch) {
    int64_t threads = draft->variant.threads, down = threads / cut->width.value;
    int64_t least = kl_tuning_of(draft)->least_stretch,
            wanted_threads = kl_wanted_blocks(draft, kl_own_tuning(draft)) * threads;
    if (cut->inner == 1 && cut->rows <= threads * kl_min(2 * least + 1, stretch))
        return kl_divide_up(cut->rows, threads) | 1;
    while (stretch > least && stretch / 2 * down >= draft->variant.lanes &&
           cut->rows * cut->inner < wanted_threads * (stretch / 2))
        stretch = stretch / 2 | 1;
    return stretch;
}

static void cut_tiles(kl_draft *draft, tiling *cut, int64_t stretch) {
    int64_t width = cut->width.value;
    int64_t rows = draft->variant.threads / width * stretch;
    /* Tiles of whole rows begin at a whole pack, and where it costs little, at a whole line. */
    int64_t granule = cut->strips.value > 1 ? 1
                      : rows >= kl_tuning_of(draft)->lined_tile_rows
                          ? kl_tuning_of(draft)->line_rows
                          : draft->variant.lanes;
    cut->stretch = stretch;
    cut->tile_rows = rows / granule * granule;
    cut->tiles = kl_max(kl_divide_up(cut->rows, cut->tile_rows), 1);
}

static void reserve_trees(kl_draft *draft, tiling *cut) {
    int64_t item_bytes = kl_draft_item_bytes(draft), word_bytes = sizeof(uint64_t);
    int64_t group = cut->inner > 1 ? kl_max(GROUP_BYTES / item_bytes, 1) : 1;
    int64_t trees = cut->strips.value * kl_divide_up(cut->width.value, group);
    int64_t nodes = kl_tree_nodes(cut->tiles);
    /* A word holds 4 bytes of a total, and words come in pairs. */
    cut->pitch = 2 * kl_divide_up(group * item_bytes, 2 * sizeof(uint32_t));
    /* Tiles wait for each other less where their nodes share no cache line. */
    while (cut->inner == 1 && cut->pitch * word_bytes < kl_tuning_of(draft)->node_bytes &&
           2 * cut->pitch * nodes * word_bytes <= kl_draft_scratch_budget(draft))
        cut->pitch *= 2;
    cut->pause = kl_tuning_of(draft)->pause_nanoseconds;
    cut->tree_words = nodes * cut->pitch;
    draft->scratch_bytes[KL_REGION_TAGGED] = (size_t)(trees * cut->tree_words * word_bytes);
}

static kiln_status lay_out_tiles_of(kl_draft *draft, int64_t inner, int64_t width) {
    const kl_device *device = kl_queue_device(draft->request->queue);
    kl_variant *variant = &draft->variant;
    variant->chained = kl_divide_up(inner, width) >= kl_tuning_of(draft)->least_chained_strips;
    const kl_block_tuning *tuning =
        variant->chained ? &kl_tuning_of(draft)->scan_chained_tiles : kl_own_tuning(draft);
    int64_t rows = draft->stages[KL_STAGE_MAP].count / inner;
    variant->columns = inner > 1;
    variant->by_rows = draft->length < rows;
    variant->segmented |= variant->by_rows;
    int64_t tile_bytes = kl_min(kl_tuning_of(draft)->scan_tile_bytes, device->max_shared_bytes / 2);
    int64_t slots = tile_bytes / slot_bytes(draft);
    variant->occupancy =
        (uint8_t)kl_min(kl_min(device->max_shared_bytes / tile_bytes, most_occupancy(draft)),
                        tuning->blocks_per_processor);
    variant->threads =
        (uint16_t)kl_clamp(kl_power_of_two_below(slots / kl_tuning_of(draft)->least_thread_slots),
                           KL_WARP, tuning->threads);
    int64_t most_stretch = spread_stretch(slots / variant->threads, inner);
    int lanes =
        kl_choose_lanes(draft, width < inner ? width : most_stretch * (variant->threads / width),
                        width < inner ? inner : 0, true);
    kl_choose_unroll(draft, tuning, most_stretch);
    /* A `post` that reads more than `map` does has registers for fewer packs. */
    int64_t post_bytes = kl_packs_streamed_bytes(&draft->stages[KL_STAGE_POST]) * lanes;
    variant->post_unroll = (uint8_t)kl_min(
        kl_power_of_two_below(tuning->bytes_in_flight / post_bytes), variant->unroll);
    if (post_bytes > tuning->bytes_in_flight)
        variant->occupancy =
            (uint16_t)kl_max(variant->occupancy * tuning->bytes_in_flight / post_bytes, 1);

    tiling cut = {.rows = rows,
                  .inner = inner,
                  .step = variant->threads * lanes * inner / width,
                  .width = kl_divisor_of(width),
                  .strips = kl_divisor_of(kl_divide_up(inner, width)),
                  .length = kl_divisor_of(variant->by_rows ? draft->length : 1),
                  .period =
                      kl_divisor_of(variant->by_rows ? kl_min(draft->length, LONG_PERIOD) : 1)};
    cut_tiles(draft, &cut, choose_stretch(draft, &cut, most_stretch));
    reserve_trees(draft, &cut);
    /* The next tile of a strip may be so far ahead that it would not stay in the cache. */
    int64_t ahead = blocks_ahead(draft, cut.tile_rows * width);
    cut.tiles_ahead = cut.strips.value > 2 * ahead ? 0 : kl_divide_up(ahead, cut.strips.value);
    kl_arguments_begin(draft, &cut, sizeof cut);
    KL_TRY(kl_set_launch(draft, cut.tiles * cut.strips.value, variant->threads));
    draft->launch.shared_bytes = (uint32_t)(cut.tile_rows * width * slot_bytes(draft));
    return KILN_OK;
}

static int64_t widest_tile(const kl_draft *draft) {
    const kl_tuning *tuning = kl_tuning_of(draft);
    int64_t element_bytes = kl_packs_streamed_bytes(&draft->stages[KL_STAGE_MAP]);
    int64_t width =
        kl_power_of_two_below(kl_min(tuning->scan_tile_row_bytes / element_bytes, MOST_WIDTH));
    return draft->inner <= kl_max(tuning->whole_row, width) ? draft->inner : width;
}

/* A narrower tile is taller, so that the trees take less scratch memory. */
static kiln_status lay_out_tiles(kl_draft *draft) {
    if (!kl_draft_has_columns(draft))
        return lay_out_tiles_of(draft, 1, 1);
    for (int64_t width = widest_tile(draft);; width = kl_power_of_two_below(width - 1)) {
        KL_TRY(lay_out_tiles_of(draft, draft->inner, width));
        if (width == 1 ||
            (int64_t)draft->scratch_bytes[KL_REGION_TAGGED] <= kl_draft_scratch_budget(draft))
            return KILN_OK;
    }
}

static const kl_skeleton scan_columns = {"kernels/cuda/scan_columns.cu", kl_strips_fields,
                                         lay_out_sweep,
                                         .tuning = offsetof(kl_tuning, scan_columns)};
static const kl_skeleton scan_tiles = {"kernels/cuda/scan_tiles.cu", tiling_fields, lay_out_tiles,
                                       offsetof(kl_tuning, scan_tiles), .prefetches = true};

const kl_skeleton *kl_choose_cuda_scan(kl_draft *draft) {
    const kl_tuning *tuning = kl_tuning_of(draft);
    if (!kl_draft_has_columns(draft))
        return &scan_tiles;
    /* Tiles may yet add a flag to each item, which takes a whole alignment. */
    if (kl_draft_item_bytes(draft) > MOST_COLUMN_ITEM_BYTES ||
        draft->accumulator_alignment >= MOST_COLUMN_ITEM_BYTES)
        return &scan_columns;
    if (widest_tile(draft) == draft->inner)
        return &scan_tiles;
    kl_strips typical = choose_sweep(draft, tuning->typical_processors);
    /* Strips of single elements straddle sectors, and so must be as wide as a tile. */
    bool suits = typical.count.value >= kl_typical_blocks(draft, &tuning->scan_columns) &&
                 (draft->variant.lanes > 1 || typical.across.value >= widest_tile(draft));
    return suits || draft->length <= tuning->short_sweep ? &scan_columns : &scan_tiles;
}
