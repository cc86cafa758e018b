%# A reduction that goes over its elements more than once. A row makes all its passes before the
%# next one starts, so that only the first of them reads it from memory, and the rest from cache.
%include kernels/user_code.cu
%include kernels/cpu/lines.cuh
%include kernels/cpu/fold_row.cuh
%if has_each
struct Each : Map<1> {
    KILN_INLINE void load(const Arguments &args, const At &at) { Map::load(args, at), load_late(args); }
    KILN_INLINE void store(const Arguments &args) { store_late(args); }
};

%end
KILN_INLINE void run(const Arguments &shared_args, int phase, index task) {
    const Arguments args = shared_args;
    const index length = args.geometry.length;
    const Share share(args.geometry, phase, task);
    for (index row = share.first_line; row < share.end_line; row++) {
        Post<1> result;
        result.load(args, row);
%if rounds
        Row known{};
    %for rounds
        result.post_in<${number}>(args, 0, fold_row(shared_args, args, row * length, length, neutral<${number}>(args), KILN_MAPPING(
            const kiln_mapped<${number}> mapped[] = {one.map_in<${number}>(args, 0, known)};
            return kiln_fold(mapped);)), known);
    %end
%else
        const Row known = fold_row(shared_args, args, row * length, length, neutral(args), KILN_MAPPING(return one.map(args, 0);));
        result.post(args, 0, known);
%end
        result.store(args);
%if has_each
        walk<Each>(args, row * length, length, KILN_BODY(Each &one, index) { one.each(args, 0, known); });
%end
    }
}
%include kernels/cpu/entry.cu
