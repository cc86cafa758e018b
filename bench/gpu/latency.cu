// Wall-clock time of calls too small to keep the device busy.
#include "cub_peers.h"
#include "race.h"
#include "reference.h"
#include "sections.h"

#include <cuda.h>

namespace {

constexpr int elements = 1024;
constexpr int softmax_width = 128;
constexpr int rounds = 11;
constexpr int calls = 1000;

template <bool dependent>
__global__ void bare_axpy(float a, const float *x, const float *y, float *z) {
#if __CUDA_ARCH__ >= 900
    if (dependent)
        asm volatile("griddepcontrol.launch_dependents; griddepcontrol.wait;" ::: "memory");
#endif
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    z[k] = a * x[k] + y[k];
}

template <class Function> Function driver_function(const char *name) {
    void *function;
    require(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault));
    return (Function)function;
}
#define DRIVER(name) driver_function<decltype(&name)>(#name)

template <bool dependent> CUfunction bare_function() {
    cudaFunction_t function;
    require(cudaGetFuncBySymbol(&function, (const void *)bare_axpy<dependent>));
    return function;
}

bool has_dependent_launch() {
    cudaFuncAttributes attributes;
    require(cudaFuncGetAttributes(&attributes, (const void *)bare_axpy<true>));
    return attributes.ptxVersion >= 90;
}

template <class Step, class Check>
Contestant contestant(const char *name, const Device &device, const Workload &workload,
                      const Operands &at, Step step, Check check) {
    auto qualify = [&device, &workload, &at, step, check] {
        workload.poison(device, at);
        // Some take turns on two sets of operands, of which the first is checked.
        step();
        step();
        check();
    };
    auto sample = [&device, step] {
        double start = bench_microseconds();
        for (int call = 0; call < calls; call++)
            step();
        require(cudaStreamSynchronize(device.stream));
        return (bench_microseconds() - start) / calls;
    };
    return {name, qualify, sample};
}

using Array = std::unique_ptr<kiln_array, void (*)(kiln_array *)>;

Array borrow_floats(const Queue &queue, void *data) {
    kiln_array *array;
    require(kiln_array_borrow(queue.get(), KILN_FLOAT32, KILN_SHAPE(elements), nullptr, data, &array));
    return {array, kiln_array_free};
}

Call softmax_call(const Queue &queue, const Operands &at) {
    const std::vector<int64_t> shape{at.n / softmax_width, softmax_width};
    return Call(queue.get()).array(KILN_FLOAT32, at.x, shape).array(KILN_FLOAT32, at.z, shape);
}

void measure_launch(const Device &device, const Queue &queue, bool peers) {
    const Workload &axpy = *find_workload("axpy");
    const std::vector<Operands> sets = axpy.prepare(device, elements, 2);
    Operands at = sets[0];
    const Kernel kernel = make_kernel(axpy.kernel);
    const Call on_sets[] = {axpy.call(queue, sets[0]), axpy.call(queue, sets[1])};
    size_t turn = 0;
    auto on_arrays = [&] { on_sets[turn++ % 2].run(kernel); };
    const Kernel expression = make_kernel(axpy.expression);
    auto as_expression = [&] { on_sets[turn++ % 2].run(expression); };
    auto on_spans = [&] {
        const Operands &own = sets[turn++ % 2];
        require(KILN_RUN(queue.get(), kernel.get(), axpy_factor,
                         KILN_SPAN((float *)own.x, elements), KILN_SPAN((float *)own.y, elements),
                         KILN_SPAN((float *)own.z, elements)));
    };

    // Far more lengths than a kernel keeps plans for.
    std::vector<Call> on_lengths;
    for (int64_t length = elements; length > elements - calls; length--)
        on_lengths.push_back(axpy.call(queue, {at.x, at.y, at.z, length}));
    size_t next_length = 0;
    auto on_new_lengths = [&] { on_lengths[next_length++ % calls].run(kernel); };

    const Array x = borrow_floats(queue, at.x), y = borrow_floats(queue, at.y);
    Array made(nullptr, kiln_array_free);
    auto into_new = [&] {
        kiln_array *z;
        require(KILN_RUN(queue.get(), kernel.get(), axpy_factor, x.get(), y.get(), KILN_NEW(&z)));
        made.reset(z);
    };
    auto check_new = [&] {
        require(cudaMemcpyAsync(at.z, kiln_array_data(made.get()), elements * sizeof(float),
                                cudaMemcpyDeviceToDevice, device.stream));
        axpy.check(device, at);
    };

    const Workload &rows = *find_workload("rows256");
    const Kernel sum = make_kernel(rows.kernel);
    const Call on_rows[] = {rows.call(queue, sets[0]), rows.call(queue, sets[1])};
    auto sum_rows = [&] { on_rows[turn++ % 2].run(sum); };

    const Kernel softmax = make_kernel("softmax");
    const Call on_logits[] = {softmax_call(queue, sets[0]), softmax_call(queue, sets[1])};
    auto softmax_rows = [&] { on_logits[turn++ % 2].run(softmax); };
    auto check_softmax = [&] {
        if (!softmax_is_right(device, at, softmax_width))
            throw std::runtime_error("the result is wrong");
    };

    float factor = axpy_factor;
    void *parameters[] = {&factor, &at.x, &at.y, &at.z};
    auto bare = [&, launch = DRIVER(cuLaunchKernel), function = bare_function<false>()] {
        if (launch(function, elements / 256, 1, 1, 256, 1, 1, 0, device.stream, parameters,
                   nullptr))
            throw std::runtime_error("cuLaunchKernel failed");
    };
    CUlaunchAttribute overlap{CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
    overlap.value.programmaticStreamSerializationAllowed = 1;
    const CUlaunchConfig config{elements / 256, 1, 1, 256, 1, 1, 0, device.stream, &overlap, 1};
    auto dependent = [&, launch = DRIVER(cuLaunchKernelEx), function = bare_function<true>()] {
        if (launch(&config, function, parameters, nullptr))
            throw std::runtime_error("cuLaunchKernelEx failed");
    };

    auto check = [&] { axpy.check(device, at); };
    std::vector<Contestant> all{
        contestant("kiln", device, axpy, at, on_arrays, check),
        contestant("kiln-expr", device, axpy, at, as_expression, check),
        contestant("kiln-span", device, axpy, at, on_spans, check),
        contestant("kiln-new", device, axpy, at, into_new, check_new),
        contestant("kiln-lengths", device, axpy, at, on_new_lengths, check),
        contestant("kiln-rows", device, rows, at, sum_rows, [&] { rows.check(device, at); }),
        contestant("kiln-softmax", device, axpy, at, softmax_rows, check_softmax)};
    if (peers)
        all.push_back(contestant("driver", device, axpy, at, bare, check));
    if (peers && has_dependent_launch())
        all.push_back(contestant("driver-dependent", device, axpy, at, dependent, check));
    race({"latency", "launch", elements, 0}, all, rounds);
}

void measure_sum_to_host(const Device &device, const Queue &queue, bool peers) {
    const Workload &sum = *find_workload("sum");
    const Operands at = sum.prepare(device, elements, 1)[0];
    const Kernel kernel = make_kernel(sum.kernel);
    float *result;
    require(cudaMallocHost(&result, sizeof *result));
    const std::shared_ptr<float> pinned(result, cudaFreeHost);
    const Array x = borrow_floats(queue, at.x);

    auto through_kiln = [&] { require(KILN_RUN(queue.get(), kernel.get(), x.get(), KILN_HOST(result))); };
    auto through_cub = [&] {
        cub_sum(device, at);
        require(
            cudaMemcpyAsync(result, at.z, sizeof *result, cudaMemcpyDeviceToHost, device.stream));
        require(cudaStreamSynchronize(device.stream));
    };
    auto check = [&] {
        require(
            cudaMemcpyAsync(at.z, result, sizeof *result, cudaMemcpyHostToDevice, device.stream));
        sum.check(device, at);
        *result = 0;
    };
    std::vector<Contestant> all{contestant("kiln", device, sum, at, through_kiln, check)};
    if (peers)
        all.push_back(contestant("cub", device, sum, at, through_cub, check));
    race({"latency", "sum-to-host", elements, 0}, all, rounds);
}

} // namespace

void measure_latency(const Device &device, bool peers) {
    const Queue queue = wrap_stream(device);
    measure_launch(device, queue, peers);
    measure_sum_to_host(device, queue, peers);
}
