%# Members of Map and Post, with which the ordinary skeletons run one pass of a reduction that has
%# several. What is known of a row then comes from memory, where the pass before left it.
%if is_map
    %if row_step

    KILN_INLINE Row known(const Arguments &args, int v) const { return args.rows.element(place, v); }
    %end
    %if is_each_pass
    KILN_INLINE void operation(const Arguments &args, int v) { each(args, v, known(args, v)); }
    %elif rounds

    KILN_INLINE kiln_mapped<ROUND> mapped(const Arguments &args, int v) {
        return map_in<ROUND>(args, v, ${row_step?known(args, v)}${!row_step?Row()});
    }
    KILN_INLINE Accumulator map(const Arguments &args, int v) {
        const kiln_mapped<ROUND> one[] = {mapped(args, v)};
        return kiln_fold(one);
    }
    %end
%elif rounds

    KILN_INLINE void post(const Arguments &args, int v, Accumulator a) {
        Row row = ${row_step?args.rows.data[place.flat + v]}${!row_step?Row()};
        post_in<ROUND>(args, v, a, row);
    %if keeps_rows
        args.rows.data[place.flat + v] = row;
    %end
    }
%end
