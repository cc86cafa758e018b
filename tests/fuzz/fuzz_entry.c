/* The bytes of a disk cache entry, as they are and with their checksum put right. */
#include "cache/entry.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

/* An entry has one spelling, so what is accepted is written back as the same bytes. */
static void check(const void *bytes, size_t size) {
    kl_entry entry;
    if (!kl_entry_parse(bytes, size, &entry))
        return;
    kl_text again = {0};
    kl_entry_format(&entry, &again);
    require(again.length == size && !memcmp(again.data, bytes, size));
    kl_text_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check(data, size);
    void *sealed = size ? malloc(size) : NULL;
    if (sealed) {
        kl_entry_seal(memcpy(sealed, data, size), size);
        check(sealed, size);
    }
    free(sealed);
    return 0;
}
