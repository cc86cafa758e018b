#include "empty_kernel.h"

#include "../report.h"
#include "device.h"

#include <dlfcn.h>
#include <nvrtc.h>
#include <string>

namespace {

// The library that kiln has loaded, so that both use the same compiler.
template <class Function> Function nvrtc_function(const char *name) {
    const std::string soname = "libnvrtc.so." + std::to_string(CUDART_VERSION / 1000);
    static void *library = dlopen(soname.c_str(), RTLD_NOW);
    if (!library)
        throw std::runtime_error(soname + " cannot be loaded");
    return (Function)dlsym(library, name);
}
#define NVRTC(name) nvrtc_function<decltype(&name)>(#name)

} // namespace

double compile_empty_kernel() {
    int major, minor;
    require(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
    require(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0));
    const std::string architecture = "-arch=sm_" + std::to_string(10 * major + minor);
    // From 12.9 NVRTC has a cache of its own.
    const char *options[] = {architecture.c_str(), "--no-cache"};
    const int option_count = CUDART_VERSION >= 12090 ? 2 : 1;

    double start = bench_microseconds();
    nvrtcProgram program;
    if (NVRTC(nvrtcCreateProgram)(&program, "extern \"C\" __global__ void empty() {}", "empty.cu",
                                  0, nullptr, nullptr) ||
        NVRTC(nvrtcCompileProgram)(program, option_count, options) ||
        NVRTC(nvrtcDestroyProgram)(&program))
        throw std::runtime_error("NVRTC refused an empty kernel");
    return bench_microseconds() - start;
}
