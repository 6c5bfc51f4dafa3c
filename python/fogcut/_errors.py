"""What is raised, and what is warned of."""

import os
import sys
import warnings
from collections.abc import Iterable
from pathlib import Path
from types import FrameType


class Error(Exception):
    """The base of every exception that is fogcut's own."""


class InputError(Error, ValueError):
    """Bad input, for which the command would exit with 2. The message is the command's.

    `file`, `line` and `column` say where the fault is, as far as it is in a file.
    """

    def __init__(
        self,
        message: str,
        file: Path | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(message)
        self.file = file
        self.line = line
        self.column = column


class MissingFileError(InputError, FileNotFoundError):
    """A file that was to be read does not exist."""


class SolverError(Error, RuntimeError):
    """An algorithm failed, or gave a plan that the checker rejected."""


class NoPlanError(Error):
    """A plan was asked of a result that has none. The message says why there is none."""


class InputWarning(UserWarning):
    """Something that is legal, but may not be what was meant. The message is the command's."""


_PACKAGE = os.path.dirname(__file__)


def warn(messages: Iterable[str]) -> None:
    """Give each warning, at the line that called into this package."""
    for message in messages:
        level = 1
        frame: FrameType | None = sys._getframe()
        while frame is not None and os.path.dirname(frame.f_code.co_filename) == _PACKAGE:
            level += 1
            frame = frame.f_back
        warnings.warn(message, InputWarning, stacklevel=level)
