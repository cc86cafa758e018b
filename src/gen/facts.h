/* Questions that only a compiler can answer, such as what a typedef of the preamble's is.
 *
 * A source that includes common/facts.cu and writes KILN_FACTS(a, b, ...) leaves those numbers in
 * its binary, behind a marker. kiln::type_fact<T>() is the number that describes a type. */
#ifndef KL_GEN_FACTS_H
#define KL_GEN_FACTS_H

#include "base/error.h"

enum { KL_MAX_FACTS = 2 * KILN_MAX_ARGS + 8 };

typedef struct kl_facts {
    size_t count;
    uint64_t values[KL_MAX_FACTS];
} kl_facts;

/* Finds the facts in a cubin or a shared object; none where it has no marker. */
void kl_facts_read(const void *binary, size_t size, kl_facts *facts);

/* For a pointer, all but `is_pointer` describe what it points to. */
typedef struct kl_type_fact {
    kiln_dtype dtype; /* a KILN_STRUCT for any class but the prelude's; 0 for void */
    uint32_t alignment;
    bool is_pointer;
    bool is_const;
} kl_type_fact;

kl_type_fact kl_fact_as_type(uint64_t fact);

#endif
