%# A histogram's edges and bins. The range of no elements falls, and becomes 0 to 1.
%if first_edge
    return a > b ? 0 : !(b - a < INFINITY) ? ${T}(NAN) : a == b ? a - ${T}(0.5) : a;
%elif last_edge
    return a > b ? 1 : !(b - a < INFINITY) ? ${T}(NAN) : a == b ? b + ${T}(0.5) : b;
%elif has_bin
    return a >= b && a <= c;
%elif guess_bin
    // The value, the first edge, the width of a bin, and the number of bins.
    const ${T} bin = (a - b) / c;
    return bin >= ${T}(d - 1) ? d - 1 : bin > 0 ? int(bin) : 0;
%elif correct_bin
    // The value, the edges on each side of the guess, the number of bins, and the guess.
    return a < b ? e - (e > 0) : e + (a >= c && e < d - 1);
%end
