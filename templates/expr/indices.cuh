%# Where a gather finds an element: a is a coordinate, along an axis of length b.
%if count_from_start
    return a < 0 && a >= -b ? a + b : a;
%elif confine
    return a < 0 ? 0 : a < b ? a : b - 1;
%elif wrap_around
    return a >= 0 && a < b ? a : a % b + (a % b < 0 ? b : 0);
%elif reflect
    if (a >= 0 && a < b)
        return a;
    const ${T} period = b > 1 ? 2 * (b - 1) : 1, phase = (a < 0 ? -a : a) % period;
    return phase < b ? phase : period - phase;
%elif is_within
    return a >= 0 && a < b;
%end
