%# provides: __ldg __ldca __ldcg __ldcs __ldcv __ldlu __stwb __stcg __stcs __stwt
%# provides: __threadfence __threadfence_block __threadfence_system
%# only: cpu
// Cache hints mean nothing here.
#define KILN_LOAD(name) template <class T> KILN_INLINE T name(const T *at) { return *at; }
#define KILN_STORE(name) template <class T, class X> KILN_INLINE void name(T *at, X x) { *at = x; }
KILN_LOAD(__ldg) KILN_LOAD(__ldca) KILN_LOAD(__ldcg) KILN_LOAD(__ldcs) KILN_LOAD(__ldcv)
KILN_LOAD(__ldlu) KILN_STORE(__stwb) KILN_STORE(__stcg) KILN_STORE(__stcs) KILN_STORE(__stwt)
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_block() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_system() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
