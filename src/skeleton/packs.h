/* How many neighbouring elements a GPU thread takes at once, and how each operand moves them. */
#ifndef KL_SKELETON_PACKS_H
#define KL_SKELETON_PACKS_H

#include "skeleton/skeleton.h"

/* The most lanes that the stage's element types allow. */
int kl_packs_most_lanes(const kl_draft *draft, const kl_stage *stage);

/* The first position at which the leading dense operand is aligned for packs of `lanes`. */
int64_t kl_packs_head(const kl_stage *stage, int lanes);

/* Chooses each access, for packs that start at `head` and every `lanes` after it. False if single
 * elements would do better: an output is not packed, or nothing is. */
bool kl_packs_choose(kl_stage *stage, int lanes, int64_t head);

/* How many packs of the map stage a thread should have in flight. */
int kl_packs_unroll(const kl_draft *draft, int lanes, const kl_block_tuning *tuning);

/* Whether each position has an element of its own. Any other array comes mostly from a cache. */
bool kl_packs_streams(const kl_stage *stage, const kl_operand *operand);

/* The bytes that one position keeps in registers; at least 1. */
int64_t kl_packs_register_bytes(const kl_stage *stage);

/* The bytes that one position reads from memory that no other position shares; at least 1. */
int64_t kl_packs_streamed_bytes(const kl_stage *stage);

#endif
