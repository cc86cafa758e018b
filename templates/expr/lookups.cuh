%# What is read from a sorted array, in which NaNs come last.
%if sorts_before
    return a < b${is_float? || (b != b && a == a)};
%elif has_quantile
    return a >= 0 && a <= 1 && b > 0;
%elif midpoint
    return c == 0 ? a : (a + b) / 2;
%elif interpolate
    // Starting from the nearer end keeps the result between the two.
    return c == 0 || a == b ? a : c < 0.5 ? a + (b - a) * ${T}(c) : b - (b - a) * ${T}(1 - c);
%end
