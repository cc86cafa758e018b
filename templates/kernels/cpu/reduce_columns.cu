%include kernels/user_code.cu
%include kernels/cpu/lines.cuh
// Rows add up in the first tier, which passes its totals on every CHAIN rows, and so on upwards.
// That bounds the rounding error of long columns.
constexpr int TIERS = 3, CHAIN_BITS = 5;

KILN_INLINE void fold_strip(const Arguments &args, const Strip &strip, const Share &share,
                            Accumulator (&tiers)[TIERS][STRIP]) {
    int used = 1;
    while (used < TIERS && share.steps > index(1) << CHAIN_BITS * used)
        used++;
    for (int tier = 0; tier < used; tier++)
        for (index k = 0; k < strip.width; k++)
            tiers[tier][k] = neutral(args);
    for (index done = 1; done <= share.steps; done++) {
        const index row = share.first_step + done - 1;
        walk<Map<1>>(args, strip.top + row * args.geometry.width, strip.width, KILN_BODY(Map<1> &one, index k) {
            tiers[0][k] = combine(args, tiers[0][k], one.map(args, 0));
        });
        for (int tier = 1; tier < used && done % (1 << CHAIN_BITS * tier) == 0; tier++)
            for (index k = 0; k < strip.width; k++) {
                tiers[tier][k] = combine(args, tiers[tier][k], tiers[tier - 1][k]);
                tiers[tier - 1][k] = neutral(args);
            }
    }
    for (int tier = 1; tier < used; tier++)
        for (index k = 0; k < strip.width; k++)
            tiers[0][k] = combine(args, tiers[tier][k], tiers[0][k]);
}

KILN_INLINE void run(const Arguments &args, int phase, index task) {
    const Geometry &geometry = args.geometry;
    const Share share(geometry, phase, task);
    Accumulator tiers[TIERS][STRIP];
    for (index line = share.first_line; line < share.end_line; line++) {
        const Strip strip(geometry, line);
        Accumulator *partials = (Accumulator *)args.scratch.partials + strip.first_column * geometry.splits;
        if (phase == 0)
            fold_strip(args, strip, share, tiers);
        else
            fold_splits(args, partials, geometry.splits, strip.width);

        Accumulator *totals = phase == 0 ? tiers[0] : partials;
        if (phase == 0 && geometry.splits > 1)
            for (index k = 0; k < strip.width; k++)
                partials[share.split * strip.width + k] = totals[k];
        else
            walk<Post<1>>(args, strip.first_column, strip.width,
                          KILN_BODY(Post<1> &one, index k) { one.post(args, 0, totals[k]); });
    }
}
%include kernels/cpu/entry.cu
