/* The strings that every part of the benchmark gives to kiln. */
#ifndef BENCH_KERNELS_H
#define BENCH_KERNELS_H

#include <kiln.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `name` must be one of the table's. */
kiln_status bench_kernel(const char *name, kiln_kernel **kernel);

#ifdef __cplusplus
}
#endif

#endif
