/* The string language. The first field's first letter picks the kind of kernel: k for raw, r for a
 * reduction, s for a scan, w for a select, o for a sort, and any other for elementwise. */
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

static kiln_status make(char *const *field, kiln_kernel **kernel) {
    kiln_kernel_options options = {.size = sizeof options, .preamble = field[1]};
    char kind = field[0] ? field[0][0] : 'e';
    if (kind == 'k') {
        options.constants = field[4];
        return kiln_raw(field[2], field[3], &options, kernel);
    }
    if (kind != 'r' && kind != 's' && kind != 'w' && kind != 'o') {
        options.loop_prep = field[4];
        options.after_loop = field[5];
        options.name = field[6];
        return kiln_elementwise(field[2], field[3], &options, kernel);
    }
    options.outputs = field[7];
    options.post = field[8];
    options.where = field[12];
    options.key = field[13];
    if (kind == 'w')
        return kiln_select(field[2], field[3], &options, kernel);
    if (kind == 'o') {
        options.flags = field[10] ? KILN_SORT_DESCENDING : 0;
        return kiln_sort(field[2], field[3], field[4], &options, kernel);
    }
    *(kind == 'r' ? &options.each : &options.segment) = field[9];
    options.flags = field[10] ? KILN_SCAN_EXCLUSIVE : 0;
    return (kind == 'r' ? kiln_reduction : kiln_scan)(field[2], field[3], field[4], field[5],
                                                      field[6], &options, kernel);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* Headers are read from disk, so made-up paths are kept from leaving the working folder. */
    if (memmem(data, size, "include", strlen("include")) && memchr(data, '/', size))
        return 0;
    fuzz_fields fields = fuzz_split(data, size);
    kiln_kernel *kernel;
    kiln_status status = make(fields.at, &kernel);
    const char *bins = fields.at[14];
    if (fuzz_made(status, kernel))
        fuzz_generate(kernel, bins ? KILN_WITH(KILN_BINS(strtoll(bins, NULL, 10))) : NULL,
                      fields.at[11]);
    kiln_dtype dtype;
    if (kiln_dtype_parse(fields.at[3], &dtype) == KILN_OK)
        require(kiln_dtype_size(dtype) > 0);
    fuzz_fields_free(&fields);
    kiln_kernel_free(kernel);
    return 0;
}
