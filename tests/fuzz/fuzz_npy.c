/* The bytes of a .npy file. */
#include "fuzz.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int file = memfd_create("input", 0);
    require(write(file, data, size) == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    kiln_array *array;
    kiln_status status = kiln_array_load(fuzz_queue(), path, &array);
    close(file);
    if (!fuzz_made(status, array)) {
        require(status == KILN_ERROR_FILE);
        return 0;
    }
    require((size_t)kiln_array_size(array) * kiln_dtype_size(kiln_array_dtype(array)) < size);
    char *text = NULL;
    if (kiln_array_size(array))
        require(kiln_array_format(array, &text) == KILN_OK);
    kiln_text_free(text);
    kiln_array_free(array);
    return 0;
}
