// UNROLL packs that lie one step apart along BAND_AXIS, or fewer at its end. Only the first divides
// to find its place, and the compiler shares the loads and arithmetic that they have in common.
// Of all the `bands`, `bands_across` lie side by side and `bands_down` along the axis.
struct Band {
    using At = Map<LANES>::At;
    using Offset = At::Coordinate;

    At first;
    int rows;

    KILN_INLINE Band(const Arguments &args, Offset number) {
        const Geometry &geometry = args.geometry;
        const Offset length = args.map_space.length[BAND_AXIS].value, across = geometry.bands_across.value;
        const Offset line = geometry.bands_across.quotient(number), plane = BAND_AXIS ? geometry.bands_down.quotient(line) : 0;
        const Offset top = (line - plane * Offset(geometry.bands_down.value)) * UNROLL;
        first = args.map_space.place<LANES>(((plane * length + top) * across + (number - line * across)) * LANES);
        rows = length - top < UNROLL ? length - top : UNROLL;
    }

    KILN_INLINE Map<LANES> load(const Arguments &args, int row) const {
        At place = first;
        place.flat += row * args.geometry.bands_across.value * LANES;
        #pragma unroll
        for (int v = 0; v < LANES; v++)
            place.at[v][BAND_AXIS] += row;
        Map<LANES> pack;
        pack.load(args, place);
        return pack;
    }

    // Calls `use` for each pack. The user's code has loads of its own, which no branch or store may
    // hold back, so a whole band's stores come last.
    template <class F> KILN_INLINE void each_pack(const Arguments &args, F use) const {
        if (rows == UNROLL) {
            Map<LANES> packs[UNROLL];
            #pragma unroll
            for (int u = 0; u < UNROLL; u++)
                packs[u] = load(args, u);
            #pragma unroll
            for (int u = 0; u < UNROLL; u++)
                use(packs[u]);
            bool has_fault = false;
%if may_repeat
            // Noting which subscript was bad costs more than the checks. That can wait for the loop below.
            #pragma unroll
            for (int u = 0; u < UNROLL; u++) {
                has_fault |= packs[u].checker.has_fault;
                packs[u].checker = {};
            }
%end
            if (!has_fault) {
                #pragma unroll
                for (int u = 0; u < UNROLL; u++)
                    packs[u].store(args);
                return;
            }
        }
        #pragma unroll 1
        for (int u = 0; u < rows; u++) {
            Map<LANES> pack = load(args, u);
            use(pack);
            pack.store(args);
        }
    }
};

