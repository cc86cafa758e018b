/* What the fuzz targets share. A broken promise aborts, which libFuzzer reports as a crash. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "kiln.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define require(condition) fuzz_require(condition, #condition)
void fuzz_require(bool holds, const char *condition);

enum { FUZZ_FIELDS = 15 };

/* An input cut at each backtick, which no string of kiln's uses. Missing fields are NULL. */
typedef struct fuzz_fields {
    char *at[FUZZ_FIELDS];
} fuzz_fields;

/* Each field has its own allocation, so that reading past one is caught. */
fuzz_fields fuzz_split(const uint8_t *data, size_t size);
void fuzz_fields_free(fuzz_fields *fields);

/* A CPU queue. */
kiln_queue *fuzz_queue(void);

/* Whether the call made its handle; otherwise it left NULL and a message. */
bool fuzz_made(kiln_status status, const void *handle);

/* Generates the kernel's source for both back ends. Each byte of `choices` picks the dtype and
 * layout of one argument. No compiler is ever started. */
void fuzz_generate(const kiln_kernel *kernel, const kiln_call *call, const char *choices);

#endif
