"""What is measured of a whole job: its speed, its launches and memory, and its first call."""
import contextlib
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import torch

from .harness import Harness
from .job_arrays import Arrays, empty, kiln_calls
from .job_cases import ELEMENTS, Formula, Job
from .kiln import NO_DISK_CACHE, Queue
from .peer_torch import Peer, compiled, compiler_caches
from .pool import peak_bytes
from .race import Contestant, in_turns, race
from .report import Subject

LEAST_BATCH = 4
# A small job takes turns on up to this many sets of arrays, to stay out of the L2 cache.
MOST_SETS = 32


class SelfTimed:
    """A stopwatch for steps that return their own time."""

    def time(self, step: Callable[[], object], calls: int) -> float:
        microseconds = step()
        assert isinstance(microseconds, float)
        return microseconds


def through_kiln(calls: list[Callable[[], None]], first: Arrays) -> Contestant:
    def check() -> None:
        first.poison()
        calls[0]()
        first.check()

    return in_turns("kiln", lambda call: call(), [[call] for call in calls], check)


def through_pytorch(name: str, formula: Formula, sets: list[Arrays]) -> Contestant:
    return in_turns(name, formula, [one.inputs for one in sets],
                    lambda: sets[0].check(formula(*sets[0].inputs)))


def device_copy(traffic: int, sets: int) -> Contestant:
    pairs = [[torch.rand(traffic // 8, device="cuda") for _ in range(2)] for _ in range(sets)]
    return in_turns("copy", torch.Tensor.copy_, pairs, lambda: None)


class Trial:
    def __init__(self, build: Path) -> None:
        torch.manual_seed(0)
        self.build, self.stream = build, Peer().stream
        self.harness = Harness(build, self.stream)

    def new_queue(self, flags: int = 0) -> contextlib.closing[Queue]:
        return contextlib.closing(Queue(self.build, self.stream, flags))

    def compile(self, job: Job, with_pytorch: bool) -> None:
        """Fills the disk caches. What fails here fails again when it is timed, and is reported
        then."""
        with contextlib.suppress(Exception):
            arrays = Arrays(job, fill=empty)
            with (contextlib.suppress(RuntimeError), self.new_queue() as queue,
                  kiln_calls(queue, [arrays]) as (call,)):
                call()
                queue.wait()
            if with_pytorch:
                compiled(job.formula)(*arrays.inputs)

    def speed(self, subject: Subject, job: Job, with_pytorch: bool) -> None:
        sets = [Arrays(job) for _ in range(min(max(ELEMENTS // job.elements(), 1), MOST_SETS))]
        with self.new_queue() as queue, kiln_calls(queue, sets) as calls:
            contestants = [through_kiln(calls, sets[0]), device_copy(job.traffic(), len(sets))]
            if with_pytorch:
                contestants += [through_pytorch("torch", job.eager or job.formula, sets),
                                through_pytorch("torch-compile", compiled(job.formula), sets)]
            race(subject, contestants, self.harness, max(len(sets), LEAST_BATCH))

    def costs(self, subject: Subject, job: Job) -> None:
        arrays = Arrays(job, fill=empty)
        with self.new_queue() as queue, kiln_calls(queue, [arrays]) as (call,):
            with subject.attempt("kiln"):
                subject.count("kiln", peak_bytes(queue, call))
                subject.count("input", job.inputs[0].traffic())
            before = queue.counters().launches
            call()
            queue.wait()
            replace(subject, section="job-launches").count(
                "kiln", queue.counters().launches - before)

    def first_call(self, subject: Subject, job: Job, with_pytorch: bool) -> None:
        arrays = Arrays(job)
        race(subject, [Contestant("kiln", lambda: self._cold_kiln(arrays), lambda: None),
                       Contestant("nvrtc", self.harness.compile_empty_kernel, lambda: None)],
             SelfTimed(), 1)
        if with_pytorch:
            with subject.attempt("torch-compile"):
                subject.time("torch-compile", [self._cold_pytorch(arrays)])

    def _cold_kiln(self, arrays: Arrays) -> float:
        arrays.poison()
        self.harness.wait()
        with self.new_queue(NO_DISK_CACHE) as queue:
            start = time.perf_counter()
            with kiln_calls(queue, [arrays]) as (call,):
                call()
                queue.wait()
                seconds = time.perf_counter() - start
            if not queue.counters().compiles:
                raise RuntimeError("the cache was not cold")
        arrays.check()
        return seconds * 1e6

    def _cold_pytorch(self, arrays: Arrays) -> float:
        with compiler_caches().fresh_cache():
            start = time.perf_counter()
            results = compiled(arrays.job.formula)(*arrays.inputs)
            self.harness.wait()
            seconds = time.perf_counter() - start
        arrays.check(results)
        return seconds * 1e6
