%# A radix sort. A task sorts `per_task` whole rows. Or a row has `splits` tasks, and each step is a
%# `pass` of its own: compute the keys, move them by each digit in turn, and run `post`.
%include kernels/user_code.cu
%include kernels/geometry.cuh

%include kernels/stages.cu
%include kernels/cpu/walk.cuh
%include kernels/sort_keys.cuh
constexpr int SHORT_ROW = 16 * DIGITS; // that is sorted faster by insertion

// The positions from `first` up to `end` of the row that starts at `start`.
struct Piece {
    index start, first, end;

    KILN_INLINE void compute_keys(const Arguments &args, const Buffer &to) const {
        walk<Map<1>>(args, first, end - first, KILN_BODY(Map<1> &one, index k) { to.keys[first + k] = bits_of(one.key(args, 0)); });
        for (index k = first; ${has_indices} && k < end; k++)
            to.indices[k] = k - start;
    }

    KILN_INLINE void count(const Buffer &from, int digit, index *counts) const {
        for (int k = 0; k < RADIX; k++)
            counts[k] = 0;
        for (index k = first; k < end; k++)
            counts[digit_of(from.keys[k], digit)]++;
    }

    KILN_INLINE void move(const Buffer &from, const Buffer &to, int digit, index *places) const {
        for (index k = first; k < end; k++) {
            const index place = places[digit_of(from.keys[k], digit)]++;
            to.keys[place] = from.keys[k];
            ${has_indices?to.indices[place] = from.indices[k];}
        }
    }

    KILN_INLINE void insert(const Buffer &in) const {
        for (index k = first + 1; k < end; k++) {
            const Bits key = in.keys[k];
            index to = k;
            for (; to > first && code_of(in.keys[to - 1]) > code_of(key); to--) {
                in.keys[to] = in.keys[to - 1];
                ${has_indices?in.indices[to] = in.indices[to - 1];}
            }
            in.keys[to] = key;
            ${has_indices?in.indices[to] = k - start;}
        }
    }

    KILN_INLINE void post(const Arguments &args, const Buffer &from) const {
        for (index k = first; k < least(end, start + args.geometry.limit); k++) {
            const Accumulator key = key_of(from.keys[k]);
            Post<1> one;
            one.load_ranked(args, start + ${has_indices?from.indices[k]}${!has_indices?0}, k - start);
            one.post(args, 0, key);
            one.store(args);
        }
    }
};

// Turns each split's counts into the places where its keys start.
KILN_INLINE void add_up(index *counts, index splits, index place) {
    for (int value = 0; value < RADIX; value++)
        for (index *count = counts + value; count < counts + splits * RADIX; count += RADIX)
            place += *count, *count = place - *count;
}

KILN_INLINE bool sort_row(const Piece &row, const Buffer (&buffers)[2]) {
    bool in_second = false;
    if (row.end - row.first <= SHORT_ROW)
        return row.insert(buffers[0]), in_second;
    for (int digit = 0; digit < DIGITS; digit++) {
        index counts[RADIX];
        row.count(buffers[in_second], digit, counts);
        if (counts[digit_of(buffers[in_second].keys[row.first], digit)] == row.end - row.first)
            continue;
        add_up(counts, 1, row.first);
        row.move(buffers[in_second], buffers[!in_second], digit, counts);
        in_second = !in_second;
    }
    return in_second;
}

KILN_INLINE void run(const Arguments &args, int phase, index task) {
    const Geometry &geometry = args.geometry;
    const Buffer buffers[] = {{args, geometry, false}, {args, geometry, true}};
    const index length = geometry.length, splits = geometry.splits, per_split = (length + splits - 1) / splits;
    const int digit = geometry.pass - 1;
    index *counts = (index *)args.counts + task * RADIX * (phase == 1 ? splits : 1);
    if (phase == 1)
        return add_up(counts, splits, task * length);
    const index first_row = task / splits * geometry.per_task;
    for (index row = first_row; row < least(first_row + geometry.per_task, geometry.rows); row++) {
        const index start = row * length, offset = least(task % splits * per_split, length);
        const Piece piece = {start, start + offset, start + least(offset + per_split, length)};
        if (geometry.pass == 0)
            piece.compute_keys(args, buffers[0]);
        if (splits == 1 || digit == DIGITS)
            piece.post(args, buffers[splits == 1 ? sort_row(piece, buffers) : DIGITS % 2]);
        else if (digit >= 0 && phase == 0)
            piece.count(buffers[digit % 2], digit, counts);
        else if (digit >= 0)
            piece.move(buffers[digit % 2], buffers[!(digit % 2)], digit, counts);
    }
}
%include kernels/cpu/entry.cu
