%# provides: kiln_moments
%# needs: math_parts math_extremes math_abs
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

    template <class X, int K> static KILN_INLINE kiln_moments of_all(const X (&x)[K]) {
        kiln_moments all = of(x[0]);
        ${cuda?#pragma unroll}
        for (int k = 1; k < K; k++)
            all = all.with(of(x[k]));
        return all;
    }
%if cuda

    // Most GPUs are slow at doubles, so a thread's floats are first summed up as floats. They are
    // scaled by a power of two, to keep their squares in range. And they are measured from about
    // their mean, to keep the bits in which they differ.
    template <int K> static KILN_INLINE kiln_moments of_all(const float (&x)[K]) {
        if (K == 1)
            return of(x[0]);
        float top = fabsf(x[0]), sum = x[0];
        #pragma unroll
        for (int k = 1; k < K; k++)
            top = fmaxf(top, fabsf(x[k])), sum += x[k];
        const int exponent = kiln::bit_cast<int>(fminf(fmaxf(top, 0x1p-126f), 0x1p126f)) & 0x7f800000;
        const float scale = kiln::bit_cast<float>(0x7f000000 - exponent);
        const float origin = (fabsf(sum) < 0x1p127f ? sum * (1.f / K) : x[0]) * scale;
        float distances = 0, squares = 0;
        #pragma unroll
        for (int k = 0; k < K; k++) {
            const float distance = fmaf(x[k], scale, -origin);
            distances += distance;
            squares = fmaf(distance, distance, squares);
        }
        const float shift = distances / K;
        const double unit = kiln::bit_cast<float>(exponent);
        return {(double(origin) + shift) * unit, fmaf(-shift, distances, squares) * unit * unit, K};
    }
%end
};
