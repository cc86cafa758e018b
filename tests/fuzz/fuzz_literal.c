/* A dtype's name, a literal, and subscripts to apply to it one after another. */
#include "fuzz.h"

#include <string.h>

/* Printed text that is not cut reads back as an array that prints the same. */
static void check_round_trip(const kiln_array *array) {
    char *text, *again;
    require(kiln_array_format(array, &text) == KILN_OK);
    if (!strstr(text, "...")) {
        kiln_array *read;
        require(kiln_array_parse(fuzz_queue(), kiln_array_dtype(array), text, &read) == KILN_OK);
        require(kiln_array_format(read, &again) == KILN_OK);
        require(!strcmp(text, again));
        kiln_text_free(again);
        kiln_array_free(read);
    }
    kiln_text_free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_fields fields = fuzz_split(data, size);
    kiln_dtype dtype;
    if (kiln_dtype_parse(fields.at[0], &dtype) != KILN_OK)
        dtype = 0;
    kiln_array *array;
    kiln_status status = kiln_array_parse(fuzz_queue(), dtype, fields.at[1], &array);
    for (size_t k = 2; fuzz_made(status, array); k++) {
        check_round_trip(array);
        kiln_array *source = array;
        status = kiln_array_slice(source, k < FUZZ_FIELDS ? fields.at[k] : NULL, &array);
        kiln_array_free(source);
    }
    fuzz_fields_free(&fields);
    return 0;
}
