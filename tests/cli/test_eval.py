"""kiln eval."""
import unittest

from harness import CommandCase, needs_numpy, numpy


class Eval(CommandCase):
    def test_complex_dot_product(self):
        self.prints(("eval", "sum(a * conj(b))", "a=[1+2j,3]", "b=[1j,2]"), "out = 8-1j")

    def test_no_arguments(self):
        self.prints(("eval", "-7 // 2"), "out = -4")

    def test_an_expression_may_begin_with_a_dash(self):
        for expression, name, wanted in (("-x", "x", -2), ("--x", "x", 2), ("-h", "h", -2),
                                         ("-offset", "offset", -2), ("-I*I", "I", -4),
                                         ("-hypot(x, 0)", "x", -2)):
            with self.subTest(expression):
                self.prints(("eval", expression, f"{name}=[2]", "--no-check"), f"out = [{wanted}]")
        self.prints(("eval", "--no-check", "--", "-o", "o=[2]"), "out = [-2]")

    @needs_numpy
    def test_scalars_are_weak_unless_forced(self):
        x = numpy.float32([1, 2])
        self.save("x.npy", x)
        self.same(self.result(("eval", "a*x", "a=2.5", "x=x.npy"), "out"), 2.5 * x)
        self.same(self.result(("eval", "a*x", "a=2.5:float64", "x=x.npy"), "out"),
                  numpy.float64([2.5, 5]))

    def test_out_is_the_result_unless_the_expression_reads_it(self):
        self.prints(("eval", "-x", "out=zeros(1):int64", "x=[2]"), "out = [-2]")
        self.prints(("eval", "-out", "out=[2]"), "out = [-2]")

    def test_wrong_usage(self):
        self.fails(2, ("eval", "1", "--preamble", "int a;"), "eval takes no --preamble")
        self.fails(2, ("eval", "x", "x=[1,", "2]"), "quote a value")

    def test_an_unknown_name_gets_a_caret_and_the_nearest(self):
        self.refuses(("eval", "1 + wieght", "weight=[1]"), "wieght", "weight", "^")


if __name__ == "__main__":
    unittest.main()
