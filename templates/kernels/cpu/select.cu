%# A select in three phases: flag and count each chunk, add up the counts, and run `post`.
%include kernels/user_code.cu
%include kernels/geometry.cuh

%include kernels/stages.cu
%include kernels/cpu/walk.cuh
constexpr int FLAGS = 64; // in a word

KILN_INLINE index flag_chunk(const Arguments &args, index first, index end, unsigned long long *words) {
    index kept = 0;
    for (; first < end; first += FLAGS) {
        unsigned char flags[FLAGS] = {};
        walk<Map<1>>(args, first, least(FLAGS, end - first), KILN_BODY(Map<1> &one, index k) { flags[k] = one.where(args, 0); });
        unsigned long long word = 0;
        // The product gathers the low bits of eight bytes in the top one.
        for (int k = 0; k < FLAGS; k += 8)
            word |= bit_cast<unsigned long long>(*(unsigned char(*)[8])&flags[k]) * 0x0102040810204080 >> 56 << k;
        words[first / FLAGS] = word;
        kept += __builtin_popcountll(word);
    }
    return kept;
}

KILN_INLINE void post_chunk(const Arguments &args, index first, index end, const unsigned long long *words, index rank) {
    const index room = Post<1>::room(args);
    for (; first < end; first += FLAGS)
        for (unsigned long long word = words[first / FLAGS]; word; word &= word - 1, rank++) {
            const index position = first + __builtin_ctzll(word);
            if (rank >= room)
                return Post<1>::report_no_room(args, position, rank);
            Post<1> one;
            one.load_ranked(args, position, rank);
            one.post(args, 0);
            one.store(args);
        }
}

KILN_INLINE void run(const Arguments &args, int phase, index task) {
    const Geometry &geometry = args.geometry;
    index *counts = (index *)args.scratch.partials;
    unsigned long long *words = (unsigned long long *)counts + geometry.chunks;
    const index first = task * geometry.chunk, end = least(first + geometry.chunk, geometry.count);
    if (phase == 1) {
        index total = 0;
        for (index chunk = 0; chunk < geometry.chunks; chunk++)
            total += counts[chunk], counts[chunk] = total - counts[chunk];
        *args.kiln_count_in_post = total;
    } else if (task < geometry.chunks && phase == 0) {
        counts[task] = flag_chunk(args, first, end, words);
    } else if (task < geometry.chunks) {
        post_chunk(args, first, end, words, counts[task]);
    }
}
%include kernels/cpu/entry.cu
