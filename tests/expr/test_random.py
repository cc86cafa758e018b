"""Seeded random expressions against NumPy. KILN_TEST_ROUNDS multiplies their number."""
import unittest

from generator import NUMPY_REFUSALS, random_expression
from oracle import ROUNDS, Expression, by_numpy, differences, np

EXACT = """where minimum maximum fmin fmax clip min max take real imag conj USub UAdd floor ceil
    trunc rint round fabs copysign""".split()
SUMS = "sum mean dot vdot cumsum prod cumprod var std".split()


def rounded_otherwise(text, values, seed):
    """NumPy's result, had each step rounded some other way or left the sign of a zero open."""
    rng = np.random.default_rng(seed)

    def disturb(name, value):
        if value.dtype.kind not in "fc":
            return value
        noise = rng.choice([-1, 1], (2, *value.shape)) * rng.uniform(1, 3, (2, *value.shape))
        if value.dtype.kind == "c":
            noise = noise[0] + 1j * noise[1]
            # Libraries differ on which parts of a result are infinite and which are NaN.
            value = np.where(np.isfinite(value), value, noise).astype(value.dtype)
        else:
            noise = noise[0]
        if name in EXACT:
            return np.where(value == 0, 0 * noise, value).astype(value.dtype)
        error = abs(value) * np.finfo(value.dtype).eps * (8 if name in SUMS else 1) * noise
        return np.where(np.isfinite(value), value + error, value).astype(value.dtype)

    inputs = {name: disturb("", value) if isinstance(value, np.ndarray) and seed % 2 else value
              for name, value in values.items()}
    return by_numpy(text, inputs, disturb)


def leeway(text, values, wanted):
    """How far rounding moves each element; infinite where it decides the element altogether."""
    spread = np.zeros(wanted.shape)
    for seed in range(16):
        try:
            other = rounded_otherwise(text, values, seed)
        except NUMPY_REFUSALS:
            return spread + np.inf
        gap = abs(other.astype(complex) - wanted) if wanted.dtype.kind in "fc" else np.inf
        gap = np.where(np.isnan(gap), np.inf, gap)
        spread = np.maximum(spread, np.where(differences(other, wanted, 0), gap, 0))
    return 4 * spread


class Random(unittest.TestCase):
    def test_dtype_and_shape(self):
        for seed in range(1000 * ROUNDS):
            text, values = random_expression(seed, [0, 1, 2, 2, 3, 3, 4])
            with self.subTest(seed=seed, text=text):
                Expression(text, values).inspect(by_numpy(text, values))

    def test_values(self):
        settled = []
        for seed in range(70 * ROUNDS):
            text, values = random_expression(seed, [1, 2, 3, 3, 5, 8, 8, 33])
            with self.subTest(seed=seed, text=text):
                got, wanted = Expression(text, values).run(), by_numpy(text, values)
                self.assertEqual((got.dtype, got.shape), (wanted.dtype, wanted.shape))
                slack = leeway(text, values, wanted)
                faults = differences(got, wanted, 4, slack) & np.isfinite(slack)
                self.assertFalse(faults.any(), f"{got[faults][:4]}, not {wanted[faults][:4]}")
                settled.append(np.mean(slack <= 0.05 * abs(np.nan_to_num(wanted.astype(complex)))))
        self.assertGreater(np.mean(settled), 0.75, "too few elements were really compared")


if __name__ == "__main__":
    unittest.main()
