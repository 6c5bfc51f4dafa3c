"""What pandas, polars, Arrow and NumPy have in common: columns, and perhaps labels for the rows.

None of them is imported. A frame is known by what it can do.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from fogcut._errors import InputError


def is_table(value: object) -> bool:
    """Tell a table of columns from anything else."""
    if hasattr(value, "columns") or isinstance(value, Mapping):
        return True
    return isinstance(value, np.ndarray) and value.dtype.names is not None


def columns(table: Any) -> list[tuple[str, Any]]:
    """Return each heading with its column."""
    if hasattr(table, "items"):
        pairs = table.items()
    elif hasattr(table, "column_names"):
        pairs = zip(table.column_names, table.columns, strict=True)
    else:
        headings = table.dtype.names if isinstance(table, np.ndarray) else table.columns
        pairs = ((heading, table[heading]) for heading in headings)
    return [(str(heading), column) for heading, column in pairs]


def index_of(value: object) -> Any:
    """Return the index of a pandas frame or series. Nothing else has one."""
    index = getattr(value, "index", None)
    return None if callable(index) else index


def only_counts(index: Any) -> bool:
    """Tell whether an index is 0, 1, 2 and so on, as pandas makes it where there are no labels."""
    labels = np.asarray(index)
    return labels.dtype.kind in "iu" and np.array_equal(labels, np.arange(len(labels)))


def places(labels: Iterable[object], names: Sequence[str], what: str, noun: str) -> list[int]:
    """Return the place of each name among some labels, which must be just those names."""
    texts = list(map(str, labels))
    place_of = {text: place for place, text in enumerate(texts)}
    if missing := [name for name in names if name not in place_of]:
        raise InputError(f'{what} nothing for the {noun} "{missing[0]}"')
    if extra := place_of.keys() - set(names):
        raise InputError(f'{what} something for "{min(extra)}", which is no {noun}')
    if len(texts) > len(names):
        raise InputError(f"{what} one {noun} twice")
    return [place_of[name] for name in names]
