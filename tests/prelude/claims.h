/* Ways to put device code to the test, on the suite's queue. */
#ifndef TESTS_PRELUDE_CLAIMS_H
#define TESTS_PRELUDE_CLAIMS_H

#include "support.h"

/* Each claim is an expression that must be true. They run in order in one kernel, after the
 * statements `setup`, and may use `one`, an int that the compiler cannot see through, and
 * `IS(type, expression)`. The kernel must also compile for every test architecture. */
#define assert_claims(preamble, setup, ...)                                                        \
    expect_claims(preamble, setup, (const char *[]){__VA_ARGS__, NULL})
void expect_claims(const char *preamble, const char *setup, const char *const *claims);

/* Both are kept by the harness. */
kiln_kernel *make_map(const char *signature, const char *operation, const char *preamble);
kiln_array *make_zeros(kiln_dtype dtype, int64_t count);

/* How many units in the last place of a float (`single`) or a double lie between the two. NaNs
 * match each other, and an infinity counts as the number after the largest. */
double ulps_apart(long double got, long double wanted, bool single);

#endif
