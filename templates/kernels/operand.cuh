// A thread takes packs of LANES neighbouring elements, and single ones at the edges.
constexpr int LANES = ${lanes};

%if has_shifted
// Loads a misaligned pack of narrow elements as the aligned words around it, shifted into place.
template <int SIZE> KILN_INLINE Words<SIZE> load_shifted(const void *address) {
    const unsigned skew = (unsigned long long)address % 4;
    const unsigned *aligned = (const unsigned *)((const char *)address - skew);
    Words<SIZE> words;
    #pragma unroll
    for (int w = 0; w < SIZE / 4; w++)
        words.word[w] = __funnelshift_r(aligned[w], aligned[w + 1], 8 * skew);
    return words;
}

%end
%if has_words
template <class T> constexpr bool IS_BFLOAT16 = false;
template <> constexpr bool IS_BFLOAT16<BFloat16> = true;

%end
enum class Transfer { each, packed, shifted, transposed };

// An array with an element for each position, which is a T in memory and a Value in registers.
template <class T, class Value, Transfer TRANSFER, Step STEP, int NDIM, Step BAND_STEP = Step::any>
struct Operand : Walk<STEP, NDIM, BAND_STEP> {
    T *data;

    template <class P> KILN_INLINE T &element(const P &place, int v) const {
        return data[this->offset(place, v)];
    }

%if has_words
    // Narrow inputs stay packed until they are used: unpacking would wait for the load, and take a
    // register for each element.
    template <int SIZE, class P> KILN_INLINE void load(const P &place, Words<SIZE> &words) const {
        if constexpr (SIZE < LANES * sizeof(T))
            words = alignof(T) == SIZE ? *(const Words<SIZE> *)&element(place, 0) : bit_cast<Words<SIZE>>(element(place, 0));
    %if has_shifted
        else if constexpr (TRANSFER == Transfer::shifted)
            words = load_shifted<SIZE>(&element(place, 0));
    %end
        else
            words = *(const Words<SIZE> *)&element(place, 0);
    }

    template <int SIZE> static KILN_INLINE Value unpack(const Words<SIZE> &words, int v) {
        // The compiler would shift a bfloat16 down, only to shift it back up.
        if constexpr (SIZE >= 4 && IS_BFLOAT16<T>)
            return bit_cast<float>(v % 2 ? words.word[v / 2] & 0xffff0000 : words.word[v / 2] << 16);
        else
            return bit_cast<Pack<T, SIZE / sizeof(T)>>(words).lane[v];
    }

%end
    template <int V, class P> KILN_INLINE void load(const P &place, Pack<Value, V> &values) const {
%if cuda
        Pack<T, V> stored;
        using Moved = Words<sizeof stored>;
        if constexpr (V == LANES && TRANSFER == Transfer::packed) {
            const Moved words = *(const Moved *)&element(place, 0);
            stored = bit_cast<Pack<T, V>>(words);
        } else {
            #pragma unroll
            for (int v = 0; v < V; v++)
                stored.lane[v] = element(place, v);
        }
        #pragma unroll
        for (int v = 0; v < V; v++)
            values.lane[v] = stored.lane[v];
%else
        values.lane[0] = element(place, 0);
%end
    }

    template <int V, class P> KILN_INLINE void store(const P &place, Pack<Value, V> &values) const {
%if cuda
        Pack<T, V> stored;
        #pragma unroll
        for (int v = 0; v < V; v++)
            stored.lane[v] = values.lane[v];
        using Moved = Words<sizeof stored>;
        if constexpr (V == LANES && TRANSFER == Transfer::packed) {
    %if has_neighbours
            store_whole(&element(place, 0), bit_cast<Moved>(stored));
    %else
            *(Moved *)&element(place, 0) = bit_cast<Moved>(stored);
    %end
        } else {
            #pragma unroll
            for (int v = 0; v < V; v++)
                element(place, v) = stored.lane[v];
        }
%else
        element(place, 0) = values.lane[0];
%end
    }
};
%if ranks

// An output of a select or a sort. Its walk leads to the first place of the element's row.
template <class Plain> struct Ranked : Plain {
    index rank_stride, size;

    KILN_INLINE Plain at(index rank) const {
        Plain moved = *this;
        moved.data += rank * rank_stride;
        return moved;
    }
};
%end
