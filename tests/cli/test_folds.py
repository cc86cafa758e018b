"""kiln reduce and kiln scan."""
import unittest

from harness import CUMSUM, SUM, CommandCase, needs_numpy, numpy

MATRIX = "x=[[1,2,3],[4,5,6]]"


class Reduce(CommandCase):
    def test_axes(self):
        self.prints((*SUM, MATRIX), "out = 21")
        self.prints((*SUM, MATRIX, "--axis", "-1"), "out = [6, 15]")
        self.prints((*SUM, MATRIX, "--axis", "0,1", "--keepdims"), "out = [[21]]")

    def test_a_neutral_may_begin_with_a_dash(self):
        self.prints(("reduce", "float *x", "--type", "float", "--map", "-x[i]", "--reduce",
                     "fmaxf(a, b)", "--neutral", "-INFINITY", "x=[]"), "out = -inf")

    def test_complex_dot_product(self):
        self.prints(("reduce", "complex64 *a, complex64 *b", "--type", "complex64", "--map",
                     "a[i] * conj(b[i])", "--reduce", "a+b", "--neutral", "0", "a=[1+2j,3]",
                     "b=[1j,2]"), "out = 8-1j")

    def test_where(self):
        self.prints((*SUM, MATRIX, "--where", "x[i] % 2", "--axis", "0"), "out = [1, 5, 3]")
        self.fails(2, (*CUMSUM, MATRIX, "--where", "1"), "scan takes no --where")

    def test_outputs_and_post(self):
        self.prints((*SUM, "x=[1,2,6]", "--outputs", "T *total, double *mean", "--post",
                     "total[i] = a; mean[i] = double(a) / n"), "total = 9", "mean = 3")

    @needs_numpy
    def test_files(self):
        x = numpy.random.default_rng(2).integers(-9, 9, (5, 7, 3))
        self.save("x.npy", x)
        self.same(self.result((*SUM, "x=x.npy", "--axis", "1"), "out"), x.sum(axis=1))

    @needs_numpy
    def test_each_normalises_rows(self):
        x = numpy.random.default_rng(3).normal(0, 2, (5, 300)).astype("float32")
        self.save("x.npy", x)
        y = self.result(("reduce", "const T *x", "--type", "T", "--map", "x[i] * x[i]", "--reduce",
                         "a+b", "--neutral", "0", "--axis", "1", "--outputs", "T &y", "--each",
                         "y = x[i] * rsqrt(a / n)", "x=x.npy"), "y")
        self.assertEqual((y.dtype, y.shape), (x.dtype, x.shape))
        numpy.testing.assert_allclose(y, x / numpy.sqrt((x * x).mean(1, keepdims=True)), 2e-6)

    def test_each_beside_post(self):
        both = (*SUM, MATRIX, "--outputs", "T &rest, T &total", "--each", "rest = a - x[i]",
                "--post", "total = a")
        self.prints((*both, "--axis", "0"), "rest = [[4, 5, 6], [1, 2, 3]]", "total = [5, 7, 9]")
        self.prints(both, "rest = [[20, 19, 18], [17, 16, 15]]", "total = 21")

    def test_mistakes_in_each(self):
        self.refuses((*SUM, MATRIX, "--outputs", "T &y", "--each", "y = nosuch"), "each:1:5", "^")
        self.fails(2, (*CUMSUM, MATRIX, "--each", ";"), "scan takes no --each")

    def test_refusals(self):
        self.refuses((*SUM, MATRIX, "--axis", "2"), "axis")
        self.refuses((*SUM, MATRIX, "--axis", "0,0"), "axis")
        self.refuses((*SUM, MATRIX, "out=zeros(2)"), "out")
        self.refuses((*SUM[:-1], "nosuch", MATRIX), "neutral", "nosuch")


class Scan(CommandCase):
    def test_inclusive_and_exclusive(self):
        self.prints((*CUMSUM, "x=[3,1,4,1]"), "out = [3, 4, 8, 9]")
        self.prints((*CUMSUM, "x=[3,1,4,1]", "--exclusive"), "out = [0, 3, 4, 8]")

    def test_axis(self):
        self.prints((*CUMSUM, MATRIX, "--axis", "0"), "out = [[1, 2, 3], [5, 7, 9]]")
        self.refuses((*CUMSUM, MATRIX, "--axis", "0,1"), "axis")

    def test_segments(self):
        self.prints((*CUMSUM, "x=[3,1,4,1]", "--segment", "i % 2 == 0"), "out = [3, 4, 4, 5]")

    def test_compaction(self):
        keep = ("scan", "int *x", "--type", "int", "--map", "x[i] > 0", "--scan", "a+b",
                "--neutral", "0", "--outputs", "int *kept", "--post",
                "if (x[i] > 0) kept[before] = x[i]", "x=[3,-1,4,-1]")
        self.prints((*keep, "kept=zeros(3)"), "kept = [3, 4, 0]")
        self.refuses(keep, "output kept")


if __name__ == "__main__":
    unittest.main()
