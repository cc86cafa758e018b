#include "snapshot.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char case_name[512];

snapshot snapshot_of(const kiln_array *array) {
    kiln_dtype dtype = kiln_array_dtype(array);
    snapshot copy = {dtype, kiln_array_size(array), kiln_dtype_size(dtype), NULL};
    copy.bytes = allocate(copy.count, copy.size);
    expect_case_ok(kiln_array_download(array, copy.bytes, (size_t)copy.count * copy.size));
    return copy;
}

snapshot snapshot_taking(kiln_array *array) {
    snapshot copy = snapshot_of(array);
    kiln_array_free(array);
    return copy;
}

uint64_t bits_at(const snapshot *of, int64_t index) {
    uint64_t bits = 0;
    memcpy(&bits, of->bytes + (size_t)index * of->size, of->size);
    return bits;
}

static double half_value(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

long double value_at(const snapshot *of, int64_t index) {
    union {
        uint64_t bits;
        float single;
        double twice;
    } element = {bits_at(of, index)};
    size_t unused = 64 - 8 * of->size;
    switch (of->dtype) {
    case KILN_BOOL:
        return element.bits != 0;
    case KILN_INT8:
    case KILN_INT16:
    case KILN_INT32:
    case KILN_INT64:
        return (int64_t)(element.bits << unused) >> unused;
    case KILN_FLOAT16:
        return half_value(element.bits);
    case KILN_BFLOAT16:
        element.bits <<= 16;
        return element.single;
    case KILN_FLOAT32:
        return element.single;
    case KILN_FLOAT64:
        return element.twice;
    default:
        return element.bits;
    }
}

void name_case(const kiln_array *x, const char *format, ...) {
    char details[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(details, sizeof details, format, arguments);
    va_end(arguments);
    FILE *text = fmemopen(case_name, sizeof case_name, "w");
    if (!text)
        abort();
    fprintf(text, "%s; %s", details, kiln_dtype_name(kiln_array_dtype(x)));
    for (int axis = 0; axis < kiln_array_ndim(x); axis++)
        fprintf(text, " [%" PRId64 " by %" PRId64 "]", kiln_array_shape(x)[axis],
                kiln_array_strides(x)[axis]);
    fclose(text);
}

void expect_case_ok(kiln_status status) {
    if (status != KILN_OK)
        fail_msg("%s: %s", case_name, kiln_error());
}

void expect_case_shape(const kiln_array *array, int ndim, const int64_t *shape) {
    expect_number("ndim", 0, kiln_array_ndim(array), ndim);
    for (int axis = 0; axis < ndim; axis++)
        expect_number("shape", axis, kiln_array_shape(array)[axis], shape[axis]);
}

void expect_number(const char *what, int64_t place, int64_t got, int64_t wanted) {
    if (got != wanted)
        fail_msg("%s: %s[%" PRId64 "] is %" PRId64 ", not %" PRId64, case_name, what, place, got,
                 wanted);
}

void expect_element(const char *what, const snapshot *got, int64_t place, const snapshot *source,
                    int64_t index) {
    expect_number("dtype", 0, got->dtype, source->dtype);
    if (bits_at(got, place) == bits_at(source, index) ||
        (got->size == 2 && isnan(value_at(got, place)) && isnan(value_at(source, index))))
        return;
    fail_msg("%s: %s[%" PRId64 "] is %Lg (%#" PRIx64 "), not element %" PRId64 ", %Lg (%#" PRIx64
             ")",
             case_name, what, place, value_at(got, place), bits_at(got, place), index,
             value_at(source, index), bits_at(source, index));
}
