/* Stands between the static library and malloc, through the linker's --wrap. One thread at a time
 * may allocate. */
#ifndef TESTS_LEDGER_H
#define TESTS_LEDGER_H

#include "support.h"

size_t ledger_allocations(void);
/* The blocks that have not been freed, since the program began. */
size_t ledger_live_blocks(void);

/* Tells the story, which frees all that it makes, once for each of its allocations, and fails that
 * one. A first telling, with no failure, may fill the disk cache and make what the library keeps.
 */
void fail_each_allocation(kiln_status (*story)(void));

#endif
