
// ---- A task runs whole blocks, and a block its threads one after another
%if shared_arrays
alignas(256) static thread_local char kiln_dynamic_shared[${most_shared_bytes}]
    asm("kiln_dynamic_shared") __attribute__((used));
// In a template, g++ calls an extern thread-local's initialiser without asking if there is one.
extern "C" void kiln_no_initialiser() {}
    %for shared_arrays
asm(".set ${symbol}, kiln_dynamic_shared; .set ${initialiser}, kiln_no_initialiser");
    %end

%end
namespace kiln::raw {
// The parameters follow it, each at its natural alignment.
struct alignas(64) Geometry {
    uint3 grid, block;
    long blocks, blocks_per_task;
};

template <class T> KILN_INLINE const T &next_parameter(const char *&at) {
    at += -size_t(at) % alignof(T) + sizeof(T);
    return *(const T *)(at - sizeof(T));
}

struct Blocks {
    template <class... Values>
    KILN_INLINE Blocks(long first, long end, const uint3 &grid, const uint3 block, Values... values) {
        for (long k = first; k < end; k++) {
            long row = k / grid.x;
            blockIdx = {unsigned(k % grid.x), unsigned(row % grid.y), unsigned(row / grid.y)};
            for (unsigned z = 0; z < block.z; z++)
                for (unsigned y = 0; y < block.y; y++)
                    for (unsigned x = 0; x < block.x; x++) {
                        threadIdx = {x, y, z};
                        kiln_entry()(values...);
                    }
        }
    }
};

template <class... Parameters>
KILN_INLINE void run_task(const Geometry &geometry, long task, void (*)(Parameters...)) {
    gridDim = geometry.grid;
    blockDim = geometry.block;
    long first = task * geometry.blocks_per_task, left = geometry.blocks - first;
    long end = first + (left < geometry.blocks_per_task ? left : geometry.blocks_per_task);
    const char *at = (const char *)(&geometry + 1);
    // Braces, unlike a call, read the parameters in order.
    Blocks{first, end, geometry.grid, geometry.block, next_parameter<Parameters>(at)...};
}
} // namespace kiln::raw

extern "C" __attribute__((visibility("default"))) void kiln_run_blocks(const void *arguments, int, long task) {
    kiln::raw::run_task(*(const kiln::raw::Geometry *)arguments, task, kiln_entry());
}
