%# One reduction or scan. `of_all` gives the total of a few packs of V elements,
%# and `join` that of two totals.
struct fold${number} {
%if moments
    using Element = ${T};
    using Total = kiln_moments<${is_single?double, float}${!is_single?${T}, double}>;
    static KILN_INLINE Total none() { return Total::none(); }
    static KILN_INLINE Total join(Total a, Total b) { return a.with(b); }
    template <int V, int K> static KILN_INLINE Total of_all(const Element (&x)[K], int packs) { return Total::of_all<V>(x, packs); }
%else
    static KILN_INLINE ${T} identity() {
    %if minimum
        %if is_whole
        return ${most};
        %else
        return ${T}(INFINITY${is_complex?, INFINITY});
        %end
    %elif maximum
        %if is_whole
        return ${is_signed?~${most}}${!is_signed?0};
        %else
        return ${T}(-INFINITY${is_complex?, -INFINITY});
        %end
    %elif starts_below_zero
        // -0 + x is x even where x is -0.
        return ${T}(-0.f${is_complex?, -0.f});
    %else
        return ${multiply?1}${bitwise_and?true}${add?0}${bitwise_or?false};
    %end
    }
    %if search
    struct Total {
        ${T} value;
        int64_t index;
    };
    static KILN_INLINE Total none() { return {identity(), INT64_MAX}; }
    // A NaN beats any number, and the first of equals wins.
    static KILN_INLINE Total join(Total a, Total b) {
        const bool a_nan = a.value != a.value, b_nan = b.value != b.value;
        const bool ties = a.value == b.value || (a_nan && b_nan);
        return (ties ? a.index < b.index : a_nan || ${beats}(a.value, b.value)) ? a : b;
    }
    %else
    using Total = ${T};
    static KILN_INLINE Total none() { return identity(); }
    static KILN_INLINE Total join(Total a, Total b) { return ${combine}(a, b); }
    %end
    using Element = Total;
    template <int V, int K> static KILN_INLINE Total of_all(const Element (&x)[K], int packs) {
        Total total;
        KILN_UNROLL
        for (int pack = 0; pack < K / V; pack++) {
            Total of_pack = x[pack * V];
            KILN_UNROLL
            for (int v = 1; v < V; v++)
                of_pack = join(of_pack, x[pack * V + v]);
            total = pack == 0 ? of_pack : pack < packs ? join(total, of_pack) : total;
        }
        return total;
    }
%end
};
