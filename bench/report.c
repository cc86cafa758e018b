#include "report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int exit_status;

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static void print_subject(const bench_case *subject, const char *contestant) {
    printf("%s %-10s %9" PRId64 " %-9s ", subject->section, subject->workload, subject->elements,
           contestant);
}

void bench_report(const bench_case *subject, const char *contestant, double *microseconds,
                  size_t count) {
    qsort(microseconds, count, sizeof *microseconds, ascending);
    double median = microseconds[count / 2];
    double spread = (microseconds[count * 3 / 4] - microseconds[count / 4]) / median;
    print_subject(subject, contestant);
    printf("%9.3f %6.1f %.3f ok\n", median, subject->bytes / median / 1e3, spread);
    (void)fflush(stdout);
}

void bench_report_count(const bench_case *subject, const char *contestant, uint64_t count) {
    print_subject(subject, contestant);
    printf("%9" PRIu64 " 0 0 ok\n", count);
    (void)fflush(stdout);
}

void bench_note(const char *key, const char *text) {
    printf("# %s: %s\n", key, text);
    (void)fflush(stdout);
}

void bench_report_failure(const bench_case *subject, const char *contestant, const char *reason) {
    size_t first_line = strcspn(reason, "\n");
    print_subject(subject, contestant);
    printf("0 0 0 failed: %.*s\n", (int)first_line, reason);
    (void)fflush(stdout);
    if (reason[first_line])
        (void)fprintf(stderr, "%s\n", reason + first_line + 1);
    exit_status = 1;
}

int bench_exit_status(void) {
    return exit_status;
}

double bench_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}
