/* Chooses and sizes the GPU skeleton of a keyed reduction. Each template says what its geometry
 * means. */
#include "skeleton/cuda.h"
#include "skeleton/sort.h"

static int64_t element_count(const kl_draft *draft) {
    return draft->stages[KL_STAGE_MAP].count;
}

static int64_t bin_count(const kl_draft *draft) {
    return draft->stages[KL_STAGE_POST].count;
}

static int64_t shared_room(const kl_draft *draft) {
    return kl_queue_device(draft->request->queue)->max_shared_bytes;
}

/* Sets the packs of cuda/bin_share.cuh, and gives their `head`. */
static int64_t set_share(kl_draft *draft) {
    int64_t head = kl_choose_flat_packs(draft);
    draft->variant.threads = (uint16_t)kl_own_tuning(draft)->threads;
    kl_choose_unroll(draft, kl_own_tuning(draft), UINT8_MAX);
    return kl_min(head, element_count(draft));
}

static int64_t tile_of(const kl_draft *draft) {
    return (int64_t)draft->variant.threads * draft->variant.unroll * draft->variant.lanes;
}

static kiln_status launch_fold(kl_draft *draft, int64_t blocks, int64_t shared_bytes) {
    KL_TRY(kl_set_launch(draft, blocks, draft->variant.threads));
    draft->launch.shared_bytes = (uint32_t)shared_bytes;
    return KILN_OK;
}

static int64_t team_for(int64_t splits) {
    return kl_min(kl_power_of_two_below(splits / 8), KL_WARP);
}

static kiln_status launch_post(kl_draft *draft, int64_t team) {
    return launch_fold(draft,
                       kl_max(kl_divide_up(bin_count(draft) * team, draft->variant.threads), 1), 0);
}

KL_GEOMETRY(atomic_geometry, int64_t pass, count, head, bins, copies;);

static kiln_status lay_out_atomic(kl_draft *draft) {
    const kl_tuning *tuning = kl_tuning_of(draft);
    int64_t count = element_count(draft), bins = bin_count(draft);
    int64_t word_bytes = kl_max((int64_t)draft->accumulator_size, sizeof(uint32_t));
    int64_t cell_bytes = draft->program->counts ? (int64_t)sizeof(uint32_t) : word_bytes;
    int64_t room = kl_min(tuning->bins.copied_bytes, shared_room(draft));
    int64_t copies = kl_min(kl_power_of_two_below(room / kl_max(bins * cell_bytes, 1)), KL_WARP);
    int64_t cells = bins * copies;
    if (cells * cell_bytes > shared_room(draft))
        cells = draft->variant.cached_bins = (uint16_t)tuning->bins.cached;
    atomic_geometry geometry = {draft->pass, count, set_share(draft), bins, copies};
    kl_arguments_begin(draft, &geometry, sizeof geometry);
    draft->pass_count = 2;
    draft->carried_bytes[KL_CARRIED_ZEROED] = (size_t)(bins * word_bytes);
    if (draft->pass)
        return launch_post(draft, 1);
    int64_t wanted = kl_wanted_blocks(draft, &tuning->atomic_bins);
    if (cells * cell_bytes * tuning->atomic_bins.blocks_per_processor > shared_room(draft))
        wanted = kl_queue_device(draft->request->queue)->processors;
    int64_t blocks = kl_min(wanted, kl_divide_up(count, kl_max(tile_of(draft), bins)));
    return launch_fold(draft, kl_max(blocks, count / INT32_MAX + 1), cells * cell_bytes);
}

static int64_t private_bytes(const kl_draft *draft) {
    return bin_count(draft) * KL_WARP * (int64_t)draft->accumulator_size;
}

KL_GEOMETRY(private_geometry, int64_t pass, count, head, bins, splits, team;);

static kiln_status lay_out_private(kl_draft *draft) {
    const kl_tuning *tuning = kl_tuning_of(draft);
    int64_t count = element_count(draft), bins = bin_count(draft), head = set_share(draft);
    /* Whole waves of blocks, and enough that no thread's chain of additions grows long. */
    int64_t resident =
        kl_clamp(shared_room(draft) / (private_bytes(draft) + tuning->bins.block_bytes), 1,
                 tuning->private_bins.blocks_per_processor);
    int64_t wave = resident * kl_queue_device(draft->request->queue)->processors;
    int64_t splits = kl_divide_up(count, wave * KL_WARP * tuning->bins.chain) * wave;
    splits = kl_clamp(kl_divide_up(count, kl_max(tile_of(draft), bins * KL_WARP)), 1, splits);
    private_geometry geometry = {draft->pass, count, head, bins, splits, team_for(splits)};
    kl_arguments_begin(draft, &geometry, sizeof geometry);
    draft->pass_count = 2;
    draft->carried_bytes[KL_CARRIED_PLAIN] = (size_t)(splits * bins) * draft->accumulator_size;
    return draft->pass ? launch_post(draft, geometry.team)
                       : launch_fold(draft, splits, private_bytes(draft));
}

/* Gives the bytes of shared memory for a slot. Values too wide for it wait in device memory. */
static int64_t set_sorted_tile(kl_draft *draft) {
    const kl_block_tuning *tuning = kl_own_tuning(draft);
    kl_variant *variant = &draft->variant;
    int64_t room = kl_min(kl_tile_room(draft, tuning) / tuning->threads, tuning->bytes_in_flight);
    int64_t slot_bytes = sizeof(uint32_t) + sizeof(uint16_t);
    variant->staged = slot_bytes + (int64_t)draft->accumulator_size <= room;
    slot_bytes += variant->staged ? (int64_t)draft->accumulator_size : 0;
    kl_set_plain_tile(draft, tuning, variant->staged ? room / slot_bytes : 1);
    return slot_bytes;
}

/* Gives the offset of `bytes` more in the buffers. */
static int64_t reserve(kl_draft *draft, int64_t bytes) {
    size_t offset = draft->carried_bytes[KL_CARRIED_PLAIN];
    draft->carried_bytes[KL_CARRIED_PLAIN] +=
        (size_t)kl_divide_up(bytes, KL_BUFFER_ALIGNMENT) * KL_BUFFER_ALIGNMENT;
    return (int64_t)offset;
}

KL_GEOMETRY(sorted_geometry, int64_t pass, count, bins, tiles, pitch, digits, band, bands, splits,
            team, records, starts, values;);

static kiln_status lay_out_sorted(kl_draft *draft) {
    const kl_tuning *tuning = kl_tuning_of(draft);
    int64_t count = element_count(draft), bins = bin_count(draft),
            size = (int64_t)draft->accumulator_size;
    int64_t slot_bytes = set_sorted_tile(draft), tile = tile_of(draft);
    int64_t alignment = kl_max((int64_t)draft->accumulator_alignment, sizeof(uint32_t));
    sorted_geometry cut = {draft->pass, count, bins, kl_max(kl_divide_up(count, tile), 1),
                           .pitch = kl_min(tile, bins)};
    for (cut.digits = 1; bins >> 8 * cut.digits;)
        cut.digits++;
    /* Bands give a warp about a record for each lane, and are more where there are few splits. */
    int64_t warps =
        (int64_t)kl_queue_device(draft->request->queue)->processors * tuning->bins.warps;
    int64_t bands = kl_max(cut.pitch / tuning->bins.band_records, 1);
    cut.splits = kl_clamp(kl_min(warps / bands, count / (2 * bins)), 1, cut.tiles);
    cut.band = kl_divide_up(bins, kl_clamp(warps / cut.splits, bands, kl_max(cut.pitch / 4, 1)));
    cut.bands = kl_divide_up(bins, cut.band);
    cut.team = team_for(cut.splits);
    reserve(draft, cut.splits * bins * size);
    cut.records =
        reserve(draft, cut.tiles * cut.pitch * (1 + kl_divide_up(size, alignment)) * alignment);
    cut.starts = reserve(draft, cut.tiles * (cut.bands + 1) * (int64_t)sizeof(uint16_t));
    cut.values = reserve(draft, draft->variant.staged ? 0 : cut.tiles * tile * size);
    kl_arguments_begin(draft, &cut, sizeof cut);
    draft->pass_count = 3;
    if (draft->pass == 0)
        return launch_fold(draft, cut.tiles, tile * slot_bytes);
    if (draft->pass == 1)
        return launch_fold(
            draft, kl_divide_up(cut.bands * cut.splits * KL_WARP, draft->variant.threads), 0);
    return launch_post(draft, cut.team);
}

static const kl_skeleton atomic_bins = {"kernels/cuda/bins_atomic.cu", atomic_geometry_fields,
                                        lay_out_atomic, .tuning = offsetof(kl_tuning, atomic_bins)},
                         private_bins = {"kernels/cuda/bins_private.cu", private_geometry_fields,
                                         lay_out_private,
                                         .tuning = offsetof(kl_tuning, private_bins)},
                         sorted_bins = {"kernels/cuda/bins_sorted.cu", sorted_geometry_fields,
                                        lay_out_sorted, .tuning = offsetof(kl_tuning, sorted_bins)};

const kl_skeleton *kl_choose_cuda_bins(const kl_draft *draft) {
    if (draft->program->adds && kl_variant_is_whole(&draft->variant) &&
        draft->variant.accumulator != KILN_BOOL)
        return &atomic_bins;
    bool are_few =
        private_bytes(draft) <= kl_min(kl_tuning_of(draft)->bins.private_bytes, shared_room(draft));
    return are_few ? &private_bins : &sorted_bins;
}
