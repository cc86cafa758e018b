/* Whether strided views share bytes. The answer is exact, so that interleaved views such as two
 * columns of one matrix are apart; a search that grows too long answers yes. */
#ifndef KL_PLAN_OVERLAP_H
#define KL_PLAN_OVERLAP_H

#include "base/view.h"

bool kl_views_overlap(const kl_view *a, const kl_view *b);
bool kl_view_overlaps_itself(const kl_view *view);

#endif
