// The inputs, checks and stopwatch of kiln-bench-gpu, for contestants that are called from Python.
// workers/harness.py is the other side. Each function returns null, or the reason why it failed.
#include "cub_movers.h"
#include "empty_kernel.h"
#include "sections.h"
#include "stopwatch.h"

#include <string>

namespace {

Device device;
// Never destroyed: at exit the context may be gone.
const Stopwatch *stopwatch;
const Workload *workload;
Operands checked;

template <class Work> const char *attempt(Work work) {
    static std::string reason;
    try {
        work();
        return nullptr;
    } catch (const std::exception &error) {
        reason = error.what();
        return reason.c_str();
    }
}

} // namespace

// Set k of the operands lies k * `pitch` bytes after the first.
struct Prepared {
    char *x, *y, *z;
    int64_t pitch, sets, batch, rows, columns;
    double bytes;
};

extern "C" {

const char *bench_open(cudaStream_t stream) {
    return attempt([&] {
        device = open_device(stream);
        stopwatch = new Stopwatch(stream);
    });
}

const char *bench_prepare(const char *name, int64_t n, bool one_set, Prepared *prepared) {
    return attempt([&] {
        if (!(workload = find_workload(name)))
            throw std::runtime_error("no such workload");
        const int64_t sets = one_set ? 1 : operand_sets(n);
        reserve(device, n * sets);
        const Operands &at = checked = workload->prepare(device, n, sets)[0];
        *prepared = {at.x,           at.y,      at.z,         n * workload->element_bytes, sets,
                     batch_calls(n), at.rows(), at.columns(), workload->traffic * n};
    });
}

const char *bench_poison() {
    return attempt([] { workload->poison(device, checked); });
}

const char *bench_check() {
    return attempt([] { workload->check(device, checked); });
}

const char *bench_cub_sort_uint32(Move *move) {
    return attempt([&] { cub_sort<uint32_t>(device.stream, *move); });
}

const char *bench_cub_sort_float32(Move *move) {
    return attempt([&] { cub_sort<float>(device.stream, *move); });
}

const char *bench_cub_sort_uint64(Move *move) {
    return attempt([&] { cub_sort<uint64_t>(device.stream, *move); });
}

const char *bench_cub_argsort_abs(Move *move) {
    return attempt([&] { cub_argsort_abs(device.stream, *move); });
}

const char *bench_cub_select(Move *move) {
    return attempt([&] { cub_select(device.stream, *move); });
}

const char *bench_cub_histogram(Move *move) {
    return attempt([&] { cub_histogram(device.stream, *move); });
}

const char *bench_start() {
    return attempt([] { stopwatch->start(); });
}

const char *bench_stop(double *microseconds) {
    return attempt([&] { *microseconds = stopwatch->stop(); });
}

const char *bench_compile_empty_kernel(double *microseconds) {
    return attempt([&] { *microseconds = compile_empty_kernel(); });
}

const char *bench_wait() {
    return attempt([] { require(cudaStreamSynchronize(device.stream)); });
}
}
