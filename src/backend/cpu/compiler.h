/* The system's C++ compiler: KILN_CXX, else the first of c++, g++ and clang++ on PATH. */
#ifndef KL_BACKEND_CPU_COMPILER_H
#define KL_BACKEND_CPU_COMPILER_H

#include "backend/backend.h"

kiln_status kl_cpu_find_compiler(kl_arena *arena, const char **path);

kiln_status kl_cpu_identify(kl_backend *backend, kl_text *target, kl_text *compiler);
kiln_status kl_cpu_compile(kl_backend *backend, const kl_source *source, const char *dump_path,
                           unsigned flags, kl_binary *binary);

#endif
