%# provides: kiln_opencl
%# needs: raw_threads
// OpenCL's qualifiers and work-item functions. _Smem and _Cmem stand where the source had __local
// and __constant variables.
#define __kernel __global__
#define kernel __global__
#define __global
#define __private
#define _Smem __shared__
#define _Cmem __constant__ const
#define reqd_work_group_size(...)
#define work_group_size_hint(...)
#define vec_type_hint(...)
#define __OPENCL_VERSION__ 120
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
#define MAXFLOAT 3.40282347e38f
#define M_PI_F 3.14159265f
#define M_E_F 2.71828183f

#define KILN_WORK_ITEM(name, vector, beyond) \
    KILN_INLINE size_t name(unsigned axis) { \
        return axis == 0 ? vector.x : axis == 1 ? vector.y : axis == 2 ? vector.z : beyond; \
    }
KILN_WORK_ITEM(get_local_id, threadIdx, 0) KILN_WORK_ITEM(get_local_size, blockDim, 1)
KILN_WORK_ITEM(get_group_id, blockIdx, 0) KILN_WORK_ITEM(get_num_groups, gridDim, 1)
KILN_INLINE size_t get_global_id(unsigned axis) {
    return get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}
KILN_INLINE size_t get_global_size(unsigned axis) { return get_num_groups(axis) * get_local_size(axis); }
KILN_INLINE size_t get_global_offset(unsigned) { return 0; }

%if cuda
KILN_INLINE void barrier(unsigned) { __syncthreads(); }
KILN_INLINE void work_group_barrier(unsigned) { __syncthreads(); }
%end
KILN_INLINE void mem_fence(unsigned) { ${cuda?__threadfence()}${cpu?__atomic_thread_fence(__ATOMIC_SEQ_CST)}; }
KILN_INLINE void read_mem_fence(unsigned flags) { mem_fence(flags); }
KILN_INLINE void write_mem_fence(unsigned flags) { mem_fence(flags); }
