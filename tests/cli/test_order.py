"""kiln select and kiln sort."""
import unittest

from harness import CommandCase, needs_numpy, numpy

POSITIVE = ("select", "const T *x", "--where", "x[i] > 0")
KEEP = (*POSITIVE, "--outputs", "T &kept", "--post", "kept = x[i]")
SORT = ("sort", "const T *x", "--type", "T", "--key", "x[i]")
ARGSORT = (*SORT, "--outputs", "int64 &at", "--post", "at = j")
MATRIX = "x=[[3,-1,2],[0,5,-4]]"


class Select(CommandCase):
    def test_indices_are_the_default(self):
        self.prints((*POSITIVE, MATRIX), "out = [0, 2, 4]", "count = 3")

    def test_outputs_have_the_length_of_the_count(self):
        self.prints((*KEEP, MATRIX), "kept = [3, 2, 5]", "count = 3")
        self.prints((*KEEP, "x=[-1]"), "kept = []", "count = 0")
        self.prints((*KEEP, "x=[]", "count=7"), "kept = []", "count = 0")

    def test_a_given_output_must_have_room(self):
        self.prints((*KEEP, MATRIX, "kept=[9,9,9,9]"), "kept = [3, 2, 5, 9]", "count = 3")
        self.refuses((*KEEP, MATRIX, "kept=zeros(2)"), "kept")

    def test_a_shape_will_do_for_an_array(self):
        self.prints(("select", "", "--where", "i % 3 == 0", "--shape", "7"),
                    "out = [0, 3, 6]", "count = 3")

    @needs_numpy
    def test_files(self):
        x = numpy.random.default_rng(4).normal(size=(300, 70)).astype("float32").T
        self.save("x.npy", x)
        self.same(self.result((*KEEP, "x=x.npy"), "kept"), x[x > 0])

    def test_mistakes(self):
        self.fails(2, POSITIVE[:2], "select needs --where")
        self.fails(2, (*POSITIVE, "--axis", "0"), "select takes no --axis")
        self.refuses((*POSITIVE[:3], "nosuch", MATRIX), "where:1:1", "^")


class Sort(CommandCase):
    def test_flat_and_along_an_axis(self):
        self.prints((*SORT, MATRIX), "out = [-4, -1, 0, 2, 3, 5]")
        self.prints((*SORT, MATRIX, "--axis", "0"), "out = [[0, -1, -4], [3, 5, 2]]")

    def test_a_limit_gives_the_top(self):
        top = (*SORT, MATRIX, "--descending", "--axis", "1", "--limit")
        self.prints((*top, "2"), "out = [[3, 2], [5, 0]]")
        self.prints((*top, "9"), "out = [[3, 2, -1], [5, 0, -4]]")
        self.prints((*SORT, MATRIX, "--limit", "0"), "out = []")

    def test_a_key_may_begin_with_a_dash(self):
        self.prints((*SORT[:-1], "-x[i]", "x=[1,3,2]"), "out = [-3, -2, -1]")

    @needs_numpy
    def test_files(self):
        random = numpy.random.default_rng(5)
        x = random.choice([-numpy.inf, -1, -0.0, 0.0, 2.5, numpy.nan], (4, 3000)).astype("float32")
        self.save("x.npy", x)
        rows = (*ARGSORT, "x=x.npy", "--axis", "-1")
        self.same(self.result(rows, "at"), numpy.argsort(x, kind="stable"))
        self.same(self.result((*rows, "--descending", "--limit", "700"), "at"),
                  numpy.argsort(-x, kind="stable")[:, :700])

    def test_mistakes(self):
        self.fails(2, SORT[:-2], "sort needs --key")
        self.fails(2, (*SORT, "--limit", "-1"), "--limit", "from 0 up")
        self.fails(2, (*SORT, "--where", "1"), "sort takes no --where")
        self.refuses((*SORT, MATRIX, "--axis", "2"), "axis")
        self.refuses((*SORT, MATRIX, "out=zeros(5)"), "out")
        self.refuses((*SORT, "x=[1j,2]"), "complex128")


if __name__ == "__main__":
    unittest.main()
