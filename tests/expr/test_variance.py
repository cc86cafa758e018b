"""var and std of narrow floats are as good as if they were taken in float64."""
import unittest

from oracle import Expression, differences, download, np, upload_as

LARGEST = float(np.finfo(np.float32).max)
LENGTHS = [2, 7, 64, 1000, 4099, 70_000]


def samples(rng, length):
    """A row for each way in which float32 arithmetic would go wrong."""
    def noise():
        return rng.normal(0, 1, length)

    def with_one(value, at):
        return np.where(np.arange(length) == at, value, noise())

    return {
        "plain": noise(), "mean 1e6": 1e6 + noise(), "mean 100": 100 + noise(),
        "a trend": 1e4 + np.arange(length) / 8,
        "one neighbour of a constant": np.where(np.arange(length) == length // 2, 2**23 + 1, 2**23),
        "1e30": 1e30 * noise(), "1e-30": 1e-30 * noise(), "mean 1e30": 1e30 + 1e25 * noise(),
        "squares whose sum overflows": 1e19 * noise(), "squares that underflow": 1e-21 * noise(),
        "near the largest": LARGEST * rng.uniform(0.9, 1, length),
        "the largest of both signs": 0.7 * LARGEST * (-1)**np.arange(length),
        "subnormal": 1e-39 * noise(), "every magnitude": noise() * 10**rng.uniform(-35, 35, length),
        "an outlier first": with_one(1e7, 0), "an outlier last": with_one(-1e30, length - 1),
        "zero first": np.where(np.arange(length), 1e6 + noise(), 0),
        "tiny after zeros": np.where(np.arange(length) < length // 2, 0, 1e-30 * noise()),
        "constant": np.full(length, 0.1), "constant and large": np.full(length, -LARGEST),
        "constant and subnormal": np.full(length, 1e-39), "constant zero": np.zeros(length),
        "inf first": with_one(np.inf, 0), "inf last": with_one(-np.inf, length - 1),
        "only inf": np.full(length, np.inf), "NaN": with_one(np.nan, length // 2)}


def matrix(dtype, length):
    rng = np.random.default_rng(length)
    rows = samples(rng, length)
    x = np.array([*rows.values()], np.complex64 if dtype == "complex64" else np.float32)
    if dtype == "complex64":
        x.imag = [*samples(rng, length).values()]
    return [*rows], x


class Variance(unittest.TestCase):
    def compare(self, names, got, wanted, dtype):
        ulps = 2**16 if dtype == "bfloat16" else 4
        faults = differences(got, wanted.astype(np.float32), ulps)
        faults |= (wanted == 0) & (got != 0)
        self.assertFalse({names[k]: (got[k], wanted[k]) for k in np.flatnonzero(faults)})

    def check(self, dtype):
        for function in (np.var, np.std):
            rows, columns, whole = (Expression(f"{function.__name__}(x{axis})", {"x": 0})
                                    for axis in (", axis=1", ", axis=0", ""))
            for length in LENGTHS:
                names, x = matrix(dtype, length)
                x = download(upload_as(x, dtype))
                wanted = function(x.astype(np.result_type(x, np.float64)), axis=1)
                for along, expression, arrays in (("rows", rows, [x]), ("columns", columns, [x.T]),
                                                  ("all", whole, x)):
                    with self.subTest(function.__name__, along=along, length=length):
                        got = [download(*expression.give(x=upload_as(array, dtype)).results())
                               for array in arrays]
                        self.compare(names, np.hstack(got), wanted, dtype)

    def test_float32(self):
        self.check("float32")

    def test_bfloat16(self):
        self.check("bfloat16")

    def test_complex64(self):
        self.check("complex64")


if __name__ == "__main__":
    unittest.main()
