/* Stands between the static library and malloc, through the linker's --wrap. One thread at a time
 * may allocate. */
#ifndef TESTS_CACHE_LEDGER_H
#define TESTS_CACHE_LEDGER_H

#include <stddef.h>

/* Starts counting. The allocation numbered `failing` is refused; 0 refuses none. */
void ledger_start(size_t failing);
size_t ledger_allocations(void);
/* The blocks that have not been freed, since the program began. */
size_t ledger_live_blocks(void);

#endif
