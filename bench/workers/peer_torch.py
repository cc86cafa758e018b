"""The workloads in PyTorch: eager, through torch.compile, and from strings by its jiterator."""
import importlib
from collections.abc import Callable
from types import ModuleType

import torch
import torch._inductor.config
from torch.cuda.jiterator import _create_jit_fn

from .operands import AXPY_FACTOR, Array, Memory, Way

FORMULAS: dict[str, Way] = {
    "axpy": lambda x, y, z: AXPY_FACTOR * x + y,
    "eq": lambda x, y, z: x == y,
    "satadd": lambda x, y, z: (x.int() + y.int()).clamp(max=255).byte(),
    "leaky": lambda x, y, z: torch.nn.functional.leaky_relu(x, 0.1),
    "bias": lambda x, y, z: x + y,
    "transposed": lambda x, y, z: x + y.T,
    "sum": lambda x, y, z: x.sum(),
    "maxu8": lambda x, y, z: x.max(),
    "argmax": lambda x, y, z: x.argmax(),
    "rows256": lambda x, y, z: x.sum(1),
    "rows4": lambda x, y, z: x.sum(1),
    "cols": lambda x, y, z: x.sum(0),
    "cumsum": lambda x, y, z: x.cumsum(0, dtype=torch.int32),
}

# Where eager has a faster spelling, and the complex workloads, which torch.compile leaves to eager.
EAGER: dict[str, Way] = {
    "axpy": lambda x, y, z: torch.add(y, x, alpha=AXPY_FACTOR, out=z),
    "satadd": lambda x, y, z: torch.add(x, torch.minimum(y, ~x), out=z),
    "cexp": lambda x, y, z: torch.exp(x, out=z),
    "vdot": lambda x, y, z: torch.vdot(y, x),
}

STRINGS = {
    "axpy": f"template <class T> T axpy(T x, T y) {{ return {AXPY_FACTOR}f*x + y; }}",
    "satadd": "template <class T> T satadd(T x, T y) { return ::min(x + y, 255); }",
}


class Peer:
    def __init__(self) -> None:
        # Processes that compile side by side share their code, but not their choice of block
        # sizes: that is made again by the one that is timed, with the card to itself.
        torch._inductor.config.autotune_local_cache = False
        torch._inductor.config.compile_threads = 1
        self._stream = torch.cuda.Stream()
        torch.cuda.set_stream(self._stream)
        self.stream: int = self._stream.cuda_stream
        self.version = str(torch.__version__)

    def wrap(self, memory: Memory) -> Array:
        return torch.as_tensor(memory, device="cuda")

    def ways(self, workload: str) -> dict[str, Way]:
        ways = {"torch": (FORMULAS | EAGER)[workload]}
        if workload in FORMULAS:
            ways["torch-compile"] = compiled(FORMULAS[workload])
        if workload in STRINGS:
            function = _create_jit_fn(STRINGS[workload])
            ways["torch-jit"] = lambda x, y, z: function(x, y)
        return ways

    def store(self, target: Array, source: Array) -> None:
        target.copy_(source)

    def to_host(self, scalar: Array) -> Array:
        return scalar.item()


def compiler_caches() -> ModuleType:
    """The import takes seconds, which a run that compiles nothing is spared."""
    return importlib.import_module("torch._inductor.utils")


def compiled(formula: Callable[..., Array]) -> Callable[..., Array]:
    """Specialised to the shapes of its first call, and made only then."""
    made: list[Callable[..., Array]] = []

    def way(*arrays: Array) -> Array:
        if not made:
            torch.compiler.reset()  # a function is only compiled for so many shapes
            made.append(torch.compile(formula, dynamic=False, fullgraph=True))
        return made[0](*arrays)

    return way
