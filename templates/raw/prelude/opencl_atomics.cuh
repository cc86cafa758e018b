%# overloads: atomic_add atomic_sub atomic_xchg atomic_min atomic_max atomic_and atomic_or
%# overloads: atomic_xor atomic_inc atomic_dec atomic_cmpxchg atom_add atom_sub atom_xchg atom_min
%# overloads: atom_max atom_and atom_or atom_xor atom_inc atom_dec atom_cmpxchg
%# headers: opencl-c.h
%# with: opencl
%# needs: atomics
#define KILN_CL_ATOMIC(name, operation) \
    template <class T> KILN_INLINE T name(volatile T *at, kiln::Undeduced<T> value) { \
        return operation((T *)at, value); \
    }
#define KILN_CL_ATOMICS(prefix) \
    KILN_CL_ATOMIC(prefix##_add, atomicAdd) KILN_CL_ATOMIC(prefix##_sub, atomicSub) \
    KILN_CL_ATOMIC(prefix##_min, atomicMin) KILN_CL_ATOMIC(prefix##_max, atomicMax) \
    KILN_CL_ATOMIC(prefix##_and, atomicAnd) KILN_CL_ATOMIC(prefix##_or, atomicOr) \
    KILN_CL_ATOMIC(prefix##_xor, atomicXor) KILN_CL_ATOMIC(prefix##_xchg, atomicExch) \
    template <class T> KILN_INLINE T prefix##_inc(volatile T *at) { return atomicAdd((T *)at, T(1)); } \
    template <class T> KILN_INLINE T prefix##_dec(volatile T *at) { return atomicSub((T *)at, T(1)); } \
    template <class T> \
    KILN_INLINE T prefix##_cmpxchg(volatile T *at, kiln::Undeduced<T> expected, kiln::Undeduced<T> desired) { \
        return atomicCAS((T *)at, expected, desired); \
    }
KILN_CL_ATOMICS(atomic) KILN_CL_ATOMICS(atom)
