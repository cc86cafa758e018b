/* Keeps the elements above a threshold, in order. They go into an array that is there already, and
 * the count tells how much of it they fill. */
#include <kiln.h>
#include <stdio.h>

#include "../programs/check.h"

enum { LENGTH = 100000 };
static const float THRESHOLD = 0.75f;
static float values[LENGTH], kept_values[LENGTH];

static void compare_with_plain_c(int64_t count) {
    int wanted = 0;
    for (int k = 0; k < LENGTH; k++)
        if (values[k] > THRESHOLD)
            expect_near("a kept value", kept_values[wanted++], values[k], 0);
    expect_near("the count", (double)count, wanted, 0);
}

int main(void) {
    kiln_queue *queue;
    kiln_array *x, *kept;
    check(kiln_queue_open(NULL, NULL, &queue));
    check(kiln_array_uniform(queue, KILN_FLOAT32, KILN_SHAPE(LENGTH), 1, &x));
    check(kiln_array_zeros_like(x, &kept));

    kiln_kernel *copy_if;
    check(kiln_select("const T *x, T threshold", "x[i] > threshold",
                      KILN_OPTIONS(.outputs = "T &kept", .post = "kept = x[i]"), &copy_if));
    int64_t count;
    check(KILN_RUN(queue, copy_if, x, THRESHOLD, kept, KILN_HOST(&count)));
    printf("kept %lld of %d\n", (long long)count, LENGTH);

    check(kiln_array_download(x, values, sizeof values));
    check(kiln_array_download(kept, kept_values, sizeof kept_values));
    compare_with_plain_c(count);

    kiln_kernel_free(copy_if);
    kiln_array_free(x);
    kiln_array_free(kept);
    kiln_queue_close(queue);
    return 0;
}
