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
        return ((unsigned long long)((unsigned __int128)(unsigned long long)n * (fraction + 1) >> 64) + n) >> shift;
    }
%end
    template <class I> KILN_INLINE I remainder(I n) const { return n - quotient(n) * I(value); }
};

// A bool that other code may have written, so any byte but 0 is true.
struct Flag {
    unsigned char byte;

    Flag() = default;
    KILN_INLINE Flag(bool value) : byte(value) {}
    KILN_INLINE operator bool() const { return byte != 0; }
};

%include kernels/pack.cuh
// An array that is only ever spelled x[i].
template <class T> struct Element {
    T &value;
    KILN_INLINE T &operator[](const index &) const { return value; }
    // A subscript that was mistaken for the kernel's own i must not get this element.
    template <class Other> KILN_INLINE T &operator[](Other &&) const {
        static_assert(sizeof(Other) == 0, "kiln took this subscript for its own i; declare the array as raw T *x");
        return value;
    }
};

%if has_axes
// shape(k) and coord(k). Negative axes count from the end, and those beyond have length 1.
template <int NDIM> struct Axes {
    index length[NDIM ? NDIM : 1];

    KILN_INLINE index operator()(index axis) const {
        axis += axis < 0 ? NDIM : 0;
        return axis >= 0 && axis < NDIM ? length[axis] : 1;
    }
};

template <int NDIM> struct Coordinates {
    index along[NDIM ? NDIM : 1];

    KILN_INLINE index operator()(index axis) const {
        index found = 0;
        ${cuda?#pragma unroll}${cpu?#pragma GCC unroll 16}
        for (int k = 0; k < NDIM; k++)
            found = axis == k || axis == k - NDIM ? along[k] : found;
        return found;
    }
};

%end
%if reports
    %include kernels/fault.cuh

%end
%if checked
    %include kernels/checker.cuh

%end
%if has_indexed
    %include kernels/indexed.cuh
%end
%if has_snapshots

    %include kernels/snapshot.cuh
%end
%if has_neighbours

    %include kernels/neighbours.cuh
%end
%if has_updates

    %include kernels/updates.cuh
%end

struct Half;
struct BFloat16;
} // namespace kiln

// Names that no macro of the user's can take.
using kiln_flag = kiln::Flag;
using kiln_half = kiln::Half;
using kiln_bfloat16 = kiln::BFloat16;
template <class T> using kiln_element = kiln::Element<T>;
%if has_axes
template <int NDIM> using kiln_axes = kiln::Axes<NDIM>;
template <int NDIM> using kiln_coordinates = kiln::Coordinates<NDIM>;
%end
%if has_indexed
template <class T, int NDIM, bool DENSE> using kiln_indexed = kiln::Indexed<T, NDIM, DENSE>;
%end
%if has_converting
template <class T, int NDIM, bool DENSE> using kiln_converting = kiln::Converting<T, NDIM, DENSE>;
%end
%if has_snapshots
template <class Live> using kiln_with_snapshot = kiln::WithSnapshot<Live>;
%end
%if has_neighbours
template <class Base, class Reader> using kiln_with_neighbours = kiln::WithNeighbours<Base, Reader>;
    %for neighbourhoods
template <class Stored, class Value> using kiln_neighbours_${number}_in_${stage} =
    kiln::Neighbours<Stored, Value, ${is_narrow?int}${!is_narrow?kiln::index}, ${ndim}, ${inner}, ${is_unit}, ${fitting_axes}, ${is_bounded}, ${width}, ${aligned_width}>;
    %end
%end
%if has_periods
    %include kernels/period.cuh
%end
%if has_updates
template <class Stored, class Cell> KILN_INLINE kiln::Rounded<Stored, Cell> kiln_rounded(Cell &cell) { return {{}, cell}; }
%end
%for rounded
using kiln_stored_${name} = ${stored};
%end
%if may_collide
using kiln_fault_sink = kiln::FaultSink;
%end
%if has_atomics
using kiln_attempts = kiln::Attempts;
template <class T> KILN_INLINE kiln::Atomic<T> kiln_atomically(T &element) { return {{}, element}; }
template <class T> KILN_INLINE kiln::Atomic<T, float> kiln_atomically(kiln::Rounded<T, T> half) { return {{}, half.cell}; }
%end

