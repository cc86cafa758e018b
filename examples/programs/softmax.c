/* Layer normalisation and then a softmax, along each row of a half-precision matrix. The cast to
 * float32 keeps the arithmetic in single precision, and needs no temporary. */
#include <kiln.h>
#include <math.h>
#include <stdio.h>

#include "check.h"

enum { ROWS = 64, WIDTH = 1000 };
static const double EPSILON = 1e-5;

static const char LAYER_NORM[] = "h = float32(x)\n"
                                 "spread = sqrt(var(h, axis=-1, keepdims=true) + epsilon)\n"
                                 "score = (h - mean(h, axis=-1, keepdims=true)) / spread\n"
                                 "float16(score * gain + bias)";

static const char SOFTMAX[] = "h = float32(x)\n"
                              "weights = exp(h - max(h, axis=-1, keepdims=true))\n"
                              "float16(weights / sum(weights, axis=-1, keepdims=true))";

/* C has no half type, so the host sees doubles. */
static void download_as_doubles(const kiln_array *halves, void *host, size_t bytes) {
    kiln_array *doubles;
    check(kiln_array_cast(halves, KILN_FLOAT64, &doubles));
    check(kiln_array_download(doubles, host, bytes));
    kiln_array_free(doubles);
}

/* The right answer, rounded to 11 bits or to a subnormal half. */
static void expect_half(const char *what, double got, double wanted, double slack) {
    expect_near(what, got, wanted, fabs(wanted) * 0x1.1p-11 + slack);
}

static void compare_with_plain_c(const kiln_array *x, const kiln_array *gain,
                                 const kiln_array *bias, const kiln_array *normal,
                                 const kiln_array *y) {
    static double xs[ROWS][WIDTH], gains[WIDTH], biases[WIDTH], normals[ROWS][WIDTH],
        ys[ROWS][WIDTH];
    download_as_doubles(x, xs, sizeof xs);
    download_as_doubles(gain, gains, sizeof gains);
    download_as_doubles(bias, biases, sizeof biases);
    download_as_doubles(normal, normals, sizeof normals);
    download_as_doubles(y, ys, sizeof ys);
    for (int row = 0; row < ROWS; row++) {
        double mean = 0, variance = 0, sum = 0;
        for (int k = 0; k < WIDTH; k++)
            mean += xs[row][k] / WIDTH;
        for (int k = 0; k < WIDTH; k++) {
            variance += pow(xs[row][k] - mean, 2) / WIDTH;
            sum += exp(normals[row][k]);
        }
        for (int k = 0; k < WIDTH; k++) {
            double score = (xs[row][k] - mean) / sqrt(variance + EPSILON);
            expect_half("a normalised value", normals[row][k], score * gains[k] + biases[k], 1e-5);
            expect_half("a probability", ys[row][k], exp(normals[row][k]) / sum, 0x1p-24);
        }
    }
}

int main(void) {
    kiln_queue *queue;
    kiln_array *x, *gain, *bias;
    check(kiln_queue_open(NULL, NULL, &queue));
    check(kiln_array_normal(queue, KILN_FLOAT16, KILN_SHAPE(ROWS, WIDTH), 1, &x));
    check(kiln_array_normal(queue, KILN_FLOAT16, KILN_SHAPE(WIDTH), 2, &gain));
    check(kiln_array_normal(queue, KILN_FLOAT16, KILN_SHAPE(WIDTH), 3, &bias));

    kiln_kernel *layer_norm, *softmax;
    check(kiln_expression("x, gain, bias, epsilon", LAYER_NORM, NULL, &layer_norm));
    check(kiln_expression("x", SOFTMAX, NULL, &softmax));

    kiln_array *normal, *y;
    check(KILN_RUN(queue, layer_norm, x, gain, bias, EPSILON, KILN_NEW(&normal)));
    check(KILN_RUN(queue, softmax, normal, KILN_NEW(&y)));
    compare_with_plain_c(x, gain, bias, normal, y);
    printf("%d rows of %d probabilities agree with plain C\n", ROWS, WIDTH);

    kiln_array_free(x);
    kiln_array_free(gain);
    kiln_array_free(bias);
    kiln_array_free(normal);
    kiln_array_free(y);
    kiln_kernel_free(layer_norm);
    kiln_kernel_free(softmax);
    kiln_queue_close(queue);
    return 0;
}
