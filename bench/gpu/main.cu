// kiln beside CUB, the driver, NVRTC and a device copy. report.h describes the output.
#include "../report.h"
#include "sections.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <getopt.h>

namespace {

constexpr int64_t first_call_elements = 1 << 20;
constexpr int widest_element = 8;

const char usage[] = "usage: kiln-bench-gpu [OPTION...] [WORKLOAD...]\n"
                     "  --sizes E[,E...]  2^E elements, from 10 to 30 (default 28)\n"
                     "  --no-peers        run kiln alone\n"
                     "  --throughput      the default section\n"
                     "  --latency         a launch and a sum to the host, on 1024 elements\n"
                     "  --first-call      with a cold cache and with a warm disk cache\n"
                     "workloads (default all):";

struct Request {
    std::vector<const Workload *> chosen;
    std::vector<int64_t> sizes;
    int peers = 1, throughput = 0, latency = 0, first_call = 0;
};

[[noreturn]] void exit_with_usage() {
    std::fputs(usage, stderr);
    for (const Workload &workload : workloads)
        std::fprintf(stderr, " %s", workload.name);
    std::fputs("\n", stderr);
    std::exit(2);
}

void add_sizes(Request &request, char *list) {
    while (char *item = strsep(&list, ",")) {
        char *end;
        long exponent = std::strtol(item, &end, 10);
        if (*end || exponent < 10 || exponent > 30)
            exit_with_usage();
        request.sizes.push_back(int64_t{1} << exponent);
    }
}

Request read_request(int argc, char **argv) {
    Request request;
    const option options[] = {{"sizes", required_argument, nullptr, 's'},
                              {"no-peers", no_argument, &request.peers, 0},
                              {"throughput", no_argument, &request.throughput, 1},
                              {"latency", no_argument, &request.latency, 1},
                              {"first-call", no_argument, &request.first_call, 1},
                              {}};
    for (int code; (code = getopt_long(argc, argv, "", options, nullptr)) != -1;) {
        if (code == 's')
            add_sizes(request, optarg);
        else if (code != 0)
            exit_with_usage();
    }
    for (int k = optind; k < argc; k++) {
        request.chosen.push_back(find_workload(argv[k]));
        if (!request.chosen.back())
            exit_with_usage();
    }
    if (request.chosen.empty())
        for (const Workload &workload : workloads)
            request.chosen.push_back(&workload);
    if (request.sizes.empty())
        request.sizes.push_back(int64_t{1} << 28);
    if (!request.latency && !request.first_call)
        request.throughput = 1;
    return request;
}

Device open_device(const Request &request) {
    cudaDeviceProp card;
    require(cudaGetDeviceProperties(&card, 0));
    std::printf("# card: %s\n# architecture: %d\n", card.name, 10 * card.major + card.minor);

    Device device{};
    device.memory.n = first_call_elements;
    for (int64_t n : request.sizes)
        device.memory.n = std::max(device.memory.n, n * operand_sets(n));
    device.scratch_bytes = size_t{64} << 20;
    require(cudaStreamCreateWithFlags(&device.stream, cudaStreamNonBlocking));
    require(cudaMalloc(&device.scratch, device.scratch_bytes));
    for (char **buffer : {&device.memory.x, &device.memory.y, &device.memory.z})
        require(cudaMalloc(buffer, device.memory.n * widest_element));
    return device;
}

template <class Measure> void attempt(const bench_case &subject, Measure measure) {
    try {
        measure();
    } catch (const std::exception &error) {
        bench_report_failure(&subject, "kiln", error.what());
    }
}

void run(const Request &request) {
    const Device device = open_device(request);
    if (request.throughput)
        for (int64_t n : request.sizes)
            for (const Workload *workload : request.chosen)
                attempt({"throughput", workload->name, n, 0},
                        [&] { measure_throughput(device, *workload, n, request.peers); });
    if (request.latency)
        attempt({"latency", "setup", 0, 0}, [&] { measure_latency(device, request.peers); });
    if (request.first_call)
        for (const Workload *workload : request.chosen)
            attempt({"cold", workload->name, first_call_elements, 0}, [&] {
                measure_first_call(device, *workload, first_call_elements, request.peers);
            });
}

} // namespace

int main(int argc, char **argv) {
    try {
        run(read_request(argc, argv));
    } catch (const std::exception &error) {
        std::fprintf(stderr, "kiln-bench-gpu: %s\n", error.what());
        return 1;
    }
    return bench_exit_status();
}
