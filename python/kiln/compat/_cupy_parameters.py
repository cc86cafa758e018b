"""CuPy's parameters: their spelling for kiln, and what a call's arguments mean for them."""
import importlib
import importlib.util
import string
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy

from .. import _dtypes
from .._errors import ArgumentError, ParseError
from ._text import find

SCALARS = (int, float, complex, numpy.generic)

Shape = tuple[int, ...]


class Parameter(NamedTuple):
    name: str
    placeholder: str  # the letter of its type, or ""
    dtype: Any  # where it has no placeholder
    is_raw: bool
    is_written: bool


def parse(text: str, is_written: bool) -> list[Parameter]:
    parameters = []
    for declaration in text.split(",") if text.strip() else []:
        words = declaration.split()
        if len(words) < 2 or not set(words[:-2]) <= {"raw", "_non_const"}:
            raise ParseError(f"{declaration.strip()!r} is no parameter; write `[raw] type name`")
        *keywords, kind, name = words
        try:
            dtype = numpy.dtype(kind) if len(kind) > 1 else None
        except TypeError:
            raise ParseError(f"{name} has the type {kind!r}, which is neither NumPy's name for a "
                             "dtype nor one letter") from None
        parameters.append(Parameter(name, kind if dtype is None else "", dtype, "raw" in keywords,
                                    is_written or "_non_const" in keywords))
    return parameters


def generic_letters(parameters: Sequence[Parameter], *texts: str) -> dict[str, str]:
    """kiln's are capitals, so any other placeholder gets one that the kernel does not use."""
    placeholders = sorted({one.placeholder for one in parameters} - {""})
    used = {*placeholders, *(one.name for one in parameters), *find(r"\b[A-Z]\b", *texts)}
    spare = (letter for letter in string.ascii_uppercase if letter not in used)
    return {letter: letter if letter.isupper() else next(spare) for letter in placeholders}


def type_of(parameter: Parameter, letters: dict[str, str]) -> str:
    return (letters[parameter.placeholder] if parameter.placeholder
            else _dtypes.name_of(_dtypes.from_numpy(parameter.dtype)))


def declare(parameter: Parameter, letters: dict[str, str]) -> str:
    kind, name = type_of(parameter, letters), parameter.name
    if parameter.is_raw:
        return f"out raw {kind} *{name}" if parameter.is_written else f"raw const {kind} {name}"
    return f"{kind} &{name}" if parameter.is_written else f"{kind} {name}"


def converted_alike(scalar: Any) -> str:
    """The characters of the dtypes to which kiln converts such a scalar as CuPy does."""
    if isinstance(scalar, numpy.generic):
        return str(scalar.dtype.char)
    return {float: "fdFD", int: "fdFD" + numpy.typecodes["AllInteger"]}.get(type(scalar), "")


def assigned(name: str, value: Any, dtype: Any) -> Any:
    """What an element of that dtype holds once the value is assigned to it."""
    element = numpy.empty((), dtype)
    try:
        element[()] = value
    except (OverflowError, TypeError, ValueError) as error:
        raise ArgumentError(f"{name} cannot be cast to {dtype}: {error}") from None
    return element[()]


class Pattern:
    """All that follows from which of a call's arguments are scalars."""

    def __init__(self, parameters: Sequence[Parameter], args: Sequence[Any]) -> None:
        self.parameters = parameters
        self.scalars = [(k, parameters[k], converted_alike(arg)) for k, arg in enumerate(args)
                        if isinstance(arg, SCALARS)]
        self.arrays = [k for k, arg in enumerate(args) if not isinstance(arg, SCALARS)]
        self.shaped = [k for k in self.arrays if not parameters[k].is_raw]
        self.binders = {parameters[k].placeholder: k for k in self.arrays}
        for k in self.arrays:
            if not hasattr(args[k], "shape") and not hasattr(args[k], "__cuda_array_interface__"):
                raise ArgumentError(f"{parameters[k].name} is a {type(args[k]).__name__}, which is "
                                    "neither an array nor a number")

    def dtype(self, parameter: Parameter, args: Sequence[Any]) -> Any:
        """None where no array says."""
        if not parameter.placeholder:
            return parameter.dtype
        binder = self.binders.get(parameter.placeholder)
        return None if binder is None else getattr(args[binder], "dtype", None)

    def cast_scalars(self, args: Sequence[Any]) -> Sequence[Any]:
        """CuPy casts a scalar to its parameter's dtype, where kiln wants it to fit."""
        for k, parameter, alike in self.scalars:
            dtype = self.dtype(parameter, args)
            if isinstance(dtype, numpy.dtype) and dtype.char not in alike:
                args = [*args[:k], assigned(parameter.name, args[k], dtype), *args[k + 1:]]
        return args

    def uncast_binders(self, args: Sequence[Any]) -> list[tuple[int, str]] | None:
        """No scalar needs a cast while each of these arrays has one of those dtypes; or None."""
        binders = []
        for _, parameter, alike in self.scalars:
            dtype = self.dtype(parameter, args)
            if not isinstance(dtype, numpy.dtype):
                continue
            if parameter.placeholder:
                binders.append((self.binders[parameter.placeholder], alike))
            elif dtype.char not in alike:
                return None
        return binders

    def shape(self, args: Sequence[Any]) -> Shape:
        shapes = {tuple(args[k].shape) for k in self.shaped}
        try:
            return shapes.pop() if len(shapes) == 1 else tuple(numpy.broadcast_shapes(*shapes))
        except ValueError:
            raise ArgumentError("the shapes do not broadcast: " + ", ".join(
                f"{self.parameters[k].name} has {args[k].shape}" for k in self.shaped)) from None

    def empty(self, output: Parameter, shape: Shape, args: Sequence[Any]) -> Any:
        dtype = self.dtype(output, args)
        if dtype is None:
            raise ArgumentError(f"no array binds the type {output.placeholder} of {output.name}")
        if self.arrays:
            return numpy.empty(shape, dtype, like=args[self.arrays[0]])
        library = "cupy" if importlib.util.find_spec("cupy") else "numpy"
        return importlib.import_module(library).empty(shape, dtype)


def steps_of(array: Any, shape: Shape) -> list[int]:
    """The strides, in elements, that the array has once it is broadcast."""
    own = [step // array.itemsize if length > 1 else 0
           for step, length in zip(array.strides, array.shape)]
    return [0] * (len(shape) - len(own)) + own


def merge_axes(order: Sequence[int], shape: Shape, arrays: Sequence[Any]) -> tuple[Shape, ...]:
    """Groups the axes, taken in that order, as CuPy's `reduce_dims` joins them."""
    steps = [steps_of(array, shape) for array in arrays]
    groups: list[Shape] = []
    for axis in (axis for axis in order if shape[axis] != 1):
        if groups and all(own[groups[-1][-1]] == own[axis] * shape[axis] for own in steps):
            groups[-1] += (axis,)
        else:
            groups.append((axis,))
    is_dense = len(groups) < 2 and all(own[group[-1]] == 1 for own in steps for group in groups)
    if order and is_dense:
        return (tuple(order),)
    return tuple(groups if len(order) > 2 else ((axis,) for axis in order))
