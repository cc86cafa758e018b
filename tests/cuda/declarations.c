/* Holds kiln's own declarations of the driver and NVRTC against NVIDIA's headers. */
#include "backend/cuda/api.h"
#include "support.h"

#include <cuda.h>
#include <cudaTypedefs.h>
#include <nvrtc.h>

static void constants_agree(void **state) {
    (void)state;
#define CHECK_CONSTANT(name, value) assert_int_equal(KL_##name, name);
    KL_CUDA_CONSTANTS(CHECK_CONSTANT)
    assert_ptr_equal(KL_CU_STREAM_LEGACY, CU_STREAM_LEGACY);
    assert_ptr_equal(KL_CU_STREAM_PER_THREAD, CU_STREAM_PER_THREAD);
    assert_ptr_equal(KL_CU_LAUNCH_PARAM_END, CU_LAUNCH_PARAM_END);
    assert_ptr_equal(KL_CU_LAUNCH_PARAM_BUFFER_POINTER, CU_LAUNCH_PARAM_BUFFER_POINTER);
    assert_ptr_equal(KL_CU_LAUNCH_PARAM_BUFFER_SIZE, CU_LAUNCH_PARAM_BUFFER_SIZE);
    /* kiln tests these by their truth. */
    assert_int_equal(CUDA_SUCCESS, 0);
    assert_int_equal(NVRTC_SUCCESS, 0);
    assert_int_equal(CU_STREAM_CAPTURE_STATUS_NONE, 0);
    assert_int_equal(CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE, 0);
}

#define SAME_STRUCT(ours, theirs)                                                                  \
    assert_int_equal(sizeof(ours), sizeof(theirs));                                                \
    assert_int_equal(_Alignof(ours), _Alignof(theirs))
#define SAME_FIELD(ours, field, theirs, their_field)                                               \
    assert_int_equal(offsetof(ours, field), offsetof(theirs, their_field));                        \
    assert_int_equal(sizeof(__typeof__(((ours *)0)->field)),                                       \
                     sizeof(__typeof__(((theirs *)0)->their_field)))

static void layouts_agree(void **state) {
    (void)state;
    SAME_STRUCT(kl_cu_pool_properties, CUmemPoolProps);
    SAME_FIELD(kl_cu_pool_properties, allocation_type, CUmemPoolProps, allocType);
    SAME_FIELD(kl_cu_pool_properties, handle_types, CUmemPoolProps, handleTypes);
    SAME_FIELD(kl_cu_pool_properties, location_type, CUmemPoolProps, location.type);
    SAME_FIELD(kl_cu_pool_properties, location_id, CUmemPoolProps, location.id);

    SAME_STRUCT(kl_cu_launch_attribute, CUlaunchAttribute);
    SAME_FIELD(kl_cu_launch_attribute, id, CUlaunchAttribute, id);
    SAME_FIELD(kl_cu_launch_attribute, value.flag, CUlaunchAttribute,
               value.programmaticStreamSerializationAllowed);

    SAME_STRUCT(kl_cu_launch_config, CUlaunchConfig);
    SAME_FIELD(kl_cu_launch_config, grid[0], CUlaunchConfig, gridDimX);
    SAME_FIELD(kl_cu_launch_config, grid[1], CUlaunchConfig, gridDimY);
    SAME_FIELD(kl_cu_launch_config, grid[2], CUlaunchConfig, gridDimZ);
    SAME_FIELD(kl_cu_launch_config, block[0], CUlaunchConfig, blockDimX);
    SAME_FIELD(kl_cu_launch_config, block[1], CUlaunchConfig, blockDimY);
    SAME_FIELD(kl_cu_launch_config, block[2], CUlaunchConfig, blockDimZ);
    SAME_FIELD(kl_cu_launch_config, shared_bytes, CUlaunchConfig, sharedMemBytes);
    SAME_FIELD(kl_cu_launch_config, stream, CUlaunchConfig, hStream);
    SAME_FIELD(kl_cu_launch_config, attributes, CUlaunchConfig, attrs);
    SAME_FIELD(kl_cu_launch_config, attribute_count, CUlaunchConfig, numAttrs);
}

/* With the layouts equal, NVIDIA's types can stand for kiln's in the parameter lists. */
#define kl_cu_pool_properties CUmemPoolProps
#define kl_cu_launch_config CUlaunchConfig
#define kl_nvrtc_program nvrtcProgram
#define PFN_cuGetProcAddress_v2_v12000 PFN_cuGetProcAddress_v12000

#define SAME_FUNCTION(name, theirs, ...)                                                           \
    if (!__builtin_types_compatible_p(theirs, unsigned (*)(__VA_ARGS__)))                          \
        fail_msg("%s is declared differently", name);

static void functions_agree(void **state) {
    (void)state;
#define CHECK_DRIVER(name, since, ...) SAME_FUNCTION(#name, PFN_##name##_v##since, __VA_ARGS__)
    KL_DRIVER_EXPORTS(CHECK_DRIVER)
    KL_DRIVER_FUNCTIONS(CHECK_DRIVER)
#define CHECK_NVRTC(name, ...) SAME_FUNCTION(#name, __typeof__(&(name)), __VA_ARGS__)
    KL_NVRTC_FUNCTIONS(CHECK_NVRTC)
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_agree),
        cmocka_unit_test(layouts_agree),
        cmocka_unit_test(functions_agree),
    };
    return run_suite(tests, argc, argv);
}
