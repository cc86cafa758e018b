"""Random programs that NumPy takes, shaped like the jobs whose reductions kiln fuses."""
import re

from generator import NUMPY_REFUSALS, Arrays
from oracle import by_numpy, np

DTYPES = 4 * ["float32"] + ["float64", "float64", "int32", "int64", "uint8", "float16", "complex64"]
LAYOUTS = 4 * ["dense"] + ["transposed", "stepped", "padded", "misaligned"]
HEIGHTS = [1, 2, 3, 5, 8, 33, 130, 700]
WIDTHS = [1, 2, 3, 7, 8, 16, 31, 33, 64, 100, 128, 257, 520, 1024, 1031, 4104, 9001, 40000]
MOST_ELEMENTS = 50_000

UNARY = ["{}", "{}", "abs({})", "{} * a", "{}**2", "tanh({})", "exp(-abs({}))", "sqrt(abs({}))",
         "maximum({}, 0)", "float32({})"]
BINARY = ["{0} + {1}", "{0} - {1}", "{0} - {1}", "{0} * {1}", "{0} / (1 + abs({1}))",
          "maximum({0}, {1})", "where({0} > {1}, {0}, 1)", "exp(-abs({0} - {1}))"]
FOLDS = 3 * ["sum", "max"] + ["mean", "mean", "min", "var", "std", "argmax", "argmin", "any",
                              "count_nonzero"]
CASTS = ["float32", "float64", "float16", "int32", "int8"]


def accurate(function):
    """NumPy adds along an outer axis one by one, which is less exact than kiln has to be."""
    def call(x, **settings):
        if x.dtype.kind not in "fc" or "dtype" in settings:
            return function(x, **settings)
        dtype = function(np.ones(1, x.dtype)).dtype
        return function(x.astype(np.result_type(x, np.longdouble)), **settings).astype(dtype)
    return call


ACCURATE = {name: accurate(getattr(np, name)) for name in ("sum", "mean", "var", "std", "cumsum")}


class Program(Arrays):
    """Each move makes a step from the last one, which keeps its number of dimensions."""

    def __init__(self, seed):
        super().__init__(seed, odd_share=0)
        rng = self.rng
        self.values, self.steps, self.known = {"a": rng.choice([2, 3, 0.75])}, {}, {}
        self.dtype = rng.choice(DTYPES)
        shape = self.choose_shape()
        ndim = len(shape)
        self.axes = rng.choice(3 * [(ndim - 1,)] + [self.any_axes(ndim)] * 2)
        self.last = self.argument(shape)

    def choose_shape(self):
        rng = self.rng
        if rng.random() < 0.25:
            return [rng.choice([2, 5, 8, 33, 64, 130])] * 2
        while True:
            shape = [rng.choice(HEIGHTS) for _ in range(rng.choice([0, 1, 1, 1, 1, 2, 2]))]
            shape.insert(rng.choice([0] + 4 * [len(shape)]), rng.choice(WIDTHS))
            if np.prod(shape) <= MOST_ELEMENTS:
                return shape

    def any_axes(self, ndim):
        return tuple(sorted(self.rng.sample(range(ndim), self.rng.randint(1, ndim))))

    @property
    def shape(self):
        return self.known[self.last].shape

    def argument(self, shape, value=None):
        name = f"x{len(self.values)}"
        if value is None:
            dtype = self.dtype if self.rng.random() < 0.8 else self.rng.choice(DTYPES)
            value = self.laid_out(self.rng.choice(LAYOUTS) if shape else "dense", np.dtype(dtype),
                                  list(shape))
        self.values[name] = self.known[name] = value
        return name

    def step(self, text):
        value = by_numpy(text, {**self.values, **self.known})
        if not 0 < value.size <= 20 * MOST_ELEMENTS or not np.isfinite(value).all():
            raise ValueError("there would be little to compare")
        name = f"s{len(self.steps)}"
        self.steps[name], self.known[name] = text, value
        return name

    def earlier(self):
        """A value with the last step's shape."""
        return self.rng.choice([name for name, value in self.known.items()
                                if value.shape == self.shape])

    def setting(self, number):
        if self.rng.random() < 0.7:
            return number
        name = f"k{len(self.values)}"
        self.values[name] = number
        return name

    def combine(self, left, right):
        return self.rng.choice(BINARY).format(left, right)

    def fold(self, operand, axes, keepdims):
        rng, name = self.rng, self.rng.choice(FOLDS)
        if len(axes) == len(self.shape) and rng.random() < 0.5:
            settings = ""
        elif len(axes) == 1:
            settings = f", axis={axes[0] - len(self.shape) * rng.randint(0, 1)}"
        else:
            settings = f", axis={axes}"
        if name in ("sum", "mean") and rng.random() < 0.15 and self.dtype != "complex64":
            settings += ", dtype=float64"
        if keepdims:
            settings += ", keepdims=true"
        return f"{name}({rng.choice(UNARY).format(operand)}{settings})"

    def row_result(self, keepdims):
        """A reduction, mostly along the program's own axes, and some arithmetic after it."""
        rng = self.rng
        axes = self.axes if rng.random() < 0.85 else self.any_axes(len(self.shape))
        name = self.step(self.fold(rng.choice([self.last, self.last, self.earlier()]), axes,
                                   keepdims))
        while rng.random() < 0.4:
            shape = self.known[name].shape
            name = self.step(rng.choice([
                lambda: f"{rng.choice(CASTS)}(real({name}))",
                lambda: self.combine(name, self.argument(shape)),
                lambda: self.combine(name, self.fold(self.earlier(), axes, keepdims))])())
        return name, axes

    def back_over_the_row(self):
        keepdims = self.rng.random() < 0.6
        name, axes = self.row_result(keepdims)
        if not keepdims and self.rng.random() < 0.8:
            subscripts = ["None" if axis in axes else ":" for axis in range(len(self.shape))]
            name += f"[{', '.join(subscripts)}]"
        elif not keepdims:
            shape = tuple(1 if axis in axes else n for axis, n in enumerate(self.shape))
            name = f"reshape({name}, {shape})"
        return self.combine(self.last, name)

    def over_another_row(self):
        """These look like a row's own result. Most of them fit only a square."""
        form = self.rng.choice(["{}", "{}.T", "{}.T", "flip({})", "roll({}, 1)"])
        name, _ = self.row_result(keepdims=form != "{}")
        return self.combine(self.last + self.rng.choice(["", "", ".T"]), form.format(name))

    def elementwise(self):
        rng = self.rng
        shape = rng.choice([self.shape, self.shape[-1:], (*self.shape[:-1], 1)])
        other = self.argument(shape) if rng.random() < 0.7 else self.earlier()
        return self.combine(self.last, other)

    def short_inner_reduction(self):
        rng, length = self.rng, self.rng.choice([1, 2, 3, 4, 16, 17])
        other = self.argument(rng.choice([(), self.shape[-1:]]) + (length,))
        inner = self.combine(f"{self.last}[..., None]", other)
        return f"{rng.choice(['sum', 'sum', 'max', 'mean', 'argmin'])}({inner}, axis=-1)"

    def scan(self):
        return f"cumsum(abs({self.last} * 1.0), axis={self.rng.choice(self.axes)})"

    def slice(self):
        def one(length):
            start, stop = (self.rng.choice(["", self.setting(end)])
                           for end in (self.rng.randint(0, length // 3), -1 - length // 5))
            step = self.rng.choice([1, 1, 1, 2, -1, -3])
            return f"{start}:{stop}:{step}" if step > 0 else f"{stop}:{start}:{step}"
        return f"{self.last}[{', '.join(one(n) if n > 2 else ':' for n in self.shape)}]"

    def view(self):
        rng, x, ndim = self.rng, self.last, len(self.shape)
        axis = rng.randrange(ndim)
        length, before = self.shape[axis], ":, " * axis
        widths = tuple((rng.randint(0, 2), rng.randint(0, 2)) for _ in self.shape)
        return rng.choice([
            lambda: f"transpose({x}, {tuple(rng.sample(range(ndim), ndim))})",
            lambda: f"reshape({x}, {self.shape[::-1]})",
            lambda: self.combine(x, f"flip({x}, {axis})"),
            lambda: self.combine(x, f"roll({x}, {self.setting(rng.randint(-9, 9))}, axis={axis})"),
            lambda: self.combine(f"{x}[{before}1:]", f"{self.earlier()}[{before}:-1]"),
            lambda: self.combine(x, f"{x}[{before}{self.setting(rng.randrange(length))}, None]"),
            lambda: self.combine(x, f"(arange({x}.shape[-1]) % 3)"),
            lambda: f"diff({x}, axis={axis})",
            lambda: f"pad({x}, {widths}, constant_values={rng.randint(0, 2)})",
            lambda: f"concatenate(({x}, {self.earlier()}[{before}::2]), axis={axis})",
            lambda: f"max(stack(({x}, {self.earlier()}), axis={axis}), axis={axis})",
            lambda: "take_along_axis({}, {}, axis={})".format(x, self.argument(
                self.shape, self.data.integers(-length, length, self.shape)), axis)])()

    def grow(self, moves):
        while True:
            try:
                name = self.step(getattr(self, self.rng.choice(moves))())
            except NUMPY_REFUSALS:
                continue
            # A step that is the same everywhere would hide the faults of those before it.
            if self.known[name].size < 9 or len(np.unique(self.known[name])) > 1:
                self.last = name
                return

    def text(self, results):
        """Steps that nothing uses are left out, since kiln refuses them."""
        lines = [", ".join(results)]
        for name, text in reversed(self.steps.items()):
            if re.search(rf"\b{name}\b", " ".join(lines)):
                lines.insert(0, f"{name} = {text}")
        return self.rng.choice(["\n", "; "]).join(lines)


def random_program(seed, moves):
    """`moves` names the methods of Program that make its steps."""
    program = Program(seed)
    rng = program.rng
    for _ in range(rng.randint(2, 4)):
        program.grow(moves)
    results = [program.last]
    if rng.random() < 0.3:
        try:
            results = [program.row_result(keepdims=rng.random() < 0.3)[0]]
        except NUMPY_REFUSALS:
            pass
    used = re.findall(r"(s\d+) = ", program.text(results))[:-1]
    results += rng.sample(used, min(len(used), rng.choice([0, 0, 1, 2])))
    rng.shuffle(results)
    text = program.text(results)
    return text, {name: value for name, value in program.values.items()
                  if re.search(rf"\b{name}\b", text)}
