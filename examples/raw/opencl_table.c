/* The first element of each row of a complex table: by an OpenCL kernel, and by a view. */
#include <complex.h>
#include <kiln.h>
#include <stdio.h>

#include "check.h"

enum { ROWS = 3, WIDTH = 6 };

static const char SOURCE[] =
    "__kernel void first(__global float2 *table, __global float2 *res, int width) {\n"
    "    int g = get_global_id(0);\n"
    "    res[g] = table[g * width];\n"
    "}\n";

static float complex values[ROWS][WIDTH];

static void show(const char *way, const kiln_array *column) {
    float complex got[ROWS];
    check(kiln_array_download(column, got, sizeof got));
    printf("%s:", way);
    for (int row = 0; row < ROWS; row++) {
        expect_near("an element's error", cabsf(got[row] - values[row][0]), 0, 0);
        printf(" %g%+gj", crealf(got[row]), cimagf(got[row]));
    }
    printf("\n");
}

int main(void) {
    for (int row = 0; row < ROWS; row++)
        for (int col = 0; col < WIDTH; col++)
            values[row][col] = (float)(10 * row + col) + (float)(row + 1) * I;
    kiln_queue *queue;
    kiln_array *table, *copied, *column;
    check(kiln_queue_open(NULL, NULL, &queue));
    check(kiln_array_from_host(queue, KILN_COMPLEX64, KILN_SHAPE(ROWS, WIDTH), values, &table));

    /* OpenCL's global size is the grid times the block. */
    kiln_kernel *first;
    check(kiln_raw(SOURCE, "first", NULL, &first));
    check(kiln_array_empty(queue, KILN_COMPLEX64, KILN_SHAPE(ROWS), &copied));
    check(KILN_CALL(queue, first, KILN_WITH(.grid = {ROWS}, .block = {1}), table, copied, WIDTH));
    show("kernel", copied);

    check(kiln_array_slice(table, ":, 0", &column));
    show("view", column);

    kiln_array_free(column);
    kiln_array_free(copied);
    kiln_array_free(table);
    kiln_kernel_free(first);
    kiln_queue_close(queue);
    return 0;
}
