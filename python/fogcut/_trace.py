"""Traces: each site's load over time."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from _fogcut import native
from fogcut import _frames
from fogcut._errors import InputError, warn
from fogcut._loads import stacked
from fogcut._plan import native_problem
from fogcut._problem import Problem
from fogcut._values import FileName, numbers


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """Each site's load at each step, in bytes a second. The sites are in the problem's order."""

    times: list[str]
    """Each step's label."""
    rates: NDArray[np.float64]
    """A matrix of steps by sites."""
    source_rates: NDArray[np.float64] | None = None
    """An array of steps by sites by sources, if the trace tells sources apart."""

    def __repr__(self) -> str:
        return f"<fogcut.Trace: {len(self.times):,} steps>"


def read_trace(
    path: FileName,
    problem: Problem,
    *,
    site_label: str | None = None,
    fill: str | None = None,
    skip_extra: bool = False,
    select: Mapping[str, str] | None = None,
    sum_series: bool = False,
    unit: str | None = None,
    ambiguous_units: str | None = None,
    value_column: str | None = None,
    time_column: str | None = None,
    time_format: str | None = None,
    sheet: str | None = None,
) -> Trace:
    """Read a wide or a long table, or Prometheus's JSON, as a trace for a problem.

    Its bare numbers count what the problem's own table of sites did. Each keyword is the flag of
    `fogcut replay` by that name, and an error names the flag that would settle it.
    """
    keywords = dict(locals(), select=list((select or {}).items()))
    return of_columns(*native.read_trace(Path(path), native_problem(problem), keywords))


def of_columns(
    times: list[str],
    rates: NDArray[np.float64],
    by_source: NDArray[np.float64],
    warnings: list[str],
) -> Trace:
    """Return the trace whose rates are given step after step."""
    warn(warnings)
    shape = (len(times), rates.size // len(times))
    return Trace(
        times, rates.reshape(shape), by_source.reshape(*shape, -1) if by_source.size else None
    )


def as_trace(trace: Any, problem: Problem) -> Trace:
    """Return a trace in any form as one that is known to fit the problem."""
    if isinstance(trace, str | Path) or hasattr(trace, "__fspath__"):
        return read_trace(trace, problem)
    times = None
    if isinstance(trace, Trace):
        times = trace.times
        load = numbers(trace.rates if trace.source_rates is None else trace.source_rates, "rates")
    elif _frames.is_table(trace):
        times, load = _of_table(trace, problem)
    else:
        load = numbers(trace, "rates")
    shapes = [(problem.site_count,), (problem.site_count, len(problem.sources))]
    if load.shape[1:] not in shapes or len(load) == 0:
        raise InputError(
            f"the trace has the shape {load.shape}, "
            f"but needs a row for each step, and a column for each of {problem.site_count:,} sites"
        )
    labels = list(map(str, range(len(load)) if times is None else times))
    if len(labels) != len(load):
        raise InputError(f"the trace has {len(labels)} times for {len(load)} steps")
    return Trace(labels, load) if load.ndim == 2 else Trace(labels, load.sum(axis=2), load)


def _of_table(table: Any, problem: Problem) -> tuple[Any, NDArray[np.float64]]:
    """Return the times, if there are any, and the rates."""
    names = problem._native.site_names()
    columns = _frames.columns(table)
    times = _frames.index_of(table)
    if columns and columns[0][0] == "time" and "time" not in names:
        _, times = columns.pop(0)
    if counted := problem._native.counted:
        warn([f"the trace is taken as bytes a second, though a file of it would count {counted}"])
    order = _frames.places((heading for heading, _ in columns), names, "the trace has", "site")
    return times, stacked(columns, order)
