"""As much of kiln.h as the workers need."""
import contextlib
import ctypes
from collections.abc import Callable, Iterator, Sequence
from ctypes import byref, c_char_p, c_double, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ARG_ARRAY = 1
ARG_REAL = 5
UNCHECKED = 4
NO_DISK_CACHE = 2
SORT_DESCENDING = 1 << 17


class Value(ctypes.Union):
    _fields_ = [("array", c_void_p), ("parts", c_double * 2)]


class Arg(ctypes.Structure):
    _fields_ = [("kind", c_uint32), ("dtype", c_uint32), ("value", Value)]


class CallOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("flags", c_uint64), ("ndim", c_int64), ("shape", c_void_p),
                ("axis_count", c_int64), ("axes", ctypes.POINTER(c_int64)), ("range", c_void_p),
                ("grid", c_int64 * 3), ("block", c_int64 * 3), ("shared_bytes", c_int64),
                ("limit", ctypes.POINTER(c_int64)), ("bins", ctypes.POINTER(c_int64))]


class KernelOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("flags", c_uint64), ("name", c_char_p), ("preamble", c_char_p),
                ("include_dirs", c_void_p), ("compiler_options", c_void_p),
                *((name, c_char_p) for name in ("loop_prep", "after_loop", "outputs", "post",
                                                "segment", "constants", "each", "where", "key"))]


class QueueOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("flags", c_uint32), ("threads", c_uint32),
                *((name, c_void_p) for name in ("cache_dir", "context", "log", "log_data"))]


class Counters(ctypes.Structure):
    _fields_ = [(name, c_uint64) for name in ("size", "launches", "memory_hits", "disk_hits",
                                              "compiles", "compile_nanoseconds", "scratch_bytes")]


@dataclass(frozen=True)
class View:
    dtype: str
    address: int
    shape: Sequence[int]
    strides: Sequence[int]  # in elements


def view_of(tensor: Any, reverse: bool = False) -> View:
    """Of a PyTorch tensor."""
    address, strides = tensor.data_ptr(), list(tensor.stride())
    if reverse:
        address += (tensor.shape[-1] - 1) * strides[-1] * tensor.element_size()
        strides[-1] *= -1
    return View(str(tensor.dtype).removeprefix("torch."), address, tensor.shape, strides)


class Queue:
    """Wraps a CUDA stream; with none, opens the CPU."""

    def __init__(self, build: Path, stream: int | None = None, flags: int = 0) -> None:
        self._library = ctypes.CDLL(str(build / "libkiln.so"))
        self._library.kiln_error.restype = ctypes.c_char_p
        options = byref(QueueOptions(size=ctypes.sizeof(QueueOptions), flags=flags))
        self._queue = (self._make("queue_open", b"cpu", options) if stream is None else
                       self._make("queue_wrap", c_void_p(stream), options))

    def close(self) -> None:
        self._library.kiln_queue_close(self._queue)

    def wait(self) -> None:
        self._call("queue_wait", self._queue)

    def counters(self) -> Counters:
        counters = Counters(size=ctypes.sizeof(Counters))
        self._call("queue_counters", self._queue, byref(counters))
        return counters

    @contextlib.contextmanager
    def allocation(self) -> Iterator[int]:
        """Gives the address of a small array that kiln allocated."""
        array = self._make("array_empty", self._queue, self._dtype("uint8"), 1, byref(c_int64(256)))
        self._library.kiln_array_data.restype = c_void_p
        try:
            yield self._library.kiln_array_data(array)
        finally:
            self._library.kiln_array_free(array)

    @contextlib.contextmanager
    def kernel(self, kind: str, /, *strings: str, **parts: str | int) -> Iterator[c_void_p]:
        """`kind` is "elementwise", "reduction", "scan", "select", "sort" or "expression"."""
        options = KernelOptions(size=ctypes.sizeof(KernelOptions),
                                **{name: part.encode() if isinstance(part, str) else part
                                   for name, part in parts.items()})
        kernel = self._make(kind, *(text.encode() for text in strings), byref(options))
        try:
            yield kernel
        finally:
            self._library.kiln_kernel_free(kernel)

    @contextlib.contextmanager
    def bind(self, kernel: c_void_p, operands: Sequence[View | float],
             axis: int | None, flags: int = 0, limit: int | None = None, bins: int | None = None,
             action: str = "run") -> Iterator[Callable[[], None]]:
        """Gives a function that makes the call. The action "prepare" only compiles it."""
        args = (Arg * len(operands))()
        options = CallOptions(size=ctypes.sizeof(CallOptions), flags=flags)
        if axis is not None:
            options.axis_count, options.axes = 1, ctypes.pointer(c_int64(axis))
        if limit is not None:
            options.limit = ctypes.pointer(c_int64(limit))
        if bins is not None:
            options.bins = ctypes.pointer(c_int64(bins))
        with contextlib.ExitStack() as arrays:
            for arg, operand in zip(args, operands):
                if isinstance(operand, View):
                    array = self._borrow(operand)
                    arrays.callback(self._library.kiln_array_free, array)
                    arg.kind, arg.value.array = ARG_ARRAY, array
                else:
                    arg.kind, arg.dtype = ARG_REAL, self._dtype("float64")
                    arg.value.parts[0] = operand
            arguments = (self._queue, kernel, byref(options), c_size_t(len(args)), args)
            yield lambda: self._call(action, *arguments)

    def _dtype(self, name: str) -> c_uint32:
        dtype = c_uint32()
        self._call("dtype_parse", name.encode(), byref(dtype))
        return dtype

    def _borrow(self, view: View) -> c_void_p:
        lengths = c_int64 * len(view.shape)
        return self._make("array_borrow", self._queue, self._dtype(view.dtype), len(view.shape),
                          lengths(*view.shape), lengths(*view.strides), c_void_p(view.address))

    def _make(self, name: str, *arguments: object) -> c_void_p:
        handle = c_void_p()
        self._call(name, *arguments, byref(handle))
        return handle

    def _call(self, name: str, *arguments: object) -> None:
        if getattr(self._library, "kiln_" + name)(*arguments):
            raise RuntimeError(self._library.kiln_error().decode())
