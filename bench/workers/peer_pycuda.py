"""The workloads that PyCUDA can make from strings."""
from functools import cache
from typing import Any

import numpy
import pycuda
import pycuda.autoprimaryctx
from pycuda import driver, elementwise, gpuarray, reduction, scan, tools

from .operands import AXPY_FACTOR, Array, Memory, Way

FLOATS = "float *x, float *y, float *z"
BYTES = "unsigned char *x, unsigned char *y, unsigned char *z"
COMPLEX = "pycuda::complex<float> *x, pycuda::complex<float> *y"

# PyCUDA does not broadcast, so the matrix's size goes into the text.
MAPS = {
    "axpy": (FLOATS, f"z[i] = {AXPY_FACTOR}f*x[i] + y[i]"),
    "eq": ("int *x, int *y, bool *z", "z[i] = x[i] == y[i]"),
    "satadd": (BYTES, "z[i] = min(x[i] + y[i], 255)"),
    "cexp": (COMPLEX + ", pycuda::complex<float> *z", "z[i] = exp(x[i])"),
    "bias": (FLOATS, "z[i] = x[i] + y[i % {1}]"),
    "transposed": (FLOATS, "z[i] = x[i] + y[i % {1} * {0} + i / {1}]"),
}

REDUCTIONS = {
    "sum": ("float32", "0", "a+b", "x[i]", "float *x, float *y"),
    "vdot": ("complex64", "0", "a+b", "x[i]*conj(y[i])", COMPLEX),
    "maxu8": ("uint8", "0", "max(a,b)", "x[i]", "unsigned char *x, unsigned char *y"),
}


class Peer:
    def __init__(self) -> None:
        self._stream = driver.Stream()
        # Without a pool, freeing each temporary would wait for the device.
        self._pool = tools.DeviceMemoryPool()
        self.stream: int = self._stream.handle
        self.version: str = pycuda.VERSION_TEXT

    def wrap(self, memory: Memory) -> Array:
        return gpuarray.GPUArray(memory.shape, numpy.dtype(memory.typestr),
                                 allocator=self._pool.allocate, gpudata=memory.address)

    def ways(self, workload: str) -> dict[str, Way]:
        if workload in MAPS:
            return {"pycuda": self._map(*MAPS[workload])}
        if workload in REDUCTIONS:
            dtype, *strings = REDUCTIONS[workload]
            fold = reduction.ReductionKernel(numpy.dtype(dtype), *strings)
            return {"pycuda": lambda x, y, z: fold(x, y, stream=self._stream)}
        if workload == "cumsum":
            sums = scan.InclusiveScanKernel(numpy.int32, "a+b")
            return {"pycuda": lambda x, y, z: sums(x, z, stream=self._stream)}
        return {}

    def store(self, target: Array, source: Array) -> None:
        driver.memcpy_dtod_async(target.ptr, source.ptr, source.nbytes, self._stream)

    def to_host(self, scalar: Array) -> Array:
        return scalar.get()

    def _map(self, signature: str, operation: str) -> Way:
        @cache
        def kernel_for(shape: tuple[int, ...]) -> Any:
            return elementwise.ElementwiseKernel(signature, operation.format(*shape))

        return lambda x, y, z: kernel_for(x.shape)(x, y, z, stream=self._stream)
