"""CuPy's ElementwiseKernel and ReductionKernel. They take NumPy's arrays too."""
import math
from collections.abc import Sequence
from typing import Any

import numpy

from .. import _kernels, _queues
from .._errors import ArgumentError
from ._cupy_code import Extra, Layout, Translation, needs_layout
from ._cupy_parameters import Pattern, Shape, merge_axes, parse

__all__ = ["ElementwiseKernel", "ReductionKernel"]

ANY_LAYOUT = Layout((), ())
MOST_INT32 = 2**31 - 1


def queue_of(stream: Any, arrays: Sequence[Any]) -> _queues.Queue | None:
    if stream is None:
        return None
    return _queues.on_stream(arrays[0].device.id, _queues.handle_of(stream), stream)


class Family:
    """The kiln kernels that one of CuPy's becomes, one for each layout that it depends on."""

    def __init__(self, in_params: str, out_params: str, name: str, reduce_dims: bool,
                 *texts: str) -> None:
        self.in_params, self.out_params = parse(in_params, False), parse(out_params, True)
        self.params = self.in_params + self.out_params
        self.nin, self.nout, self.nargs = map(len, (self.in_params, self.out_params, self.params))
        self.name = self.__name__ = name
        self.reduce_dims = reduce_dims
        self._texts = texts
        self._needs_layout = needs_layout(*texts)
        self._patterns: dict[tuple[type, ...], Pattern] = {}
        self._kernels: dict[Layout, tuple[_kernels.Kernel, list[Extra]]] = {}

    def _translate(self, layout: Layout) -> tuple[_kernels.Kernel, list[Extra]]:
        raise NotImplementedError

    def _kernel(self, layout: Layout) -> tuple[_kernels.Kernel, list[Extra]]:
        return self._kernels.get(layout) or self._kernels.setdefault(layout,
                                                                     self._translate(layout))

    def _pattern(self, args: Sequence[Any]) -> Pattern:
        types = tuple(map(type, args))
        if pattern := self._patterns.get(types):
            return pattern
        if len(args) not in (self.nin, self.nargs):
            raise ArgumentError(f"{self.name} takes {self.nin} arguments, or {self.nargs} with its "
                                f"outputs, but {len(args)} are given")
        return self._patterns.setdefault(types, Pattern(self.params, args))

    def _groups(self, order: Shape, shape: Shape, arrays: Sequence[Any]) -> tuple[Shape, ...]:
        if self.reduce_dims:
            return merge_axes(order, shape, arrays)
        return tuple((axis,) for axis in order)

    def _run(self, layout: Layout, args: Sequence[Any], lengths: Shape, **call: Any) -> Any:
        """Gives the outputs, in a tuple."""
        kernel, extras = self._kernel(layout)
        more = [self._extra(extra, layout, args, lengths) for extra in extras]
        written = kernel(*args[:self.nin], *more, *args[self.nin:], **call)
        return (written if isinstance(written, tuple) else (written,))[-self.nout:][:self.nout]

    def _extra(self, extra: Extra, layout: Layout, args: Sequence[Any], shape: Shape) -> Any:
        if extra.what.endswith("_size"):
            return math.prod(shape if extra.what == "in_size" else (shape[k] for k in layout.kept))
        array = args[extra.argument]
        if extra.what.startswith("raw"):
            order = layout.reduced + layout.kept or tuple(range(len(shape)))
            array = numpy.broadcast_to(array, shape).transpose(order).reshape(
                [math.prod(shape[axis] for axis in group) for group in layout.groups])
        return array if extra.what == "raw" else array.strides[extra.axis]


class ElementwiseKernel(Family):
    def __init__(self, in_params: str, out_params: str, operation: str, name: str = "kernel",
                 reduce_dims: bool = True, preamble: str = "", no_return: bool = False,
                 return_tuple: bool = False, *, options: Sequence[str] = (), loop_prep: str = "",
                 after_loop: str = "") -> None:
        super().__init__(in_params, out_params, name, reduce_dims, operation, loop_prep, after_loop,
                         preamble)
        self.operation, self.preamble, self._options = operation, preamble, options
        self.no_return, self.return_tuple = no_return, return_tuple
        # Most kernels need nothing from a call but its own arguments.
        is_plain = not (self._needs_layout or any(one.is_written for one in self.in_params))
        self._plain: Any = self._kernel(ANY_LAYOUT)[0] if is_plain else None
        self._plain_calls: dict[tuple[type, ...], list[tuple[int, str]] | None] = {}
        self._returns_one = self.nout == 1 and not no_return and not return_tuple
        self._has_raw_output = any(one.is_raw for one in self.out_params)

    def _translate(self, layout: Layout) -> tuple[_kernels.Kernel, list[Extra]]:
        text = Translation(self.params, layout, self._texts, True)
        operation, loop_prep, after_loop = map(text.elementwise, self._texts[:3])
        preamble = text.preamble(self.preamble)
        operation = text.locals.pop("_at", "") + operation
        if loop_prep or after_loop:
            loop_prep = "".join(text.locals.values()) + loop_prep
        else:
            operation = "".join(text.locals.values()) + operation
        declared = text.declare(self.in_params, with_extras=True), text.declare(self.out_params)
        parts = text.finish({"signature": ", ".join(filter(None, declared)), "operation": operation,
                             "preamble": preamble, "loop_prep": loop_prep,
                             "after_loop": after_loop})
        return _kernels.elementwise(name=self.name, compiler_options=self._options,
                                    **{part: code for part, code in parts.items()
                                       if code or part in ("signature", "operation")}), text.extras

    def __call__(self, *args: Any, size: int = -1, stream: Any = None,
                 block_size: int = 128) -> Any:
        # A small call's time goes on Python, so most take this short way.
        binders = self._plain_calls.get(tuple(map(type, args)))
        if binders is not None and size == -1 and stream is None and block_size > 0:
            for k, alike in binders:
                if args[k].dtype.char not in alike:
                    break
            else:
                return self._plain(*args)
        return self._call(args, size, stream, block_size)

    def _call(self, args: Sequence[Any], size: int, stream: Any, block_size: int) -> Any:
        pattern = self._pattern(args)
        if (size == -1) != bool(pattern.shaped):
            raise ArgumentError("the loop's size is undecided; give size" if size == -1 else
                                "size can be given only if all the arrays are raw")
        if block_size <= 0:
            raise ArgumentError("block_size must be greater than zero")
        given = pattern.cast_scalars(args)
        is_short = len(args) < self.nargs
        if (self._plain and self._returns_one and size == -1 and stream is None and
                not (is_short and self._has_raw_output)):
            self._plain_calls[tuple(map(type, args))] = pattern.uncast_binders(args)
            return self._plain(*given)
        outputs = self._run_in_full(pattern, list(given), size, stream)
        return None if self.no_return else outputs[0] if self._returns_one else outputs

    def _run_in_full(self, pattern: Pattern, args: list[Any], size: int, stream: Any) -> Any:
        shape = pattern.shape(args) if size == -1 else (size,)
        arrays = [args[k] for k in pattern.arrays]
        for output in self.params[len(args):]:
            if output.is_raw and size == -1:
                raise ArgumentError(f"{output.name} is raw, so its size is undecided; pass it")
            args.append(pattern.empty(output, shape, args))
        layout = ANY_LAYOUT
        if self._needs_layout:
            layout = Layout(tuple(map(numpy.ndim, args)), self._groups(
                tuple(range(len(shape))), shape, [args[k] for k in pattern.shaped]))
        return self._run(layout, args, shape, shape=shape,
                         queue=queue_of(stream, arrays or args[self.nin:]))


class ReductionKernel(Family):
    def __init__(self, in_params: str, out_params: str, map_expr: str, reduce_expr: str,
                 post_map_expr: str, identity: Any, name: str = "reduce_kernel",
                 reduce_type: str | None = None, reduce_dims: bool = True, preamble: str = "",
                 options: Sequence[str] = ()) -> None:
        self.identity = "" if identity is None else str(identity)
        super().__init__(in_params, out_params, name, reduce_dims, map_expr, reduce_expr,
                         post_map_expr, self.identity, preamble, reduce_type or "")
        self.map_expr, self.reduce_expr, self.post_map_expr = map_expr, reduce_expr, post_map_expr
        self.reduce_type, self.preamble, self.options = reduce_type, preamble, options

    def _translate(self, layout: Layout) -> tuple[_kernels.Kernel, list[Extra]]:
        text = Translation(self.params, layout, self._texts, has_statements=False)
        kind = self.reduce_type or text.type_of(self.out_params[0])
        parts = {"type": kind,
                 "map": f"static_cast<_type_reduce>({text.reduction(self.map_expr)}\n)",
                 "reduce": text.reduction(self.reduce_expr),
                 "neutral": f"_type_reduce({text.reduction(self.identity)})",
                 "post": text.reduction(self.post_map_expr, is_post=True),
                 "preamble": f"{text.preamble(self.preamble)}\ntypedef {kind} _type_reduce;",
                 "outputs": text.declare(self.out_params)}
        parts["signature"] = text.declare(self.in_params, with_extras=True)
        return _kernels.reduction(name=self.name, compiler_options=self.options,
                                  **text.finish(parts)), text.extras

    def __call__(self, *args: Any, out: Any = None, axis: int | Sequence[int] | None = None,
                 keepdims: bool = False, stream: Any = None) -> Any:
        if out is not None and (self.nout != 1 or len(args) != self.nin):
            raise ArgumentError("out is for a kernel's only output, where that is not given too")
        args = args if out is None else (*args, out)
        pattern = self._pattern(args)
        inputs = [args[k] for k in pattern.shaped if k < self.nin]
        if not inputs:
            raise ArgumentError("the loop's size is undecided, since no input is a plain array")
        layout = ANY_LAYOUT
        shape: Shape = ()
        if self._needs_layout or not self.identity:
            shape = self._pattern(args[:self.nin]).shape(args)
            layout = self._layout(args, inputs, shape, axis, keepdims)
        return self._run(layout if self._needs_layout else ANY_LAYOUT, pattern.cast_scalars(args),
                         shape, axis=axis, keepdims=keepdims, queue=queue_of(stream, inputs))[0]

    def _layout(self, args: Sequence[Any], inputs: Sequence[Any], shape: Shape,
                axis: int | Sequence[int] | None, keepdims: bool) -> Layout:
        axes = range(len(shape))
        # An axis that is outside is left for kiln to refuse.
        named = axes if axis is None else numpy.atleast_1d(axis)
        reduced = tuple(k for k in axes if k in named or k - len(shape) in named)
        kept = tuple(k for k in axes if k not in reduced)
        length = math.prod(shape[k] for k in reduced)
        if not self.identity and not length and all(shape[k] for k in kept):
            raise ArgumentError(f"there are no elements to reduce, and {self.name} has no identity")
        result_axes = tuple(range(len(shape if keepdims else kept)))
        result_shape = tuple(shape[k] if k in kept else 1 for k in (axes if keepdims else kept))
        return Layout(tuple(map(numpy.ndim, args)), self._groups(reduced + kept, shape, inputs),
                      reduced, kept, self._groups(result_axes, result_shape, args[self.nin:]),
                      length > MOST_INT32)
