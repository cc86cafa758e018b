%# provides: kiln_moments
%# needs: math_parts math_extremes math_abs unroll
// What var and std know of some numbers: their mean, and the squares of their distances from it.
// T is double, or complex. A Count of float weighs floats as closely as they are known.
template <class T, class Count> struct kiln_moments {
    T centre;
    double squares;
    Count count;

    // The real part of a * conj(b), plus c.
    static KILN_INLINE double dot(double a, double b, double c) { return ${cuda?fma(a, b, c)}${cpu?a * b + c}; }
    template <class Z> static KILN_INLINE double dot(Z a, Z b, double c) { return dot(a.x, b.x, dot(a.y, b.y, c)); }

    template <class Number> static KILN_INLINE Number ratio(Number a, Number b) { return a / b; }
%if cuda
    static KILN_INLINE float ratio(float a, float b) {
        asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(b));
        return a * b;
    }
%end

    static KILN_INLINE kiln_moments none() { return {0, 0, 0}; }
    // An infinity makes the variance NaN even when it is alone.
    static KILN_INLINE kiln_moments of(T x) { return {x, dot(x - x, x - x, 0), 1}; }

    // The pairwise update of Chan, Golub and LeVeque.
    KILN_INLINE kiln_moments with(kiln_moments other) const {
        const Count both = count + other.count, share = ratio(other.count, both > 0 ? both : 1);
        const T gap = other.centre - centre, move = gap * double(count > 0 ? share : 1);
        return {centre + move, dot(move, gap * double(count), squares + other.squares), both};
    }

    // Of the first `packs` packs of V numbers, which are at least one.
    template <int V, class X, int K> static KILN_INLINE kiln_moments of_all(const X (&x)[K], int packs) {
        kiln_moments all = of(x[0]);
        KILN_UNROLL
        for (int k = 1; k < K; k++)
            all = k / V < packs ? all.with(of(x[k])) : all;
        return all;
    }
%if cuda

    // Most GPUs are slow at doubles, so a thread's floats are first summed up as floats. They are
    // scaled by a power of two, to keep their squares in range. And they are measured from about
    // their mean, to keep the bits in which they differ.
    template <int V, int K> static KILN_INLINE kiln_moments of_all(const float (&x)[K], int packs) {
        if (K == 1)
            return of(x[0]);
        const float count = K == V ? K : packs * V;
        float top = 0, sum = 0, distances = 0, squares = 0;
        KILN_UNROLL
        for (int pack = 0; pack < K / V; pack++) {
            float new_top = top, of_pack = 0;
            KILN_UNROLL
            for (int v = 0; v < V; v++)
                new_top = fmaxf(new_top, fabsf(x[pack * V + v])), of_pack = v ? of_pack + x[pack * V + v] : x[pack * V];
            if (pack == 0 || pack < packs)
                top = new_top, sum = pack ? sum + of_pack : of_pack;
        }
        const int exponent = kiln::bit_cast<int>(fminf(fmaxf(top, 0x1p-126f), 0x1p126f)) & 0x7f800000;
        const float scale = kiln::bit_cast<float>(0x7f000000 - exponent), share = K == V ? 1.f / K : ratio(1.f, count);
        const float origin = (fabsf(sum) < 0x1p127f ? sum * share : x[0]) * scale;
        KILN_UNROLL
        for (int pack = 0; pack < K / V; pack++)
            if (pack == 0 || pack < packs)
                KILN_UNROLL
                for (int v = 0; v < V; v++) {
                    const float distance = fmaf(x[pack * V + v], scale, -origin);
                    distances += distance;
                    squares = fmaf(distance, distance, squares);
                }
        // One correction makes this exact where all the numbers are equal.
        const float rough = distances * share, shift = fmaf(fmaf(-rough, count, distances), share, rough);
        const double unit = kiln::bit_cast<float>(exponent);
        return {(double(origin) + shift) * unit, fmaf(-shift, distances, squares) * unit * unit, count};
    }
%end
};
