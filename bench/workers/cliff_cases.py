"""Awkward lengths, alignments and layouts, each as kiln's strings and as PyTorch's eager call."""
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import isqrt
from typing import Any

import torch

Tensor = Any


@dataclass
class Job:
    strings: tuple[str, ...]  # the kind of kernel, then its strings
    inputs: list[Tensor]
    output: Tensor
    eager: Callable[..., Tensor]  # takes the inputs, and `out`, which may be None
    axis: int | None = None
    reverse: bool = False  # kiln reads the last axis backwards, which no tensor can express
    dense: bool = True  # no operand has gaps


def array(*shape: int, dtype: Any = torch.float32, offset: int = 0) -> Tensor:
    """Random elements that start `offset` elements into an allocation."""
    flat = torch.empty(torch.Size(shape).numel() + offset, dtype=dtype)
    if dtype.is_floating_point:
        flat.uniform_()
    else:
        flat.random_(0, 2 if dtype == torch.bool else 4)
    return flat[offset:].view(shape)


def side(n: int) -> int:
    return isqrt(n) | 1


def added(x: Tensor, y: Tensor, z: Tensor, dense: bool = True) -> Job:
    return Job(("elementwise", "const X *x, const Y *y, Z *z", "z[i] = x[i] + y[i]"), [x, y], z,
               torch.add, dense=dense)


def copied(x: Tensor, eager: Callable[..., Tensor], reverse: bool = False) -> Job:
    return Job(("elementwise", "const T *x, T *z", "z[i] = x[i]"), [x], array(*x.shape), eager,
               reverse=reverse)


def summed(x: Tensor, axis: int) -> Job:
    return Job(("reduction", "const float *x", "float", "x[i]", "a + b", "0"), [x],
               array(*x.shape[:axis], *x.shape[axis + 1:]),
               lambda x, out: torch.sum(x, axis, out=out), axis)


def scanned(x: Tensor, axis: int) -> Job:
    return Job(("scan", "const T *x", "T", "x[i]", "a + b", "0"), [x], torch.empty_like(x),
               lambda x, out: torch.cumsum(x, axis, dtype=x.dtype, out=out), axis)


def flat_add(n: int, dtypes: tuple[Any, ...], offsets: tuple[int, ...] = (0, 0, 0)) -> Job:
    x, y, z = (array(n | 1, dtype=dtype, offset=at) for dtype, at in zip(dtypes, offsets))
    return added(x, y, z)


def narrowing(n: int) -> Job:
    return Job(("elementwise", "const double *x, const float *y, bool *z", "z[i] = x[i] > y[i]"),
               [array(n | 1, dtype=torch.float64), array(n | 1)], array(n | 1, dtype=torch.bool),
               torch.gt)


def eight_inputs(n: int) -> Job:
    def eager(*inputs: Tensor, out: Tensor) -> Tensor:
        total = torch.add(inputs[0], inputs[1], out=out)
        for term in inputs[2:]:
            total += term
        return total

    names = "abcdefgh"
    return Job(("elementwise", "".join(f"const float *{name}, " for name in names) + "float *z",
                "z[i] = " + " + ".join(f"{name}[i]" for name in names)),
               [array(n // 2 | 1) for _ in names], array(n // 2 | 1), eager)


def matrix(n: int, width: int, dtype: Any = torch.float32) -> Tensor:
    return array(n // width | 3, width, dtype=dtype)


def box(n: int, dtype: Any = torch.float32) -> Tensor:
    return array(n // (409 * 411) | 3, 409, 411, dtype=dtype)


def row_sums(width: int, axis: int, n: int) -> Job:
    return summed(matrix(n, width), axis)


def row_scans(width: int, axis: int, n: int) -> Job:
    return scanned(matrix(n, width, torch.int32), axis)


def box_scans(axis: int, n: int) -> Job:
    return scanned(box(n), axis)


def broadcast_row(width: int, n: int) -> Job:
    return added(matrix(n, width), array(width), matrix(n, width))


def broadcast_column(width: int, n: int) -> Job:
    x = matrix(n, width)
    return added(x, array(len(x), 1), matrix(n, width))


def sub_rectangle(n: int) -> Job:
    x, y, z = (array(side(n) + 9, side(n) + 14)[4:-5, 3:-11] for _ in range(3))
    return added(x, y, z, dense=False)


def transposed(n: int) -> Job:
    rows, columns = side(n), side(n) + 2
    return added(array(rows, columns), array(columns, rows).T, array(rows, columns))


def reversed_axis(n: int) -> Job:
    return copied(array(side(n), side(n)), lambda x, out: torch.flip(x, [-1]), reverse=True)


def channels_last(channels: int, pixels: int, n: int) -> Job:
    images = array(n // (channels * pixels * pixels) | 3, channels, pixels, pixels)
    return copied(images.permute(0, 2, 3, 1), lambda x, out: x if out is None else out.copy_(x))


FLOATS, BYTES = (torch.float32,) * 3, (torch.uint8,) * 3

# Each makes its job on about that many elements.
CASES: dict[str, Callable[[int], Job]] = {
    "odd-add": lambda n: flat_add(n, FLOATS),
    "odd-add-u8": lambda n: flat_add(4 * n, BYTES),
    "odd-sum": lambda n: summed(array(n | 1), 0),
    "odd-scan": lambda n: scanned(array(n | 1, dtype=torch.int32), 0),
    "offset-alike": lambda n: flat_add(n, FLOATS, (1, 1, 1)),
    "offset-alike-u8": lambda n: flat_add(4 * n, BYTES, (1, 1, 1)),
    "offset-each": lambda n: flat_add(n, FLOATS, (1, 2, 3)),
    "offset-each-u8": lambda n: flat_add(4 * n, BYTES, (1, 2, 3)),
    "offset-sum": lambda n: summed(array(n | 1, offset=1), 0),
    "offset-scan": lambda n: scanned(array(n | 1, dtype=torch.int32, offset=1), 0),
    "mixed-u8-f32": lambda n: flat_add(n, (torch.uint8, torch.float32, torch.float32)),
    "mixed-f16-f64": lambda n: flat_add(n, (torch.float16, torch.float64, torch.float64)),
    "mixed-to-bool": narrowing,
    "eight-inputs": eight_inputs,
    **{f"sum-{name}-{width}": partial(row_sums, width, axis)
       for name, axis in (("rows", 1), ("columns", 0)) for width in (2, 3, 5, 33, 1000, 10**6)},
    "sum-middle": lambda n: summed(box(n), 1),
    **{f"scan-rows-{width}": partial(row_scans, width, 1) for width in (3, 33, 1000, 10**6)},
    **{f"scan-columns-{width}": partial(row_scans, width, 0)
       for width in (33, 1000, 5001, 10**6)},
    **{f"scan-3d-axis-{axis}": partial(box_scans, axis) for axis in range(3)},
    **{f"broadcast-row-{width}": partial(broadcast_row, width) for width in (3, 33, 8191)},
    **{f"broadcast-column-{width}": partial(broadcast_column, width) for width in (3, 33, 8191)},
    "sub-rectangle": sub_rectangle,
    "odd-transposed": transposed,
    "reversed": reversed_axis,
    "nhwc-3": partial(channels_last, 3, 224),
    "nhwc-64": partial(channels_last, 64, 56),
    "nhwc-67": partial(channels_last, 67, 55),
}
