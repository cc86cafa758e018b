/* One kernel compares two arrays of any integer type. It is compiled for each type on first use. */
#include <kiln.h>
#include <stdio.h>

#include "../programs/check.h"

int main(void) {
    kiln_queue *queue;
    kiln_kernel *equal;
    check(kiln_queue_open(NULL, NULL, &queue));
    check(kiln_elementwise("const T *x, const T *y, bool *z", "z[i] = x[i] == y[i]", NULL, &equal));

    const kiln_dtype dtypes[] = {KILN_INT8,  KILN_INT16,  KILN_INT32,  KILN_INT64,
                                 KILN_UINT8, KILN_UINT16, KILN_UINT32, KILN_UINT64};
    for (size_t k = 0; k < sizeof dtypes / sizeof *dtypes; k++) {
        kiln_array *x, *y, *z;
        check(kiln_array_parse(queue, dtypes[k], "[1, 2, 3]", &x));
        check(kiln_array_parse(queue, dtypes[k], "[1, 2, 4]", &y));
        check(KILN_RUN(queue, equal, x, y, KILN_NEW(&z)));

        bool same[3];
        check(kiln_array_download(z, same, sizeof same));
        printf("%s: %d %d %d\n", kiln_dtype_name(dtypes[k]), same[0], same[1], same[2]);
        for (int at = 0; at < 3; at++)
            expect_near("an element", same[at], at < 2, 0);
        kiln_array_free(x);
        kiln_array_free(y);
        kiln_array_free(z);
    }

    kiln_kernel_free(equal);
    kiln_queue_close(queue);
    return 0;
}
