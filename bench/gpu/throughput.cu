#include "race.h"
#include "sections.h"

#include <algorithm>

namespace {

constexpr int rounds = 11;

// Runs the work on one set of operands.
using Step = std::function<void(size_t set)>;

class Stopwatch {
  public:
    Stopwatch(const Device &device, size_t sets)
        : stream_(device.stream), sets_(sets), calls_(std::max<size_t>(sets, 4)) {
        require(cudaEventCreate(&start_));
        require(cudaEventCreate(&stop_));
    }
    Stopwatch(const Stopwatch &) = delete;
    ~Stopwatch() {
        cudaEventDestroy(start_);
        cudaEventDestroy(stop_);
    }

    double time(const Step &step) const {
        step(sets_ - 1); // keeps the device busy while the first timed call is issued
        require(cudaEventRecord(start_, stream_));
        for (size_t call = 0; call < calls_; call++)
            step(call % sets_);
        require(cudaEventRecord(stop_, stream_));
        require(cudaEventSynchronize(stop_));
        float milliseconds;
        require(cudaEventElapsedTime(&milliseconds, start_, stop_));
        return 1e3 * milliseconds / calls_;
    }

  private:
    cudaStream_t stream_;
    size_t sets_, calls_;
    cudaEvent_t start_, stop_;
};

} // namespace

// Repeating one small set would measure the L2 cache.
int64_t operand_sets(int64_t n) {
    return std::clamp<int64_t>((int64_t{1} << 28) / n, 1, 256);
}

void measure_throughput(const Device &device, const Workload &workload, int64_t n, bool peers) {
    const bench_case subject{"throughput", workload.name, n, workload.traffic * n};
    const std::vector<Operands> sets = workload.prepare(device, n, operand_sets(n));
    const Stopwatch stopwatch(device, sets.size());
    const Queue queue = wrap_stream(device);
    std::vector<Call> calls;
    for (const Operands &at : sets)
        calls.push_back(workload.call(queue, at));

    std::vector<Contestant> contestants;
    auto enter = [&](const char *name, Step step) {
        auto qualify = [&, step] {
            workload.poison(device, sets[0]);
            step(0);
            workload.check(device, sets[0]);
        };
        contestants.push_back({name, qualify, [&, step] { return stopwatch.time(step); }});
    };
    Kernel strings{nullptr, kiln_kernel_free}, expression{nullptr, kiln_kernel_free};
    auto through_kiln = [&](Kernel *kernel, const char *name) {
        return [&calls, kernel, name](size_t set) {
            if (!*kernel)
                *kernel = make_kernel(name);
            calls[set].run(*kernel);
        };
    };
    // A copy with the workload's traffic: half of it read, half written.
    const Step copy = [&](size_t set) {
        size_t bytes = size_t(subject.bytes / 2) / 256 * 256;
        require(cudaMemcpyAsync(device.memory.z + set * bytes, device.memory.x + set * bytes, bytes,
                                cudaMemcpyDeviceToDevice, device.stream));
    };

    enter("kiln", through_kiln(&strings, workload.kernel));
    if (workload.expression)
        enter("kiln-expr", through_kiln(&expression, workload.expression));
    if (peers && workload.cub)
        enter("cub", [&](size_t set) { workload.cub(device, sets[set]); });
    if (peers)
        contestants.push_back({"copy", [&] { copy(0); }, [&] { return stopwatch.time(copy); }});
    race(subject, contestants, rounds);
}
