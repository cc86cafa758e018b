/* The dot product of two complex arrays, in one launch and straight into a host variable. */
#include <complex.h>
#include <kiln.h>
#include <stdio.h>

#include "../programs/check.h"

enum { LENGTH = 100000 };
static float complex host_a[LENGTH], host_b[LENGTH];

int main(void) {
    double complex wanted = 0;
    for (int k = 0; k < LENGTH; k++) {
        host_a[k] = (float)(k % 7) + (float)(k % 3) * I;
        host_b[k] = (float)(k % 5) - (float)(k % 2) * I;
        wanted += host_a[k] * conjf(host_b[k]);
    }

    kiln_queue *queue;
    kiln_array *a, *b;
    check(kiln_queue_open(NULL, NULL, &queue));
    check(kiln_array_from_host(queue, KILN_COMPLEX64, KILN_SHAPE(LENGTH), host_a, &a));
    check(kiln_array_from_host(queue, KILN_COMPLEX64, KILN_SHAPE(LENGTH), host_b, &b));

    kiln_kernel *dot;
    float complex total;
    check(kiln_expression("a, b", "sum(a * conj(b))", NULL, &dot));
    check(KILN_RUN(queue, dot, a, b, KILN_HOST(&total)));

    kiln_counters counters = {.size = sizeof counters};
    check(kiln_queue_counters(queue, &counters));
    printf("%g%+gj in %d launch\n", crealf(total), cimagf(total), (int)counters.launches);
    expect_near("the error", cabs(total - wanted), 0, 0);
    expect_near("the number of launches", (double)counters.launches, 1, 0);

    kiln_kernel_free(dot);
    kiln_array_free(a);
    kiln_array_free(b);
    kiln_queue_close(queue);
    return 0;
}
