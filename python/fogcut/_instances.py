"""Generated problems, and the instances of a suite."""

import json
import os
from numbers import Integral
from pathlib import Path
from typing import Any

from _fogcut import native
from fogcut._errors import InputError, warn
from fogcut._problem import Problem
from fogcut._trace import Trace, of_columns
from fogcut._values import FileName, Quantity, lazy


def generate(
    family: str,
    sites: int | None = None,
    seed: int = 1,
    *,
    tightness: Quantity | None = None,
    shape: str | None = None,
    operators: int | None = None,
    devices: int | None = None,
    equilibrium: float | None = None,
    regions: int | None = None,
    levels: int | None = None,
    application: Problem | FileName | None = None,
    site_table: Problem | FileName | None = None,
    posed: bool = False,
) -> Problem:
    """Return an instance of one of the `FAMILIES`: the problem that `fogcut generate` writes.

    Args:
        sites: Their number. In the paper's families, the budget and the devices scale with it.
        seed: The same seed gives the same instance on every platform and release.
        tightness: Where the budget lies, from the free optimum's traffic (0) to the least (1).
        shape: The application's shape, such as "chain" or "riot-etl", in place of the family's.
        operators: Their number, for a shape with no fixed one.
        devices: Those of all sites together, in the paper's families.
        equilibrium: The paper's ratio, reached by scaling all capacities.
        regions: The regions that have sites, in the family "regional".
        levels: The depth of their tree.
        application: A problem, or its file, to take the application from.
        site_table: A problem, or a table's file, to take the sites from.
        posed: Add the headroom and the previous plan that some seeds of "natural" come with.
    """
    keywords = dict(locals())
    if sites is not None and site_table is not None:
        raise InputError("a site table has its own number of sites")
    for name in ("sites", "seed", "operators", "devices", "regions", "levels"):
        if not isinstance(keywords[name], Integral | None):
            raise TypeError(f"{name} must be an int, and not {type(keywords[name]).__name__}")
    for name in ("application", "site_table"):
        if isinstance(keywords[name], Problem):
            keywords[name] = keywords[name]._native
    inner, warnings = native.generate(keywords)
    warn(warnings)
    return Problem._of(inner)


class Instance:
    """One instance of a suite."""

    name: str
    """Its name in a campaign's results."""
    group: str
    """The name that it is reported under."""
    seed: int
    """Its seed, or 1 if it is a file."""
    move_cost: float | None
    """What each move costs, if its load changes. Its objective is then a total over its `trace`."""
    best_known: float | None
    """The objective of the best known plan, for an instance of "standard" or "standard-2"."""
    best_bound: float | None
    """The best known lower bound, likewise."""
    _suite_name: str

    @lazy
    def _suite(self) -> native.Suite:
        return native.Suite(self._suite_name)

    def problem(self) -> Problem:
        """Generate or read it. Nothing is kept, so a large suite takes little memory."""
        inner = self._suite.problem(self.name)
        warn(inner.warnings)
        return Problem._of(inner)

    def trace(self) -> Trace | None:
        """Return its load at each step, for `replay`, if that changes."""
        return None if self.move_cost is None else of_columns(*self._suite.trace(self.name))

    def __repr__(self) -> str:
        return f"<fogcut.Instance {self.name!r}>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_suite"}


def instances(suite: FileName) -> list[Instance]:
    """Return the instances of a built-in suite, such as "standard-2", or of a suite file.

    >>> import fogcut
    >>> statuses = {fogcut.solve(each.problem()).status for each in fogcut.instances("quick")}
    """
    name = suite_name(suite)
    opened = native.Suite(name)
    listed = []
    for keys in json.loads(opened.listed()):
        instance = Instance()
        vars(instance).update(keys, _suite_name=name, _suite=opened)
        listed.append(instance)
    return listed


def suite_name(suite: FileName) -> str:
    """Return a suite's name, or a path to its file that holds in any folder."""
    is_a_file = Path(suite).suffix or not isinstance(suite, str)
    return os.path.abspath(suite) if is_a_file else str(suite)
