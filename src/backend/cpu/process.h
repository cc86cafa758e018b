/* Another program, found and run with no shell and no trace in the application. */
#ifndef KL_BACKEND_CPU_PROCESS_H
#define KL_BACKEND_CPU_PROCESS_H

#include "base/arena.h"

/* The application reaped the child, or ignores SIGCHLD, so its wait status is lost. */
enum { KL_STATUS_LOST = -1 };

/* A name with a slash is a path; another is sought on PATH. NULL where there is none. */
const char *kl_process_find(kl_arena *arena, const char *name);

/* Runs words[0] to its end, in the C locale, with `folder` for its temporary files and all that it
 * prints in the new file `log`. */
kiln_status kl_process_run(kl_arena *arena, const char *const *words, const char *folder,
                           const char *log, int *wait_status);

#endif
