/* Expressions: the names, the expression, and a choice of arguments. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_fields fields = fuzz_split(data, size);
    kiln_kernel *kernel;
    kiln_status status = kiln_expression(fields.at[0], fields.at[1], NULL, &kernel);
    if (fuzz_made(status, kernel))
        fuzz_generate(kernel, NULL, fields.at[2]);
    fuzz_fields_free(&fields);
    kiln_kernel_free(kernel);
    return 0;
}
