"""What kiln aims for, and whether a run got there."""
import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .results import FULL_SIZE, Case, Field, Results

# Gives None where there is nothing to compare with.
Ratio = Callable[[Field], float | None]


@dataclass(frozen=True)
class Target:
    what: str
    label: str  # heads its column
    section: str
    ratio: Ratio
    bound: float
    at_most: bool = False
    applies: Callable[[Case], bool] = lambda case: True
    subject: str = "kiln"

    def aim(self) -> str:
        return f"{'<=' if self.at_most else '>='} {self.bound:g}"


@dataclass(frozen=True)
class Verdict:
    target: Target
    case: Case
    ratio: float | None  # None where kiln failed

    def margin(self) -> float:
        """Negative when short."""
        if self.ratio is None:
            return float("-inf")
        excess = (self.ratio - self.target.bound) / (self.target.bound or 1)
        return -excess if self.target.at_most else excess

    def met(self) -> bool:
        return self.margin() >= 0

    def record(self) -> dict[str, Any]:
        return {"target": self.target.what, "aim": self.target.aim(), **self.case._asdict(),
                "ratio": None if self.ratio is None else round(self.ratio, 4), "met": self.met()}


def is_peer(contestant: str) -> bool:
    return contestant != "copy" and not contestant.startswith("kiln")


def speed_over_best_peer(field: Field) -> float | None:
    times = [one.value for name, one in field.items() if is_peer(name)]
    return min(times) / field["kiln"].value if times else None


def quotient(above: str, below: str) -> Ratio:
    return lambda field: (field[above].value / field[below].value
                          if above in field and below in field else None)


def share_of_scratch_allowed(field: Field) -> float | None:
    allowed = max(field["input"].value / 100, 1 << 20) if "input" in field else None
    return allowed and field["kiln"].value / allowed


def kiln_count(field: Field) -> float:
    return field["kiln"].value


def among(*workloads: str) -> Callable[[Case], bool]:
    return lambda case: case.workload in workloads


def starting(*prefixes: str) -> Callable[[Case], bool]:
    return lambda case: case.workload.startswith(prefixes)


def counted_into(*bins: int) -> Callable[[Case], bool]:
    return among(*(f"counts-{count}{kind}" for count in bins for kind in ("", "-crowded")))


def sorted_keys(least: int, most: float) -> Callable[[Case], bool]:
    return lambda case: case.workload.startswith("sort-") and least <= case.elements <= most


def full_size(*workloads: str) -> Callable[[Case], bool]:
    return lambda case: case.elements == FULL_SIZE and (not workloads or case.workload in workloads)


def is_float32_softmax(case: Case) -> bool:
    return case.workload.startswith("softmax-f32")


def other_rows(least: int, most: float) -> Callable[[Case], bool]:
    """A case's name ends in the length of its rows."""
    return lambda case: (not is_float32_softmax(case) and
                         least <= int(case.workload.rpartition("-")[2]) <= most)


BEST_PEER = Target("2^28 elements: speed over the best peer's", "best peer", "throughput",
                   speed_over_best_peer, 0.98, applies=full_size())
MEAN = Target("2^28 elements: the geometric mean of those", "", "", speed_over_best_peer, 1)

FEW_ROWS = "softmax-8x131072"
JOBS_BEST_PEER = Target("jobs: speed over the best peer's", "best peer", "jobs",
                        speed_over_best_peer, 0.95, applies=lambda case: case.workload != FEW_ROWS)
JOBS_MEAN = Target("jobs: the geometric mean of those", "", "", speed_over_best_peer, 1.1)
# The bound is under 1 since a temporary of exactly the input's size must be short.
JOBS_MEMORY = Target("jobs: all temporaries over the input", "input, memory", "job-memory",
                     quotient("kiln", "input"), 0.99, True)

SMALL_CALLS = [("other arrays each time", "driver", "kiln", 1.0),
               ("an expression", "driver, expr", "kiln-expr", 1.05),
               ("row sums", "driver, rows", "kiln-rows", 1.05),
               ("other spans each time", "driver, span", "kiln-span", 1.1),
               ("KILN_NEW and its free", "driver, new", "kiln-new", 1.2),
               ("softmax of 8 x 128", "driver, softmax", "kiln-softmax", 1.2),
               ("a new length each time", "driver, lengths", "kiln-lengths", 1.4)]

OVER_A_COPY = quotient("copy", "kiln")
OVER_UNCHECKED = quotient("kiln-unchecked", "kiln")
OVER_CUB = quotient("cub", "kiln")

KERNELS = [
    Target("kernels: speed over the best peer's", "best peer", "kernels", speed_over_best_peer,
           0.95),
    Target("kernels, 2-D stencils by neighbours: speed over a copy's", "copy", "kernels",
           OVER_A_COPY, 0.9,
           applies=lambda case: case.workload.startswith("stencil5") and
           case.workload != "stencil5-modulo"),
    Target("kernels, the 3-D stencil: the same", "copy", "kernels", OVER_A_COPY, 0.75,
           applies=among("stencil7")),
    Target("kernels, a step with its residual, long rows gathered, transposes: the same", "copy",
           "kernels", OVER_A_COPY, 0.85, applies=starting("heat-step", "gather-2048", "transpose")),
    Target("cliffs, NHWC with 67 channels: speed over a copy's", "copy", "cliffs", OVER_A_COPY, 0.8,
           applies=among("nhwc-67")),
    Target("everyday kernels: speed over the best peer's", "best peer", "everyday",
           speed_over_best_peer, 0.9),
]

SORTS = [
    Target("sort, 2^24 keys and more: speed over CUB's", "CUB", "sorts", OVER_CUB, 1,
           applies=sorted_keys(1 << 24, math.inf)),
    Target("sort, up to 2^20 keys: the same", "CUB", "sorts", OVER_CUB, 1.2,
           applies=sorted_keys(1, 1 << 20)),
    Target("argsort by a computed key: the same", "CUB", "sorts", OVER_CUB, 1.15,
           applies=starting("argsort-")),
    Target("sort of rows, with indices: speed over PyTorch's", "PyTorch", "sorts",
           speed_over_best_peer, 1.5, applies=starting("rows-")),
    Target("top-k and median: the same", "PyTorch", "sorts", speed_over_best_peer, 3,
           applies=starting("top-", "median")),
    Target("select, half kept: speed over CUB's", "CUB", "sorts", OVER_CUB, 1.1,
           applies=among("select-50%")),
    Target("select, 1% and 99% kept: the same", "CUB", "sorts", OVER_CUB, 1,
           applies=among("select-1%", "select-99%")),
    Target("counts into up to 32768 bins: speed over a copy's", "a copy", "sorts",
           quotient("copy", "kiln"), 0.9, applies=counted_into(16, 256, 4096, 32768)),
    Target("counts into more bins: speed over CUB's", "CUB", "sorts", OVER_CUB, 2,
           applies=counted_into(65536, 10**6)),
    Target("float32 sums into 100 bins: speed over a copy's", "a copy", "sorts",
           quotient("copy", "kiln"), 0.4, applies=among("sums-100")),
    Target("float32 sums into more bins: speed over PyTorch's deterministic mode", "PyTorch",
           "sorts", quotient("torch-deterministic", "kiln"), 4,
           applies=among("sums-10000", "sums-1000000")),
    Target("sort, cold first call: time over an empty kernel's", "NVRTC", "sort-cold",
           quotient("kiln", "nvrtc"), 20, True),
    Target("sort: scratch memory over CUB's", "CUB, memory", "sort-memory", quotient("kiln", "cub"),
           1.1, True, starting("sort-", "argsort-")),
    Target("top-k, counts: scratch memory over the input", "input, memory", "sort-memory",
           quotient("kiln", "input"), JOBS_MEMORY.bound, True, starting("top-", "counts-")),
    Target("CPU, stable argsort and bincount: speed over NumPy's", "NumPy", "cpu-sorts",
           quotient("numpy", "kiln"), 1),
]


def targets(results: Results) -> list[Target]:
    has_dependent_launch = int(results.notes.get("architecture", 0)) >= 90
    return [
        BEST_PEER,
        MEAN,
        Target("maxu8, cumsum: speed over CUB's", "CUB", "throughput", OVER_CUB, 1.1,
               applies=full_size("maxu8", "cumsum")),
        Target("bias, row and column sums: speed over a copy's", "copy", "throughput", OVER_A_COPY,
               0.95, applies=full_size("bias", "rows256", "rows4", "cols")),
        Target("expressions: speed over the strings'", "strings", "throughput",
               quotient("kiln", "kiln-expr"), 0.98, applies=full_size("axpy", "vdot"),
               subject="kiln-expr"),
        Target("other sizes: speed over the best peer's", "best peer", "throughput",
               speed_over_best_peer, 0.97, applies=lambda case: case.elements != FULL_SIZE),
        *(Target(f"launch, {what}: time over cuLaunchKernel's", label, "latency",
                 quotient(subject, "driver"), bound + (0 if has_dependent_launch else 0.2), True,
                 among("launch"), subject)
          for what, label, subject, bound in SMALL_CALLS),
        Target("sum to the host: time over CUB's and a copy's", "CUB", "latency",
               quotient("kiln", "cub"), 0.7, True, among("sum-to-host")),
        Target("cold first call, axpy: time over an empty kernel's", "NVRTC", "cold",
               quotient("kiln", "nvrtc"), 2, True, among("axpy")),
        Target("cold first call, the others", "NVRTC", "cold", quotient("kiln", "nvrtc"), 5, True,
               lambda case: case.workload != "axpy"),
        Target("warm first call: time over CuPy's", "CuPy", "start-warm", quotient("kiln", "cupy"),
               0.1, True),
        Target("scratch memory over 1% of the input or 1 MiB", "allowed", "scratch",
               share_of_scratch_allowed, 1, True),
        Target("CPU: speed over a hand loop's", "hand", "cpu", quotient("hand", "kiln"), 0.9,
               applies=lambda case: case.workload != "stencil"),
        Target("CPU, a stencil: the same", "hand", "cpu", quotient("hand", "kiln"), 0.8,
               applies=among("stencil")),
        Target("CPU, maths on one core: speed over NumPy's", "NumPy", "cpu-maths",
               quotient("numpy", "kiln"), 0.7),
        Target("CPU: threads woken for 1024 elements", "threads", "threads", kiln_count, 0, True),
        Target("checks: workloads whose PTX they change", "PTX", "same-code", kiln_count, 0, True),
        Target("checks: speed over the unchecked kernel's", "unchecked", "checks", OVER_UNCHECKED,
               0.95, applies=lambda case: case.workload != "filter"),
        Target("checks: the same for the filter", "unchecked", "checks", OVER_UNCHECKED, 0.8,
               applies=among("filter")),
        Target("checks: the same for the filter on the CPU", "unchecked", "cpu-checks",
               OVER_UNCHECKED, 0.8, applies=among("filter")),
        Target("cliffs: speed over PyTorch eager's", "PyTorch", "cliffs", quotient("torch", "kiln"),
               0.9),
        Target("cliffs, dense: speed over a copy's", "copy", "cliffs", OVER_A_COPY, 0.7,
               applies=lambda case: case.workload != "nhwc-67"),
        Target("cliffs: compiles for new lengths", "compiles", "compiles", kiln_count, 0, True),
        JOBS_BEST_PEER,
        JOBS_MEAN,
        Target("jobs, float32 softmax: speed over a copy's", "copy", "widths", OVER_A_COPY, 0.9,
               applies=is_float32_softmax),
        Target("jobs, 16-bit rows up to 16384: the same", "copy", "widths", OVER_A_COPY, 0.9,
               applies=other_rows(1, 16384)),
        Target("jobs, longer 16-bit rows: the same", "copy", "widths", OVER_A_COPY, 0.8,
               applies=other_rows(16385, math.inf)),
        Target("jobs, softmax of 8 long rows: speed over PyTorch's", "best peer", "jobs",
               speed_over_best_peer, 1, applies=among(FEW_ROWS)),
        Target("jobs, cold first call: time over an empty kernel's", "NVRTC", "job-cold",
               quotient("kiln", "nvrtc"), 8, True),
        JOBS_MEMORY,
        *KERNELS,
        *SORTS,
        Target("chunks from pinned memory: speed over cudaMemcpyAsync's", "copy", "transfers",
               OVER_A_COPY, 0.85, applies=starting("chunks-")),
        Target("rows quantised to float8_e4m3: speed over a copy's", "copy", "transfers",
               OVER_A_COPY, 0.9, applies=starting("float8-")),
        Target("Python, into an output: time over torch.add's", "PyTorch", "python",
               quotient("kiln", "torch"), 0.8, True, among("torch")),
        *(Target(f"Python, {subject}: time over CuPy's", f"CuPy, {subject}", "python",
                 quotient(subject, "cupy"), 1, True, starting("cupy"), subject)
          for subject in ("kiln", "kiln-compat")),
        Target("Python, 2^28 elements: speed over the peer's", "peer", "python-large",
               speed_over_best_peer, 0.98),
    ]


def verdicts_on(target: Target, cases: dict[Case, Field]) -> list[Verdict]:
    verdicts = []
    for case, field in cases.items():
        if case.section != target.section or not target.applies(case):
            continue
        sound = {name: one for name, one in field.items() if not one.failure}
        if target.subject in sound:
            if (ratio := target.ratio(sound)) is not None:
                verdicts.append(Verdict(target, case, ratio))
        elif case.elements or target.subject in field:  # else only a peer's program died
            verdicts.append(Verdict(target, case, None))
    return verdicts


def mean_of(target: Target, verdicts: list[Verdict]) -> list[Verdict]:
    ratios = [verdict.ratio for verdict in verdicts if verdict.ratio]
    elements = max((verdict.case.elements for verdict in verdicts), default=0)
    case = Case("mean", f"{len(verdicts)} workloads", elements)
    mean = statistics.geometric_mean(ratios) if ratios and len(ratios) == len(verdicts) else None
    return [Verdict(target, case, mean)] if verdicts else []


def judge(results: Results) -> dict[Target, list[Verdict]]:
    """A target that the run did not measure has no verdicts."""
    cases = results.cases()
    judged = {target: verdicts_on(target, cases) for target in targets(results)}
    judged[MEAN] = mean_of(MEAN, judged[BEST_PEER])
    judged[JOBS_MEAN] = mean_of(JOBS_MEAN, judged[JOBS_BEST_PEER])
    return judged
