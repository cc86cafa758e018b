%# Tests and choices. Complex numbers are ordered by real part, then imaginary part, and have no
%# order if any part is NaN.
%if is_complex
    %if less
    return (a.x < b.x && a.y == a.y && b.y == b.y) || (a.x == b.x && a.y < b.y);
    %elif less_equal
    return (a.x < b.x && a.y == a.y && b.y == b.y) || (a.x == b.x && a.y <= b.y);
    %elif greater
    return (a.x > b.x && a.y == a.y && b.y == b.y) || (a.x == b.x && a.y > b.y);
    %elif greater_equal
    return (a.x > b.x && a.y == a.y && b.y == b.y) || (a.x == b.x && a.y >= b.y);
    %elif minimum
    return a != a || (b == b && (a.x < b.x || (a.x == b.x && a.y <= b.y))) ? a : b;
    %elif maximum
    return a != a || (b == b && (a.x > b.x || (a.x == b.x && a.y >= b.y))) ? a : b;
    %elif fmin
    return b != b || (a == a && (a.x < b.x || (a.x == b.x && a.y <= b.y))) ? a : b;
    %elif fmax
    return b != b || (a == a && (a.x > b.x || (a.x == b.x && a.y >= b.y))) ? a : b;
    %elif isinf
    return isinf(a.x) || isinf(a.y);
    %elif isfinite
    return isfinite(a.x) && isfinite(a.y);
    %end
%elif less
    return a < b;
%elif less_equal
    return a <= b;
%elif greater
    return a > b;
%elif greater_equal
    return a >= b;
%elif minimum
    return a < b${is_float? || a != a} ? a : b;
%elif maximum
    return a > b${is_float? || a != a} ? a : b;
%elif fmin
    return a < b${is_float? || b != b} ? a : b;
%elif fmax
    return a > b${is_float? || b != b} ? a : b;
%elif isinf
    return ${is_float?isinf(a)}${is_whole?false};
%elif isfinite
    return ${is_float?isfinite(a)}${is_whole?true};
%end
%if equal
    return a == b;
%elif not_equal
    return a != b;
%elif isnan
    return a != a;
%elif signbit
    return signbit(a);
%elif logical_not
    return !a;
%elif logical_and
    return a & b;
%elif logical_or
    return a | b;
%elif logical_xor
    return a != b;
%elif where
    return a ? b : c;
%elif order_unsigned
    return a < 0 || uint64_t(a) < b ? -1 : uint64_t(a) > b;
%elif order_number
    // c tells on which side of the dtype's range the number lies.
    return c ? -c : a < b ? -1 : a > b;
%end
