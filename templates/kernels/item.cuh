// The total of a stretch of a scan.
struct Item {
    Accumulator value;
%if segmented
    bool restarts; // within the stretch, so that nothing before it counts
%end
};
static_assert(sizeof(Item) == ${item_size}, "kiln sized its scratch memory differently");

KILN_INLINE Item nothing(const Arguments &args) { return {neutral(args)}; }

KILN_INLINE Item join(const Arguments &args, Item earlier, Item later) {
    const Accumulator both = combine(args, earlier.value, later.value);
%if segmented
    return {later.restarts ? later.value : both, bool(earlier.restarts | later.restarts)};
%else
    return {both};
%end
}

template <int V> KILN_INLINE Item item_of(const Arguments &args, Map<V> &elements, int v, bool starts_row) {
%if has_segment
    return {elements.map(args, v), elements.segment(args, v) || starts_row};
%else
    return {elements.map(args, v)${segmented?, starts_row}};
%end
}

// Runs `post` for the item that follows `running`, and returns their total.
template <int V>
KILN_INLINE Item post_item(const Arguments &args, Post<V> &results, int v, Item running, Item item) {
    Item total = join(args, running, item);
    results.post(args, v, total.value, ${segmented?item.restarts ? neutral(args) : }running.value);
    return total;
}

