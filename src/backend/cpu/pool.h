/* The threads that CPU queues share. They start on first need and end with the last queue. */
#ifndef KL_BACKEND_CPU_POOL_H
#define KL_BACKEND_CPU_POOL_H

#include "backend/backend.h"

enum { KL_MAX_THREADS = 1024 };

void kl_pool_retain(void);
void kl_pool_release(void);

/* Runs every phase on at most `threads` threads, the caller's among them. While the pool is busy
 * with another call, or if no thread can be started, the caller works alone. */
kiln_status kl_pool_run(kl_cpu_entry *entry, const kl_launch *launch, int threads);

/* Called by a task, this abandons it, and fails its launch with a message of the two texts. */
_Noreturn void kl_pool_fault(const char *what, const char *detail);

#endif
