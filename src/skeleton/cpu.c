/* Chooses the CPU skeleton of a call and cuts its work into tasks. Only an elementwise call's cut
 * depends on the number of threads, so results never do. */
#include "skeleton/arguments.h"

enum { CACHE_LINE = 64 };

KL_GEOMETRY(map_geometry, int64_t count, chunk;);

static kiln_status lay_out_map(kl_draft *draft) {
    bool workers = draft->variant.skeleton->has_workers;
    int64_t count = draft->stages[KL_STAGE_MAP].count;
    int64_t threads = kl_queue_device(draft->request->queue)->processors;
    int64_t tasks = workers ? kl_tuning_of(draft)->cpu.most_workers
                            : threads * kl_tuning_of(draft)->cpu.tasks_per_thread;
    int64_t chunk = kl_max(kl_divide_up(count, tasks), kl_tuning_of(draft)->cpu.least_task);
    map_geometry geometry = {.count = count,
                             .chunk = kl_max(kl_divide_up(chunk, CACHE_LINE), 1) * CACHE_LINE};
    kl_arguments_begin(draft, &geometry, sizeof geometry);
    draft->launch = (kl_launch){.phases = 1, .tasks = {kl_divide_up(count, geometry.chunk)}};
    return KILN_OK;
}

/* Limits `splits` to the scratch budget, and reserves the partial results. */
static int64_t reserve_splits(kl_draft *draft, int64_t splits) {
    int64_t split_bytes = draft->stages[KL_STAGE_POST].count * (int64_t)draft->accumulator_size;
    splits = kl_clamp(kl_draft_scratch_budget(draft) / kl_max(split_bytes, 1), 1, splits);
    draft->scratch_bytes[KL_REGION_PARTIALS] = splits > 1 ? (size_t)(splits * split_bytes) : 0;
    return splits;
}

/* A line is a row, or a strip of columns; cpu/lines.cuh has the rest. */
KL_GEOMETRY(lines, int64_t count, per_task, length, splits, width, strip, strips;);

static kiln_status launch_lines(kl_draft *draft, lines *cut) {
    cut->per_task =
        kl_max(kl_tuning_of(draft)->cpu.least_task / kl_max(cut->length * cut->strip, 1), 1);
    int64_t tasks = kl_divide_up(cut->count, cut->per_task);
    kl_arguments_begin(draft, cut, sizeof *cut);
    draft->launch = (kl_launch){.phases = 1, .tasks = {tasks * cut->splits}};
    if (cut->splits > 1)
        draft->launch.tasks[draft->launch.phases++] = tasks;
    return KILN_OK;
}

static kiln_status lay_out_reduce_rows(kl_draft *draft) {
    lines cut = {.count = draft->stages[KL_STAGE_POST].count, .length = draft->length, .strip = 1};
    cut.splits = reserve_splits(draft, kl_divide_up(draft->length, kl_tuning_of(draft)->cpu.chunk));
    return launch_lines(draft, &cut);
}

static kiln_status lay_out_cached_rows(kl_draft *draft) {
    return launch_lines(draft, &(lines){.count = draft->stages[KL_STAGE_POST].count,
                                        .length = draft->length,
                                        .splits = 1,
                                        .strip = 1});
}

static kiln_status lay_out_columns(kl_draft *draft) {
    bool reduces = kl_program_drops_axes(draft->program);
    int64_t strip_bytes = reduces ? kl_tuning_of(draft)->cpu.reduce_strip_bytes
                                  : kl_tuning_of(draft)->cpu.scan_strip_bytes;
    int64_t strip = kl_max(strip_bytes / (int64_t)draft->accumulator_size, 1);
    draft->variant.width = (uint16_t)strip;
    draft->variant.columns = true;
    lines cut = {.length = draft->length, .width = draft->inner, .splits = 1};
    cut.strip = kl_min(strip, draft->inner);
    cut.strips = kl_divide_up(draft->inner, cut.strip);
    cut.count = draft->outer * cut.strips;
    if (reduces) {
        int64_t wanted = kl_divide_up(kl_tuning_of(draft)->cpu.least_tasks, kl_max(cut.count, 1));
        cut.splits = reserve_splits(
            draft, kl_min(wanted, draft->length * cut.strip / kl_tuning_of(draft)->cpu.chunk));
    }
    return launch_lines(draft, &cut);
}

/* cpu/bins.cu says what these mean. */
KL_GEOMETRY(bin_geometry, int64_t count, bins, splits, split_bytes, per_task;);

static kiln_status lay_out_bins(kl_draft *draft) {
    const kl_tuning *tuning = kl_tuning_of(draft);
    int64_t count = draft->stages[KL_STAGE_MAP].count, bins = draft->stages[KL_STAGE_POST].count;
    int64_t size = (int64_t)draft->accumulator_size;
    int64_t alignment = kl_max((int64_t)draft->accumulator_alignment, CACHE_LINE);
    /* No less than sizeof(kiln::Bin). */
    int64_t bin_bytes = kl_variant_is_whole(&draft->variant) ? size : 4 * kl_max(size, 2);
    bin_geometry geometry = {count, bins,
                             .split_bytes =
                                 kl_divide_up(kl_max(bins * bin_bytes, 1), alignment) * alignment};
    /* A split must have enough elements to pay for its bins. */
    geometry.splits = kl_clamp(count / kl_max(tuning->cpu.chunk, geometry.split_bytes), 1,
                               tuning->cpu.least_tasks);
    geometry.per_task = kl_max(tuning->cpu.least_task / geometry.splits, 1);
    draft->carried_bytes[KL_CARRIED_PLAIN] = (size_t)(geometry.splits * geometry.split_bytes);
    kl_arguments_begin(draft, &geometry, sizeof geometry);
    draft->launch = (kl_launch){
        .phases = 2, .tasks = {geometry.splits, kl_max(kl_divide_up(bins, geometry.per_task), 1)}};
    return KILN_OK;
}

KL_GEOMETRY(scan_geometry, int64_t count, length, chunk, carried_chunks;);

static kiln_status lay_out_scan_rows(kl_draft *draft) {
    int64_t count = draft->stages[KL_STAGE_MAP].count;
    draft->variant.by_rows = draft->length < count;
    draft->variant.segmented |= draft->variant.by_rows;
    /* Chunks of whole rows need nothing from those before them. */
    int64_t chunk = kl_tuning_of(draft)->cpu.chunk;
    bool whole_rows = draft->length <= chunk;
    chunk -= whole_rows ? chunk % kl_max(draft->length, 1) : 0;
    int64_t chunks = kl_divide_up(count, chunk);
    scan_geometry geometry = {.count = count,
                              .length = kl_max(draft->length, 1),
                              .chunk = chunk,
                              .carried_chunks = whole_rows ? 0 : kl_max(chunks - 1, 0)};
    kl_arguments_begin(draft, &geometry, sizeof geometry);
    draft->scratch_bytes[KL_REGION_PARTIALS] =
        (size_t)(geometry.carried_chunks * kl_draft_item_bytes(draft));
    draft->launch = (kl_launch){.phases = 1, .tasks = {chunks}};
    if (geometry.carried_chunks)
        draft->launch = (kl_launch){.phases = 3, .tasks = {geometry.carried_chunks, 1, chunks}};
    return KILN_OK;
}

static const kl_skeleton
    map = {"kernels/cpu/map.cu", map_geometry_fields, .lay_out = lay_out_map},
    map_workers = {"kernels/cpu/map.cu", map_geometry_fields, lay_out_map, .has_workers = true},
    reduce_rows = {"kernels/cpu/reduce_rows.cu", lines_fields, .lay_out = lay_out_reduce_rows},
    cached_rows = {"kernels/cpu/cached_rows.cu", lines_fields, lay_out_cached_rows,
                   .fuses_passes = true},
    reduce_columns = {"kernels/cpu/reduce_columns.cu", lines_fields, .lay_out = lay_out_columns},
    keyed = {"kernels/cpu/bins.cu", bin_geometry_fields, .lay_out = lay_out_bins},
    scan_rows = {"kernels/cpu/scan_rows.cu", scan_geometry_fields, .lay_out = lay_out_scan_rows},
    scan_columns = {"kernels/cpu/scan_columns.cu", lines_fields, .lay_out = lay_out_columns};

const kl_skeleton *kl_choose_cpu_skeleton(kl_draft *draft) {
    const kl_program *program = draft->program;
    draft->variant.lanes = 1;
    for (int id = 0; id < KL_STAGE_COMBINE; id++)
        draft->variant.spaces[id].narrow = false;
    if (kl_program_ranks(program))
        return kl_choose_cpu_ranks(draft);
    if (kl_program_has_bins(program))
        return &keyed;
    if (!kl_program_has_accumulator(program) || kl_draft_is_each_pass(draft))
        return kl_program_has_workers(program) ? &map_workers : &map;
    /* A few long rows would leave threads idle, so their passes are split and run in turn. */
    if (draft->variant.keeps_rows && kl_draft_may_fuse_passes(draft) &&
        (draft->length <= kl_tuning_of(draft)->cpu.chunk ||
         draft->stages[KL_STAGE_POST].count >= kl_tuning_of(draft)->cpu.least_tasks))
        return &cached_rows;
    bool by_columns = kl_draft_has_columns(draft);
    if (kl_program_drops_axes(program))
        return by_columns ? &reduce_columns : &reduce_rows;
    return by_columns ? &scan_columns : &scan_rows;
}
