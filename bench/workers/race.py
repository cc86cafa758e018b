"""Times contestants in turn, round after round, as gpu/race.cu does."""
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from .report import Subject

ROUNDS = 11
# A contestant that is slower than this gets a single call in each of a few rounds.
SLOW_MICROSECONDS = 10_000
SLOW_ROUNDS = 3


class Stopwatch(Protocol):
    def time(self, step: Callable[[], object], calls: int) -> float:
        """Microseconds a call."""


@dataclass
class Contestant:
    name: str
    step: Callable[[], object]
    qualify: Callable[[], object]  # runs it, and raises if the result is wrong


class Turns:
    """Calls a way on each set of operands in turn. New outputs are kept until their set comes round
    again: an allocator would otherwise hand back one block, which would never leave the cache."""

    def __init__(self, way: Callable[..., Any], sets: list[list[Any]]) -> None:
        self.way, self.sets = way, sets
        self.outputs: list[Any] = [None] * len(sets)
        self.turn = 0

    def step(self) -> None:
        self.outputs[self.turn] = self.way(*self.sets[self.turn])
        self.turn = (self.turn + 1) % len(self.sets)


def in_turns(name: str, way: Callable[..., Any], sets: list[list[Any]],
             check: Callable[[], object]) -> Contestant:
    turns = Turns(way, sets)

    def qualify() -> None:
        check()
        for _ in range(len(sets) + 1):
            turns.step()

    return Contestant(name, turns.step, qualify)


def race(subject: Subject, contestants: list[Contestant], stopwatch: Stopwatch, batch: int) -> None:
    running: list[tuple[Contestant, bool, list[float]]] = []
    for contestant in contestants:
        with subject.attempt(contestant.name):
            contestant.qualify()
            slow = stopwatch.time(contestant.step, 1) > SLOW_MICROSECONDS
            running.append((contestant, slow, []))
    for round_number in range(ROUNDS):
        waiting, running = running[1:] + running[:1], []
        for contestant, slow, samples in waiting:
            with subject.attempt(contestant.name):
                if not slow or round_number < SLOW_ROUNDS:
                    samples.append(stopwatch.time(contestant.step, 1 if slow else batch))
                running.append((contestant, slow, samples))
    for contestant, _, samples in running:
        subject.time(contestant.name, samples)
