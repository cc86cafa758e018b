%# A member of the Map of a keyed reduction.

    // Calls add(bin, value) for each of these elements that has a bin, and ends the work on them.
    template <class F> KILN_INLINE void add_to_bins(const Arguments &args, F add) {
        int stray_lane = -1;
        index stray_key = 0;
        auto visit = [&](int v)${cpu? __attribute__((always_inline))} {
%if has_where
            if (!where(args, v))
                return;
%end
            const index bin = key(args, v);
            if (__builtin_expect((unsigned long long)bin < unsigned(args.geometry.bins), 1))
                add(unsigned(bin), map(args, v));
            else if (stray_lane < 0)
                stray_lane = v, stray_key = bin;
        };
        ${cuda?each_lane(args, visit)}${cpu?visit(0)};
        // A bad subscript comes first, since the key may be what it read.
        if (__builtin_expect(stray_lane >= 0${has_checks? && !checker.site}, 0)) {
            index at = -1;
            ${cuda?#pragma unroll}
            for (int v = 0; v < V; v++)
                at = v == stray_lane ? args.map_i.at(place, v) : at;
            report_fault(args.sink, Fault::key, "key", at, 0, -1, stray_key, args.geometry.bins);
        }
        ${cuda?store(args);}
    }
