%# A sort that keeps only a few places. A task reads `per_task` whole rows, or one of the `splits` pieces
%# of a row, and keeps the best so far in a heap. A second phase joins the heaps of a row.
%include kernels/user_code.cu
%include kernels/geometry.cuh

%include kernels/stages.cu
%include kernels/cpu/walk.cuh
%include kernels/candidate.cuh
// The worst is on top.
struct Heap {
    Candidate *items;
    index size;

    void replace_top(Candidate candidate) {
        index at = 0;
        for (index child; (child = 2 * at + 1) < size; at = child) {
            child += child + 1 < size && items[child].precedes(items[child + 1]);
            if (!candidate.precedes(items[child]))
                break;
            items[at] = items[child];
        }
        items[at] = candidate;
    }

    KILN_INLINE void offer(Candidate candidate) {
        if (__builtin_expect(candidate.precedes(items[0]), 0))
            replace_top(candidate);
    }

    KILN_INLINE void post(const Arguments &args, index row) {
        while (size-- > 0) {
            items[0].post(args, row, size);
            replace_top(items[size]);
        }
    }
};

KILN_INLINE void run(const Arguments &args, int phase, index task) {
    const Geometry &geometry = args.geometry;
    const index length = geometry.length, splits = geometry.splits, limit = geometry.limit;
    Candidate *own = (Candidate *)args.buffers + task * limit * (phase == 1 ? splits : 1);
    if (phase == 1) {
        Heap best = {own, limit};
        for (index k = limit; k < splits * limit; k++)
            best.offer(own[k]);
        return best.post(args, task);
    }
    const index first_row = task / splits * geometry.per_task, per_split = (length + splits - 1) / splits;
    const index first = least(task % splits * per_split, length);
    for (index row = first_row; row < least(first_row + geometry.per_task, geometry.rows); row++) {
        Heap best = {own, limit};
        for (index k = 0; k < limit; k++)
            own[k] = Candidate::last();
        walk<Map<1>>(args, row * length + first, least(per_split, length - first), KILN_BODY(Map<1> &one, index k) {
            best.offer({Index(first + k), code_of(bits_of(one.key(args, 0)))});
        });
        if (splits == 1)
            best.post(args, row);
    }
}
%include kernels/cpu/entry.cu
