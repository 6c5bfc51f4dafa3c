"""Rates for a problem's sites, as arrays in its own order. Whatever has names is matched by them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from _fogcut import native
from fogcut import _frames
from fogcut._values import numbers

RATES_HAVE = "the rates have"


def rates_in_order(
    rates: Any, problem: native.Problem, sources: tuple[str, ...]
) -> NDArray[np.float64]:
    """Return a rate for each site, or a matrix of sites by sources."""
    if isinstance(rates, Mapping):
        order = _frames.places(rates, problem.site_names(), RATES_HAVE, "site")
        return numbers(list(rates.values()), "rates")[order]
    load = _by_source(rates, sources) if _frames.is_table(rates) else numbers(rates, "rates")
    index = _frames.index_of(rates)
    if index is None:
        return load
    names = problem.site_names()
    if _frames.only_counts(index) and set(map(str, index)) != set(names):
        return load
    return load[_frames.places(index, names, RATES_HAVE, "site")]


def _by_source(table: Any, sources: tuple[str, ...]) -> NDArray[np.float64]:
    columns = _frames.columns(table)
    headings = [each if each in sources else each.removeprefix("rate.") for each, _ in columns]
    return stacked(columns, _frames.places(headings, sources, RATES_HAVE, "source"))


def stacked(columns: list[tuple[str, Any]], order: list[int]) -> NDArray[np.float64]:
    """Return the columns at those places, side by side."""
    return numbers([numbers(columns[place][1], "rates") for place in order], "rates").T
