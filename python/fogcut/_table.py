"""The tables that fogcut returns."""

import html
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas

ROWS_SHOWN = 10


class Table(dict[str, NDArray[Any]]):
    """A dict of columns, each an array. A missing number is NaN.

    `pandas.DataFrame(table)` and `polars.DataFrame(table)` take it as it is.
    """

    def to_pandas(self) -> "pandas.DataFrame":
        """Return it as a data frame. This needs pandas."""
        import pandas

        return pandas.DataFrame(self)

    def _shown(self) -> tuple[list[list[str]], str]:
        """Return the header and the first rows as text, and a line on how many there are."""
        columns = [[heading, *map(_cell, cells[:ROWS_SHOWN])] for heading, cells in self.items()]
        count = max(map(len, self.values()), default=0)
        rest = f"and {count - ROWS_SHOWN:,} more" if count > ROWS_SHOWN else ""
        return [list(row) for row in zip(*columns, strict=False)], rest

    def __repr__(self) -> str:
        rows, rest = self._shown()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([*lines, rest]).rstrip()

    def _repr_html_(self) -> str:
        rows, rest = self._shown()
        lines = []
        for index, row in enumerate(rows):
            tag = "td" if index else "th"
            cells = "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
            lines.append(f"<tr>{cells}</tr>")
        return f"<table>{''.join(lines)}</table><p>{rest}</p>"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.7g}"
    return "" if value is None else str(value)


def objects(values: Sequence[object]) -> NDArray[np.object_]:
    """Return a column of texts, or of anything else that is no number."""
    return np.fromiter(values, object, len(values))


def of_rows(rows: Sequence[Mapping[str, Any]]) -> Table:
    """Return the table that has a row for each dict."""
    headings = dict.fromkeys(heading for row in rows for heading in row)
    return Table({heading: _column([row.get(heading) for row in rows]) for heading in headings})


def _column(values: list[Any]) -> NDArray[Any]:
    kinds = set(map(type, values))
    if kinds in ({int}, {bool}):
        return np.array(values)
    if kinds & {int, float} and kinds <= {int, float, type(None)}:
        return np.array(values, float)
    return objects(values)
