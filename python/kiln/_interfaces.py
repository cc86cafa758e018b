"""Reads the protocols that are not DLPack into tuples that the extension takes."""
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from . import _driver, _dtypes, _kiln
from ._errors import ArgumentError

ON_HOST = -1
# The kinds of the struct module's formats.
KINDS = {"?": "bool", **dict.fromkeys("bhilqn", "int"), **dict.fromkeys("BHILQNc", "uint"),
         **dict.fromkeys("efd", "float"), **dict.fromkeys(["Zf", "Zd"], "complex")}


class Value(NamedTuple):
    dtype: int
    content: bytes


class Memory(NamedTuple):
    start: int | memoryview
    dtype: int
    shape: Sequence[int]
    strides: Sequence[int]  # in bytes; none for C order
    is_read_only: bool
    ordinal: int


def from_interface(interface: Mapping[str, Any], owner: Any, is_on_gpu: bool) -> Memory:
    """Reads __array_interface__ or __cuda_array_interface__."""
    import numpy
    if interface.get("mask") is not None:
        raise ArgumentError("it has a mask, which kiln would ignore")
    # The interface's own text tells no bfloat16 from two bytes.
    dtype = getattr(owner, "dtype", None)
    dtype = dtype if isinstance(dtype, numpy.dtype) else numpy.dtype(interface["typestr"])
    address, is_read_only = interface["data"]
    return Memory(address or 0, _dtypes.from_numpy(dtype), interface["shape"],
                  interface.get("strides") or (), bool(is_read_only),
                  _driver.device_of(address) if is_on_gpu else ON_HOST)


def from_buffer(view: memoryview) -> Memory | Value:
    """One with no dimensions, such as a ctypes struct, is a scalar."""
    spelling = view.format.lstrip("@=<")
    if kind := KINDS.get(spelling):
        code = _kiln.parse_dtype(kind if kind == "bool" else f"{kind}{8 * view.itemsize}")
    elif spelling.startswith("T{") and "O" not in "".join(spelling.split(":")[::2]):
        code = _kiln.struct_dtype(view.itemsize)
    else:
        raise ArgumentError(f"its buffer has the format {view.format!r}, which kiln does not have")
    if not view.shape:
        return Value(code, view.tobytes())
    return Memory(view, code, view.shape, view.strides or (), view.readonly, ON_HOST)
