%# The folds of each round, side by side. kl_rounds in src/lang/program.h explains these names.
template <int> struct kiln_mapped;
template <int> struct kiln_total;
%for rounds
template <> struct kiln_mapped<${round}> {
    %for folds
    fold${number}::Element of${number};
    %end
};
    %if reduces
template <> struct kiln_total<${round}> {
        %for folds
    fold${number}::Total of${number};
        %end

    static KILN_INLINE kiln_total none() {
        return {
        %for folds
            fold${number}::none(),
        %end
        };
    }
    KILN_INLINE kiln_total with(kiln_total other) const {
        return {
        %for folds
            fold${number}::join(of${number}, other.of${number}),
        %end
        };
    }
};
template <int V = 0, int K> KILN_INLINE kiln_total<${round}> kiln_fold(const kiln_mapped<${round}> (&mapped)[K], int packs = 1) {
    kiln_total<${round}> total;
        %for folds
    fold${number}::Element of${number}[K];
    KILN_UNROLL
    for (int k = 0; k < K; k++)
        of${number}[k] = mapped[k].of${number};
    total.of${number} = fold${number}::of_all<V ? V : K>(of${number}, packs);
        %end
    return total;
}
    %else
        %for folds
using scanned = fold${number};
        %end
    %end
%end
// The compiler keeps what two passes both compute, unless that takes assembly, as a bfloat16 does.
struct kiln_memo {
    struct Entry {
        float value;
        bool is_known;
        KILN_INLINE float or_else(float computed) { return *this = {is_known ? value : computed, true}, value; }
    };
%for memos
    Entry ${name};
%end
};
struct kiln_trial {
    bool is_allowed, failed;
};
struct alignas(${row_alignment}) kiln_row {
    static constexpr bool HAS_SHORTCUTS = ${has_divisors};
%for fields
    ${type} ${name};
%end

    // Takes only what round R has added. The compiler must see that the rest has not changed.
    template <int R> KILN_INLINE void learn(const kiln_row &other) {
%for fields
        if (R == ${round})
            ${name} = other.${name};
%end
    }
};
