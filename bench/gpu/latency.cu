// Wall-clock time of calls too small to keep the device busy.
#include "cub_peers.h"
#include "race.h"
#include "sections.h"

#include <cuda.h>

namespace {

constexpr int elements = 1024;
constexpr int rounds = 11;
constexpr int calls = 1000;

__global__ void bare_axpy(float a, const float *x, const float *y, float *z) {
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    z[k] = a * x[k] + y[k];
}

template <class Step, class Check>
Contestant contestant(const char *name, const Device &device, const Workload &workload,
                      const Operands &at, Step step, Check check) {
    auto qualify = [&device, &workload, &at, step, check] {
        workload.poison(device, at);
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

void measure_launch(const Device &device, const Queue &queue, bool peers) {
    const Workload &axpy = *find_workload("axpy");
    Operands at = axpy.prepare(device, elements, 1)[0];
    const Kernel kernel = make_kernel(axpy.kernel);
    const Call call = axpy.call(queue, at);
    auto on_arrays = [&] { call.run(kernel); };
    auto on_spans = [&] {
        require(KILN_RUN(queue.get(), kernel.get(), axpy_factor, KILN_SPAN((float *)at.x, elements),
                         KILN_SPAN((float *)at.y, elements), KILN_SPAN((float *)at.z, elements)));
    };

    decltype(&cuLaunchKernel) launch;
    require(cudaGetDriverEntryPointByVersion("cuLaunchKernel", (void **)&launch, 12000,
                                             cudaEnableDefault));
    cudaFunction_t function;
    require(cudaGetFuncBySymbol(&function, (const void *)bare_axpy));
    float factor = axpy_factor;
    void *parameters[] = {&factor, &at.x, &at.y, &at.z};
    auto bare = [&] {
        if (launch(function, elements / 256, 1, 1, 256, 1, 1, 0, device.stream, parameters,
                   nullptr))
            throw std::runtime_error("cuLaunchKernel failed");
    };

    auto check = [&] { axpy.check(device, at); };
    std::vector<Contestant> all{contestant("kiln", device, axpy, at, on_arrays, check),
                                contestant("kiln-span", device, axpy, at, on_spans, check)};
    if (peers)
        all.push_back(contestant("driver", device, axpy, at, bare, check));
    race({"latency", "launch", elements, 0}, all, rounds);
}

void measure_sum_to_host(const Device &device, const Queue &queue, bool peers) {
    const Workload &sum = *find_workload("sum");
    const Operands at = sum.prepare(device, elements, 1)[0];
    const Kernel kernel = make_kernel(sum.kernel);
    float *result;
    require(cudaMallocHost(&result, sizeof *result));
    const std::shared_ptr<float> pinned(result, cudaFreeHost);
    kiln_array *x;
    require(kiln_array_borrow(queue.get(), KILN_FLOAT32, KILN_SHAPE(elements), nullptr, at.x, &x));
    const std::shared_ptr<kiln_array> borrowed(x, kiln_array_free);

    auto through_kiln = [&] { require(KILN_RUN(queue.get(), kernel.get(), x, KILN_HOST(result))); };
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
