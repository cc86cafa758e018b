"""Runs the programs that measure, and keeps what they print."""
import os
import subprocess
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from .results import Measurement, Results

# A program that prints nothing for this long is taken to hang.
PATIENCE_SECONDS = 90


@dataclass(frozen=True)
class Program:
    section: str
    contestant: str  # who is blamed if it dies
    command: Sequence[str]
    environment: dict[str, str] = field(default_factory=dict)

    def start(self, *more: str) -> "subprocess.Popen[str]":
        return subprocess.Popen([*self.command, *more], cwd=Path(__file__).parent.parent,
                                env=os.environ | self.environment, stdin=subprocess.DEVNULL,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                                errors="replace")


def follow(process: "subprocess.Popen[str]", take: Callable[[str], None]) -> None:
    assert process.stdout
    with process:
        while True:
            watchdog = threading.Timer(PATIENCE_SECONDS, process.kill)
            watchdog.start()
            try:
                line = process.stdout.readline()
            finally:
                watchdog.cancel()
            if not line:
                return
            take(line)


@dataclass
class Progress:
    case: str | None = None
    finished: bool = False
    last_words: str = ""


@dataclass
class Recorder:
    results: Results
    log: TextIO
    save: Callable[[], None]

    def run(self, program: Program) -> None:
        """A program that dies is started again after the case that it died in."""
        resume: list[str] = []
        while case := self._run_once(program, resume):
            resume = ["--after", case]

    def _run_once(self, program: Program, resume: list[str]) -> str | None:
        progress = Progress()
        try:
            process = program.start(*resume)
            follow(process, lambda line: self._take(line, progress))
            ending = f"ended with status {process.returncode}: {progress.last_words}"
        except OSError as error:
            ending = f"cannot start: {error}"
        if not progress.finished:
            self.results.measurements.append(Measurement(
                program.section, progress.case or "setup", 0, program.contestant,
                failure=f"the program {ending}"))
        self.save()
        return None if progress.finished else progress.case

    def _take(self, line: str, progress: Progress) -> None:
        self.log.write(line)
        self.log.flush()
        key, _, text = line.rstrip().partition(": ")
        if key == "# case":
            progress.case = text
            self.save()
        elif key == "# finished":
            progress.finished = True
        elif key.startswith("# ") and text:
            self.results.notes[key.removeprefix("# ")] = text
        else:
            try:
                self.results.measurements.append(Measurement.parse(line))
            except ValueError:
                progress.last_words = line.strip() or progress.last_words
