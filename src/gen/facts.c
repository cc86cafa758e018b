#include "gen/facts.h"

#include <string.h>

/* These mirror templates/common/facts.cu. */
static const uint64_t marker[] = {0x6361666e6c696b7f, 0x9d3e51c7a4087374};
enum { ALIGNMENT_SHIFT = 32, POINTER_SHIFT = 62, CONST_SHIFT = 63 };

void kl_facts_read(const void *binary, size_t size, kl_facts *facts) {
    facts->count = 0;
    const char *at = size ? memmem(binary, size, marker, sizeof marker) : NULL;
    if (!at)
        return;
    at += sizeof marker;
    uint64_t count, words = (size - (size_t)(at - (const char *)binary)) / sizeof count;
    if (!words)
        return;
    memcpy(&count, at, sizeof count);
    if (count >= words || count > KL_MAX_FACTS)
        return;
    memcpy(facts->values, at + sizeof count, count * sizeof count);
    facts->count = count;
}

kl_type_fact kl_fact_as_type(uint64_t fact) {
    return (kl_type_fact){.dtype = (kiln_dtype)fact,
                          .alignment = fact >> ALIGNMENT_SHIFT & 0x3fffffff,
                          .is_pointer = fact >> POINTER_SHIFT & 1,
                          .is_const = fact >> CONST_SHIFT & 1};
}
