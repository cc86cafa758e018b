/* The CPU workloads as one would write them for OpenMP. workers/cpu.py compiles this on the
 * machine that runs it. Each takes two inputs, an output, and their size as a matrix. */
#include <stdint.h>

typedef void hand_loop(const void *, const void *, void *, int64_t rows, int64_t columns);
hand_loop axpy, satadd, sum, cols, stencil;

void axpy(const void *first, const void *second, void *output, int64_t rows, int64_t columns) {
    const float *x = first, *y = second;
    float *z = output;
#pragma omp parallel for simd
    for (int64_t i = 0; i < rows * columns; i++)
        z[i] = 2.5F * x[i] + y[i];
}

void satadd(const void *first, const void *second, void *output, int64_t rows, int64_t columns) {
    const uint8_t *x = first, *y = second;
    uint8_t *z = output;
#pragma omp parallel for simd
    for (int64_t i = 0; i < rows * columns; i++) {
        uint16_t total = x[i] + y[i];
        z[i] = (uint8_t)(total < UINT8_MAX ? total : UINT8_MAX);
    }
}

void sum(const void *first, const void *second, void *output, int64_t rows, int64_t columns) {
    (void)second;
    const float *x = first;
    float total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (int64_t i = 0; i < rows * columns; i++)
        total += x[i];
    *(float *)output = total;
}

/* Each thread adds whole rows into a copy of the output, so that it reads memory in order. */
void cols(const void *first, const void *second, void *output, int64_t rows, int64_t columns) {
    (void)second;
    const float *x = first;
    float *z = output;
    for (int64_t column = 0; column < columns; column++)
        z[column] = 0;
#pragma omp parallel for reduction(+ : z[:columns])
    for (int64_t row = 0; row < rows; row++) {
#pragma omp simd
        for (int64_t column = 0; column < columns; column++)
            z[column] += x[row * columns + column];
    }
}

/* Periodic, with the ends of each row peeled off. */
void stencil(const void *first, const void *second, void *output, int64_t rows, int64_t columns) {
    (void)second;
    const float *u = first;
    const int64_t last = columns - 1;
#pragma omp parallel for
    for (int64_t row = 0; row < rows; row++) {
        const float *own = u + row * columns, *above = u + (row + rows - 1) % rows * columns,
                    *below = u + (row + 1) % rows * columns;
        float *z = (float *)output + row * columns;
        z[0] = above[0] + below[0] + own[last] + own[1] + 4 * own[0];
#pragma omp simd
        for (int64_t k = 1; k < last; k++)
            z[k] = above[k] + below[k] + own[k - 1] + own[k + 1] + 4 * own[k];
        z[last] = above[last] + below[last] + own[last - 1] + own[0] + 4 * own[last];
    }
}
