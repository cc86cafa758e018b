/* What planning proves of subscripts, against the same C run as a plain loop. */
#include "kernels.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 60, LONGEST = 3000 };

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))

/* Each is both a kernel's text and its oracle. p and q are int, and u is unsigned. */
#define FORMS(X)                                                                                   \
    X(shifted, AT(i + p); AT(i - q))                                                               \
    X(scaled, AT(p *i + q))                                                                        \
    X(mirrored, AT(n - 1 - i + p))                                                                 \
    X(taps, for (int k = -p; k <= q; k++) AT(i + k))                                               \
    X(rows, for (int64_t k = i * q; k < i * q + p; k += 2) AT(k))                                  \
    X(columns, int k; for (k = q - 1; k >= 0; k--) AT(k * n + i * p))                              \
    X(turned, int w = q + 1, r = (int)(i / w), c = (int)(i % w); AT(c * (n / w) + r + p))          \
    X(wrapped, AT((i + p) % (n + q)))                                                              \
    X(periodic, int64_t next = (i + 1) % n; AT(next); AT(next + p); AT((i + n - q) % n))           \
    X(clamped, AT(min(max(i + p, 0), n - 1 + q)))                                                  \
    X(unsigned_wrap, unsigned k = (unsigned)i - u; AT(k); AT((uint8_t)(i + p)))                    \
    X(bits, AT((i >> 1) + ((i + p) & 7)); AT((i << 1) - q))                                        \
    X(                                                                                             \
        changed, int k = 0; k += p; AT(i + k); for (int m = 0; m < q; m++) {                       \
            m += 3;                                                                                \
            AT(i + m);                                                                             \
        })

typedef struct trial {
    int64_t n, size;
    int p, q;
    unsigned u;
    int *counts;
    int64_t stray, stray_i; /* the latter is -1 for none */
} trial;

static void visit(trial *t, int64_t i, int64_t at) {
    if (at >= 0 && at < t->size) {
        t->counts[at]++;
    } else if (t->stray_i < 0) {
        t->stray = at;
        t->stray_i = i;
    }
}

#define AT(subscript) visit(t, i, subscript)
#define ORACLE(name, ...)                                                                          \
    static void name(trial *t, int64_t i, int64_t n, int p, int q, unsigned u) {                   \
        (void)n, (void)p, (void)q, (void)u;                                                        \
        __VA_ARGS__;                                                                               \
    }
FORMS(ORACLE)
#undef AT
#undef min
#undef max

#define ENTRY(name, ...) {name, #__VA_ARGS__},
static const struct {
    void (*oracle)(trial *, int64_t, int64_t, int, int, unsigned);
    const char *text;
} forms[] = {FORMS(ENTRY)};

static void check(const kiln_kernel *kernel, const trial *t) {
    kiln_array *z;
    assert_ok(kiln_array_zeros(test_queue(), KILN_INT32, 1, &t->size, &z));
    kiln_status status = waited(CALL(kernel, WITH(IN_SHAPE(t->n)), t->p, t->q, t->u, z));
    char words[64];
    snprintf(words, sizeof words, "z[%" PRId64 "] ", t->stray);
    if (t->stray_i < 0)
        assert_ok(status);
    else
        assert_out_of_bounds(status, words);
    assert_memory_equal(on_host(z), t->counts, (size_t)t->size * sizeof(int));
    kiln_array_free(z);
}

static void faults_and_counts_are_the_plain_loops(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (size_t f = 0; f < COUNT(forms); f++) {
        kiln_kernel *kernel = MAP("int p, int q, unsigned u, raw int *z", forms[f].text,
                                  .preamble = "#define AT(subscript) z[subscript] += 1");
        for (int round = 0; round < ROUNDS; round++) {
            trial t = {.n = 1 + test_random_below(&seed, round % 2 ? LONGEST : 20),
                       .p = (int)test_random_below(&seed, 9) - 3,
                       .q = (int)test_random_below(&seed, 6),
                       .u = (unsigned)test_random_below(&seed, 3),
                       .stray_i = -1};
            t.size = t.n * (1 + test_random_below(&seed, 6) * (round % 3 == 0)) +
                     test_random_below(&seed, 9);
            t.counts = allocate(t.size, sizeof(int));
            for (int64_t i = 0; i < t.n; i++)
                forms[f].oracle(&t, i, t.n, t.p, t.q, t.u);
            check(kernel, &t);
            free(t.counts);
        }
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(faults_and_counts_are_the_plain_loops)};
    return run_suite(tests, argc, argv);
}
