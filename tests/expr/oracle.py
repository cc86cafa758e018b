"""One expression or program, evaluated by kiln and by NumPy."""
import ast
import os
import warnings

from harness import DTYPES, kiln, np

ROUNDS = int(os.environ.get("KILN_TEST_ROUNDS", "1"))
CASTS = {"bfloat16", *(dtype.name for dtype in DTYPES)}
Error = kiln.Error

np.seterr(all="ignore")


def architectures():
    """Queues for an old and a new GPU; none where there is no NVRTC."""
    queues = [kiln.Queue(name) for name in ("sm_75", "sm_90")]
    try:
        Expression("1", {}).prepare(queues[-1])
    except kiln.UnavailableError:
        return []
    return queues


def to_device(host):
    """A view keeps its strides and its offset."""
    base = host.base
    if base is None or not host.size or (host.flags.c_contiguous
                                         and host.ctypes.data == base.ctypes.data):
        return kiln.array(host)
    assert base.flags.c_contiguous
    offset = (host.ctypes.data - base.ctypes.data) // host.itemsize
    strides = [stride // host.itemsize for stride in host.strides]
    return kiln.array(base).as_strided(host.shape, strides, offset)


def upload_as(values, name):
    """NumPy has no bfloat16, so that is the upper half of a float32."""
    if name != "bfloat16":
        return kiln.array(values.astype(name))
    halves = (np.ascontiguousarray(values, np.float32).view(np.uint32) >> 16).astype(np.uint16)
    return kiln.array(halves.reshape(values.shape)).view(name)


def download(array):
    """A bfloat16 array comes as float32."""
    if array.dtype != "bfloat16":
        return array.numpy()
    return np.asarray(array.view("uint16").numpy().astype(np.uint32) << 16).view(np.float32)


class Expression:
    """Text with its arguments: NumPy's arrays and Python's numbers."""

    def __init__(self, text, values):
        self.kernel = kiln.expression(", ".join(values), text)
        self.values = {}
        self.give(**values)

    def give(self, **values):
        """Replaces these arguments for the calls to come."""
        for name, value in values.items():
            self.values[name] = to_device(value) if isinstance(value, np.ndarray) else value
        return self

    def results(self, *places):
        """A place that is None is made by the call."""
        arrays = self.kernel(*self.values.values(), *places)
        return list(arrays) if isinstance(arrays, tuple) else [arrays]

    def run(self):
        result, = self.results()
        return result.numpy()

    def prepare(self, on):
        self.kernel.prepare(*self.values.values(), queue=on)

    def inspect(self, *like):
        """Compiles nothing, and is refused unless the results have these dtypes and shapes."""
        self.kernel.source(*self.values.values(),
                           *(kiln.empty(one.shape, one.dtype) for one in like))


def cast(value, dtype):
    """Where NumPy leaves a float's integer undefined, kiln takes the nearest, and 0 for NaN."""
    value, dtype = np.asarray(value), np.dtype(dtype)
    if dtype.kind not in "iu" or value.dtype.kind not in "fc":
        return value.astype(dtype)
    exact = np.nan_to_num(value.real.astype(np.longdouble))
    return np.asarray(np.clip(exact, np.iinfo(dtype).min, np.iinfo(dtype).max)).astype(dtype)


NAMES = {name: getattr(np, name) for name in np.__all__}
NAMES.update(true=True, false=False, creal=np.real, cimag=np.imag, carg=np.angle, astype=cast)
# Before NumPy 2.3, a count of all the elements is Python's int.
NAMES["count_nonzero"] = lambda *args, **settings: np.asarray(np.count_nonzero(*args, **settings))


class Steps(ast.NodeTransformer):
    """Sends each operator and call through `step`."""

    def visit_operation(self, node):
        self.generic_visit(node)
        name = (getattr(node.func, "id", None) or node.func.attr if isinstance(node, ast.Call)
                else type(node.ops[0] if isinstance(node, ast.Compare) else node.op).__name__)
        if name in CASTS:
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
