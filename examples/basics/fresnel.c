/* A Fresnel propagator in one launch, and the exponential of an array into an existing one. */
#include <complex.h>
#include <kiln.h>
#include <math.h>
#include <stdio.h>

#include "../programs/check.h"

enum { N = 4 };
static const double WAVELENGTH = 700e-9, AREA = 0.002, DISTANCE = 0.08;

/* An element finds its own row and column, so no grid of coordinates is ever stored. */
static void propagator(kiln_queue *queue) {
    kiln_kernel *fresnel;
    check(kiln_elementwise("double L, double area, double z0, float complex *p",
                           "double u = (coord(0) - shape(0) / 2 - 1) / area;\n"
                           "double v = (coord(1) - shape(1) / 2 - 1) / area;\n"
                           "p[i] = exp(I * M_PI * L * z0 * (u*u + v*v));",
                           NULL, &fresnel));
    kiln_array *p;
    check(kiln_array_empty(queue, KILN_COMPLEX64, KILN_SHAPE(N, N), &p));
    check(KILN_RUN(queue, fresnel, WAVELENGTH, AREA, DISTANCE, p));

    float complex host[N][N];
    check(kiln_array_download(p, host, sizeof host));
    printf("p[0][0] = %.7f%+.7fj\n", crealf(host[0][0]), cimagf(host[0][0]));
    for (int r = 0; r < N; r++)
        for (int c = 0; c < N; c++) {
            double u = (r - N / 2.0 - 1) / AREA, v = (c - N / 2.0 - 1) / AREA;
            double complex wanted = cexp(I * M_PI * WAVELENGTH * DISTANCE * (u * u + v * v));
            expect_near("an element's error", cabs(host[r][c] - wanted), 0, 1e-7);
        }
    expect_near("p[0][0]'s error", cabs(host[0][0] - (0.70264995 + 0.71153569 * I)), 0, 1e-7);
    expect_near("p[3][3]'s error", cabsf(host[3][3] - 1), 0, 0);
    kiln_array_free(p);
    kiln_kernel_free(fresnel);
}

static void exponential(kiln_queue *queue) {
    kiln_kernel *exp_of;
    kiln_array *ones, *result;
    check(kiln_expression("x", "exp(x)", NULL, &exp_of));
    check(kiln_array_ones(queue, KILN_COMPLEX64, KILN_SHAPE(N), &ones));
    check(kiln_array_empty_like(ones, &result));
    check(KILN_RUN(queue, exp_of, ones, result));

    float complex host[N];
    check(kiln_array_download(result, host, sizeof host));
    printf("exp(1) = %.5f%+.5fj\n", crealf(host[0]), cimagf(host[0]));
    for (int k = 0; k < N; k++)
        expect_near("an element's error", cabs(host[k] - exp(1)), 0, 1e-6);
    kiln_array_free(ones);
    kiln_array_free(result);
    kiln_kernel_free(exp_of);
}

int main(void) {
    kiln_queue *queue;
    check(kiln_queue_open(NULL, NULL, &queue));
    propagator(queue);
    exponential(queue);
    kiln_queue_close(queue);
    return 0;
}
