/* Pi by the midpoint rule, over MPI ranks. Each rank has a queue and reduces its own share, and
 * MPI_Allreduce joins them. The ranks share a disk cache, so only one of them compiles each kernel.
 *
 *   mpicc mpi_pi.c $(pkg-config --cflags --libs kiln) -o mpi_pi && mpirun -n 4 ./mpi_pi
 *
 * KILN_DEVICE picks the back end. To give each rank a GPU, set CUDA_VISIBLE_DEVICES for it. */
#include <kiln.h>
#include <mpi.h>
#include <stdio.h>

#include "check.h"

enum { INTERVALS = 10000000 };

static double integrate(kiln_queue *queue, int64_t first, int64_t count) {
    kiln_kernel *midpoints, *area;
    CHECK(kiln_elementwise("int64 first, double width, double *x",
                           "x[i] = (first + i + 0.5) * width", NULL, &midpoints));
    CHECK(kiln_reduction("double width, const double *x", "double", "4 * width / (1 + x[i] * x[i])",
                         "a + b", "0", NULL, &area));
    kiln_array *x;
    double width = 1.0 / INTERVALS, share = 0;
    CHECK(kiln_array_empty(queue, KILN_FLOAT64, KILN_SHAPE(count), &x));
    CHECK(KILN_RUN(queue, midpoints, first, width, x));
    CHECK(KILN_RUN(queue, area, width, x, KILN_HOST(&share)));
    kiln_array_free(x);
    kiln_kernel_free(midpoints);
    kiln_kernel_free(area);
    return share;
}

int main(int argc, char **argv) {
    /* kiln starts threads of its own, which never call MPI. */
    int threading, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    /* On the CPU the ranks already fill the cores. */
    kiln_queue_options options = {.size = sizeof options, .threads = 1};
    kiln_queue *queue;
    CHECK(kiln_queue_open(NULL, &options, &queue));
    int64_t first = (int64_t)INTERVALS * rank / ranks;
    int64_t end = (int64_t)INTERVALS * (rank + 1) / ranks;
    double pi = integrate(queue, first, end - first);
    MPI_Allreduce(MPI_IN_PLACE, &pi, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);

    kiln_counters counters = {.size = sizeof counters};
    CHECK(kiln_queue_counters(queue, &counters));
    unsigned long totals[] = {counters.compiles, counters.disk_hits};
    MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPI_UNSIGNED_LONG, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("pi = %.10f from %d ranks on %s, with %lu compiles and %lu disk hits\n", pi, ranks,
               kiln_queue_device(queue), totals[0], totals[1]);

    kiln_queue_close(queue);
    MPI_Finalize();
    return 0;
}
