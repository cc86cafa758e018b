"""The inputs, checks and stopwatch of gpu/harness.cu."""
import ctypes
from collections.abc import Callable
from ctypes import byref, c_bool, c_char_p, c_double, c_int64, c_size_t, c_void_p
from pathlib import Path


class Prepared(ctypes.Structure):
    _fields_ = [*((name, c_int64) for name in "x y z pitch sets batch rows columns".split()),
                ("traffic", c_double)]


class Move(ctypes.Structure):
    """A call of CUB's sort, select or histogram, as gpu/cub_movers.h describes it."""
    _fields_ = [("x", c_void_p), ("z", c_void_p), ("count", c_void_p), ("n", c_int64),
                ("below", c_double), ("bins", c_int64), ("scratch", c_void_p),
                ("scratch_bytes", c_size_t)]


class Harness:
    """Works on the contestant's own stream."""

    def __init__(self, build: Path, stream: int) -> None:
        self._library = ctypes.CDLL(str(build / "bench" / "libkiln-bench-harness.so"))
        self._call("open", c_void_p(stream))

    def prepare(self, workload: str, elements: int, one_set: bool = False) -> Prepared:
        prepared = Prepared()
        self._call("prepare", workload.encode(), c_int64(elements), c_bool(one_set),
                   byref(prepared))
        return prepared

    def poison(self) -> None:
        self._call("poison")

    def check(self) -> None:
        self._call("check")

    def cub(self, name: str, move: Move) -> None:
        self._call("cub_" + name, byref(move))

    def wait(self) -> None:
        """Raises after a fault, when nothing more can run in this process."""
        self._call("wait")

    def time(self, step: Callable[[], object], calls: int) -> float:
        microseconds = c_double()
        self._call("start")
        for _ in range(calls):
            step()
        self._call("stop", byref(microseconds))
        return microseconds.value / calls

    def compile_empty_kernel(self) -> float:
        """Microseconds."""
        microseconds = c_double()
        self._call("compile_empty_kernel", byref(microseconds))
        return microseconds.value

    def _call(self, name: str, *arguments: object) -> None:
        function = getattr(self._library, "bench_" + name)
        function.restype = c_char_p
        reason = function(*arguments)
        if reason is not None:
            raise RuntimeError(reason.decode())
