/* Keeps the first of each run of equal elements, which for a sorted array is its distinct values.
 * A scan counts the starts of runs, and the count before a start is its place in the output. */
#include <kiln.h>
#include <stdio.h>

#include "../programs/check.h"

enum { LENGTH = 100000 };
static int sorted[LENGTH], distinct[LENGTH];

static void compare_with_plain_c(int64_t count) {
    int wanted = 0;
    for (int k = 0; k < LENGTH; k++)
        if (k == 0 || sorted[k] != sorted[k - 1])
            expect_near("a distinct value", distinct[wanted++], sorted[k], 0);
    expect_near("the count", (double)count, wanted, 0);
}

int main(void) {
    for (int k = 0; k < LENGTH; k++)
        sorted[k] = (int)((int64_t)k * k / LENGTH);

    kiln_queue *queue;
    kiln_array *x, *firsts;
    check(kiln_queue_open(NULL, NULL, &queue));
    check(kiln_array_from_host(queue, KILN_INT32, KILN_SHAPE(LENGTH), sorted, &x));
    check(kiln_array_empty_like(x, &firsts));

    kiln_kernel *unique;
    check(kiln_scan("const T *x", "int64", "i == 0 || x[i] != x[i - 1]", "a + b", "0",
                    KILN_OPTIONS(.outputs = "T *firsts, int64 *count",
                                 .post = "if (a != before) firsts[before] = x[i];\n"
                                         "if (i == n - 1) count[0] = a;"),
                    &unique));
    int64_t count = 0; /* stays so for an empty x */
    check(KILN_RUN(queue, unique, x, firsts, KILN_HOST(&count)));
    printf("%lld distinct values among %d\n", (long long)count, LENGTH);

    /* Only the filled part is brought back. */
    kiln_array *filled;
    check(kiln_array_view(firsts, KILN_SHAPE(count), (const int64_t[]){1}, 0, &filled));
    check(kiln_array_download(filled, distinct, (size_t)count * sizeof *distinct));
    compare_with_plain_c(count);

    kiln_kernel_free(unique);
    kiln_array_free(x);
    kiln_array_free(firsts);
    kiln_array_free(filled);
    kiln_queue_close(queue);
    return 0;
}
