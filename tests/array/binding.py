"""Just enough of kiln through ctypes to hold it against NumPy. KILN_LIBRARY names the library."""
import ctypes
import os
import struct
import sys
from ctypes import byref, c_char_p, c_int64, c_size_t, c_uint32, c_void_p


def skip_all(reason):
    print(f"skipped: {reason}")
    sys.exit(77)


try:
    import numpy as np
except ImportError:
    skip_all("NumPy is not installed")
if np.lib.NumpyVersion(np.__version__) < "2.1.0":
    skip_all(f"NumPy {np.__version__} is older than 2.1")
if not os.environ["KILN_LIBRARY"]:
    skip_all("Python cannot load a library built with this sanitizer")

lib = ctypes.CDLL(os.environ["KILN_LIBRARY"])
for name, result in [("error", c_char_p), ("dtype_name", c_char_p), ("queue_device", c_char_p),
                     ("queue_stream", c_void_p), ("array_data", c_void_p),
                     ("array_shape", ctypes.POINTER(c_int64)),
                     ("array_strides", ctypes.POINTER(c_int64))]:
    getattr(lib, "kiln_" + name).restype = result

CODES = {lib.kiln_dtype_name(code).decode(): code for code in range(1, 16)}
DTYPES = [np.dtype(name) for name in CODES if name != "bfloat16"]
ARGUMENT_ERROR, FILE_ERROR = 1, 6


class Error(Exception):
    def __init__(self, status):
        super().__init__(lib.kiln_error().decode(errors="replace"))
        self.status = status


def check(status):
    if status:
        raise Error(status)


queue = c_void_p()
check(lib.kiln_queue_open(None, None, byref(queue)))
on_gpu = lib.kiln_queue_device(queue) != b"cpu"


class Arg(ctypes.Structure):
    _fields_ = [("kind", c_uint32), ("dtype", c_uint32), ("bits", c_int64), ("unused", c_int64)]


def number(value):
    if isinstance(value, int):
        return Arg(3, 0, value)
    return Arg(5, 0, *struct.unpack("q", struct.pack("d", value)))


def code(dtype):
    dtype = np.dtype(dtype)
    return 0xff | dtype.itemsize << 8 if dtype.kind == "V" else CODES[dtype.name]


def lengths(values):
    return len(values), (c_int64 * len(values))(*values)


class Array:
    """What kiln_array_FUNCTION makes of the arguments."""

    def __init__(self, function, *args):
        self.free = lib.kiln_array_free
        self._as_parameter_ = c_void_p()
        check(getattr(lib, "kiln_array_" + function)(*args, byref(self._as_parameter_)))

    def __del__(self):
        self.free(self._as_parameter_)

    @property
    def shape(self):
        return tuple(lib.kiln_array_shape(self)[:lib.kiln_array_ndim(self)])

    @property
    def dtype(self):
        dtype = lib.kiln_array_dtype(self)
        name = lib.kiln_dtype_name(dtype).decode()
        return np.dtype(f"V{dtype >> 8}" if name == "struct" else name)

    def numpy(self):
        host = np.empty(self.shape, self.dtype)
        check(lib.kiln_array_download(self, c_void_p(host.ctypes.data), c_size_t(host.nbytes)))
        return host

    def save(self, path):
        check(lib.kiln_array_save(self, os.fsencode(path)))

    def __str__(self):
        text = c_char_p()
        check(lib.kiln_array_format(self, byref(text)))
        copy = text.value.decode()
        lib.kiln_text_free(text)
        return copy


def upload(values):
    host = np.array(values, order="C")
    return Array("from_host", queue, code(host.dtype), *lengths(host.shape),
                 c_void_p(host.ctypes.data))


def parse(text, dtype=0):
    return Array("parse", queue, dtype, text.encode())


def load(path):
    return Array("load", queue, os.fsencode(path))


def sample(dtype, shape):
    """Values that differ from their neighbours and fill both parts of a complex number."""
    values = np.arange(np.prod(shape, dtype=int)).reshape(shape) * 37 % 101
    kind = np.dtype(dtype).kind
    return np.asarray(values % 2 if kind == "b" else values + 0.5j if kind == "c" else values,
                      dtype)


def assert_same(array, wanted):
    np.testing.assert_array_equal(array.numpy(), wanted, strict=True)
