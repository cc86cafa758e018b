/* Expressions: the names, then the expression. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_fields fields = fuzz_split(data, size);
    kiln_kernel *kernel;
    kiln_status status = kiln_expression(fields.at[0], fields.at[1], NULL, &kernel);
    fuzz_fields_free(&fields);
    size_t count = 0;
    if (fuzz_made(status, kernel))
        require(kiln_kernel_arity(fuzz_queue(), kernel, &count) == KILN_OK && count > 0);
    kiln_kernel_free(kernel);
    return 0;
}
