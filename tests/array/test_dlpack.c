/* DLPack tensors made by hand. test_dlpack.py has those of other libraries. */
#include "array/dlpack.h"
#include "checks.h"

typedef struct DLManagedTensorVersioned foreign_tensor;

static void count_deletion(foreign_tensor *tensor) {
    ++*(int *)((kl_dl_tensor *)tensor)->manager;
}

static kl_dl_tensor *export(const kiln_array *array) {
    foreign_tensor *tensor;
    assert_ok(kiln_array_to_dlpack(array, &tensor));
    return (kl_dl_tensor *)tensor;
}

/* A tensor over the array's memory, with no shape yet and no deleter. */
static kl_dl_tensor over(const kiln_array *array) {
    kl_dl_tensor *exported = export(array);
    kl_dl_tensor tensor = {.major = 1,
                           .data = exported->data,
                           .device_type = test_on_gpu() ? KL_DL_CUDA : KL_DL_CPU,
                           .device_id = exported->device_id,
                           .type = exported->type};
    exported->deleter((foreign_tensor *)exported);
    return tensor;
}

static kiln_status import(kl_dl_tensor *tensor, kiln_array **array) {
    return kiln_array_from_dlpack(test_queue(), (foreign_tensor *)tensor, array);
}

/* Copies by a kernel. */
static kiln_array *copy_of_import(kl_dl_tensor *tensor) {
    kiln_kernel *kernel;
    kiln_array *imported, *copy;
    assert_ok(import(tensor, &imported));
    assert_ok(kiln_elementwise("T *x, T *z", "z[i] = x[i]", NULL, &kernel));
    assert_ok(KILN_RUN(test_queue(), keep_kernel(kernel), imported, KILN_NEW(&copy)));
    kiln_array_free(imported);
    return keep_array(copy);
}

static void a_reversed_view_has_a_negative_stride(void **state) {
    (void)state;
    kl_dl_tensor *tensor = export(MAKE(slice, ARRAY(int, KILN_SHAPE(4), 1, 2, 3, 4), "::-1"));
    assert_int_equal(tensor->strides[0], -1);
    assert_values(copy_of_import(tensor), int, 4, 3, 2, 1);
}

static void the_byte_offset_is_added(void **state) {
    (void)state;
    kl_dl_tensor tensor = over(ARRAY(int, KILN_SHAPE(5), 1, 2, 3, 4, 5));
    tensor.ndim = 1;
    tensor.shape = (int64_t[]){3};
    tensor.byte_offset = 8;
    assert_values(copy_of_import(&tensor), int, 3, 4, 5);
}

static void null_strides_mean_c_order(void **state) {
    (void)state;
    kl_dl_tensor tensor = over(ARRAY(float, KILN_SHAPE(6), 1, 2, 3, 4, 5, 6));
    tensor.ndim = 2;
    tensor.shape = (int64_t[]){2, 3};
    assert_text(copy_of_import(&tensor), "[[1, 2, 3], [4, 5, 6]]");
}

static void the_last_view_calls_the_deleter(void **state) {
    (void)state;
    int deletions = 0;
    kl_dl_tensor tensor = over(ARRAY(int, KILN_SHAPE(1), 1));
    tensor.manager = &deletions;
    tensor.deleter = count_deletion;
    kiln_array *array, *view;
    assert_ok(import(&tensor, &array));
    assert_ok(kiln_array_slice(array, "None", &view));
    kiln_array_free(array);
    assert_int_equal(deletions, 0);
    kiln_array_free(view);
    assert_int_equal(deletions, 1);
}

static void a_refused_tensor_stays_the_callers(void **state) {
    (void)state;
    int deletions = 0;
    kl_dl_tensor good = over(ARRAY(int, KILN_SHAPE(2), 1, 2));
    good.manager = &deletions;
    good.deleter = count_deletion;
#define assert_spoils(field, value, ...)                                                           \
    do {                                                                                           \
        kl_dl_tensor bad = good;                                                                   \
        bad.field = value;                                                                         \
        assert_refused(import(&bad, result), __VA_ARGS__);                                         \
    } while (0)
    assert_spoils(major, 2, "DLPack 2.0");
    assert_spoils(device_type, test_on_gpu() ? KL_DL_CPU : KL_DL_CUDA, "cpu", "cuda:");
    assert_spoils(device_type, 7, "device type is 7");
    assert_spoils(type.bits, 4, "4 bits");
    assert_spoils(type.lanes, 0, "0 lanes");
    assert_spoils(type.lanes, 8, "8 lanes");
    assert_spoils(ndim, 17, "17");
    assert_spoils(ndim, 1, "NULL");
    assert_spoils(byte_offset, 2, "not aligned");
    assert_spoils(byte_offset, UINT64_MAX, "byte_offset");
    assert_int_equal(deletions, 0);
}

static void read_only_memory_is_never_written(void **state) {
    (void)state;
    kiln_array *owner = ARRAY(int, KILN_SHAPE(1), 1);
    kl_dl_tensor tensor = over(owner);
    tensor.flags = KL_DL_READ_ONLY;
    kiln_array *view = MAKE(slice, made_by(import(&tensor, latest_array())), "None");
    assert_fails(kiln_array_set(view, KILN_SHAPE(0), KILN_ARG(2)), KILN_ERROR_ARGUMENT,
                 "read-only");
    assert_fails(kiln_array_upload(view, &(int){2}, sizeof(int)), KILN_ERROR_ARGUMENT, "read-only");
    assert_fails(kiln_array_assign(view, owner), KILN_ERROR_ARGUMENT, "read-only");
    assert_ok(kiln_array_set(MAKE(copy, view), KILN_SHAPE(0), KILN_ARG(2)));
    kl_dl_tensor *again = export(view);
    assert_int_equal(again->flags, KL_DL_READ_ONLY);
    again->deleter((foreign_tensor *)again);
    assert_values(owner, int, 1);
}

static void an_export_outlives_its_array_in_any_dtype(void **state) {
    (void)state;
    static const kiln_dtype dtypes[] = {KILN_BOOL,
                                        KILN_UINT16,
                                        KILN_FLOAT16,
                                        KILN_BFLOAT16,
                                        KILN_FLOAT8_E4M3,
                                        KILN_FLOAT8_E5M2,
                                        KILN_VECTOR(KILN_FLOAT32, 2)};
    for (size_t k = 0; k < COUNT(dtypes); k++) {
        kiln_array *array;
        assert_ok(kiln_array_parse(test_queue(), dtypes[k], "[1, 0]", &array));
        kl_dl_tensor *tensor = export(array);
        kiln_array_free(array);
        kiln_array *imported = made_by(import(tensor, latest_array()));
        assert_int_equal(kiln_array_dtype(imported), dtypes[k]);
        assert_text(imported, "[1, 0]");
    }
    foreign_tensor *tensor;
    assert_fails(kiln_array_to_dlpack(test_array(KILN_STRUCT(3), 0, NULL, "abc"), &tensor),
                 KILN_ERROR_ARGUMENT, "struct", "uint8");
}

#ifdef HAVE_DLPACK
#include <dlpack/dlpack.h>

#define assert_same_field(ours, theirs)                                                            \
    do {                                                                                           \
        assert_int_equal(offsetof(kl_dl_tensor, ours), offsetof(foreign_tensor, theirs));          \
        assert_int_equal(sizeof((kl_dl_tensor *)0)->ours, sizeof((foreign_tensor *)0)->theirs);    \
    } while (0)
#endif

static void the_layout_is_that_of_the_real_header(void **state) {
    (void)state;
#ifdef HAVE_DLPACK
    assert_int_equal(sizeof(kl_dl_tensor), sizeof(foreign_tensor));
    assert_same_field(major, version.major);
    assert_same_field(minor, version.minor);
    assert_same_field(manager, manager_ctx);
    assert_same_field(deleter, deleter);
    assert_same_field(flags, flags);
    assert_same_field(data, dl_tensor.data);
    assert_same_field(device_type, dl_tensor.device.device_type);
    assert_same_field(device_id, dl_tensor.device.device_id);
    assert_same_field(ndim, dl_tensor.ndim);
    assert_same_field(type.code, dl_tensor.dtype.code);
    assert_same_field(type.bits, dl_tensor.dtype.bits);
    assert_same_field(type.lanes, dl_tensor.dtype.lanes);
    assert_same_field(shape, dl_tensor.shape);
    assert_same_field(strides, dl_tensor.strides);
    assert_same_field(byte_offset, dl_tensor.byte_offset);
    static const int constants[][2] = {{KL_DL_MAJOR, DLPACK_MAJOR_VERSION},
                                       {KL_DL_READ_ONLY, DLPACK_FLAG_BITMASK_READ_ONLY},
                                       {KL_DL_CPU, kDLCPU},
                                       {KL_DL_CUDA, kDLCUDA},
                                       {KL_DL_CUDA_HOST, kDLCUDAHost},
                                       {KL_DL_CUDA_MANAGED, kDLCUDAManaged},
                                       {KL_DL_INT, kDLInt},
                                       {KL_DL_UINT, kDLUInt},
                                       {KL_DL_FLOAT, kDLFloat},
                                       {KL_DL_BFLOAT, kDLBfloat},
                                       {KL_DL_COMPLEX, kDLComplex},
                                       {KL_DL_BOOL, kDLBool}};
    for (size_t k = 0; k < COUNT(constants); k++)
        assert_int_equal(constants[k][0], constants[k][1]);
#if DLPACK_MINOR_VERSION >= 1
    assert_int_equal(KL_DL_FLOAT8_E4M3FN, kDLFloat8_e4m3fn);
    assert_int_equal(KL_DL_FLOAT8_E5M2, kDLFloat8_e5m2);
#endif
#else
    skip_because("no dlpack/dlpack.h of version 1 was found");
#endif
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reversed_view_has_a_negative_stride),
        cmocka_unit_test(the_byte_offset_is_added),
        cmocka_unit_test(null_strides_mean_c_order),
        cmocka_unit_test(the_last_view_calls_the_deleter),
        cmocka_unit_test(a_refused_tensor_stays_the_callers),
        cmocka_unit_test(read_only_memory_is_never_written),
        cmocka_unit_test(an_export_outlives_its_array_in_any_dtype),
        cmocka_unit_test(the_layout_is_that_of_the_real_header),
    };
    return run_suite(tests, argc, argv);
}
