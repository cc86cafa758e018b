// Each sample makes a new kernel on a new queue, which is open before the clock starts.
#include "empty_kernel.h"
#include "race.h"
#include "sections.h"

namespace {

constexpr int cold_rounds = 5;

struct FirstCall {
    double microseconds;
    kiln_counters counters;
};

FirstCall first_call(const Device &device, const Workload &workload, const Operands &at,
                     uint32_t queue_flags) {
    const Queue queue = wrap_stream(device, queue_flags);
    const Call call = workload.call(queue, at);
    workload.poison(device, at);
    require(cudaStreamSynchronize(device.stream));

    double start = bench_microseconds();
    const Kernel kernel = make_kernel(workload.kernel);
    call.run(kernel);
    require(kiln_queue_wait(queue.get()));
    FirstCall result{bench_microseconds() - start, {sizeof(kiln_counters)}};

    workload.check(device, at);
    require(kiln_queue_counters(queue.get(), &result.counters));
    return result;
}

} // namespace

void measure_start(const Device &device, const Workload &workload, int64_t n) {
    FirstCall call = first_call(device, workload, workload.prepare(device, n, 1)[0], 0);
    const bench_case subject{call.counters.compiles ? "start-cold" : "start-warm", workload.name, n,
                             0};
    bench_report(&subject, "kiln", &call.microseconds, 1);
}

void measure_cold(const Device &device, const Workload &workload, int64_t n, bool peers) {
    const Operands at = workload.prepare(device, n, 1)[0];
    auto cold = [&] {
        FirstCall call = first_call(device, workload, at, KILN_QUEUE_NO_DISK_CACHE);
        if (!call.counters.compiles)
            throw std::runtime_error("the cache was not cold");
        return call.microseconds;
    };

    // The first compile of a process also loads and starts the compiler.
    static bool started = false;
    auto start_compiler = [&] {
        if (!started)
            cold();
        started = true;
    };
    std::vector<Contestant> all{{"kiln", start_compiler, cold}};
    if (peers)
        all.push_back({"nvrtc", [] {}, compile_empty_kernel});
    race({"cold", workload.name, n, 0}, all, cold_rounds);
}
