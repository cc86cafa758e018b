#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fuzz_require(bool holds, const char *condition) {
    if (holds)
        return;
    fprintf(stderr, "failed: %s\nlast error: %s\n", condition, kiln_error());
    abort();
}

fuzz_fields fuzz_split(const uint8_t *data, size_t size) {
    fuzz_fields fields = {{NULL}};
    for (size_t k = 0, start = 0; k < FUZZ_FIELDS && start < size; k++) {
        const uint8_t *end = memchr(data + start, '`', size - start);
        size_t length = end ? (size_t)(end - data) - start : size - start;
        fields.at[k] = length ? strndup((const char *)data + start, length) : NULL;
        start += length + 1;
    }
    return fields;
}

void fuzz_fields_free(fuzz_fields *fields) {
    for (size_t k = 0; k < FUZZ_FIELDS; k++)
        free(fields->at[k]);
}

kiln_queue *fuzz_queue(void) {
    static kiln_queue *queue;
    kiln_queue_options options = {.size = sizeof options, .flags = KILN_QUEUE_NO_DISK_CACHE};
    if (!queue)
        require(kiln_queue_open("cpu", &options, &queue) == KILN_OK);
    return queue;
}

bool fuzz_made(kiln_status status, const void *handle) {
    require(status == KILN_OK ? handle != NULL : !handle && *kiln_error());
    return status == KILN_OK;
}
