%# Bounds checks that do not branch. An access outside its array goes to a spare element, so it does
%# no harm, and the thread notes the first such subscript in its Checker. It looks at that note
%# once, after its whole pack, and reports a fault then. In the interior, the arrays that the host
%# has proven safe skip even this; see src/plan/subscripts.c.

// One element to read, and one to write, in place of those outside their arrays.
alignas(256) static __device__ const char spare_to_read[${spare_bytes}] = {};
alignas(256) static __device__ char spare_to_write[${spare_bytes}];
template <class T> KILN_INLINE T *spare(T *) { return (T *)spare_to_write; }
template <class T> KILN_INLINE const T *spare(const T *) { return (const T *)spare_to_read; }

// The values of i, and of a scan's totals, for which the host has shown that some arrays need no checks.
struct Interior {
    index first, count;
    index least_total, total_count;

    KILN_INLINE bool has(index i) const { return (unsigned long long)i - first < (unsigned long long)count; }
    template <class T> KILN_INLINE bool has_total(T total) const {
        if (sizeof(T) <= sizeof(int))
            return unsigned(total) - unsigned(least_total) < unsigned(total_count);
        return (unsigned long long)total - least_total < (unsigned long long)total_count;
    }
};

// Notes the first bad subscript of a few elements, to be reported once they are done. A branch at
// each access would make every load wait for the one before it.
struct Checker {
    static constexpr int SITES = 32; // for each parameter: x[j], then each axis of x(row, col)
    int site = 0, lane;
    index subscript;
    int current_lane = 0;
    bool missed = false, has_fault = false; // in the current lane, and in any
    bool in_interior = false;

    KILN_INLINE void start_lane(int v) { current_lane = v, missed = false; }

    KILN_INLINE bool passes(index j, bool is_int, index length, int param, int axis) {
        const unsigned int_length = length < 0x80000000 ? length : 0x80000000;
        const bool inside = is_int ? unsigned(j) < int_length : (unsigned long long)j < (unsigned long long)length;
        const bool first = !inside && !site;
        missed |= !inside, has_fault |= !inside;
        subscript = first ? j : subscript;
        lane = first ? current_lane : lane;
        site = first ? (param + 1) * SITES + axis + 1 : site;
        return inside;
    }

    template <class A>
    KILN_INLINE void report(const FaultSink &sink, index i, int param, const char *name, const A &array) const {
        const int axis = site % SITES - 1;
        index length = array.size;
        for (int k = 0; k < int(sizeof array.length / sizeof *array.length); k++)
            length = k == axis ? array.length[k].value : length;
        if (site / SITES == param + 1)
            report_fault(sink, Fault::subscript, name, i, param, axis, subscript, length);
    }
};
