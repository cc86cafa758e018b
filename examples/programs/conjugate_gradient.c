/* Solves Poisson's equation A x = b on a grid by conjugate gradients, where A is the five-point
 * stencil with zeros beyond the edge. The step sizes stay on the device as 0-d arrays, so the host
 * waits only to ask, every few steps, whether it can stop. */
#include <kiln.h>
#include <math.h>
#include <stdio.h>

#include "check.h"

enum { ROWS = 120, COLUMNS = 150, STEPS_PER_CHECK = 10, MOST_STEPS = 2000 };
static const double TOLERANCE = 1e-9;

static const char STENCIL[] = "int64 row = coord(0), col = coord(1);\n"
                              "Ap = 4 * p(row, col);\n"
                              "if (row > 0) Ap -= p(row - 1, col);\n"
                              "if (col > 0) Ap -= p(row, col - 1);\n"
                              "if (row + 1 < shape(0)) Ap -= p(row + 1, col);\n"
                              "if (col + 1 < shape(1)) Ap -= p(row, col + 1);";
/* The guards matter once the residual is exactly zero, which may happen between two checks. */
static const char ADVANCE[] = "T alpha = pAp > 0 ? rr / pAp : 0;\n"
                              "x += alpha * p;\n"
                              "r -= alpha * Ap;";
static const char TURN[] = "p = r + (rr_before > 0 ? rr / rr_before : 0) * p";

/* Returns the number of steps that it took. */
static int solve(kiln_queue *queue, const kiln_array *b, kiln_array *x) {
    kiln_kernel *stencil, *dot, *advance, *turn;
    check(kiln_elementwise("raw T p, T &Ap", STENCIL, NULL, &stencil));
    check(kiln_reduction("T x, T y", "T", "x * y", "a + b", "0", NULL, &dot));
    check(kiln_elementwise("T rr, T pAp, T p, T Ap, T &x, T &r", ADVANCE, NULL, &advance));
    check(kiln_elementwise("T rr, T rr_before, T r, T &p", TURN, NULL, &turn));

    kiln_array *r, *p, *Ap, *pAp, *rr, *rr_before;
    check(kiln_array_copy(b, &r));
    check(kiln_array_copy(b, &p));
    check(kiln_array_empty_like(b, &Ap));
    check(KILN_RUN(queue, dot, r, r, KILN_NEW(&rr)));
    check(kiln_array_empty_like(rr, &rr_before));
    check(kiln_array_empty_like(rr, &pAp));

    double first, latest;
    check(kiln_array_download(rr, &first, sizeof first));
    int steps = 0;
    for (latest = first; latest > TOLERANCE * TOLERANCE * first && steps < MOST_STEPS;) {
        kiln_array *spare = rr_before;
        rr_before = rr;
        rr = spare;
        check(KILN_RUN(queue, stencil, p, Ap));
        check(KILN_RUN(queue, dot, p, Ap, pAp));
        check(KILN_RUN(queue, advance, rr_before, pAp, p, Ap, x, r));
        check(KILN_RUN(queue, dot, r, r, rr));
        check(KILN_RUN(queue, turn, rr, rr_before, r, p));
        if (++steps % STEPS_PER_CHECK == 0)
            check(kiln_array_download(rr, &latest, sizeof latest));
    }

    kiln_array_free(r);
    kiln_array_free(p);
    kiln_array_free(Ap);
    kiln_array_free(pAp);
    kiln_array_free(rr);
    kiln_array_free(rr_before);
    kiln_kernel_free(stencil);
    kiln_kernel_free(dot);
    kiln_kernel_free(advance);
    kiln_kernel_free(turn);
    return steps;
}

/* The answer, chosen first; plain C makes the right-hand side from it. */
static double exact(int row, int col) {
    bool inside = row >= 0 && row < ROWS && col >= 0 && col < COLUMNS;
    return inside ? sin(0.05 * row) * cos(0.002 * row * col) + 0.01 * col : 0;
}

int main(void) {
    static double grid[ROWS][COLUMNS];
    for (int row = 0; row < ROWS; row++)
        for (int col = 0; col < COLUMNS; col++)
            grid[row][col] = 4 * exact(row, col) - exact(row - 1, col) - exact(row + 1, col) -
                             exact(row, col - 1) - exact(row, col + 1);

    kiln_queue *queue;
    kiln_array *b, *x;
    check(kiln_queue_open(NULL, NULL, &queue));
    check(kiln_array_from_host(queue, KILN_FLOAT64, KILN_SHAPE(ROWS, COLUMNS), grid, &b));
    check(kiln_array_zeros_like(b, &x));
    printf("solved in %d steps\n", solve(queue, b, x));

    check(kiln_array_download(x, grid, sizeof grid));
    for (int row = 0; row < ROWS; row++)
        for (int col = 0; col < COLUMNS; col++)
            expect_near("the solution", grid[row][col], exact(row, col), 1e-6);

    kiln_array_free(b);
    kiln_array_free(x);
    kiln_queue_close(queue);
    return 0;
}
