"""Seeded random expressions against NumPy. KILN_TEST_ROUNDS multiplies their number."""
import unittest

from generator import random_expression
from oracle import ROUNDS, Expression, by_numpy, differences, np
from rounding import leeway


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
                slack, = leeway(text, values, [wanted])
                faults = differences(got, wanted, 4, slack) & np.isfinite(slack)
                self.assertFalse(faults.any(), f"{got[faults][:4]}, not {wanted[faults][:4]}")
                settled.append(np.mean(slack <= 0.05 * abs(np.nan_to_num(wanted.astype(complex)))))
        self.assertGreater(np.mean(settled), 0.75, "too few elements were really compared")


if __name__ == "__main__":
    unittest.main()
