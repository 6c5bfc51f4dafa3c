"""Plans: which operators each site runs."""

import html
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _fogcut import native
from fogcut._errors import InputError, SolverError
from fogcut._table import Table, objects
from fogcut._values import FileName, as_json, whole_numbers, write_json

if TYPE_CHECKING:
    from fogcut._problem import Problem
    from fogcut._result import Result

Choices: TypeAlias = tuple[Sequence[Sequence[str]], NDArray[np.int32]]
AnyPlan: TypeAlias = Union["Plan", "Result", Mapping[str, Any], FileName]

# What holds the memory of every plan's choices.
_OWNER = type(native.no_choices().base)


class Plan:
    """A cut for each site of a problem, legal or not. `verify` says which.

    A *cut* is the set of operators that a site runs. Give the different `cuts` as lists of
    operators' names, and each site's index into them as `choices`. They are tidied: `cuts` then has
    each cut that is in use once, smallest first. `Options.plan` makes a plan from picks.
    """

    problem: "Problem"
    """The problem that it is for."""
    cuts: tuple[tuple[str, ...], ...]
    """The operators of each cut that is in use, in the order of the plan file's placements."""
    choices: NDArray[np.int32]
    """Each site's index into `cuts`."""

    def __init__(
        self, problem: "Problem", cuts: Iterable[Iterable[str]], choices: ArrayLike
    ) -> None:
        listed = [[cut] if isinstance(cut, str) else list(cut) for cut in cuts]
        indices = whole_numbers(choices, np.int32, "choices")
        if indices.ndim != 1:
            raise InputError(f"the choices have the shape {indices.shape}, not one for each site")
        self._fill(problem, native.tidy_plan(native_problem(problem), (listed, indices)))

    @classmethod
    def _of(cls, problem: "Problem", choices: Choices) -> "Plan":
        plan = cls.__new__(cls)
        plan._fill(problem, choices)
        return plan

    def _fill(self, problem: "Problem", choices: Choices) -> None:
        self.problem = problem
        self.cuts = tuple(map(tuple, choices[0]))
        self.choices = choices[1]

    def _choices_for(self, problem: "Problem") -> Choices:
        """Return it for a problem whose sites may be in another order."""
        if problem is self.problem:
            return self.cuts, self.choices
        return native.plan_in(problem._native, stored(self))

    def mask(self) -> NDArray[np.bool_]:
        """Return a matrix of sites by `problem.operators`: whether that site runs that operator."""
        operators = self.problem.operators
        members = [[operator in cut for operator in operators] for cut in map(set, self.cuts)]
        return np.array(members, bool)[self.choices]

    def per_site(self) -> Table:
        """Return a row for each site, with the columns of the command's `--per-site`.

        They are `site`, `fog`, `traffic`, `memory`, `cpu`, `cost`, and `response.SINK` for each
        deadline, in bare numbers. A figure is NaN where an operator lacks what it needs.
        """
        inner = self.problem._native
        fog = objects(["; ".join(cut) for cut in self.cuts])[self.choices]
        figures = native.per_site(inner, (self.cuts, self.choices))
        return Table({"site": objects(inner.site_names()), "fog": fog, **figures})

    def changes(self) -> Table:
        """Return a row for each site that changes from the problem's previous plan.

        The columns are those of the command's `--changes`: `site`, `change`, `stop` and `start`.
        """
        gone = list(self.problem._gone_sites)
        header, *rows = native.changes(self.problem._native, (self.cuts, self.choices), gone)
        return Table({key: objects([row[at] for row in rows]) for at, key in enumerate(header)})

    def to_dict(self) -> dict[str, Any]:
        """Return the keys of a plan file that claims nothing: `format` and `placements`."""
        keys: dict[str, Any] = json.loads(self._json())
        return keys

    def write(self, path: FileName) -> None:
        """Write that file, atomically."""
        write_json(path, self.to_dict())

    def _json(self) -> str:
        return native.placements(self.problem._native, (self.cuts, self.choices))

    def __eq__(self, other: object) -> bool:
        """Two plans are equal if they list the same sites in one order, with the same operators."""
        if not isinstance(other, Plan):
            return NotImplemented
        problems = self.problem._native, other.problem._native
        if problems[0] is not problems[1] and problems[0].site_names() != problems[1].site_names():
            return False
        index_of = {frozenset(cut): index for index, cut in enumerate(self.cuts)}
        indices = np.array([index_of.get(frozenset(cut), -1) for cut in other.cuts])
        return np.array_equal(self.choices, indices[other.choices])

    def __repr__(self) -> str:
        return f"<fogcut.Plan: {len(self.choices):,} sites, {len(self.cuts):,} different cuts>"

    def _repr_html_(self) -> str:
        settings = native.Settings(relax=True)
        try:
            return native.judge(
                self.problem._native, "", settings, (self.cuts, self.choices), 0
            ).html()
        except SolverError:
            (_, text, _, _), _ = native.verify(self.problem._native, self._json(), None)
            return f"<pre>{html.escape(text)}</pre>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, (self.problem, self.cuts, self.choices)


def read_plan(path: FileName, problem: "Problem") -> Plan:
    """Read a plan file, from any tool, for a problem's sites. What it claims is left behind."""
    return Plan._of(problem, native.plan_in(native_problem(problem), Path(path)))


def native_problem(problem: "Problem") -> native.Problem:
    """Return what is behind an argument that must be a problem."""
    inner = getattr(problem, "_native", None)
    if not isinstance(inner, native.Problem):
        hint = "; fogcut.read opens a file" if isinstance(problem, str | os.PathLike) else ""
        raise TypeError(f"problem must be a fogcut.Problem, and not {type(problem).__name__}{hint}")
    return inner


def stored(plan: AnyPlan) -> str | Path:
    """Return a plan in any form as JSON, or as the path of its file."""
    if isinstance(plan, str | os.PathLike):
        return Path(plan)
    if isinstance(plan, Mapping):
        return as_json(plan)
    if not hasattr(plan, "_json"):
        raise TypeError(
            f"a plan must be a Plan, a Result, a dict or a file's name, not {type(plan).__name__}; "
            "Options.plan makes one from picks"
        )
    return plan._json()


def refuse_choices(picks: object) -> None:
    """Refuse a plan's own choices, or a list that has them, where picks are wanted.

    The two look alike, so the mistake would otherwise score some other plan, and say nothing.
    """
    for row in picks if isinstance(picks, list | tuple) else [picks]:
        if isinstance(row, np.ndarray) and row.dtype == np.int32:
            holder = row.base.base if isinstance(row.base, np.ndarray) else row.base
            if isinstance(holder, _OWNER):
                raise InputError(
                    "these are indices of cuts, such as a plan's choices, and not picks among each "
                    "site's options; Options.picks gives those of a plan"
                )
