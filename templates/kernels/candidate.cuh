%include kernels/sort_keys.cuh
// An element that may be among the first of its row. No two compare equal, so any sort of them is stable.
struct alignas(8) Candidate {
    Index j;
    Code code;

    static KILN_INLINE Candidate last() { return {Index(-1), Code(-1)}; }
    KILN_INLINE bool precedes(Candidate other) const { return code < other.code || (code == other.code && j < other.j); }

    // The key is computed again, since a code has lost the sign of a zero and the bits of a NaN.
    KILN_INLINE void post(const Arguments &args, index row, index rank) const {
        const index position = row * args.geometry.length + j;
        Map<1> element;
        element.load(args, position);
        const Accumulator key = key_of(bits_of(element.key(args, 0)));
        element.store(args);
        Post<1> result;
        result.load_ranked(args, position, rank);
        result.post(args, 0, key);
        result.store(args);
    }
};

