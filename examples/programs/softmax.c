/* Layer normalisation and then a softmax, along each row of a half-precision matrix. Kernels read
 * halves as floats and round once when they store, so all the arithmetic is in single precision. */
#include <kiln.h>
#include <math.h>
#include <stdio.h>

#include "check.h"

enum { ROWS = 64, WIDTH = 1000 };
static const float EPSILON = 1e-5f;

/* Both accumulators merge partial results, so each takes one pass over a row. */
static const char MOMENTS[] = "struct moments { float count, mean, squares; };\n"
                              "moments merge(moments a, moments b) {\n"
                              "    float count = a.count + b.count, gap = b.mean - a.mean;\n"
                              "    float share = count ? b.count / count : 0;\n"
                              "    return {count, a.mean + gap * share, a.squares + b.squares + "
                              "gap * gap * a.count * share};\n"
                              "}";
static const char EXPONENTIALS[] =
    "struct exponentials { float peak, sum; }; // their sum is sum * exp(peak)\n"
    "exponentials merge(exponentials a, exponentials b) {\n"
    "    float peak = max(a.peak, b.peak);\n"
    "    return {peak, a.sum * exp(a.peak - peak) + b.sum * exp(b.peak - peak)};\n"
    "}";

/* Each row's result keeps its axis, and so broadcasts back over the row. */
#define EACH_ROW KILN_WITH(KILN_ALONG(-1), .flags = KILN_CALL_KEEPDIMS)

static kiln_array *layer_norm(kiln_queue *queue, const kiln_array *x, const kiln_array *gain,
                              const kiln_array *bias) {
    kiln_kernel *measure, *normalise;
    check(kiln_reduction(
        "half x, float epsilon", "moments", "moments{1, x, 0}", "merge(a, b)", "moments{}",
        KILN_OPTIONS(.preamble = MOMENTS, .outputs = "float &mean, float &scale",
                     .post = "mean = a.mean; scale = rsqrt(a.squares / n + epsilon)"),
        &measure));
    check(kiln_elementwise("half x, float mean, float scale, half gain, half bias, half &y",
                           "y = (x - mean) * scale * gain + bias", NULL, &normalise));

    kiln_array *mean, *scale, *y;
    check(KILN_CALL(queue, measure, EACH_ROW, x, EPSILON, KILN_NEW(&mean), KILN_NEW(&scale)));
    check(KILN_RUN(queue, normalise, x, mean, scale, gain, bias, KILN_NEW(&y)));

    kiln_array_free(mean);
    kiln_array_free(scale);
    kiln_kernel_free(measure);
    kiln_kernel_free(normalise);
    return y;
}

static kiln_array *softmax(kiln_queue *queue, const kiln_array *x) {
    kiln_kernel *measure, *normalise;
    check(kiln_reduction("half x", "exponentials", "exponentials{x, 1}", "merge(a, b)",
                         "exponentials{-FLT_MAX, 0}",
                         KILN_OPTIONS(.preamble = EXPONENTIALS, .outputs = "float &log_sum",
                                      .post = "log_sum = a.peak + log(a.sum)"),
                         &measure));
    check(kiln_elementwise("half x, float log_sum, half &y", "y = exp(x - log_sum)", NULL,
                           &normalise));

    kiln_array *log_sum, *y;
    check(KILN_CALL(queue, measure, EACH_ROW, x, KILN_NEW(&log_sum)));
    check(KILN_RUN(queue, normalise, x, log_sum, KILN_NEW(&y)));

    kiln_array_free(log_sum);
    kiln_kernel_free(measure);
    kiln_kernel_free(normalise);
    return y;
}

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

    kiln_array *normal = layer_norm(queue, x, gain, bias);
    kiln_array *y = softmax(queue, normal);
    compare_with_plain_c(x, gain, bias, normal, y);
    printf("%d rows of %d probabilities agree with plain C\n", ROWS, WIDTH);

    kiln_array_free(x);
    kiln_array_free(gain);
    kiln_array_free(bias);
    kiln_array_free(normal);
    kiln_array_free(y);
    kiln_queue_close(queue);
    return 0;
}
