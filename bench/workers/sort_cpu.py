"""Runs an argsort on the CPU back end beside NumPy's stable one."""
import contextlib
import time
from pathlib import Path

import numpy

from .cpu import WallClock, processor, view_of_array
from .kiln import Queue
from .race import Contestant, race
from .report import Subject, note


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
