/* A kernel written for CuPy's RawKernel fills a 4096 x 4096 complex array on a 2-D grid. */
#include <complex.h>
#include <kiln.h>
#include <stdio.h>

#include "check.h"

enum { SIDE = 4096, TILE = 16 };

static const char SOURCE[] =
    "#include <cupy/complex.cuh>\n"
    "#include <cupy/complex/cexpf.h>\n"
    "#define ROW (blockIdx.y * blockDim.y + threadIdx.y)\n"
    "#define COL (blockIdx.x * blockDim.x + threadIdx.x)\n"
    "extern \"C\" {\n"
    "__global__ void with_cexpf(const double *x, const double *y, complex<float> *z, int n) {\n"
    "    int row = ROW, col = COL;\n"
    "    if (row < n && col < n) z[row * n + col] = cexpf(complex<float>(x[row], y[col]));\n"
    "}\n"
    "__global__ void with_exp(const double *x, const double *y, complex<float> *z, int n) {\n"
    "    int row = ROW, col = COL;\n"
    "    if (row < n && col < n) z[row * n + col] = exp(complex<float>(x[row], y[col]));\n"
    "}\n"
    "}\n";

/* exp(x + iy) is exp(x) exp(iy), so libm is asked once for each row and each column. */
static void compare_with_libm(const kiln_array *x, const kiln_array *y, const kiln_array *z) {
    static double xs[SIDE], ys[SIDE];
    static double complex turns[SIDE];
    static float complex zs[SIDE][SIDE];
    check(kiln_array_download(x, xs, sizeof xs));
    check(kiln_array_download(y, ys, sizeof ys));
    check(kiln_array_download(z, zs, sizeof zs));
    for (int col = 0; col < SIDE; col++)
        turns[col] = cexp(I * (double)(float)ys[col]);
    for (int row = 0; row < SIDE; row++) {
        double size = creal(cexp((float)xs[row]));
        for (int col = 0; col < SIDE; col++) {
            expect_near("a real part", crealf(zs[row][col]), size * creal(turns[col]), size * 1e-6);
            expect_near("an imaginary part", cimagf(zs[row][col]), size * cimag(turns[col]),
                        size * 1e-6);
        }
    }
    printf("z[%d][0] = %.5f%+.5fj\n", SIDE - 1, crealf(zs[SIDE - 1][0]), cimagf(zs[SIDE - 1][0]));
}

static void fill(kiln_queue *queue, const char *entry, const kiln_array *x, const kiln_array *y) {
    kiln_kernel *kernel;
    kiln_array *z, *narrow;
    check(kiln_raw(SOURCE, entry, NULL, &kernel));
    check(kiln_array_zeros(queue, KILN_COMPLEX64, KILN_SHAPE(SIDE, SIDE), &z));
    const kiln_call *tiles = KILN_WITH(.grid = {SIDE / TILE, SIDE / TILE}, .block = {TILE, TILE});
    check(KILN_CALL(queue, kernel, tiles, x, y, z, SIDE));

    /* Read as doubles, these bytes would give garbage. The call is refused, and z stays as it is.
     */
    check(kiln_array_cast(x, KILN_FLOAT32, &narrow));
    kiln_status status = KILN_CALL(queue, kernel, tiles, narrow, narrow, z, SIDE);
    expect_near("the status for float32 arrays", status, KILN_ERROR_ARGUMENT, 0);
    printf("%s refuses: %s\n", entry, kiln_error());

    compare_with_libm(x, y, z);
    kiln_array_free(narrow);
    kiln_array_free(z);
    kiln_kernel_free(kernel);
}

int main(void) {
    kiln_queue *queue;
    kiln_array *x, *y;
    check(kiln_queue_open(NULL, NULL, &queue));
    check(kiln_array_linspace(queue, KILN_FLOAT64, -1, 1, SIDE, &x));
    check(kiln_array_linspace(queue, KILN_FLOAT64, -10, 10, SIDE, &y));
    fill(queue, "with_cexpf", x, y);
    fill(queue, "with_exp", x, y);
    kiln_array_free(x);
    kiln_array_free(y);
    kiln_queue_close(queue);
    return 0;
}
