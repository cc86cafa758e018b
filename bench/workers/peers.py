"""Runs one Python peer on the inputs, checks and stopwatch that kiln and CUB have."""
import argparse
import importlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .harness import Harness, Prepared
from .operands import WORKLOADS, Array, Peer, Way, operands
from .race import Contestant, in_turns, race
from .report import Subject, note

LATENCY_ELEMENTS = 1024
LATENCY_CALLS = 1000
START_ELEMENTS = 1 << 20


@dataclass
class WallClock:
    harness: Harness

    def time(self, step: Callable[[], object], calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            step()
        self.harness.wait()
        return (time.perf_counter() - start) * 1e6 / calls


@dataclass
class Trial:
    name: str
    peer: Peer
    harness: Harness

    def wrap(self, workload: str, at: Prepared) -> list[list[Array]]:
        return [[self.peer.wrap(memory) for memory in operands(workload, at, index)]
                for index in range(at.sets)]

    def check(self, way: Way, x: Array, y: Array, z: Array) -> None:
        self.harness.poison()
        result = way(x, y, z)
        if result is not None and result is not z:
            self.peer.store(z, result)
        self.harness.check()

    def contestant(self, name: str, way: Way, sets: list[list[Array]]) -> Contestant:
        return in_turns(name, way, sets, lambda: self.check(way, *sets[0]))

    def throughput(self, workload: str, elements: int) -> None:
        at = self.harness.prepare(workload, elements)
        sets = self.wrap(workload, at)
        race(Subject("throughput", workload, elements, at.traffic),
             [self.contestant(name, way, sets) for name, way in self.peer.ways(workload).items()],
             self.harness, at.batch)

    def one_set(self, workload: str, elements: int) -> list[Array]:
        return self.wrap(workload, self.harness.prepare(workload, elements, one_set=True))[0]

    def first_way(self, workload: str) -> Way:
        return next(iter(self.peer.ways(workload).values()))

    def compile(self, workload: str, elements: int) -> None:
        arrays = self.one_set(workload, elements)
        for way in self.peer.ways(workload).values():
            way(*arrays)

    def latency(self, case: str, workload: str, finish: Callable[[Array], object]) -> None:
        x, y, z = self.one_set(workload, LATENCY_ELEMENTS)
        way = self.first_way(workload)
        race(Subject("latency", case, LATENCY_ELEMENTS),
             [Contestant(self.name, lambda: finish(way(x, y, z)),
                         lambda: self.check(way, x, y, z))], WallClock(self.harness), LATENCY_CALLS)

    def start(self, section: str) -> None:
        arrays = self.one_set("axpy", START_ELEMENTS)
        self.harness.poison()
        self.harness.wait()
        microseconds = WallClock(self.harness).time(lambda: self.first_way("axpy")(*arrays), 1)
        self.harness.check()
        Subject(section, "axpy", START_ELEMENTS).time(self.name, [microseconds])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("peer")
    parser.add_argument("workloads", nargs="*", default=WORKLOADS)
    parser.add_argument("--sizes", default="28", metavar="E[,E...]", help="2^E elements")
    parser.add_argument("--after", help="leave out the workloads up to this one")
    parser.add_argument("--latency", action="store_true")
    parser.add_argument("--start", metavar="SECTION", help="time the first call of this process")
    parser.add_argument("--compile-share", type=int, nargs=2, metavar=("INDEX", "SHARES"),
                        help="only fill the peer's disk cache, for that share of the workloads")
    return parser.parse_args()


def sweep(trial: Trial, options: argparse.Namespace) -> None:
    workloads = options.workloads
    if options.after:
        workloads = workloads[workloads.index(options.after) + 1:]
    index, shares = options.compile_share or (0, 1)
    for workload in workloads[index::shares]:
        note("case", workload)
        for elements in (1 << int(exponent) for exponent in options.sizes.split(",")):
            with Subject("throughput", workload, elements).attempt(trial.name):
                (trial.compile if options.compile_share else trial.throughput)(workload, elements)
            trial.harness.wait()


def main() -> None:
    options = parse_arguments()
    peer: Peer = importlib.import_module(f".peer_{options.peer}", __package__).Peer()
    trial = Trial(options.peer, peer, Harness(options.build, peer.stream))
    note(options.peer, peer.version)
    if options.latency:
        trial.latency("launch", "axpy", id)
        trial.latency("sum-to-host", "sum", peer.to_host)
    elif options.start:
        trial.start(options.start)
    else:
        sweep(trial, options)
    note("finished", "yes")


if __name__ == "__main__":
    main()
