/* Shared objects, loaded from bytes in memory. */
#ifndef KL_BACKEND_CPU_MODULE_H
#define KL_BACKEND_CPU_MODULE_H

#include "backend/backend.h"

typedef struct kl_cpu_module {
    void *library;
    kl_cpu_entry *entry;
    size_t symbol_count;
    void *symbols[];
} kl_cpu_module;

kiln_status kl_cpu_load(kl_backend *backend, const kl_binary *binary, kl_module **module);
void kl_cpu_unload(kl_module *module);

#endif
