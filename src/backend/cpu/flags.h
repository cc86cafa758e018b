/* The C++ compiler's flags, in the spelling that GCC and Clang share. */
#ifndef KL_BACKEND_CPU_FLAGS_H
#define KL_BACKEND_CPU_FLAGS_H

#include "lang/unit.h"

/* What every kernel is built with, and what follows the source. Each list ends with NULL. */
extern const char *const kl_cpu_flags[];
extern const char *const kl_cpu_libraries[];

/* Appends at most one flag for each of nvcc's `options`; `flags` has room for them. */
kiln_status kl_cpu_translate(kl_arena *arena, kl_strings options, kl_strings *flags);

#endif
