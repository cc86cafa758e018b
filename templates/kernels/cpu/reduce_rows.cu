%include kernels/user_code.cu
%include kernels/cpu/lines.cuh
%include kernels/cpu/fold_row.cuh
KILN_INLINE void run(const Arguments &shared_args, int phase, index task) {
    const Arguments args = shared_args;
    const Geometry &geometry = args.geometry;
    const Share share(geometry, phase, task);
    for (index row = share.first_line; row < share.end_line; row++) {
        Accumulator *partials = (Accumulator *)args.scratch.partials + row * geometry.splits;
        if (phase == 1)
            fold_splits(args, partials, geometry.splits, 1);
        const Accumulator total = phase == 1 ? partials[0]
            : fold_row(shared_args, args, row * geometry.length + share.first_step, share.steps, neutral(args),
                       KILN_MAPPING(return one.map(args, 0);));
        if (phase == 0 && geometry.splits > 1)
            partials[share.split] = total;
        else
            walk<Post<1>>(args, row, 1, KILN_BODY(Post<1> &one, index) { one.post(args, 0, total); });
    }
}
%include kernels/cpu/entry.cu
