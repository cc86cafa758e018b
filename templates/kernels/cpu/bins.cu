%# A keyed reduction. Each of `splits` tasks folds a piece of the elements into bins of its own. In a
%# second phase a task joins the splits of `per_task` bins, and runs `post`.
%include kernels/user_code.cu
%include kernels/geometry.cuh

%include kernels/stages.cu
%include kernels/cpu/walk.cuh
%if rounds_off
// Each level is handed up to the next after CHAIN additions, so that rounding error stays small
// however many elements the bin gets.
struct Bin {
    static constexpr int CHAIN = 256;
    Accumulator levels[3];
    unsigned short count;

    KILN_INLINE Bin(Accumulator none) : levels{none, none, none}, count(0) {}

    KILN_INLINE void add(const Arguments &args, Accumulator value) {
        levels[0] = combine(args, levels[0], value);
        if (__builtin_expect(++count % CHAIN, 1))
            return;
        for (int level = 0; level <= (count == 0); level++)
            levels[level + 1] = combine(args, levels[level + 1], levels[level]), levels[level] = neutral(args);
    }

    KILN_INLINE Accumulator total(const Arguments &args) const { return combine(args, levels[2], combine(args, levels[1], levels[0])); }
};
%else
struct Bin {
    Accumulator sum;

    KILN_INLINE Bin(Accumulator none) : sum(none) {}
    KILN_INLINE void add(const Arguments &args, Accumulator value) { sum = combine(args, sum, value); }
    KILN_INLINE Accumulator total(const Arguments &) const { return sum; }
};
%end

KILN_INLINE void run(const Arguments &args, int phase, index task) {
    const Geometry &geometry = args.geometry;
    auto bins_of = [&](index split) { return (Bin *)(args.buffers + split * geometry.split_bytes); };
    if (phase == 0) {
        Bin *own = bins_of(task);
        const Bin empty(neutral(args));
        for (index bin = 0; bin < geometry.bins; bin++)
            own[bin] = empty;
        const index per_split = (geometry.count + geometry.splits - 1) / geometry.splits, first = least(task * per_split, geometry.count);
        return walk<Map<1>>(args, first, least(per_split, geometry.count - first), KILN_BODY(Map<1> &one, index) {
            one.add_to_bins(args, KILN_BODY(unsigned bin, Accumulator value) { own[bin].add(args, value); });
        });
    }
    const index first = task * geometry.per_task;
    walk<Post<1>>(args, first, least(geometry.per_task, geometry.bins - first), KILN_BODY(Post<1> &one, index k) {
        Accumulator total = bins_of(0)[first + k].total(args);
        for (index split = 1; split < geometry.splits; split++)
            total = combine(args, total, bins_of(split)[first + k].total(args));
        one.post(args, 0, total);
    });
}
%include kernels/cpu/entry.cu
