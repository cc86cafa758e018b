#include "base/dtype.h"

#include <stdio.h>

enum { STRUCT_TAG = 0xff, FEWEST_LANES = 2, MOST_LANES = 4 };

#define VECTORS(stem)                                                                              \
    { stem "2", stem "3", stem "4" }

static const struct {
    const char *name;
    const char *spelling;
    kl_kind kind;
    unsigned char size;
    const char *vector_names[MOST_LANES - FEWEST_LANES + 1];
} numbers[] = {
    [KILN_BOOL] = {"bool", "bool", KL_KIND_BOOL, 1, {0}},
    [KILN_INT8] = {"int8", "int8_t", KL_KIND_SIGNED, 1, VECTORS("char")},
    [KILN_INT16] = {"int16", "int16_t", KL_KIND_SIGNED, 2, VECTORS("short")},
    [KILN_INT32] = {"int32", "int32_t", KL_KIND_SIGNED, 4, VECTORS("int")},
    [KILN_INT64] = {"int64", "int64_t", KL_KIND_SIGNED, 8, VECTORS("long")},
    [KILN_UINT8] = {"uint8", "uint8_t", KL_KIND_UNSIGNED, 1, VECTORS("uchar")},
    [KILN_UINT16] = {"uint16", "uint16_t", KL_KIND_UNSIGNED, 2, VECTORS("ushort")},
    [KILN_UINT32] = {"uint32", "uint32_t", KL_KIND_UNSIGNED, 4, VECTORS("uint")},
    [KILN_UINT64] = {"uint64", "uint64_t", KL_KIND_UNSIGNED, 8, VECTORS("ulong")},
    [KILN_FLOAT16] = {"float16", "half", KL_KIND_FLOAT, 2, {0}},
    [KILN_BFLOAT16] = {"bfloat16", "bfloat16", KL_KIND_FLOAT, 2, {0}},
    [KILN_FLOAT32] = {"float32", "float", KL_KIND_FLOAT, 4, VECTORS("float")},
    [KILN_FLOAT64] = {"float64", "double", KL_KIND_FLOAT, 8, VECTORS("double")},
    [KILN_COMPLEX64] = {"complex64", "complex64", KL_KIND_COMPLEX, 8, {0}},
    [KILN_COMPLEX128] = {"complex128", "complex128", KL_KIND_COMPLEX, 16, {0}},
};

static const char *vector_name(kiln_dtype dtype) {
    unsigned lanes = kl_dtype_lanes(dtype);
    if (!kl_dtype_is_number(kl_dtype_lane(dtype)) || lanes < FEWEST_LANES || lanes > MOST_LANES)
        return NULL;
    return numbers[kl_dtype_lane(dtype)].vector_names[lanes - FEWEST_LANES];
}

kl_kind kl_dtype_kind(kiln_dtype dtype) {
    if (kl_dtype_is_number(dtype))
        return numbers[dtype].kind;
    if (kl_dtype_lane(dtype) == STRUCT_TAG && kl_dtype_lanes(dtype))
        return KL_KIND_STRUCT;
    return vector_name(dtype) ? KL_KIND_VECTOR : KL_KIND_NONE;
}

size_t kiln_dtype_size(kiln_dtype dtype) {
    switch (kl_dtype_kind(dtype)) {
    case KL_KIND_NONE:
        return 0;
    case KL_KIND_STRUCT:
        return kl_dtype_lanes(dtype);
    case KL_KIND_VECTOR:
        return (size_t)numbers[kl_dtype_lane(dtype)].size * kl_dtype_lanes(dtype);
    default:
        return numbers[dtype].size;
    }
}

size_t kl_dtype_alignment(kiln_dtype dtype) {
    size_t size = kiln_dtype_size(dtype);
    switch (kl_dtype_kind(dtype)) {
    case KL_KIND_NONE:
    case KL_KIND_STRUCT:
        return 1;
    case KL_KIND_COMPLEX:
        return size / 2;
    case KL_KIND_VECTOR:
        return kl_dtype_lanes(dtype) == 3 ? size / 3 : size < 16 ? size : 16;
    default:
        return size;
    }
}

const char *kiln_dtype_name(kiln_dtype dtype) {
    switch (kl_dtype_kind(dtype)) {
    case KL_KIND_NONE:
        return "no dtype";
    case KL_KIND_STRUCT:
        return "struct";
    case KL_KIND_VECTOR:
        return vector_name(dtype);
    default:
        return numbers[dtype].name;
    }
}

const char *kl_dtype_spelling(kiln_dtype dtype) {
    return kl_dtype_is_number(dtype) ? numbers[dtype].spelling : vector_name(dtype);
}

kl_label kl_dtype_label(kiln_dtype dtype) {
    kl_label label;
    if (kl_dtype_kind(dtype) == KL_KIND_STRUCT)
        snprintf(label.text, sizeof label.text, "a struct of %zu bytes", kiln_dtype_size(dtype));
    else
        snprintf(label.text, sizeof label.text, "%s", kiln_dtype_name(dtype));
    return label;
}

bool kl_dtype_accepts(kiln_dtype declared, kiln_dtype given) {
    if (declared == given)
        return true;
    if (kl_dtype_kind(declared) != KL_KIND_VECTOR)
        return false;
    return given == KILN_STRUCT(kiln_dtype_size(declared)) ||
           (declared == KILN_VECTOR(KILN_FLOAT32, 2) && given == KILN_COMPLEX64) ||
           (declared == KILN_VECTOR(KILN_FLOAT64, 2) && given == KILN_COMPLEX128);
}
