#include "skeleton/sort.h"

/* Where `post` needs only the key and its rank, no index goes with them. */
void kl_sort_choose_index(kl_draft *draft) {
    const kl_stage *post = &draft->stages[KL_STAGE_POST];
    bool needs_index = post->class->i_step || post->class->j_step || post->class->axes;
    for (int k = 0; k < post->operand_count; k++)
        needs_index |= kl_operand_moves(&post->operands[k]) &&
                       !draft->program->params[post->operands[k].param].ranked;
    draft->variant.index_bytes = needs_index ? kl_sort_index_bytes(draft) : 0;
}

/* An output that `post` overwrites whole, and that lies as a buffer would, can hold keys until
 * then. A wider one would overwrite keys that `post` has yet to read from it. Gives 1 + its
 * parameter, or 0. */
static int find_spare_output(const kl_draft *draft, bool posts_from_first) {
    const kl_stage *post = &draft->stages[KL_STAGE_POST];
    for (int k = 0; draft->limit == draft->length && k < post->operand_count; k++) {
        const kl_operand *out = &post->operands[k];
        const kl_param *param = &draft->program->params[out->param];
        if (param->ranked && param->always_stored &&
            (posts_from_first || out->bound->size == draft->accumulator_size) &&
            out->bound->alignment >= draft->accumulator_size && out->rank_stride == 1 &&
            (kl_sort_rows(draft) == 1 ||
             (post->space.ndim == 2 && out->walk.strides[0] == draft->length)))
            return 1 + out->param;
    }
    return 0;
}

kl_sort_buffers kl_sort_reserve(kl_draft *draft, int64_t count, bool posts_from_first) {
    int64_t room =
        kl_divide_up(draft->stages[KL_STAGE_MAP].count, KL_BUFFER_ALIGNMENT) * KL_BUFFER_ALIGNMENT;
    int64_t key_bytes = room * (int64_t)draft->accumulator_size,
            index_bytes = room * draft->variant.index_bytes;
    draft->variant.spare_output =
        (uint8_t)(count == 2 ? find_spare_output(draft, posts_from_first) : 0);
    kl_sort_buffers buffers = {
        key_bytes, .first_indices = key_bytes * (count - (draft->variant.spare_output > 0))};
    buffers.second_indices = buffers.first_indices + index_bytes;
    draft->carried_bytes[KL_CARRIED_PLAIN] = (size_t)(buffers.first_indices + count * index_bytes);
    return buffers;
}
