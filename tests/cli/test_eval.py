"""kiln eval."""
import os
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


class Programs(CommandCase):
    STEPS = ("eval", "h = x + r\ny = h / max(h); h, y", "x=[1,2]", "r=[1,6]")

    def test_results_are_printed_by_name_or_position(self):
        self.prints(self.STEPS, "h = [2, 8]", "y = [0.25, 1]")
        self.prints(("eval", "h = x + 1; sum(h), h, x", "x=[1,2]"),
                    "out0 = 5", "h = [2, 3]", "out2 = [1, 2]")
        self.prints(("eval", "h = x + 1; h", "x=[1,2]"), "out = [2, 3]")

    @needs_numpy
    def test_each_result_is_saved_or_printed(self):
        self.prints((*self.STEPS, "-o", "y=y.npy"), "h = [2, 8]")
        self.same(numpy.load(self.folder / "y.npy"), numpy.array([0.25, 1]))
        self.same(self.result(("eval", "x, -x", "x=[1,2]"), "out1"), numpy.array([-1, -2]))

    def test_a_value_may_be_the_array_for_a_result(self):
        self.prints((*self.STEPS, "y=zeros(2)", "h=zeros(2):int64"), "h = [2, 8]", "y = [0.25, 1]")
        self.refuses((*self.STEPS, "y=zeros(3)"), "y has shape (3,)")
        self.refuses(("eval", "x, -x", "out1=[0]", "x=[1,2]"), "out1 has shape (1,)")
        self.refuses((*self.STEPS, "out=zeros(2)"), "no output out", "h, y")

    def test_a_step_may_read_an_input_of_its_own_name(self):
        for name in ("x", "e", "out"):
            self.prints(("eval", f"{name} = 2 * {name}; {name}, 1", f"{name}=[3]"),
                        "out0 = [6]", "out1 = 1")

    def test_an_error_writes_no_result(self):
        for text, phrase in (("h = x + 1; h, q", "unknown name 'q'"),
                             ("h = x + 1; g = h; h, x", "nothing uses g"),
                             ("h = x + 1; h, h + k", "^"),
                             ("h = x + 1; h, take(x, k)", "index 2 is outside")):
            with self.subTest(text):
                self.refuses(("eval", text, "x=[1,2]", "k=[0,1,2]", "-o", "h=h.npy"), phrase)
        self.refuses((*self.STEPS, "-o", "h=h.npy", "-o", "y=absent/y.npy"), "cannot save y")
        self.refuses((*self.STEPS, "-o", "h=h.npy", "-o", "x=x.npy"), "no output x")
        self.assertEqual(os.listdir(self.folder), [])


if __name__ == "__main__":
    unittest.main()
