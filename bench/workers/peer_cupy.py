"""The workloads in CuPy: from strings, and by its built-in functions."""
from collections.abc import Callable

import cupy
import numpy

from .operands import AXPY_FACTOR, Array, Memory, Way


def axpy() -> Way:
    kernel = cupy.ElementwiseKernel("T a, T x, T y", "T z", "z = a*x + y")
    factor = numpy.float32(AXPY_FACTOR)
    return lambda x, y, z: kernel(factor, x, y, z)


def unary(operation: str) -> Way:
    kernel = cupy.ElementwiseKernel("T x", "T z", operation)
    return lambda x, y, z: kernel(x, z)


def binary(operation: str, output: str = "T z") -> Way:
    kernel: Way = cupy.ElementwiseKernel("T x, T y", output, operation)
    return kernel


def transposed() -> Way:
    add = binary("z = x + y")
    return lambda x, y, z: add(x, y.T, z)


def reduction(reduce: str, axis: int | None = None) -> Way:
    kernel = cupy.ReductionKernel("T x", "T z", "x", reduce, "z = a", "0")
    return lambda x, y, z: kernel(x, axis=axis)


def vdot() -> Way:
    kernel = cupy.ReductionKernel("T x, T y", "T z", "x*conj(y)", "a+b", "z = a", "0")
    return lambda x, y, z: kernel(x, y)


STRINGS: dict[str, Callable[[], Way]] = {
    "axpy": axpy,
    "eq": lambda: binary("z = x == y", "bool z"),
    "satadd": lambda: binary("z = min(x + y, 255)"),
    "leaky": lambda: unary("float t = x; z = t > 0 ? t : 0.1f*t"),
    "cexp": lambda: unary("z = exp(x)"),
    "bias": lambda: binary("z = x + y"),
    "transposed": transposed,
    "sum": lambda: reduction("a+b"),
    "vdot": vdot,
    "maxu8": lambda: reduction("max(a,b)"),
    "rows256": lambda: reduction("a+b", 1),
    "rows4": lambda: reduction("a+b", 1),
    "cols": lambda: reduction("a+b", 0),
}

BUILT_IN: dict[str, Way] = {
    "sum": lambda x, y, z: x.sum(),
    "vdot": lambda x, y, z: cupy.vdot(y, x),
    "maxu8": lambda x, y, z: x.max(),
    "argmax": lambda x, y, z: x.argmax(),
    "rows256": lambda x, y, z: x.sum(axis=1),
    "rows4": lambda x, y, z: x.sum(axis=1),
    "cols": lambda x, y, z: x.sum(axis=0),
    "cumsum": lambda x, y, z: cupy.cumsum(x, dtype=numpy.int32, out=z),
}


class Peer:
    def __init__(self) -> None:
        self._stream = cupy.cuda.Stream(non_blocking=True)
        self._stream.use()
        self.stream: int = self._stream.ptr
        self.version: str = cupy.__version__

    def wrap(self, memory: Memory) -> Array:
        return cupy.asarray(memory)

    def ways(self, workload: str) -> dict[str, Way]:
        ways = {"cupy": STRINGS[workload]()} if workload in STRINGS else {}
        if workload in BUILT_IN:
            ways["cupy-builtin"] = BUILT_IN[workload]
        return ways

    def store(self, target: Array, source: Array) -> None:
        cupy.copyto(target, source)

    def to_host(self, scalar: Array) -> Array:
        return scalar.get()
