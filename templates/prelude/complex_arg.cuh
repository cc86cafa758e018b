%# overloads: arg
%# needs: promotion ieee
KILN_PROMOTING(class X, class T = kiln::Floating<X>) T arg(X x, None...) {
    return x != x ? T(x) : kiln::with_sign(T(1), T(x)) < 0 ? T(3.141592653589793) : T(0);
}
KILN_ALSO_IN_STD(arg)
