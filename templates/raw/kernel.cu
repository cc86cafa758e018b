%# A whole source of the user's, followed by what kiln must know to call one of its kernels.
%include common/prelude.cu
%if gpu_operations
// Only the source's other kernels use these, and they never run.
    %for gpu_operations
#define ${name} kiln_gpu_only
    %end
inline int kiln_gpu_only(unsigned = 0) { __builtin_trap(); }
template <class T, class... Rest> T kiln_gpu_only(unsigned, T, Rest...) { __builtin_trap(); }

%end
// Of the functions that share a name, such as CUDA's any(), the kernel is the one with no result.
template <class... Parameters>
${cuda?__host__ __device__ }constexpr auto kiln_kernel_among(void (*function)(Parameters...)) { return function; }

%include common/preamble.cu
// ---- The kernel to launch
${cuda?__host__ __device__ }constexpr auto kiln_entry() { return kiln_kernel_among(&${entry}); }
%for constants
typedef decltype(${name}) kiln_constant_type_${index};
    %if cpu
extern "C" __attribute__((visibility("default"))) void *const kiln_constant_${index} = (void *)&${name};
    %end
%end

%include common/closing.cu
%include common/facts.cu
namespace kiln::raw {
template <class T> struct IsReference : facts::Is<false> {};
template <class T> struct IsReference<T &> : facts::Is<true> {};
template <class T> struct IsReference<T &&> : facts::Is<true> {};

template <class Entry> struct Signature;
template <class... Parameters> struct Signature<void (*)(Parameters...)> {
    static_assert(!(IsReference<Parameters>::value || ...),
                  "a kernel cannot take a reference; declare a pointer or a value");
    ${cuda?__host__ __device__ }static constexpr auto table() {
        return facts::table(
            sizeof...(Parameters), type_fact<Parameters>()...
%for constants
            , type_fact<kiln_constant_type_${index}>(), sizeof(kiln_constant_type_${index})
%end
        );
    }
};
} // namespace kiln::raw

KILN_FACT_TABLE(kiln::raw::Signature<decltype(kiln_entry())>::table());
%if cpu
    %include raw/cpu_entry.cu
%end
