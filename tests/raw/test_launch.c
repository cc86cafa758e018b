/* Grids, blocks, shared memory, and the limits of each. */
#include "raw.h"

/* Each thread adds its place in the launch, plus one, at that place. */
static kiln_kernel *number(void) {
    static kiln_kernel *kernel;
    if (!kernel)
        kernel = raw_kernel(
            "__device__ int flat(uint3 at, dim3 size) {\n"
            "    return (at.z * size.y + at.y) * size.x + at.x;\n"
            "}\n"
            "__global__ void number(int *z) {\n"
            "    int k = flat(blockIdx, gridDim) * blockDim.x * blockDim.y * blockDim.z +\n"
            "            flat(threadIdx, blockDim);\n"
            "    atomicAdd(z + k, k + 1);\n"
            "}\n",
            "number");
    return kernel;
}

static void every_thread_runs_once(void **state) {
    (void)state;
    enum { ROOM = 7 * 7 * 7 * 4 * 4 * 4 + 1 };
    static int got[ROOM];
    uint64_t seed = 4;
    for (int round = 0; round < 27; round++) {
        kiln_call call = {.size = sizeof call};
        int64_t threads = 1;
        for (int axis = 0; axis <= round % 3; axis++)
            threads *= call.grid[axis] = 1 + test_random_below(&seed, 7);
        for (int axis = 0; axis <= round / 3 % 3; axis++)
            threads *= call.block[axis] = 1 + test_random_below(&seed, 4);
        kiln_array *z = zeros(KILN_INT32, ROOM);
        assert_ok(LAUNCH(number(), &call, z));
        assert_ok(kiln_array_download(z, got, sizeof got));
        for (int k = 0; k < ROOM; k++)
            assert_int_equal(got[k], k < threads ? k + 1 : 0);
    }
}

static void a_launch_past_a_limit_names_it(void **state) {
    (void)state;
    static const struct {
        kiln_call call;
        const char *what, *limit;
    } cases[] = {
        {{.grid = {1}, .block = {1025}}, "1025 threads along x", "1024"},
        {{.grid = {1}, .block = {1, 1, 65}}, "65 threads along z", "64"},
        {{.grid = {1}, .block = {64, 32}}, "2048 threads", "1024 threads in a block"},
        {{.grid = {1LL << 31}, .block = {1}}, "2147483648 blocks along x", "2147483647"},
        {{.grid = {1, 65536}, .block = {1}}, "65536 blocks along y", "65535"},
        {{.grid = {1, 0, 2}, .block = {1}}, "0 blocks along y", "at least 1"},
        {{.grid = {1}, .block = {-1}}, "-1 threads", "at least 1"},
        {{.block = {1}}, "0 blocks", "at least 1"},
        {{.grid = {1}, .block = {1}, .shared_bytes = 1 << 20}, "1048576 bytes of shared", "limit"},
        {{.grid = {1}, .block = {1}, .shared_bytes = -1}, "-1 bytes of shared", "limit"},
        {{.grid = {1}, .block = {1}, .flags = KILN_CALL_KEEPDIMS}, "keepdims", "raw kernel"},
    };
    kiln_array *z = zeros(KILN_INT32, 1);
    for (size_t k = 0; k < COUNT(cases); k++) {
        kiln_call call = cases[k].call;
        call.size = sizeof call;
        assert_fails(RUN(number(), &call, z), KILN_ERROR_ARGUMENT, cases[k].what, cases[k].limit);
    }
    assert_fails(RUN(number(), NULL, z), KILN_ERROR_ARGUMENT, "a grid and a block");
    assert_values(z, int, 0);
}

static void dynamic_shared_memory_may_pass_48_kib(void **state) {
    (void)state;
    kiln_kernel *kernel = raw_kernel("namespace staged {\n"
                                     "template <class T> __global__ void sum(int count, T *z) {\n"
                                     "    extern __shared__ __align__(16) unsigned char bytes[];\n"
                                     "    volatile T *tile = (T *)bytes;\n"
                                     "    for (int k = threadIdx.x; k < count; k += blockDim.x)\n"
                                     "        tile[k] = k + blockIdx.x;\n"
                                     "    for (int k = threadIdx.x; k < count; k += blockDim.x)\n"
                                     "        atomicAdd(z + blockIdx.x, tile[k]);\n"
                                     "}\n"
                                     "}\n",
                                     "staged::sum<int>");
    static const int counts[] = {100, 15 << 10, 100};
    for (size_t k = 0; k < COUNT(counts); k++) {
        int n = counts[k], sum = n * (n - 1) / 2;
        kiln_array *z = zeros(KILN_INT32, 3);
        assert_ok(
            LAUNCH(kernel, KILN_WITH(.grid = {3}, .block = {64}, .shared_bytes = 4L * n), n, z));
        assert_values(z, int, sum, sum + n, sum + 2 * n);
    }
}

static void every_extern_array_starts_at_the_same_byte(void **state) {
    (void)state;
    kiln_kernel *kernel = raw_kernel("extern __shared__ int first[];\n"
                                     "template <class T> __device__ T read() {\n"
                                     "    extern __shared__ int second[];\n"
                                     "    return *(volatile T *)second;\n"
                                     "}\n"
                                     "extern \"C\" __global__ void pass(int *z) {\n"
                                     "    __shared__ int own[2];\n"
                                     "    *(volatile int *)first = 5;\n"
                                     "    own[*z] = 6;\n"
                                     "    z[1] = read<int>() * own[z[1]];\n"
                                     "}\n",
                                     "pass");
    kiln_array *z = zeros(KILN_INT32, 2);
    assert_ok(LAUNCH(kernel, KILN_WITH(.grid = {1}, .block = {1}, .shared_bytes = 4), z));
    assert_values(z, int, 0, 30);
}

static const char cooperating[] = "__device__ int warp_sum(int v) {\n"
                                  "    for (int step = warpSize / 2; step; step /= 2)\n"
                                  "        v += __shfl_xor_sync(~0u, v, step);\n"
                                  "    return v;\n"
                                  "}\n"
                                  "__global__ void total(int *z) {\n"
                                  "    int sum = warp_sum(threadIdx.x);\n"
                                  "    if (!threadIdx.x) *z = sum;\n"
                                  "}\n"
                                  "__global__ void reverse(int *z) {\n"
                                  "    extern __shared__ int tile[];\n"
                                  "    tile[threadIdx.x] = z[threadIdx.x];\n"
                                  "    __syncthreads();\n"
                                  "    z[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];\n"
                                  "}\n"
                                  "__global__ void __launch_bounds__(32) negate(int *z) {\n"
                                  "    z[threadIdx.x] *= -1;\n"
                                  "}\n";

static void barriers_and_warps_need_a_gpu(void **state) {
    (void)state;
    kiln_array *z = ARRAY(int, KILN_SHAPE(3), 1, 2, 3);
    const kiln_call *call = KILN_WITH(.grid = {1}, .block = {3}, .shared_bytes = 12);
    if (ran_on_gpu(LAUNCH(raw_kernel(cooperating, "reverse"), call, z),
                   "reverse uses __syncthreads"))
        assert_values(z, int, 3, 2, 1);
    if (ran_on_gpu(LAUNCH(raw_kernel(cooperating, "total"), THREADS(32), z),
                   "total uses __shfl_xor_sync"))
        assert_values(z, int, 496, 2, 1);
    else
        assert_values(z, int, 1, 2, 3);
}

static void their_neighbours_in_the_source_do_not(void **state) {
    (void)state;
    kiln_array *z = ARRAY(int, KILN_SHAPE(3), 1, 2, 3);
    assert_ok(LAUNCH(raw_kernel(cooperating, "negate"), THREADS(3), z));
    assert_values(z, int, -1, -2, -3);
}

static void a_kernels_own_limits_are_named(void **state) {
    (void)state;
    if (!test_on_gpu())
        skip_because("only a GPU limits a kernel by its resources");
    assert_fails(RUN(raw_kernel(cooperating, "negate"), THREADS(64), zeros(KILN_INT32, 64)),
                 KILN_ERROR_ARGUMENT, "64 threads", "__launch_bounds__ allow 32");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_thread_runs_once),
        cmocka_unit_test(a_launch_past_a_limit_names_it),
        cmocka_unit_test(dynamic_shared_memory_may_pass_48_kib),
        cmocka_unit_test(every_extern_array_starts_at_the_same_byte),
        cmocka_unit_test(barriers_and_warps_need_a_gpu),
        cmocka_unit_test(their_neighbours_in_the_source_do_not),
        cmocka_unit_test(a_kernels_own_limits_are_named),
    };
    return run_suite(tests, argc, argv);
}
