"""kiln reduce with --key and --bins."""
import unittest

from harness import CommandCase, needs_numpy, numpy

SUM = ("reduce", "const K *g, const V *v", "--type", "V", "--map", "v[i]", "--reduce", "a + b",
       "--neutral", "0")
KEYED = (*SUM, "--key", "g[i]")
COLUMNS = ("g=[2,0,2,1]", "v=[1,20,300,-4]")


class Bins(CommandCase):
    def test_each_bin_has_its_total(self):
        self.prints((*KEYED, "--bins", "4", *COLUMNS), "out = [20, -4, 301, 0]")

    def test_where_and_post(self):
        self.prints((*KEYED, "--bins", "3", "--where", "v[i] > 0", "--outputs", "int &z",
                     "--post", "z = a + 1000 * i", *COLUMNS), "z = [20, 1000, 2301]")

    @needs_numpy
    def test_files(self):
        g, v = numpy.random.default_rng(3).integers(0, 700, (2, 20000))
        self.save("g.npy", g)
        self.save("v.npy", v / 4)
        self.same(self.result((*KEYED, "--bins", "800", "g=g.npy", "v=v.npy"), "out"),
                  numpy.bincount(g, v / 4, 800))

    def test_mistakes(self):
        self.fails(2, (*KEYED, "--bins", "-1"), "--bins", "from 0 up")
        self.fails(2, ("map", "int *z", "z[i] = 1", "--bins", "2"), "map takes no --bins")
        self.refuses((*KEYED, *COLUMNS), "number of bins")
        self.refuses((*SUM, "--bins", "3", *COLUMNS), "no bins")
        self.refuses((*KEYED, "--bins", "3", "--axis", "0", *COLUMNS), "axes")
        self.refuses((*KEYED, "--bins", "2", "--no-check", *COLUMNS), "key 2", "2 bins")


if __name__ == "__main__":
    unittest.main()
