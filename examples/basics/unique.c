/* Keeps the first of each run of equal elements, which for a sorted array is its distinct values.
 * The call makes its output, with just the length that it needs. */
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

    kiln_kernel *unique;
    check(kiln_select("const T *x", "i == 0 || x[i] != x[i - 1]",
                      KILN_OPTIONS(.outputs = "T &first", .post = "first = x[i]"), &unique));
    int64_t count;
    check(KILN_RUN(queue, unique, x, KILN_NEW(&firsts), KILN_HOST(&count)));
    printf("%lld distinct values among %d\n", (long long)count, LENGTH);

    check(kiln_array_download(firsts, distinct, (size_t)count * sizeof *distinct));
    compare_with_plain_c(count);

    kiln_kernel_free(unique);
    kiln_array_free(x);
    kiln_array_free(firsts);
    kiln_queue_close(queue);
    return 0;
}
