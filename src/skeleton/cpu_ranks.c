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

/* cpu/sort.cu says what these mean. */
KL_GEOMETRY(sort_geometry, int64_t pass, rows, length, limit, per_task, splits, second_keys,
            first_indices, second_indices;);

static kiln_status lay_out_sort(kl_draft *draft) {
    const kl_tuning *tuning = kl_tuning_of(draft);
    int64_t rows = kl_sort_rows(draft),
            threads = kl_queue_device(draft->request->queue)->processors;
    kl_sort_choose_index(draft);
    kl_sort_buffers buffers = kl_sort_reserve(draft, 2);
    int64_t splits =
        kl_clamp(kl_divide_up(2 * threads, kl_max(rows, 1)), 1, draft->length / tuning->cpu.chunk);
    int64_t per_task =
        splits > 1 ? 1 : kl_max(tuning->cpu.least_task / kl_max(draft->length, 1), 1);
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
    int64_t tasks = kl_divide_up(rows, per_task) * splits;
    draft->launch = (kl_launch){.phases = 1, .tasks = {tasks}};
    if (splits == 1)
        return KILN_OK;
    draft->pass_count = 2 + (int)draft->accumulator_size;
    draft->carried_bytes[KL_CARRIED_ZEROED] = (size_t)(tasks * KL_RADIX) * sizeof(int64_t);
    if (draft->pass > 0 && draft->pass < draft->pass_count - 1)
        draft->launch = (kl_launch){.phases = 3, .tasks = {tasks, rows, tasks}};
    return KILN_OK;
}

const kl_skeleton kl_cpu_select = {"kernels/cpu/select.cu", select_geometry_fields,
                                   .lay_out = lay_out_select},
                  kl_cpu_sort = {"kernels/cpu/sort.cu", sort_geometry_fields,
                                 .lay_out = lay_out_sort};
