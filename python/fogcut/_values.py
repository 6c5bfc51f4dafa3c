"""Python's values, in the forms that the native code takes."""

import json
import math
import os
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _fogcut import native
from fogcut._errors import InputError

Quantity: TypeAlias = float | str
FileName: TypeAlias = str | os.PathLike[str]

T = TypeVar("T")
Number = TypeVar("Number", bound=np.generic)


def as_json(values: Mapping[str, Any]) -> str:
    """Return a file's keys as JSON."""
    text = _ENCODER.encode(values)
    if "NaN" in text or "Infinity" in text:
        # JSON has no such numbers. As text, they are refused by the reader, which names their place.
        return json.dumps(json.loads(text, parse_constant=str))
    return text


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Decimal | Fraction):
        return float(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    if (
        isinstance(value, Iterable)
        and not isinstance(value, bytes)
        and not hasattr(value, "columns")
    ):
        return list(value)
    raise TypeError(f"a value of type {type(value).__name__} has no place among a file's keys")


_ENCODER = json.JSONEncoder(default=_plain)


def contiguous(array: ArrayLike, dtype: type[Number]) -> NDArray[Number]:
    """Return an array that the native code can read in place. It is a copy only if it must be."""
    converted = np.ascontiguousarray(array, dtype)
    return converted if converted.flags.aligned else converted.copy()


def _array(values: ArrayLike, what: str) -> NDArray[Any]:
    # NumPy loads its masked arrays on their first use, which takes longer than a small solve.
    if hasattr(values, "mask") and np.ma.is_masked(values):
        raise InputError(f"some of the {what} are masked")
    try:
        return np.asarray(values)
    except ValueError as error:
        raise InputError(f"the {what} are not a rectangular array") from error


def numbers(values: ArrayLike, what: str) -> NDArray[np.float64]:
    """Return an array of numbers. `what` is a plural noun for them."""
    array = _array(values, what)
    if array.dtype.kind not in "fiu":
        raise InputError(f"the {what} must be numbers, and not {array.dtype}")
    return contiguous(array, np.float64)


def whole_numbers(values: ArrayLike, dtype: type[Number], what: str) -> NDArray[Number]:
    """Return an array of integers. A value that the type would round or wrap is refused."""
    array = _array(values, what)
    if np.can_cast(array.dtype, dtype) and array.dtype.kind != "f":
        return contiguous(array, dtype)
    if array.dtype.kind not in "fiu":
        raise InputError(f"the {what} must be whole numbers of up to 64 bits, not {array.dtype}")
    with np.errstate(invalid="ignore"):
        converted = contiguous(array, dtype)
    is_changed = np.atleast_1d(converted != array)
    if is_changed.any():
        place = np.argwhere(is_changed)[0]
        value = np.atleast_1d(array)[tuple(place)]
        cause = "out of range" if math.isinf(value) or value % 1 == 0 else "not a whole number"
        raise InputError(f"the {what} have {value} at {place.tolist()}, which is {cause}")
    return converted


def write_json(path: FileName, keys: Mapping[str, Any]) -> None:
    """Write a file atomically, with a line for each key."""
    lines = [f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in keys.items()]
    native.write_text(Path(path), "{\n" + ",\n".join(lines) + "\n}\n")


class lazy(Generic[T]):
    """A property that is worked out once.

    Before Python 3.12, `functools.cached_property` holds one lock for all objects of a class.
    Threads would wait on it while the GIL was free, and a forked process could find it taken.
    """

    def __init__(self, work_out: Callable[[Any], T]) -> None:
        self.work_out = work_out
        self.name = work_out.__name__
        self.__doc__ = work_out.__doc__

    @overload
    def __get__(self, owner: None, kind: type) -> "lazy[T]": ...
    @overload
    def __get__(self, owner: object, kind: type) -> T: ...
    def __get__(self, owner: object, kind: type) -> "T | lazy[T]":
        if owner is None:
            return self
        value: T = owner.__dict__.setdefault(self.name, self.work_out(owner))
        return value
