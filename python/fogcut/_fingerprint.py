"""A checksum of a function, so that a campaign can tell that it has changed since its last runs.

It covers the function's code and the values that steer it: its defaults, what it closes over, its
object's attributes, and the globals that it names. It follows those into other functions and classes
of the same module. Of anything from another module, only the name counts.
"""

import dis
import functools
import zlib
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

PLAIN = (bool, int, float, complex, str, bytes, type(None), np.generic)
# What lies deeper than this, such as the rest of a long chain of objects, is left out.
MOST_DEPTH = 30


def fingerprint(function: object) -> str:
    """Return the checksum. It is the same in any process of one version of Python."""
    inner = function.func if isinstance(function, functools.partial) else function
    checksum = 0
    for word in _Walk(getattr(inner, "__module__", None)).words(function, 0):
        checksum = zlib.crc32(word.encode(errors="replace") + b"\0", checksum)
    return f"{checksum:08x}"


class _Walk:
    def __init__(self, module: str | None) -> None:
        self.module = module
        # The objects are kept, so that no other can come to have one's id.
        self.seen: dict[int, object] = {}

    def words(self, value: Any, depth: int) -> Iterator[str]:
        if isinstance(value, PLAIN):
            yield repr(value)
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            yield f"{value.shape} {zlib.crc32(value.tobytes())}"
        elif isinstance(value, set | frozenset):
            yield from sorted(repr(each) for each in value if isinstance(each, PLAIN))
        elif isinstance(value, tuple) or id(value) not in self.seen:
            # Whether two equal tuples are one object is Python's own business, so none is skipped.
            self.seen[id(value)] = value
            yield type(value).__name__
            for part in self.parts(value) if depth < MOST_DEPTH else []:
                yield from self.words(part, depth + 1)

    def parts(self, value: Any) -> list[Any]:
        if isinstance(value, list | tuple):
            return list(value)
        if isinstance(value, dict):
            return list(value.items())
        if isinstance(value, functools.partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, CodeType):
            return [value.co_code, value.co_names, value.co_consts]
        if isinstance(value, ModuleType) or getattr(value, "__module__", None) != self.module:
            is_named = isinstance(value, ModuleType | FunctionType | type)
            return [value.__name__] if is_named else []
        if isinstance(value, FunctionType):
            return [value.__code__, value.__defaults__, value.__kwdefaults__, *_outside(value)]
        if isinstance(value, type):
            # These two say only where a class stands in its file.
            ignored = ("__firstlineno__", "__static_attributes__")
            return [
                value.__bases__,
                [each for each in vars(value).items() if each[0] not in ignored],
            ]
        return [type(value), getattr(value, "__dict__", None)]


def _outside(function: FunctionType) -> Iterator[Any]:
    """Yield what a function closes over, and the globals that it names."""
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:
            # The variable has no value yet.
            continue
    codes = [function.__code__]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        names = (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
        yield from map(function.__globals__.get, names)
