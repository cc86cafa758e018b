/* Cuts the work of a select or a sort into tasks for the CPU. */
#include "skeleton/sort.h"

enum { FLAGS_A_WORD = 64 };

KL_GEOMETRY(select_geometry, int64_t count, chunk, chunks;);

static kiln_status lay_out_select(kl_draft *draft) {
    int64_t count = draft->stages[KL_STAGE_MAP].count, chunk = kl_tuning_of(draft)->cpu.chunk;
    select_geometry geometry = {count, chunk, kl_divide_up(count, chunk)};
    draft->scratch_bytes[KL_REGION_PARTIALS] =
        (size_t)(geometry.chunks + kl_divide_up(count, FLAGS_A_WORD)) * sizeof(uint64_t);
    kl_arguments_begin(draft, &geometry, sizeof geometry);
    int64_t tasks = kl_max(geometry.chunks, 1);
    draft->launch = (kl_launch){.phases = 3, .tasks = {tasks, 1, tasks}};
    return KILN_OK;
}

/* Gives the number of tasks. Each has `per_task` rows, or one of a row's `splits`. */
static int64_t cut_rows(const kl_draft *draft, int64_t least_split, int64_t *splits,
                        int64_t *per_task) {
    const kl_tuning *tuning = kl_tuning_of(draft);
    int64_t rows = kl_sort_rows(draft),
            threads = kl_queue_device(draft->request->queue)->processors;
    *splits = kl_clamp(kl_divide_up(2 * threads, kl_max(rows, 1)), 1,
                       draft->length / kl_max(tuning->cpu.chunk, least_split));
    *per_task = *splits > 1 ? 1 : kl_max(tuning->cpu.least_task / kl_max(draft->length, 1), 1);
    return kl_divide_up(rows, *per_task) * *splits;
}

/* cpu/sort.cu says what these mean. */
KL_GEOMETRY(sort_geometry, int64_t pass, rows, length, limit, per_task, splits, second_keys,
            first_indices, second_indices;);

static kiln_status lay_out_sort(kl_draft *draft) {
    int64_t rows = kl_sort_rows(draft), splits, per_task,
            tasks = cut_rows(draft, 1, &splits, &per_task);
    kl_sort_choose_index(draft);
    /* A split row changes buffers once for each byte of its key; a whole row may skip some. */
    kl_sort_buffers buffers =
        kl_sort_reserve(draft, 2, splits > 1 && draft->accumulator_size % 2 == 0);
    sort_geometry geometry = {draft->pass,
                              rows,
                              draft->length,
                              draft->limit,
                              per_task,
                              splits,
                              buffers.second_keys,
                              buffers.first_indices,
                              buffers.second_indices};
    kl_arguments_begin(draft, &geometry, sizeof geometry);
    draft->launch = (kl_launch){.phases = 1, .tasks = {tasks}};
    if (splits == 1)
        return KILN_OK;
    draft->pass_count = 2 + (int)draft->accumulator_size;
    draft->carried_bytes[KL_CARRIED_ZEROED] = (size_t)(tasks * KL_RADIX) * sizeof(int64_t);
    if (draft->pass > 0 && draft->pass < draft->pass_count - 1)
        draft->launch = (kl_launch){.phases = 3, .tasks = {tasks, rows, tasks}};
    return KILN_OK;
}

/* cpu/sort_first.cu says what these mean. */
KL_GEOMETRY(first_geometry, int64_t rows, length, limit, per_task, splits;);

static kiln_status lay_out_first(kl_draft *draft) {
    first_geometry cut = {kl_sort_rows(draft), draft->length, .limit = draft->limit};
    int64_t tasks = cut_rows(draft, draft->limit * kl_tuning_of(draft)->share_limits, &cut.splits,
                             &cut.per_task);
    draft->variant.index_bytes = kl_sort_index_bytes(draft);
    draft->carried_bytes[KL_CARRIED_PLAIN] =
        (size_t)(tasks * cut.limit * kl_candidate_bytes(draft));
    kl_arguments_begin(draft, &cut, sizeof cut);
    draft->launch = (kl_launch){.phases = cut.splits > 1 ? 2 : 1, .tasks = {tasks, cut.rows}};
    return KILN_OK;
}

static const kl_skeleton selection = {"kernels/cpu/select.cu", select_geometry_fields,
                                      .lay_out = lay_out_select},
                         sort = {"kernels/cpu/sort.cu", sort_geometry_fields,
                                 .lay_out = lay_out_sort},
                         sort_first = {"kernels/cpu/sort_first.cu", first_geometry_fields,
                                       .lay_out = lay_out_first};

const kl_skeleton *kl_choose_cpu_ranks(const kl_draft *draft) {
    if (kl_program_selects(draft->program))
        return &selection;
    return kl_sort_keeps_few(draft) ? &sort_first : &sort;
}
