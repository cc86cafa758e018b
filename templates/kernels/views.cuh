// ---- What the user's code sees of its arguments
namespace kiln {
using index = long long;

// Divides numbers that are not negative by multiplying and shifting.
struct Divisor {
    index value;
    unsigned long long fraction;
    index shift;

%if cuda
    KILN_INLINE index quotient(index n) const { return (__umul64hi(n, fraction + 1) + n) >> shift; }
    KILN_INLINE int quotient(int n) const {
        return (__umulhi(n, unsigned(fraction >> 32) + 1) + n) >> int(shift);
    }
%else
    KILN_INLINE index quotient(index n) const {
        return ((unsigned long long)((unsigned __int128)n * (fraction + 1) >> 64) + n) >> shift;
    }
%end
    template <class I> KILN_INLINE I remainder(I n) const { return n - quotient(n) * I(value); }
};

// An array that is only ever spelled x[i].
template <class T> struct Element {
    T &value;
    KILN_INLINE T &operator[](index) const { return value; }
};

%if has_axes
// shape(k) and coord(k). Negative axes count from the end, and those beyond have length 1.
template <int NDIM> struct Axes {
    Divisor length[NDIM ? NDIM : 1], stride[NDIM ? NDIM : 1];

    KILN_INLINE index operator()(index axis) const {
        axis += axis < 0 ? NDIM : 0;
        return axis >= 0 && axis < NDIM ? length[axis].value : 1;
    }
};

template <int NDIM> struct Coordinates {
    const Axes<NDIM> &axes;
    index i;

    KILN_INLINE index operator()(index axis) const {
        axis += axis < 0 ? NDIM : 0;
        if (axis < 0 || axis >= NDIM)
            return 0;
        index passed = axis == NDIM - 1 ? i : axes.stride[axis].quotient(i);
        return axis == 0 ? passed : axes.length[axis].remainder(passed);
    }
};

%end
%if checked
    %include kernels/report.cuh

%end
%if has_indexed
    %include kernels/indexed.cuh
%end
} // namespace kiln

