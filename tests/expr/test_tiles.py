"""Shapes that a GPU cuts up in ways of their own, with lengths on both sides of each cut."""
import unittest

from harness import kiln, np
from oracle import Expression, assert_results, to_device
from test_shifts import Case, distinct


def small(*shape, dtype=np.int32):
    return (distinct(*shape) % 101).astype(dtype)


class Transposes(Case):
    def test_odd_sides(self):
        for dtype in np.uint8, np.float16, np.float32:
            self.agree("x.T", *({"x": small(*shape, dtype=dtype)} for shape in (
                (513, 515), (639, 769), (640, 527), (609, 512), (1025, 770))))

    def test_other_inputs_and_planes(self):
        for dtype in np.uint8, np.float32:
            self.agree("where(y > 50, transpose(x, (0, 2, 1)), w)",
                       {"x": small(3, 517, 530, dtype=np.uint8)[:, :, 5:], "y": small(3, 525, 517),
                        "w": small(517, dtype=dtype)})

    def test_an_output_that_starts_anywhere_keeps_what_lies_around_it(self):
        for dtype in np.uint8, np.float32:
            x = small(601, 515, dtype=dtype)
            for start in 1, 4, 19:
                wanted = np.full(x.size + 64, 255, dtype)
                around = to_device(wanted)
                Expression("x.T", {"x": x}).results(around.as_strided((515, 601), (601, 1), start))
                wanted[start:start + x.size] = x.T.ravel()
                assert_results(f"x.T from {start}", [around], [wanted])


class Bands(Case):
    SHAPES = (16, 32), (19, 67), (4, 256), (2, 33, 130), (17, 3, 40)

    def on_shapes(self, text, dtypes=(np.int32,)):
        self.agree(text, *({"u": small(*shape, dtype=dtype)}
                           for dtype in dtypes for shape in self.SHAPES))

    def test_slices(self):
        self.on_shapes("u[..., :-2, 1:-1] + 2 * u[..., 2:, 1:-1] + 3 * u[..., 1:-1, :-2]"
                       " - u[..., 1:-1, 2:]")

    def test_a_stencil_and_its_total(self):
        self.on_shapes("z = roll(u, 1, -2) - 2 * roll(u, -1, 0) + roll(u, 1, -1); z, sum(z * u)",
                       (np.int32, np.uint8))

    def test_a_gather_by_coordinates(self):
        self.on_shapes("u[..., arange(2 * u.shape[-2])[:, None] // 2 - 1,"
                       " arange(3 * u.shape[-1])[::-1][2:] // 3]")

    def test_a_gather_names_its_first_bad_index(self):
        rows, columns = np.arange(40) % 9, np.arange(64)
        rows[[21, 22, 38]] = 77, 78, 79
        expression = Expression("u[r[:, None], c + arange(64) // 64]",
                                {"u": small(9, 64), "r": rows, "c": columns})
        with self.assertRaisesRegex(kiln.BoundsError, "index 77 is outside axis 0 of u"):
            expression.run()

    def test_pairs(self):
        self.agree("stack((x[..., ::2] * c, x[..., 1::2] - c), -1)",
                   *({"x": small(3, heads, 64, dtype=np.int16), "c": small(3, 1, 32)}
                     for heads in (8, 11)))


class Lines(Case):
    def test_a_matrix_times_a_vector(self):
        self.agree("m @ v", *({"m": small(2115, n), "v": small(n)} for n in (512, 1000, 1027)))

    def test_all_pairs_of_few_rows(self):
        self.agree("sum(a[:, None] * b % 7, 1)",
                   *({"a": small(rows), "b": small(n)} for rows, n in ((531, 8200), (4301, 1027))))

    def test_the_nearest_of_many_centres(self):
        self.agree("argmin(sum((p[:, None] - c)**2, 2), 1)",
                   {"p": small(4301, 3), "c": small(1027, 3)})


if __name__ == "__main__":
    unittest.main()
