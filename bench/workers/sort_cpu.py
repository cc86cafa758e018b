"""Runs a stable argsort and a bincount on the CPU back end, beside NumPy's."""
import contextlib
import time
from functools import partial
from pathlib import Path

import numpy

from .cpu import WallClock, processor, view_of_array
from .kiln import Queue
from .race import Contestant, race
from .report import Subject, note

BINS = 1000


def argsort_on_cpu(build: Path, subject: Subject) -> None:
    note("processor", processor())
    x = numpy.random.default_rng(0).standard_normal(subject.elements, "float32")
    # NumPy takes seconds, so its one call is both timed and the reference.
    start = time.perf_counter()
    wanted = x.argsort(kind="stable")
    subject.time("numpy", [(time.perf_counter() - start) * 1e6])

    found = numpy.full_like(wanted, -1)
    with (contextlib.closing(Queue(build)) as queue,
          queue.kernel("sort", "const T *x", "T", "x[i]", outputs="int64 &at",
                       post="at = j") as kernel,
          queue.bind(kernel, [view_of_array(x), view_of_array(found)], None) as call):
        def qualify() -> None:
            original = x.copy()
            call()
            if not (numpy.array_equal(found, wanted) and numpy.array_equal(x, original)):
                raise RuntimeError("the result is wrong")

        race(subject, [Contestant("kiln", call, qualify)], WallClock(), 1)


def bincount_on_cpu(build: Path, subject: Subject) -> None:
    note("processor", processor())
    x = numpy.random.default_rng(0).integers(BINS, size=subject.elements)
    found = numpy.full(BINS, -1)
    with (contextlib.closing(Queue(build)) as queue,
          queue.kernel("reduction", "const T *x", "int64", "1", "a + b", "0", key="x[i]") as kernel,
          queue.bind(kernel, [view_of_array(x), view_of_array(found)], None, bins=BINS) as call):
        count = partial(numpy.bincount, x, minlength=BINS)

        def qualify() -> None:
            call()
            if not numpy.array_equal(found, count()):
                raise RuntimeError("the result is wrong")

        race(subject, [Contestant("kiln", call, qualify), Contestant("numpy", count, qualify)],
             WallClock(), 1)
