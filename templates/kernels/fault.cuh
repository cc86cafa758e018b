// How a kernel reports a fault of its own. src/queue/fault.h mirrors these three.
enum class Fault { none, subscript, neutral, grouping, order, collision, key };

struct FaultRecord {
    int lock;
    Fault kind;
    unsigned long long launch;
    index i, subscript, length;
    int param, axis;
    char kernel[96], name[96];
};

struct FaultSink {
    FaultRecord *record;
    int *flag; // in host memory, so that the host sees it without asking the device
    unsigned long long launch;
};

KILN_INLINE void copy_name(volatile char (&to)[96], const char *from) {
    int k = 0;
    ${cuda?#pragma unroll 1}
    for (; k < 95 && from[k]; k++)
        to[k] = from[k];
    to[k] = 0;
}

// Records a fault. The earliest launch wins, and within it the lowest i, so that every run reports
// the same one.
static KILN_OUTLINE void report_fault(const FaultSink sink, Fault kind, const char *name, index i = -1,
                                      int param = 0, int axis = 0, index subscript = 0, index length = 0) {
    volatile FaultRecord &kept = *sink.record;
    auto comes_first = [&] { return kept.kind == Fault::none || (kept.launch == sink.launch && i < kept.i); };
    // The lock is released inside the loop. On an old GPU a warp runs in lockstep, so a holder that
    // left the loop first would wait forever for the threads that still spin.
    for (bool done = false; !done && comes_first();) {
%if cuda
        if (kept.lock || atomicExch(&sink.record->lock, 1))
            continue;
        __threadfence();
%else
        if (__atomic_exchange_n(&sink.record->lock, 1, __ATOMIC_ACQUIRE))
            continue;
%end
        const bool replaces = comes_first();
        if (replaces) {
            kept.launch = sink.launch, kept.i = i, kept.subscript = subscript, kept.length = length;
            kept.param = param, kept.axis = axis;
            copy_name(kept.kernel, "${title}");
            copy_name(kept.name, name);
%if cuda
            *(volatile int *)sink.flag = 1;
%end
        }
        // The flag must reach the host before `kind` is set: another thread that sees `kind` skips
        // its own report, and may go on to deliver the call's result.
        ${cuda?__threadfence_system()}${cpu?__atomic_thread_fence(__ATOMIC_SEQ_CST)};
        if (replaces)
            kept.kind = kind;
        ${cuda?__threadfence()}${cpu?__atomic_thread_fence(__ATOMIC_SEQ_CST)};
        kept.lock = 0;
        done = true;
    }
}
