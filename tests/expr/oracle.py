"""One expression or program, evaluated by kiln and by NumPy."""
import ast
import ctypes
import os
import struct
import warnings
from ctypes import byref, c_size_t, c_void_p

from binding import CODES, Arg, Array, Error, check, code, lengths, lib, np, queue, upload

ROUNDS = int(os.environ.get("KILN_TEST_ROUNDS", "1"))
ARRAY, INT, UINT, REAL, COMPLEX, NEW = 1, 3, 4, 5, 6, 9
UNAVAILABLE = 7

np.seterr(all="ignore")


def architectures():
    """Queues for an old and a new GPU; none where there is no NVRTC."""
    queues = {name: c_void_p() for name in (b"sm_75", b"sm_90")}
    for name, handle in queues.items():
        check(lib.kiln_queue_open(name, None, byref(handle)))
    try:
        Expression("1", {}).prepare(queues[b"sm_90"])
    except Error as error:
        if error.status != UNAVAILABLE:
            raise
        return []
    return list(queues.values())


def to_device(host):
    """A view keeps its strides and its offset."""
    base = host.base
    if base is None or not host.size or (host.flags.c_contiguous
                                         and host.ctypes.data == base.ctypes.data):
        return upload(host)
    assert base.flags.c_contiguous
    offset = (host.ctypes.data - base.ctypes.data) // host.itemsize
    strides = lengths([stride // host.itemsize for stride in host.strides])[1]
    return Array("view", upload(base), *lengths(host.shape), strides, ctypes.c_int64(offset))


def upload_as(values, name):
    """NumPy has no bfloat16, so that is the upper half of a float32."""
    if name != "bfloat16":
        return upload(values.astype(name))
    halves = (np.ascontiguousarray(values, np.float32).view(np.uint32) >> 16).astype(np.uint16)
    return Array("from_host", queue, CODES[name], *lengths(values.shape),
                 c_void_p(halves.ctypes.data))


def dtype_name(array):
    return lib.kiln_dtype_name(lib.kiln_array_dtype(array)).decode()


def download(array):
    """A bfloat16 array comes as float32."""
    if dtype_name(array) != "bfloat16":
        return array.numpy()
    halves = Array("reinterpret", array, CODES["uint16"]).numpy()
    return np.asarray(halves.astype(np.uint32) << 16).view(np.float32)


def argument(value):
    if isinstance(value, Array):
        return Arg(ARRAY, 0, value._as_parameter_.value)
    if isinstance(value, bool):
        return Arg(UINT, CODES["bool"], value)
    if isinstance(value, int):
        return Arg(INT if value < 2**63 else UINT, 0, value)
    parts = struct.unpack("qq", struct.pack("dd", value.real, value.imag))
    return Arg(COMPLEX if isinstance(value, complex) else REAL, 0, *parts)


class Unmade(Array):
    """The place for an array that a call makes."""

    def __init__(self):
        self.free, self._as_parameter_ = lib.kiln_array_free, c_void_p()


class Expression:
    """Text with its arguments: NumPy's arrays and Python's numbers."""

    def __init__(self, text, values):
        self.free = lib.kiln_kernel_free
        self.kernel = c_void_p()
        check(lib.kiln_expression(", ".join(values).encode(), text.encode(), None,
                                  byref(self.kernel)))
        self.values = {}
        self.give(**values)
        arity = c_size_t()
        check(lib.kiln_kernel_arity(queue, self.kernel, byref(arity)))
        self.result_count = arity.value - len(values)

    def __del__(self):
        self.free(self.kernel)

    def give(self, **values):
        """Replaces these arguments for the calls to come."""
        for name, value in values.items():
            self.values[name] = to_device(value) if isinstance(value, np.ndarray) else value
        return self

    def call(self, function, on, places, *rest):
        """A place that is None is made by the call."""
        arrays = [place or Unmade() for place in places or [None] * self.result_count]
        args = [*map(argument, self.values.values())]
        args += [argument(array) if array._as_parameter_ else
                 Arg(NEW, 0, ctypes.addressof(array._as_parameter_)) for array in arrays]
        check(function(on, self.kernel, None, c_size_t(len(args)), (Arg * len(args))(*args), *rest))
        return arrays

    def results(self, *places):
        return self.call(lib.kiln_run, queue, places)

    def run(self):
        result, = self.results()
        return result.numpy()

    def prepare(self, on):
        self.call(lib.kiln_prepare, on, ())

    def inspect(self, *like):
        """Compiles nothing, and is refused unless the results have these dtypes and shapes."""
        source = c_void_p()
        places = [Array("empty", queue, code(one.dtype), *lengths(one.shape)) for one in like]
        self.call(lib.kiln_inspect, queue, places, 0, byref(source))
        lib.kiln_code_free(source)


def cast(value, dtype):
    """Where NumPy leaves a float's integer undefined, kiln takes the nearest, and 0 for NaN."""
    value, dtype = np.asarray(value), np.dtype(dtype)
    if dtype.kind not in "iu" or value.dtype.kind not in "fc":
        return value.astype(dtype)
    exact = np.nan_to_num(value.real.astype(np.longdouble))
    return np.asarray(np.clip(exact, np.iinfo(dtype).min, np.iinfo(dtype).max)).astype(dtype)


NAMES = {name: getattr(np, name) for name in np.__all__}
NAMES.update(true=True, false=False, creal=np.real, cimag=np.imag, carg=np.angle, astype=cast)


class Steps(ast.NodeTransformer):
    """Sends each operator and call through `step`."""

    def visit_operation(self, node):
        self.generic_visit(node)
        name = (getattr(node.func, "id", None) or node.func.attr if isinstance(node, ast.Call)
                else type(node.ops[0] if isinstance(node, ast.Compare) else node.op).__name__)
        if name in CODES:
            node = ast.Call(ast.Name("astype", ast.Load()), [*node.args, node.func], [])
        return ast.Call(ast.Name("step", ast.Load()), [ast.Constant(name), node], [])

    visit_Call = visit_BinOp = visit_UnaryOp = visit_Compare = visit_operation


def results_by_numpy(text, values, disturb=lambda name, value: value):
    def step(name, value):
        # NumPy's float64 scalars are Python's floats too, and would turn weak.
        return disturb(name, np.asarray(value)) if hasattr(value, "dtype") else value

    tree = Steps().visit(ast.parse(text))
    tree.body[-1] = ast.Assign([ast.Name("_results", ast.Store())], tree.body[-1].value)
    names = {**NAMES, **values, "step": step}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec(compile(ast.fix_missing_locations(tree), "text", "exec"), names)
    results = names["_results"]
    return [*map(np.asarray, results if isinstance(results, tuple) else [results])]


def by_numpy(text, values):
    result, = results_by_numpy(text, values)
    return result


def differences(got, wanted, ulps, slack=0):
    """True where `got` is neither the same as `wanted` nor near it."""
    if wanted.dtype.kind not in "fc":
        return got != wanted
    limits = np.finfo(wanted.dtype)
    wide = wanted.astype(np.clongdouble)
    room = ulps * (abs(wide) * limits.eps + limits.smallest_subnormal) + slack
    same = (got == wanted) | (np.isnan(got) & np.isnan(wanted))
    return ~(same | (np.isfinite(wanted) & (abs(got - wide) <= room)))


def assert_results(text, arrays, results, ulps=0):
    for array, wanted in zip(arrays, results, strict=True):
        got = array.numpy()
        assert ((got.dtype, got.shape) == (wanted.dtype, wanted.shape)
                and not differences(got, wanted, ulps).any()), f"{text} is {got!r}, not {wanted!r}"


def assert_like_numpy(text, ulps=0, **values):
    assert_results(text, Expression(text, values).results(), results_by_numpy(text, values), ulps)
