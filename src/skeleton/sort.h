/* What the sorts of both back ends share. A whole sort is a radix sort, with a byte of the key for
 * a digit, that starts from the last digit. Keys go back and forth between two buffers. */
#ifndef KL_SKELETON_SORT_H
#define KL_SKELETON_SORT_H

#include "skeleton/arguments.h"

enum { KL_RADIX = 256, KL_BUFFER_ALIGNMENT = 256 };

/* Offsets in the carried memory; kernels/sort_keys.cuh has the rest. */
typedef struct kl_sort_buffers {
    int64_t second_keys, first_indices, second_indices;
} kl_sort_buffers;

static inline int64_t kl_sort_rows(const kl_draft *draft) {
    return draft->length ? draft->stages[KL_STAGE_MAP].count / draft->length : 0;
}

/* Whether the limit is so small that it pays to list the best so far, and not to sort all. */
static inline bool kl_sort_keeps_few(const kl_draft *draft) {
    return draft->limit > 0 && draft->limit <= draft->length / kl_tuning_of(draft)->few_places;
}

/* sizeof(kiln::Candidate). */
static inline int64_t kl_candidate_bytes(const kl_draft *draft) {
    return draft->length > UINT32_MAX || draft->accumulator_size > sizeof(uint32_t) ? 16 : 8;
}

static inline uint8_t kl_sort_index_bytes(const kl_draft *draft) {
    return draft->length <= UINT32_MAX ? sizeof(uint32_t) : sizeof(uint64_t);
}

/* Sets `index_bytes`. */
void kl_sort_choose_index(kl_draft *draft);

/* Reserves `count` buffers, up to two, of keys and of indices. `posts_from_first` promises that
 * the second is done with before any `post` runs. */
kl_sort_buffers kl_sort_reserve(kl_draft *draft, int64_t count, bool posts_from_first);

#endif
