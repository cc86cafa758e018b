// NDIM is 0 for a dense array whose axes the code never asks about.
template <class T, int NDIM, bool DENSE> struct Array {
    T *data;
    index size;
    Divisor length[NDIM ? NDIM : 1];
    index stride[NDIM ? NDIM : 1];
};

// An array that the code subscripts freely.
template <class T, int NDIM, bool DENSE> struct Indexed {
    const Array<T, NDIM, DENSE> &array;
%if checked
    Checker checker;
%end

    KILN_INLINE index size() const { return array.size; }

    KILN_INLINE index shape(index axis) const {
        axis += axis < 0 ? NDIM : 0;
        return axis >= 0 && axis < NDIM ? array.length[axis].value : 1;
    }

    KILN_INLINE T &operator[](index j) const {
%if checked
        if (!checker.passes(j, array.size, -1))
            return checker.spare(array.data);
%end
        if (DENSE)
            return array.data[j];
        index offset = 0;
        for (int axis = NDIM - 1; axis > 0; axis--) {
            index outer = array.length[axis].quotient(j);
            offset += (j - outer * array.length[axis].value) * array.stride[axis];
            j = outer;
        }
        return array.data[offset + j * array.stride[0]];
    }

    template <class... Subscripts> KILN_INLINE T &operator()(Subscripts... subscripts) const {
        static_assert(sizeof...(subscripts) == NDIM,
                      "x(row, col) takes one subscript for each dimension of the array given");
        const index at[] = {index(subscripts)..., 0};
        index offset = 0;
        for (int axis = 0; axis < NDIM; axis++) {
%if checked
            if (!checker.passes(at[axis], array.length[axis].value, axis))
                return checker.spare(array.data);
%end
            offset += at[axis] * (DENSE && axis == NDIM - 1 ? 1 : array.stride[axis]);
        }
        return array.data[offset];
    }
};
%if has_indexed_halves

// The same for 16-bit floats, whose elements the code sees as floats.
template <class T, int NDIM, bool DENSE> struct IndexedHalves : Indexed<T, NDIM, DENSE> {
    using Stored = Indexed<T, NDIM, DENSE>;

    // A subscript becomes one of these temporaries, which holds the element as a float until the
    // end of the statement, and then stores any change.
    struct Cell {
        index subscript;
        T *element = nullptr;
        float value, loaded;

        KILN_INLINE Cell(index subscript) : subscript(subscript) {}
        KILN_INLINE float &open(T &stored) {
            element = &stored;
            return value = loaded = stored;
        }
        KILN_INLINE ~Cell() {
            if (element && bit_cast<unsigned>(value) != bit_cast<unsigned>(loaded))
                *element = value;
        }
    };

    KILN_INLINE float &operator[](Cell &&j) const { return j.open(Stored::operator[](j.subscript)); }
    template <class... Rest> KILN_INLINE float &operator()(Cell &&first, Rest... rest) const {
        return first.open(Stored::operator()(first.subscript, rest...));
    }
};

template <class T, int NDIM, bool DENSE>
struct IndexedHalves<const T, NDIM, DENSE> : Indexed<const T, NDIM, DENSE> {
    using Stored = Indexed<const T, NDIM, DENSE>;

    KILN_INLINE const float operator[](index j) const { return Stored::operator[](j); }
    template <class... Subscripts> KILN_INLINE const float operator()(Subscripts... subscripts) const {
        return Stored::operator()(subscripts...);
    }
};
%end
