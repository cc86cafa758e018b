// Checked mode keeps the bad subscript of the lowest i, so that every run reports the same one.
struct Report {
    int lock, found;
    index i, subscript, length;
    int argument, axis;
};

// Zeroed elements follow the report: one to read, and one to write, in place of those outside.
constexpr index SPARE_BYTES = ${spare_bytes};

struct Checker {
    Report *report;
    int argument;
    index i;

    KILN_INLINE bool passes(index subscript, index length, int axis) const {
        if (subscript >= 0 && subscript < length)
            return true;
        record(report, argument, i, subscript, length, axis);
        return false;
    }

    template <class T> KILN_INLINE T &spare(T *) const { return *(T *)((char *)report + 2 * SPARE_BYTES); }
    template <class T> KILN_INLINE const T &spare(const T *) const {
        return *(const T *)((char *)report + SPARE_BYTES);
    }

%if cuda
    static __device__ __noinline__ void record(Report *report, int argument, index i, index subscript,
                                               index length, int axis) {
%else
    __attribute__((noinline)) static void record(Report *report, int argument, index i,
                                                 index subscript, index length, int axis) {
%end
        volatile Report &seen = *report;
        // The holder leaves by the loop's own exit, or an old GPU's warp would wait for itself.
        for (bool done = false; !done && !(seen.found && seen.i <= i);) {
            if (${cuda?atomicExch(&report->lock, 1)}${cpu?__atomic_exchange_n(&report->lock, 1, __ATOMIC_ACQUIRE)})
                continue;
            if (!seen.found || i < seen.i) {
                seen.i = i, seen.subscript = subscript, seen.length = length;
                seen.argument = argument, seen.axis = axis;
            }
            ${cuda?__threadfence()}${cpu?__atomic_thread_fence(__ATOMIC_SEQ_CST)};
            seen.found = 1;
            ${cuda?__threadfence()}${cpu?__atomic_thread_fence(__ATOMIC_SEQ_CST)};
            seen.lock = 0;
            done = true;
        }
    }
};
