"""The workloads' arrays, as the peers see the harness's memory."""
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from .harness import Prepared

AXPY_FACTOR = 2.5
WORKLOADS = ("axpy eq satadd leaky cexp bias transposed sum vdot maxu8 argmax rows256 rows4 cols "
             "cumsum").split()

Array = Any
# Takes the inputs x and y and the output z. Returns a new array, or z, or None for z.
Way = Callable[[Array, Array, Array], Array]


@dataclass(frozen=True)
class Memory:
    address: int
    typestr: str
    shape: tuple[int, ...]

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {"version": 2, "data": (self.address, False), "typestr": self.typestr,
                "shape": self.shape, "strides": None}


class Peer(Protocol):
    version: str
    stream: int

    def wrap(self, memory: Memory) -> Array:
        ...

    def ways(self, workload: str) -> dict[str, Way]:
        """By contestant; the first is the one whose latency is measured."""

    def store(self, target: Array, source: Array) -> None:
        ...

    def to_host(self, scalar: Array) -> Array:
        ...


def operands(workload: str, at: Prepared, index: int) -> tuple[Memory, Memory, Memory]:
    flat, matrix = (at.rows * at.columns,), (at.rows, at.columns)
    input_type = {"eq": "<i4", "cumsum": "<i4", "satadd": "|u1", "maxu8": "|u1", "leaky": "<f2",
                  "cexp": "<c8", "vdot": "<c8"}.get(workload, "<f4")
    output_type = {"eq": "|b1", "argmax": "<i8"}.get(workload, input_type)
    shapes: dict[str, tuple[tuple[int, ...], ...]] = {
        "bias": (matrix, (at.columns,), matrix),
        "transposed": (matrix, matrix[::-1], matrix),
        "cols": (matrix, flat, (at.columns,)),
        **{f"rows{width}": ((flat[0] // width, width), flat, (flat[0] // width,))
           for width in (4, 256)},
        **{whole: (flat, flat, ()) for whole in ("sum", "vdot", "maxu8", "argmax")}}
    x, y, z = shapes.get(workload, (flat, flat, flat))
    offset = index * at.pitch
    return (Memory(at.x + offset, input_type, x), Memory(at.y + offset, input_type, y),
            Memory(at.z + offset, output_type, z))
