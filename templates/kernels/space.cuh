%# From a position to each array's offset. A Space divides the position into coordinates, once for
%# all the arrays, and each array's Walk multiplies those by its strides. src/plan/space.c chooses
%# the axes.

// The coordinates of V neighbouring positions, the first of which is `flat`.
template <int NDIM, class Offset, int V> struct Place {
    using Coordinate = Offset;
    index flat;
    Offset at[V][NDIM];
%if has_neighbours

    // Shows the compiler that the lanes are all in the row of the first.
    KILN_INLINE void straighten() {
        #pragma unroll
        for (int v = 1; v < V; v++)
            #pragma unroll
            for (int axis = 0; axis < NDIM; axis++)
                at[v][axis] = at[0][axis] + (axis == NDIM - 1 ? v : 0);
    }
%end
};

// The positions of a call, in the order of memory. With WHOLE_ROWS, no pack straddles two rows.
template <int NDIM, class Offset, bool WHOLE_ROWS> struct Space {
    Divisor length[NDIM];
%if ranged
    index start, step;
%end

    template <int V> KILN_INLINE Place<NDIM, Offset, V> place(index position) const {
        Place<NDIM, Offset, V> place;
%if ranged
        position = start + position * step;
%end
        place.flat = position;
        #pragma unroll
        for (int v = 0; v < V; v++) {
            Offset rest = Offset(position) + (WHOLE_ROWS ? 0 : v);
            #pragma unroll
            for (int axis = NDIM - 1; axis > 0; axis--) {
                Offset outer = length[axis].quotient(rest);
                place.at[v][axis] = rest - outer * Offset(length[axis].value);
                rest = outer;
            }
            place.at[v][0] = rest;
            place.at[v][NDIM - 1] += WHOLE_ROWS ? v : 0;
        }
        return place;
    }
%if straight_rows

    // The positions `steps` past `start`, on the same line of the last axis.
    template <int V> static KILN_INLINE Place<NDIM, Offset, V> along(const Place<NDIM, Offset, 1> &start, int steps) {
        Place<NDIM, Offset, V> place;
        place.flat = start.flat + steps;
        #pragma unroll
        for (int v = 0; v < V; v++)
            #pragma unroll
            for (int axis = 0; axis < NDIM; axis++)
                place.at[v][axis] = start.at[0][axis] + (axis == NDIM - 1 ? Offset(steps) + v : 0);
        return place;
    }
%end
};

// A dense walk's offset is the position itself. Any other sums coordinates times strides, and for
// `unit` and `zero` the innermost stride is a constant. BAND_STEP says the same of BAND_AXIS.
enum class Step { dense, unit, zero, any };
constexpr int BAND_AXIS = ${band_axis};

template <Step STEP, int NDIM, Step BAND_STEP> struct Walk {
    index stride[NDIM];

    template <class Offset, int V>
    KILN_INLINE Offset offset(const Place<NDIM, Offset, V> &place, int v) const {
        Offset sum = 0;
        #pragma unroll
        for (int axis = 0; axis < NDIM - 1; axis++)
            sum += place.at[v][axis] * (axis != BAND_AXIS || BAND_STEP == Step::any ? Offset(stride[axis]) : BAND_STEP == Step::unit);
        const Offset last = STEP == Step::any ? Offset(stride[NDIM - 1]) : STEP == Step::unit;
        return sum + place.at[v][NDIM - 1] * last;
    }

    // The compiler narrows the user's 64-bit arithmetic where it sees that this has only 32.
    template <class Offset, int V> KILN_INLINE index count(index start, const Place<NDIM, Offset, V> &place, int v) const {
        return Offset(start) + offset(place, v);
    }
};

template <int NDIM, Step BAND_STEP> struct Walk<Step::dense, NDIM, BAND_STEP> {
    template <class P> KILN_INLINE index offset(const P &place, int v) const { return place.flat + v; }
    template <class P> KILN_INLINE index count(index start, const P &place, int v) const { return start + offset(place, v); }
};
%if has_counters

// The user's i or j, or a coordinate.
template <Step STEP, int NDIM, Step BAND_STEP = Step::any> struct Counter : Walk<STEP, NDIM, BAND_STEP> {
    index start;
    template <class P> KILN_INLINE index at(const P &place, int v) const {
        return this->count(start, place, v);
    }
};
%end
