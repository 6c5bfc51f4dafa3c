"""A user's table of sites, as the columns that the native code takes.

Only the types of cells are settled here. What the headings and the units mean is left to the reader
of site tables, so that a table in memory means what its file would.
"""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from _fogcut import native
from fogcut import _frames
from fogcut._errors import InputError
from fogcut._values import contiguous

Column: TypeAlias = NDArray[np.float64] | list[str]
Columns: TypeAlias = list[tuple[str, Column]]

TEXT_KEYS = frozenset(["name", "has", "region"])
# Past this, a float would round a whole number, which may be a serial number that names a site.
LARGEST_EXACT = 2**53


def columns_of(table: Any, document: native.Document) -> tuple[Columns, Column | None]:
    """Return each heading with its column, and the labels of the rows if they have any."""
    given = []
    for heading, values in _frames.columns(table):
        given += _source_rates(values, document) if heading == "rates" else [(heading, values)]
    index = _shared_index(given)
    labels = None
    if index is not None and (index.nlevels > 1 or document.knows_heading(str(index.name))):
        levels = [index.get_level_values(level).to_series() for level in range(index.nlevels)]
        given += zip(map(str, index.names), levels, strict=True)
    elif index is not None and not _frames.only_counts(index):
        labels = _column("name", index)

    columns = [(key, _column(key, values)) for key, values in given if not _is_one_cell(values)]
    constants = [(key, _column(key, [values])) for key, values in given if _is_one_cell(values)]
    if constants and not columns:
        raise InputError("<sites>: no column is an array; give one site as a list of one dict")
    for heading, cell in constants:
        count = len(columns[0][1])
        columns.append((heading, cell * count if isinstance(cell, list) else cell.repeat(count)))
    return columns, labels


def without_blanks(sites: Iterable[Any]) -> list[Any]:
    """Return a list of sites' dicts without their NaNs, which stand for blanks as in a table."""

    def filled(site: Any) -> Any:
        if not isinstance(site, Mapping):
            raise TypeError(f"a site in a list must be a dict, and not {type(site).__name__}")
        return {key: value for key, value in site.items() if not is_blank(value)}

    return list(map(filled, sites))


def is_blank(cell: object) -> bool:
    """Tell whether a cell is one of the ways to say that a value is missing."""
    if isinstance(cell, float | np.floating):
        return bool(np.isnan(cell))
    return cell is None or type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant")


def _shared_index(columns: list[tuple[str, Any]]) -> Any:
    """Return the index of the columns that have one. They are joined by place, so it must agree."""
    indices = [(heading, _frames.index_of(values)) for heading, values in columns]
    indices = [(heading, index) for heading, index in indices if index is not None]
    for heading, index in indices:
        if not index.equals(indices[0][1]):
            raise InputError(
                f'<sites>: "{heading}" has another index than "{indices[0][0]}"; '
                "join them in one data frame"
            )
    return indices[0][1] if indices else None


def _is_one_cell(values: object) -> bool:
    if isinstance(values, np.ndarray):
        return values.ndim == 0
    return isinstance(values, str | bytes | set | frozenset) or not isinstance(values, Iterable)


def _source_rates(rates: Any, document: native.Document) -> list[tuple[str, Any]]:
    if _frames.is_table(rates):
        return [(f"rate.{source}", column) for source, column in _frames.columns(rates)]
    sources = document.sources()
    # Beside a text with a unit, NumPy would turn numbers into text too.
    matrix = rates if isinstance(rates, np.ndarray) else np.array(rates, object)
    if matrix.shape[1:] != (len(sources),):
        raise InputError(
            f"<sites>: rates has the shape {matrix.shape}, "
            f"but needs a row for each site and a column for each of {sources}"
        )
    return [(f"rate.{source}", column) for source, column in zip(sources, matrix.T, strict=True)]


def _column(heading: str, values: Any) -> Column:
    is_text = heading in TEXT_KEYS
    if isinstance(values, Mapping):
        raise InputError(f'<sites>: "{heading}" is a dict, and not a column')
    if not hasattr(values, "__array__"):
        return _of_cells(list(values), is_text)
    array = np.asanyarray(values)
    kind = array.dtype.kind
    is_bare = type(array) is np.ndarray and array.ndim == 1 and not is_text
    if is_bare and (kind == "f" or kind in "iu" and array.max(initial=0) <= LARGEST_EXACT):
        return contiguous(array, np.float64)
    if kind == "m":
        seconds = (array / np.timedelta64(1, "s")).tolist()
        return [cell and f"{cell} s" for cell in map(_figure, seconds)]
    # This also turns what is masked into None.
    return _of_cells(array.tolist(), is_text)


def _of_cells(cells: list[Any], is_text: bool) -> Column:
    kinds = set(map(type, cells))
    if kinds == {str}:
        return cells
    if not is_text and kinds <= {float, type(None)}:
        return np.array(cells, np.float64)
    if not is_text and kinds <= {int, float} and max(map(abs, cells)) <= LARGEST_EXACT:
        return np.array(cells, np.float64)
    return list(map(_text if is_text else _figure, cells))


def _figure(cell: object) -> str:
    if isinstance(cell, Integral) or not isinstance(cell, Real | Decimal):
        return _text(cell)
    number = float(cell)
    # An exponent keeps 1.125 from looking like a number with a thousands separator.
    return f"{number:.16e}" if np.isfinite(number) and number % 1 else _text(number)


def _text(cell: object) -> str:
    if is_blank(cell):
        return ""
    if isinstance(cell, float | np.floating) and cell.is_integer():
        # pandas turns whole numbers into floats where a column has a gap.
        return str(int(cell))
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, list | tuple | set | frozenset | np.ndarray):
        # These are hardware tags. A space would part them too, but [1, 250] would read as 1 250.
        parts = map(_text, cell)
        return ";".join(sorted(parts) if isinstance(cell, set | frozenset) else parts)
    return str(cell)
