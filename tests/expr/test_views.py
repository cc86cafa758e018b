"""Subscripts and the functions that only rearrange elements."""
import itertools
import unittest

from oracle import Error, Expression, assert_like_numpy, assert_results, np, results_by_numpy


def distinct(*shape):
    """No two elements are equal, and neither are the differences of neighbours."""
    size = np.prod(shape, dtype=int)
    return np.random.default_rng(size).permutation(size).astype(np.int32).reshape(shape)


X, CUBE, LINE = distinct(5, 7), distinct(3, 4, 5), distinct(7)
PICKS = np.int64([[6, -1, 0], [2, 2, -7], [1, 0, 3], [-2, 5, 4], [0, 0, 6]])
VALUES = {"x": X, "c": CUBE, "v": LINE, "k": PICKS}

# One of each kind, for a matrix of any layout or origin.
FORMS = ["{0}[1:, ::-2]", "{0}[-2, None]", "{0}.T", "reshape({0}, (-1, 5))", "roll({0}, 2, axis=1)",
         "diff({0}, axis=0)", "pad({0}, 1)", "concatenate(({0}, {0}[::-1]), axis=1)",
         "take_along_axis({0}, k, axis=1)"]


class Case(unittest.TestCase):
    def agree(self, *texts, **values):
        for text in texts:
            with self.subTest(text):
                assert_like_numpy(text, **{**VALUES, **values})

    def agrees_for_each(self, text, **choices):
        """One kernel is called with every combination of the values."""
        calls = [{**VALUES, **dict(zip(choices, chosen))}
                 for chosen in itertools.product(*choices.values())]
        expression = Expression(text, calls[0])
        for values in calls + calls[:1]:
            chosen = {name: values[name] for name in choices}
            assert_results(f"{text} with {chosen}", expression.give(**chosen).results(),
                           results_by_numpy(text, values))


class Subscripts(Case):
    def test_slices(self):
        self.agree("x[1:, :-1]", "x[:]", "x[2:4]", "x[-3:, -5:-1]", "x[::2, 1::3]", "x[-99:99]",
                   "x[1:][:, 2:][::2]", "x[None:3, 1:None]", "x[1:3,]", "x[1 + 1:2 * 2]")

    def test_negative_steps(self):
        self.agree("x[::-1]", "x[:, ::-3]", "x[3:0:-1, -2::-2]", "x[99:-99:-1]", "x[::-1][::-1]")

    def test_integers(self):
        self.agree("x[1]", "x[-1]", "x[:, 3]", "x[2, -3]", "x[2][3]", "c[1, :, -1]", "v[0]")

    def test_new_axes_and_the_ellipsis(self):
        self.agree("x[..., None]", "x[None]", "x[...]", "c[..., 1]", "c[1, ..., None, ::2]",
                   "x[1, ..., 2]", "v[:, None] - v[None, :]")

    def test_arrays_of_indices(self):
        self.agree("v[k]", "x[1:, k[0]]", "(x * 2)[k % 5, k]", "x[argmax(x[:, 0])]",
                   "c[0, :, k % 5]", "c[:, k[:, :1] % 4, k[0] % 5]", "c[k % 3, ..., None, 1].T")

    def test_stencils(self):
        self.agree("x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:] - 4 * x[1:-1, 1:-1]",
                   "h = v * v; h[1:] - h[:-1] + h[0]")

    def test_lengths_are_weak_numbers(self):
        self.agree("x * x.shape[0] + x.shape[-1] - x.size", "float32(x) / (x + v).shape[1]",
                   "x[:x.shape[0] // 2, x.shape[1] - 1]", "v + x[1:, ::2].size",
                   "sum(x, axis=0).shape[0] * v", "m, n = x.shape; reshape(x.T, x.shape) * n + m",
                   "v * c.ndim")

    def test_a_result_is_no_alias_of_its_argument(self):
        expression = Expression("x[1:]", {"x": X})
        Expression("-x[1:]", {"x": X}).results(*expression.results())
        np.testing.assert_array_equal(expression.values["x"].numpy(), X)


class Functions(Case):
    def test_transpose(self):
        self.agree("x.T", "c.T", "v.T", "transpose(c)", "transpose(c, (1, -1, 0))",
                   "c.transpose(0, 2, 1)", "x[:, :5] - x[:, :5].T")

    def test_reshape(self):
        self.agree("reshape(c, (6, 10))", "c.reshape(-1)", "c.reshape(2, -1, 3)",
                   "reshape(c.T, (4, 15))", "reshape(x, (x.shape[1], x.shape[0]))",
                   "reshape(x[1, 2], (1, 1))", "reshape(x + v, -1)[3:-3]")

    def test_flip(self):
        self.agree("flip(c)", "flip(c, 1)", "flip(c, axis=(0, -1))")

    def test_roll(self):
        self.agree("roll(x, 3)", "roll(x, -1, 0)", "roll(x, 23, axis=-1)", "roll(x, 0, axis=1)",
                   "roll(c, (1, -2), axis=(0, 2))", "roll(x.T, -9)")

    def test_diff(self):
        self.agree("diff(x)", "diff(c, axis=1)", "diff(x, 2)", "diff(x, n=0)", "diff(x > 17)",
                   "diff(uint8(v))")

    def test_pad(self):
        self.agree("pad(v, 2)", "pad(x, (1, 2))", "pad(x, ((0, 1), (3, 0)), constant_values=-1)",
                   "pad(x + 1, 1) + 1", "pad(x, 1, constant_values=((1, 2), (3, max(x))))")

    def test_pad_modes(self):
        for mode in ("edge", "wrap", "reflect"):
            self.agree(f"pad(x, ((1, 2), (16, 3)), mode='{mode}')")

    def test_concatenate(self):
        self.agree("concatenate((x, x[1:3] * 2, v[None]))", "concatenate([x, k], axis=-1)",
                   "concatenate((v, v / 2))", "concatenate((x.T, v), axis=None)")

    def test_stack(self):
        self.agree("stack((v, -v, x[2]))", "stack([x, x * 0.5], axis=-1)",
                   "stack((min(x), max(x)))")

    def test_arange(self):
        self.agree("arange(5)", "arange(2, 11, 4)", "arange(5, -5, -3)", "arange(0, 1, 0.25)",
                   "arange(4, dtype=float32)",
                   "where(arange(x.shape[0])[:, None] >= arange(x.shape[1]), x, -1)")

    def test_take_along_axis(self):
        self.agree("take_along_axis(x, k, axis=1)", "take_along_axis(x.T, k.T, 0)",
                   "take_along_axis(x, k[:1], axis=-1)",
                   "take_along_axis(x * 2, argmax(x, axis=1, keepdims=true), axis=1)")


class Operands(Case):
    def test_computed_values(self):
        self.agree(*("h = x * 3 - v; " + form.format("h") for form in FORMS))

    def test_results_of_reductions(self):
        self.agree(*("h = sum(c, axis=1); " + form.format("h") for form in FORMS),
                   c=distinct(5, 3, 7))

    def test_strided_arguments(self):
        for x in (distinct(7, 5).T, distinct(11, 16)[9::-2, 1:-1:2]):
            self.agree(*(form.format("x") for form in FORMS), x=x)

    def test_views_inside_reductions_and_scans(self):
        self.agree("sum(x[1:, ::-2], axis=1)", "argmax(x.T)", "cumsum(flip(x, 1), axis=1)[:, ::-1]",
                   "min(pad(x + 1, ((0, 0), (1, 0))), axis=0)", "max(abs(diff(x)), axis=1)",
                   "sum(reshape(c, (-1, 2, 3)), axis=1)", "sum((x + v)[:, None], axis=1)")

    def test_a_result_of_a_row_may_go_to_another_row(self):
        self.agree("x - max(x, axis=1)[:, None]", "x - max(x, axis=1)",
                   "x - max(x, axis=1, keepdims=true).T", "x.T - max(x, axis=1, keepdims=true)",
                   "x - max(x, axis=1, keepdims=true)[::-1]", x=distinct(7, 7))

    def test_a_broadcast_operand_has_the_whole_shape(self):
        self.agree("(x[:1] + x[:, :1])[2:, 3]", "roll(x[:, :1] + v, 3)", "pad(x[:1], 1) + v[0]")

    def test_empty_results(self):
        self.agree("x[3:1]", "x[:, 7:]", "x[1:3:-1].T", "arange(0)", "arange(3, 1)",
                   "diff(x[:, :1])", "sum(x[:, :0], axis=1)")

    def test_empty_arguments(self):
        self.agree("x[::-1, 1:]", "x[:, 2]", "x.T", "reshape(x, (7, 0, 2))", "roll(x, 1, axis=0)",
                   "roll(x, 1)", "flip(x)", "diff(x, axis=0)", "pad(x, 1, constant_values=4)",
                   "concatenate((x, v[None], x))", "stack((x, x))", "v + x.size", x=X[:0])

    def test_many_elements(self):
        self.agrees_for_each("roll(x, 5, axis=1)[1:] - pad(diff(x), ((0, 0), (1, 0)))[:0:-1]",
                             x=[distinct(301, 1027), distinct(64, 512)])


class Settings(Case):
    def test_bounds_and_steps(self):
        ends = [-9, -7, -2, 0, 3, 7, 9]
        self.agrees_for_each("x[:, a:b:s]", a=ends, b=ends, s=[1, 2, -1, -3])
        self.agrees_for_each("h = v * v; h[a:] - h[:-a]", a=[1, 2, 6, 7])

    def test_integers(self):
        self.agrees_for_each("x[a]", a=range(-5, 5))
        self.agrees_for_each("(x * 2)[:, a] + x[b, a + 1]", a=[0, 5, -7], b=[4, -1, 0])

    def test_shifts(self):
        self.agrees_for_each("roll(x, a, axis=1)", a=[1, 0, -1, 7, 100, -2**40])

    def test_shapes(self):
        self.agrees_for_each("sum(reshape(c, (-1, a)), axis=1)", a=[2, 5, 30])

    def test_widths(self):
        self.agrees_for_each("pad(v, (a, b), constant_values=f)", a=[2, 0], b=[1, 0, 9], f=[3, -1])

    def test_ranges(self):
        self.agrees_for_each("arange(a, b, s)", a=[0, -3], b=[9, -8], s=[1, 4, -2])

    def test_a_setting_may_be_a_value_too(self):
        self.agrees_for_each("x[a:] * a", a=[1, 2, -2])

    def test_lengths_follow_the_argument(self):
        self.agrees_for_each("x[x.shape[0] // 2:] * x.size + arange(x.shape[1])",
                             x=[X, distinct(8, 3), distinct(9, 4)])


class Refusals(Case):
    def refuses(self, expression):
        with self.assertRaisesRegex(Error, r"(?s)expression:\d+:\d+: error: .*\^"):
            expression().results()

    def test_what_numpy_refuses_gets_a_caret(self):
        for text in ("x[5]", "x[:, -8]", "x[::0]", "x[1, 2, 3]", "x[..., 1, ...]", "x[1.5]",
                     "x[0.5:]", "x.shape[2]", "x[1:] + x", "reshape(x, (4, -1))",
                     "reshape(x, (-1, -1))", "transpose(x, (0, 0))", "transpose(c, (1, 0))",
                     "flip(x, 2)", "roll(x, 1, axis=2)", "diff(x, -1)", "diff(x[0, 0])",
                     "pad(x, -1)", "pad(x[:0], 1, mode='edge')", "concatenate((x, k))",
                     "concatenate((x, v))", "stack((x, k))", "arange(0, 5, 0)",
                     "take_along_axis(x, k, axis=0)", "take_along_axis(x, v, axis=1)"):
            with self.subTest(text):
                self.assertRaises((ValueError, IndexError, TypeError, ZeroDivisionError),
                                  results_by_numpy, text, VALUES)
                self.refuses(lambda: Expression(text, VALUES))

    def test_a_bad_setting_after_a_good_one(self):
        for text, bad in (("x[a]", 5), ("x[::a]", 0), ("reshape(c, (a, -1))", 7), ("x[a]", 2.0)):
            with self.subTest(text):
                expression = Expression(text, {**VALUES, "a": 2})
                wanted = expression.run()
                self.refuses(lambda: expression.give(a=bad))
                np.testing.assert_array_equal(expression.give(a=2).run(), wanted)

    def test_an_index_outside_its_axis_is_a_fault(self):
        with self.assertRaisesRegex(Error, "index 7 is outside"):
            Expression("take_along_axis(x, k + 1, axis=1)", VALUES).run()


if __name__ == "__main__":
    unittest.main()
