template <bool STORES = true, int V> KILN_INLINE Accumulator fold_pack(const Arguments &args, Map<V> &elements) {
%if rounds
    kiln_mapped<ROUND> values[V];
    elements.each_lane(args, [&](int v) { values[v] = elements.mapped(args, v); });
    if constexpr (STORES)
        elements.store(args);
    return kiln_fold(values);
%else
    Accumulator values[V];
    elements.each_lane(args, [&](int v) { values[v] = elements.map(args, v); });
    if constexpr (STORES)
        elements.store(args);
    #pragma unroll
    for (int v = 1; v < V; v++)
        values[0] = combine(args, values[0], values[v]);
    return values[0];
%end
}

// Folds each team of neighbouring threads into its first. `team` is their number, a power of two.
template <class T> KILN_INLINE T fold_lanes(const Arguments &args, T total, int team) {
    #pragma unroll 1
    for (int distance = team / 2; distance > 0; distance /= 2)
        total = combine(args, total, from_lane(total, threadIdx.x ^ distance));
    return total;
}

KILN_INLINE void post_row(const Arguments &args, index row, Accumulator total) {
    Post<1> result;
    result.load(args, row);
    result.post(args, 0, total);
    result.store(args);
}

