"""Runs the CPU back end beside the loops of hand_loops.c."""
import argparse
import ctypes
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import kiln
import numpy

from .race import Contestant, race
from .report import Subject, note

BATCH = 4
SMALL_SIDE = 32
# OpenMP's threads spin for some milliseconds after a loop, and would take the next one's cores.
SETTLING_SECONDS = 0.03
# Wide enough for a hand loop that adds millions of floats one after another.
SUM_TOLERANCE = 1e-3

Array = Any


@dataclass(frozen=True)
class Workload:
    strings: tuple[str, ...]
    dtype: str
    oracle: Callable[[Array, Array], Array]
    tolerance: float = 0
    scalars: tuple[float, ...] = ()
    axis: int | None = None

    def inputs(self) -> int:
        return 2 if "*y" in self.strings[1] else 1


def five_points(u: Array, _: Array) -> Array:
    return sum(numpy.roll(u, step, axis) for axis in (0, 1) for step in (1, -1)) + 4 * u


SUM = ("reduction", "float *x", "float", "x[i]", "a + b", "0")
WORKLOADS = {
    "axpy": Workload(("elementwise", "float a, float *x, float *y, float *z",
                      "z[i] = a*x[i] + y[i]"), "float32", lambda x, y: 2.5 * x + y, 1e-6, (2.5,)),
    "satadd": Workload(("elementwise", "unsigned char *x, unsigned char *y, unsigned char *z",
                        "z[i] = min(x[i] + y[i], 255)"), "uint8",
                       lambda x, y: x + numpy.minimum(y, 255 - x)),
    "sum": Workload(SUM, "float32", lambda x, y: x.sum(dtype="float64"), SUM_TOLERANCE),
    "cols": Workload(SUM, "float32", lambda x, y: x.sum(0, "float64"), SUM_TOLERANCE, axis=0),
    "stencil": Workload(("elementwise", "const float *u, float *z",
                         "z[i] = u.wrap(-1, 0) + u.wrap(1, 0) + u.wrap(0, -1) + u.wrap(0, 1)"
                         " + 4 * u[i]"), "float32", five_points, 1e-6),
}


class WallClock:
    def time(self, step: Callable[[], object], calls: int) -> float:
        time.sleep(SETTLING_SECONDS)
        step()
        start = time.perf_counter()
        for _ in range(calls):
            step()
        return (time.perf_counter() - start) * 1e6 / calls


class Job:
    def __init__(self, workload: Workload, side: int) -> None:
        self.workload = workload
        random = numpy.random.default_rng(0)
        self.inputs: list[Array] = [
            random.random((side, side), "float32") if workload.dtype == "float32" else
            random.integers(0, 200, (side, side), "uint8") for _ in range(workload.inputs())]
        self.wanted = workload.oracle(self.inputs[0], self.inputs[-1])
        self.output: Array = numpy.empty(self.wanted.shape, workload.dtype)

    def traffic(self) -> int:
        return int(sum(array.nbytes for array in self.inputs + [self.output]))

    def through_kiln(self) -> Contestant:
        workload = self.workload
        return self._checked("kiln", partial(kiln.Kernel(*workload.strings), *workload.scalars,
                                             *self.inputs, self.output, axis=workload.axis))

    def by_hand(self, loop: Callable[..., object]) -> Contestant:
        arrays = [self.inputs[0], self.inputs[-1], self.output]
        arguments = [*(ctypes.c_void_p(array.ctypes.data) for array in arrays),
                     *map(ctypes.c_int64, self.inputs[0].shape)]
        return self._checked("hand", lambda: loop(*arguments))

    def _checked(self, name: str, step: Callable[[], object]) -> Contestant:
        def qualify() -> None:
            self.output[...] = self.wanted == 0
            step()
            if not (abs(self.output - self.wanted) <= self.workload.tolerance * self.wanted).all():
                raise RuntimeError("the result is wrong")

        return Contestant(name, step, qualify)


def load_hand_loops() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "hand_loops.so")
        subprocess.run(["cc", "-O3", "-march=native", "-fopenmp", "-shared", "-fPIC", "-o", library,
                        Path(__file__).parent.parent / "hand_loops.c"], check=True)
        return ctypes.CDLL(str(library))


def count_threads_woken() -> None:
    """Comes first: kiln starts a thread when it first wakes it, and then keeps it."""
    for name, workload in WORKLOADS.items():
        subject = Subject("threads", name, SMALL_SIDE**2)
        with subject.attempt("kiln"):
            contestant = Job(workload, SMALL_SIDE).through_kiln()
            before = len(os.listdir("/proc/self/task"))
            contestant.qualify()
            subject.count("kiln", len(os.listdir("/proc/self/task")) - before)


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
    models = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    return f"{len(os.sched_getaffinity(0))} cores of {models[0] if models else os.uname().machine}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--after", help="leave out the workloads up to this one")
    parser.add_argument("--side", type=int, default=1 << 13, help="of the square arrays")
    options = parser.parse_args()
    names = list(WORKLOADS)

    note("processor", processor())
    loops = load_hand_loops()
    count_threads_woken()
    for name in names[names.index(options.after) + 1:] if options.after else names:
        note("case", name)
        job = Job(WORKLOADS[name], options.side)
        subject = Subject("cpu", name, options.side**2, job.traffic())
        with subject.attempt("kiln"):
            race(subject, [job.through_kiln(), job.by_hand(getattr(loops, name))], WallClock(),
                 BATCH)
    note("finished", "yes")


if __name__ == "__main__":
    main()
