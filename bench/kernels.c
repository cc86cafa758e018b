#include "kernels.h"

#include <stdlib.h>
#include <string.h>

typedef struct recipe {
    const char *name, *signature, *operation, *expression;
    const char *type, *map, *reduce, *scan, *neutral;
    const char *preamble, *outputs, *post;
} recipe;

static const recipe recipes[] = {
    {"axpy", "float a, float *x, float *y, float *z", .operation = "z[i] = a*x[i] + y[i]"},
    {"eq", "int *x, int *y, bool *z", .operation = "z[i] = x[i] == y[i]"},
    {"satadd", "unsigned char *x, unsigned char *y, unsigned char *z",
     .operation = "z[i] = min(x[i] + y[i], 255)"},
    {"leaky", "half *x, half *z", .operation = "z[i] = x[i] > 0 ? x[i] : 0.1f*x[i]"},
    {"cexp", "pycuda::complex<float> *x, pycuda::complex<float> *z",
     .operation = "z[i] = exp(x[i])"},
    {"bias", "float *x, float *b, float *z", .operation = "z[i] = x[i] + b[i]"},
    {"add", "float *x, float *y, float *z", .operation = "z[i] = x[i] + y[i]"},
    {"sum", "float *x", .type = "float", .map = "x[i]", .reduce = "a + b", .neutral = "0"},
    {"vdot", "pycuda::complex<float> *x, pycuda::complex<float> *y",
     .type = "pycuda::complex<float>", .map = "x[i] * conj(y[i])", .reduce = "a + b",
     .neutral = "0"},
    {"maxu8", "unsigned char *x", .type = "unsigned char", .map = "x[i]", .reduce = "max(a, b)",
     .neutral = "0"},
    {"argmax", "float *x", .type = "peak", .map = "peak{x[i], i}", .reduce = "higher(a, b)",
     .neutral = "peak{-INFINITY, INT64_MAX}",
     .preamble = "struct peak { float value; int64_t index; };\n"
                 "__device__ peak higher(peak a, peak b) {\n"
                 "    return b.value > a.value || (b.value == a.value && b.index < a.index)\n"
                 "        ? b : a;\n"
                 "}\n",
     .outputs = "float *top, int64_t *place", .post = "top[i] = a.value; place[i] = a.index"},
    {"cumsum", "int *x", .type = "int", .map = "x[i]", .scan = "a + b", .neutral = "0"},
    {"axpy_expression", "a, x, y", .expression = "a*x + y"},
    {"vdot_expression", "a, b", .expression = "sum(a * conj(b))"},
    {"softmax", "x",
     .expression = "exp(x - max(x, axis=1, keepdims=true)) / "
                   "sum(exp(x - max(x, axis=1, keepdims=true)), axis=1, keepdims=true)"},
};

static kiln_status make(const recipe *r, kiln_kernel **kernel) {
    const kiln_kernel_options options = {.size = sizeof options,
                                         .name = r->name,
                                         .preamble = r->preamble,
                                         .outputs = r->outputs,
                                         .post = r->post};
    if (r->operation)
        return kiln_elementwise(r->signature, r->operation, &options, kernel);
    if (r->reduce)
        return kiln_reduction(r->signature, r->type, r->map, r->reduce, r->neutral, &options,
                              kernel);
    if (r->scan)
        return kiln_scan(r->signature, r->type, r->map, r->scan, r->neutral, &options, kernel);
    return kiln_expression(r->signature, r->expression, &options, kernel);
}

kiln_status bench_kernel(const char *name, kiln_kernel **kernel) {
    for (size_t k = 0; k < sizeof recipes / sizeof *recipes; k++)
        if (strcmp(recipes[k].name, name) == 0)
            return make(&recipes[k], kernel);
    abort();
}
