"""What the results of all calls have in common."""

import copy
import html
import json
from typing import Any, Generic, TypeVar, overload

from fogcut._errors import warn
from fogcut._values import FileName, write_json

T = TypeVar("T")


class Answer:
    """What the command would print. Its JSON's keys are attributes, and `str` gives its summary."""

    _keys: dict[str, Any]
    _text: str
    _html: str | None

    def __init__(self, answer: tuple[str, str, str | None, list[str]]) -> None:
        keys, self._text, self._html, warnings = answer
        self._keys = json.loads(keys)
        warn(warnings)

    def to_dict(self) -> dict[str, Any]:
        """Return what the command prints with `--json`."""
        return copy.deepcopy(self._keys)

    def write(self, path: FileName) -> None:
        """Write `to_dict()` as JSON, atomically."""
        write_json(path, self.to_dict())

    def _headline(self) -> str:
        return self._text.strip().partition("\n")[0].rstrip(".:")

    def __str__(self) -> str:
        return self._text.rstrip()

    def __repr__(self) -> str:
        return f"<fogcut.{type(self).__name__}: {self._headline()}>"

    def _repr_html_(self) -> str:
        return self._html or f"<pre>{html.escape(str(self))}</pre>"


class Key(Generic[T]):
    """An attribute that is one of an answer's keys. It is None where the answer lacks it."""

    def __init__(self, meaning: str) -> None:
        self.__doc__ = meaning

    def __set_name__(self, kind: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, answer: None, kind: type) -> "Key[T]": ...
    @overload
    def __get__(self, answer: Answer, kind: type) -> T: ...
    def __get__(self, answer: Answer | None, kind: type) -> Any:
        return self if answer is None else answer._keys.get(self.name)

    def __set__(self, answer: Answer, value: None) -> None:
        raise AttributeError(f"{self.name} cannot be set")
