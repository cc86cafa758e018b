/* Chooses and sizes the GPU skeleton of an elementwise call. */
#include "skeleton/cuda.h"

/* Whether any narrow input now loads whole words, which reach a little outside its pack. */
static bool shift_narrow_inputs(kl_stage *stage, int lanes) {
    bool any = false;
    for (int k = 0; k < stage->operand_count; k++) {
        kl_operand_class *class = stage->operands[k].class;
        size_t size = stage->operands[k].bound->size;
        if (class->use == KL_USE_REGISTER && !stage->operands[k].written &&
            class->step == KL_STEP_DENSE && class->transfer == KL_TRANSFER_EACH &&
            size < KL_WORD_BYTES && size * lanes >= (size_t)2 * KL_WORD_BYTES) {
            class->transfer = KL_TRANSFER_SHIFTED;
            any = true;
        }
    }
    return any;
}

static int count_sites_by_coordinates(const kl_site *site) {
    int count = 0;
    for (; site; site = site->next)
        count += kl_site_has(site, KL_TERM_COORD);
    return count;
}

/* The loads of a word or more that each lane of a pack makes for itself. Each touches all the cache
 * lines of its warp's packs, so with several the L1 cache holds the kernel back. */
static int count_lone_loads(const kl_draft *draft, const kl_stage *stage) {
    int count = 0;
    for (int k = 0; k < stage->operand_count; k++) {
        const kl_operand *operand = &stage->operands[k];
        const kl_operand_class *class = operand->class;
        if (operand->bound->size < KL_WORD_BYTES)
            continue;
        count += class->use == KL_USE_REGISTER && class->transfer == KL_TRANSFER_EACH &&
                 class->step != KL_STEP_ZERO;
        const kl_param *param = &draft->program->params[operand->param];
        if (class->use == KL_USE_INDEXED)
            count += count_sites_by_coordinates(param->subscripts.sites);
        if (class->neighbours & KL_NEIGHBOURS_ACROSS_ROWS &&
            !(class->neighbours & KL_NEIGHBOURS_PACKED))
            count += param->neighbour_count;
    }
    return count;
}

/* Whether the code works out where to load from, and part of that work is likely to be the same
 * for several rows. */
static bool gathers_by_coordinates(const kl_stage *stage) {
    bool gathers = false, counts = stage->class->axes;
    for (int k = 0; k < stage->operand_count; k++) {
        gathers |= stage->operands[k].class->use == KL_USE_INDEXED;
        counts |= stage->operands[k].class->use == KL_USE_OFFSET;
    }
    return gathers && counts && !kl_stage_has_neighbours(stage);
}

static bool counts_along_rows(const kl_stage *stage) {
    for (int k = 0; k < stage->operand_count; k++)
        if (stage->operands[k].class->use == KL_USE_OFFSET &&
            stage->operands[k].class->step == KL_STEP_UNIT)
            return true;
    return false;
}

static bool only_writes(const kl_draft *draft, const kl_stage *stage) {
    for (int k = 0; k < stage->operand_count; k++) {
        const kl_operand *operand = &stage->operands[k];
        if (kl_packs_streams(stage, operand) ? !draft->program->params[operand->param].always_stored
                                             : operand->class->use > KL_USE_REGISTER)
            return false;
    }
    return true;
}

/* Sets the variant's lanes and unroll. Says whether it takes much work to find the elements. */
static bool choose_packs(kl_draft *draft, const kl_block_tuning *tuning) {
    kl_stage *stage = &draft->stages[KL_STAGE_MAP];
    kl_variant *variant = &draft->variant;
    int lanes = variant->ranged ? 1 : kl_packs_most_lanes(draft, stage), most_lanes = lanes;
    /* A very short row that is counted along, as a stack of pairs is, is a pack to itself. */
    int64_t row = stage->space.lengths[stage->space.ndim - 1];
    if (counts_along_rows(stage) && stage->space.ndim > 1 && row < lanes && lanes % row == 0)
        lanes = (int)row;
    kl_packs_choose(stage, lanes, kl_packs_head(stage, lanes));
    if (count_lone_loads(draft, stage) > kl_tuning_of(draft)->most_lone_loads)
        lanes = stage->space.ndim > 1 ? 1 : (lanes + 1) / 2;
    int least_unroll = most_lanes / lanes;
    bool is_narrowed = least_unroll > 1;
    if (!kl_packs_choose(stage, lanes, kl_packs_head(stage, lanes)))
        kl_packs_choose(stage, lanes = 1, 0);
    /* Blocks cannot start fast enough to keep memory busy if each only writes one pack a thread. */
    if (only_writes(draft, stage) ||
        (variant->checked && lanes >= kl_tuning_of(draft)->checked_lanes))
        least_unroll = (int)kl_max(least_unroll, 2);
    variant->lanes = (uint8_t)lanes;
    variant->unroll =
        (uint8_t)kl_clamp(least_unroll, kl_packs_unroll(draft, lanes, tuning), tuning->most_unroll);
    return is_narrowed || kl_reads_other_rows(stage) || gathers_by_coordinates(stage);
}

/* The packs start at `head`, where memory is aligned; the few positions around them are edges. */
KL_GEOMETRY(map_geometry, int64_t count, head, packs;);

static kiln_status lay_out_packs(kl_draft *draft) {
    kl_stage *stage = &draft->stages[KL_STAGE_MAP];
    kl_variant *variant = &draft->variant;
    const kl_block_tuning *tuning = kl_own_tuning(draft);
    int64_t margin = shift_narrow_inputs(stage, variant->lanes) ? variant->lanes : 0;
    int64_t head = kl_min(kl_packs_head(stage, variant->lanes) + margin, stage->count);
    int64_t packs = kl_max(stage->count - head - margin, 0) / variant->lanes;
    variant->threads = tuning->threads;
    kl_arguments_begin(draft, &(map_geometry){stage->count, head, packs}, sizeof(map_geometry));
    int64_t blocks = kl_divide_up(packs, (int64_t)tuning->threads * variant->unroll);
    if (variant->skeleton->has_workers)
        blocks = kl_min(blocks, kl_wanted_blocks(draft, tuning));
    return kl_set_launch(draft, kl_max(blocks, 1), tuning->threads);
}

static kiln_status lay_out_bands(kl_draft *draft) {
    const kl_block_tuning *tuning = kl_own_tuning(draft);
    kl_bands cut = kl_cut_bands(draft);
    draft->variant.threads = tuning->threads;
    /* A low occupancy lets the compiler issue a band's wide loads together. */
    draft->variant.occupancy = draft->variant.lanes > 1 ? tuning->blocks_per_processor : 0;
    kl_arguments_begin(draft, &cut, sizeof cut);
    return kl_set_launch(draft, kl_divide_up(cut.bands, tuning->threads), tuning->threads);
}

static const kl_skeleton map = {"kernels/cuda/map.cu", map_geometry_fields, lay_out_packs,
                                .tuning = offsetof(kl_tuning, map)};
static const kl_skeleton map_bands = {"kernels/cuda/map_bands.cu", kl_bands_fields, lay_out_bands,
                                      .tuning = offsetof(kl_tuning, map_bands)};
static const kl_skeleton map_workers = {"kernels/cuda/map_workers.cu", map_geometry_fields,
                                        lay_out_packs, offsetof(kl_tuning, map_workers),
                                        .has_workers = true};

const kl_skeleton *kl_choose_cuda_map(kl_draft *draft) {
    const kl_tuning *tuning = kl_tuning_of(draft);
    if (kl_program_has_workers(draft->program)) {
        choose_packs(draft, &tuning->map_workers);
        return &map_workers;
    }
    const kl_skeleton *tiles = kl_choose_cuda_tiles(draft);
    if (tiles)
        return tiles;
    bool wants_bands = choose_packs(draft, &tuning->map);
    return wants_bands && kl_choose_bands(draft, &tuning->map_bands) ? &map_bands : &map;
}
