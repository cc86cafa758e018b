/* Top-p sampling: each row of logits picks a token from the fewest most likely ones whose
 * probabilities reach p. No shape depends on the data, so the call does not wait. */
#include <kiln.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

enum { ROWS = 32, TOKENS = 5000 };
static const double TEMPERATURE = 0.4, P = 0.9;

/* `chance` is a uniform random number for each row. */
static const char TOP_P[] =
    "sorted = sort(logits, descending=true)\n"
    "weight = exp((sorted - sorted[:, :1]) / temperature)\n"
    "total = cumsum(weight, axis=1)\n"
    "kept = min(where(total >= p * total[:, -1:], total, inf), axis=1, keepdims=true)\n"
    "rank = argmax(total >= chance * kept, axis=1, keepdims=true)\n"
    "take_along_axis(argsort(logits, descending=true), rank, axis=1)";

static int larger_first(const void *a, const void *b) {
    float x = *(const float *)a, y = *(const float *)b;
    return (x < y) - (x > y);
}

/* Rounding may move a pick to its neighbour, so this checks the probability that lies before it. */
static void check_row(float *logits, double chance, int64_t token) {
    static double total[TOKENS + 1];
    float picked = logits[token];
    qsort(logits, TOKENS, sizeof *logits, larger_first);
    for (int k = 0; k < TOKENS; k++)
        total[k + 1] = total[k] + exp((logits[k] - logits[0]) / TEMPERATURE);
    int kept = 0, rank = 0;
    while (total[kept] < P * total[TOKENS])
        kept++;
    while (logits[rank] > picked)
        rank++;
    double start = total[rank] / total[kept], end = total[rank + 1] / total[kept];
    expect_near("the chance of a picked token", chance, (start + end) / 2,
                (end - start) / 2 + 1e-3);
}

static void compare_with_plain_c(const kiln_array *logits, const kiln_array *chance,
                                 const kiln_array *token) {
    static float rows[ROWS][TOKENS], chances[ROWS];
    static int64_t tokens[ROWS];
    check(kiln_array_download(logits, rows, sizeof rows));
    check(kiln_array_download(chance, chances, sizeof chances));
    check(kiln_array_download(token, tokens, sizeof tokens));
    for (int row = 0; row < ROWS; row++)
        check_row(rows[row], chances[row], tokens[row]);
}

int main(void) {
    kiln_queue *queue;
    kiln_array *logits, *chance, *token;
    check(kiln_queue_open(NULL, NULL, &queue));
    check(kiln_array_normal(queue, KILN_FLOAT32, KILN_SHAPE(ROWS, TOKENS), 1, &logits));
    check(kiln_array_uniform(queue, KILN_FLOAT32, KILN_SHAPE(ROWS, 1), 2, &chance));

    kiln_kernel *sample;
    check(kiln_expression("logits, temperature, p, chance", TOP_P, NULL, &sample));
    check(KILN_RUN(queue, sample, logits, TEMPERATURE, P, chance, KILN_NEW(&token)));
    compare_with_plain_c(logits, chance, token);
    printf("%d sampled tokens agree with plain C\n", ROWS);

    kiln_array_free(logits);
    kiln_array_free(chance);
    kiln_array_free(token);
    kiln_kernel_free(sample);
    kiln_queue_close(queue);
    return 0;
}
