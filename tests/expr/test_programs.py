"""Seeded random programs against NumPy.

KILN_TEST_ROUNDS multiplies their number, and KILN_TEST_SEED is the first seed.
"""
import os
import unittest

from oracle import ROUNDS, Expression, differences, np, results_by_numpy
from programs import ACCURATE, random_program
from rounding import leeway

FIRST_SEED = int(os.environ.get("KILN_TEST_SEED", "0"))

ROWS = 3 * ["back_over_the_row"] + ["elementwise"]
CROSSED = ["back_over_the_row", "over_another_row", "over_another_row"]
NESTED = ["back_over_the_row", "short_inner_reduction", "short_inner_reduction", "scan"]
VIEWS = ["back_over_the_row", "slice", "view", "view"]


def programs(count, moves, family):
    """Each family has its own arrays for a seed."""
    for seed in range(FIRST_SEED, FIRST_SEED + count * ROUNDS):
        yield (seed, *random_program(8 * seed + family, moves))


def describe(values):
    return {name: f"{value.dtype} {value.shape} strides {value.strides}"
            if isinstance(value, np.ndarray) else value for name, value in values.items()}


class Programs(unittest.TestCase):
    def compare(self, text, values):
        """Returns the share of the elements that rounding leaves nearly fixed."""
        arrays = Expression(text, values).results()
        names = {**ACCURATE, **values}
        results = results_by_numpy(text, names)
        settled = []
        for array, wanted, slack in zip(arrays, results, leeway(text, names, results), strict=True):
            got = array.numpy()
            self.assertEqual((got.dtype, got.shape), (wanted.dtype, wanted.shape))
            faults = differences(got, wanted, 4, slack) & np.isfinite(slack)
            self.assertFalse(faults.any(), f"result {len(settled)} has {got[faults][:4]}, not "
                             f"{wanted[faults][:4]}, at {np.argwhere(faults)[:4].tolist()}")
            settled.append(np.mean(slack <= 1e-3 * abs(wanted.astype(complex))))
        return np.mean(settled)

    def agree(self, moves, family):
        settled = []
        for seed, text, values in programs(10, moves, family):
            with self.subTest(seed=seed, text=text, values=describe(values)):
                settled.append(self.compare(text, values))
        self.assertGreater(np.mean(settled), 0.5, "too few elements were really compared")

    def test_rows(self):
        self.agree(ROWS, 0)

    def test_crossed(self):
        self.agree(CROSSED, 1)

    def test_nested(self):
        self.agree(NESTED, 2)

    def test_views(self):
        self.agree(VIEWS, 3)

    def test_shapes(self):
        for seed, text, values in programs(300, ROWS + CROSSED + NESTED + VIEWS, 4):
            with self.subTest(seed=seed, text=text, values=describe(values)):
                Expression(text, values).inspect(*results_by_numpy(text, values))


if __name__ == "__main__":
    unittest.main()
