%# What the user's code gets for an array that it subscripts freely. Indexed acts like a pointer,
%# but it follows the array's strides and checks bounds, and it also offers x(row, col).

// NDIM is 0 for a dense array whose axes the code never asks about.
template <class T, int NDIM, bool DENSE> struct Array {
    T *data;
    index size;
    Divisor length[NDIM ? NDIM : 1];
    index stride[NDIM ? NDIM : 1];
};

// An expression checks one axis at a time, and gives this for those in front.
struct SkippedAxis {};

// Accepts the types that C allows as a subscript. A plain `index` would silently truncate a float.
struct Subscript {
    index value;
    bool is_int; // and so takes fewer instructions to check
    bool is_checked = true;

    template <class J> KILN_INLINE Subscript(J j) : value(j), is_int(sizeof(+j) == sizeof(int) && decltype(+j)(-1) < 1) {
        static_assert(is_whole(decltype(+j)()), "a subscript must be an integer; round and cast it, as in x[(int)floor(v)]");
    }
    KILN_INLINE Subscript(SkippedAxis) : value(0), is_int(true), is_checked(false) {}
    template <class J> static constexpr KILN_INLINE bool is_whole(J) { return J(1) / 2 == 0; }
};

// An array that the code subscripts freely.
template <class T, int NDIM, bool DENSE> struct Indexed {
    using Type = T;
    using Read = const T &;

    const Array<T, NDIM, DENSE> &array;
%if checked
    Checker &checker;
    int param;
    bool proven;    // the host has shown that its subscripts are in bounds in the interior
    bool with_end = false; // only an address is taken, which C allows just past the last element

    KILN_INLINE bool passes(Subscript j, index length, int axis) const {
        return !j.is_checked || (proven && checker.in_interior) || checker.passes(j.value, j.is_int, length + with_end, param, axis);
    }
    KILN_INLINE Indexed kiln_with_end() const { return {array, checker, param, proven, true}; }
    KILN_INLINE bool kiln_in_bounds() const { return !checker.missed; }
    KILN_INLINE T &element(index offset, bool inside) const { return *(inside ? array.data + offset : spare(array.data)); }
%else

    KILN_INLINE bool passes(Subscript, index, int) const { return true; }
    KILN_INLINE T &element(index offset, bool) const { return array.data[offset]; }
%end

    KILN_INLINE const Indexed &kiln_stored() const { return *this; }

    KILN_INLINE index size() const { return array.size; }

    KILN_INLINE index shape(index axis) const {
        axis += axis < 0 ? NDIM : 0;
        return axis >= 0 && axis < NDIM ? array.length[axis].value : 1;
    }

    KILN_INLINE index offset_of(index j) const {
        if (DENSE)
            return j;
        index offset = 0;
        for (int axis = NDIM - 1; axis > 0; axis--) {
            index outer = array.length[axis].quotient(j);
            offset += (j - outer * array.length[axis].value) * array.stride[axis];
            j = outer;
        }
        return offset + j * array.stride[0];
    }

    KILN_INLINE T &kiln_unchecked(index j) const { return array.data[offset_of(j)]; }
    KILN_INLINE T &operator[](Subscript j) const { return element(offset_of(j.value), passes(j, array.size, -1)); }

    template <class... Subscripts> KILN_INLINE T &operator()(Subscripts... subscripts) const {
        static_assert(sizeof...(subscripts) == NDIM,
                      "x(row, col) takes one subscript for each dimension of the array given");
        const Subscript at[] = {subscripts..., 0};
        // A bad subscript may overflow this, and then it is not used.
        using Offset = ${far_subscripts?unsigned long long}${!far_subscripts?unsigned};
        Offset offset = 0;
        bool inside = true;
        for (int axis = 0; axis < NDIM; axis++) {
            inside &= passes(at[axis], array.length[axis].value, axis);
            offset += Offset(at[axis].value) * Offset(DENSE && axis == NDIM - 1 ? 1 : array.stride[axis]);
        }
        return element(${far_subscripts?index}${!far_subscripts?int}(offset), inside);
    }
};
%if has_converting

// The same for short floats, whose elements the code sees as floats.
template <class T, int NDIM, bool DENSE> struct Converting : Indexed<T, NDIM, DENSE> {
    using Stored = Indexed<T, NDIM, DENSE>;
    using Read = const float;

    // A plain assignment is edited to use kiln_stored(), but a write through a reference needs a
    // float to refer to. So each subscript converts to a temporary Cell, which holds the element as
    // a float until the end of the statement, and then stores any change.
    struct Cell {
        Subscript subscript;
        T *element = nullptr;
        float value, loaded;

        template <class J> KILN_INLINE Cell(J subscript) : subscript(subscript) {}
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
        return first.open(Stored::operator()(first.subscript.value, rest...));
    }
};

template <class T> struct ReadAs { using Type = const float; };
template <> struct ReadAs<Flag> { using Type = const bool; };

// Also for bools that are only read.
template <class T, int NDIM, bool DENSE>
struct Converting<const T, NDIM, DENSE> : Indexed<const T, NDIM, DENSE> {
    using Stored = Indexed<const T, NDIM, DENSE>;
    using Read = typename ReadAs<T>::Type;

    KILN_INLINE Read operator[](Subscript j) const { return Stored::operator[](j); }
    template <class... Subscripts> KILN_INLINE Read operator()(Subscripts... subscripts) const {
        return Stored::operator()(subscripts...);
    }
};
%end
