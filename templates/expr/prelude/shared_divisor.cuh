%# provides: kiln_divisor
%# needs: math_parts math_extremes math_abs
// A float that many others are divided by, with the results that `/` gives.
%if cuda
// The product with its reciprocal, corrected once by the remainder, is the rounded quotient
// (Brisebarre, Muller and Raina, 2004). That takes half the instructions of a GPU's division.
struct kiln_divisor {
    float value, reciprocal;
    // The steps are exact for a quotient of at least `least`, which is far from underflow, and for a
    // dividend of `zero`, whose sign they keep. Each is NaN where it does not hold.
    float least, zero;

    static KILN_INLINE kiln_divisor of(float b) {
        const bool is_tame = fabsf(b) > 0x1p-100f && fabsf(b) < 0x1p100f;
        const float never = kiln::bit_cast<float>(0x7fffffff);
        kiln_divisor made = {b, 1 / b};
        made.least = is_tame ? fmaxf(0x1p-120f, fabsf(made.reciprocal) * 0x1p-100f) : never;
        made.zero = is_tame && b > 0 ? 0 : never;
        // The compiler would work these out again for each dividend, to save their registers.
        asm("" : "+f"(made.least), "+f"(made.zero));
        return made;
    }

    // An overflow ends in NaN, and so fails the trial too.
    template <class Trial> KILN_INLINE float divide(float a, Trial &trial) const {
        if (!trial.is_allowed)
            return a / value;
        const float rough = a * reciprocal, quotient = fmaf(-fmaf(value, rough, -a), reciprocal, rough);
        trial.failed |= !(fabsf(quotient) >= least) & (a != zero);
        return quotient;
    }
};
%else
struct kiln_divisor {
    float value, unused[3];

    static KILN_INLINE kiln_divisor of(float b) { return {b}; }
    template <class Trial> KILN_INLINE float divide(float a, Trial &) const { return a / value; }
};
%end
