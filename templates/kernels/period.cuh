%# The divisor in a subscript such as (i + 1) % n, where src/plan/subscripts.c has shown that the
%# dividend is from 0 to less than twice it. A subtraction then does the work of a division.
template <class T> struct kiln_once { T period; };

template <class T> constexpr KILN_INLINE auto kiln_period(T period) { return kiln_once<decltype(+period)>{+period}; }
// A local that several subscripts use is edited once for each.
template <class T> constexpr KILN_INLINE kiln_once<T> kiln_period(kiln_once<T> edited) { return edited; }

template <class S, class T> constexpr KILN_INLINE auto operator%(S sum, kiln_once<T> by) {
    const decltype(sum % by.period) whole = sum, period = by.period;
    return whole < period ? whole : whole - period;
}
