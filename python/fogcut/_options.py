"""What an algorithm chooses among, and the scores of its choices."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fogcut._errors import InputError
from fogcut._plan import Plan, native_problem, refuse_choices
from fogcut._problem import Problem
from fogcut._result import Result
from fogcut._values import whole_numbers


class Options:
    """Each site's options, as arrays with a row for each site and a column for each option.

    An *option* is a legal cut that fits the site, and that no other beats there on both cost and
    traffic. Under a cap on different cuts, those that are beaten are listed too. A plan is one
    *pick*, a column, for each site. It is valid if its traffic is within the `budget` and the
    regions', and its cuts are within any cap. The least total cost is then the optimum.

    Without a cap, a row runs from the least cost to the least traffic, after any cut that `stays`.
    A site with fewer options than there are columns repeats its last, so any column may be picked
    anywhere. A site that no cut fits has a `count` of 0, and an infinite cost and traffic.

    The arrays are yours to change. That changes nothing in the problem.
    """

    problem: Problem
    """The problem that they are for."""
    cost: NDArray[np.float64]
    """What the site then adds to the objective, any move included."""
    traffic: NDArray[np.float64]
    """The bytes a second that the site then sends."""
    cut: NDArray[np.int32]
    """The option's index into `cuts`."""
    cuts: tuple[tuple[str, ...], ...]
    """The operators of each cut."""
    count: NDArray[np.int64]
    """How many options each site has, without the repeats."""
    stays: NDArray[np.bool_]
    """For each site, whether its first option is the cut that it runs now."""
    budget: float
    """The bytes a second that all sites may send, with any headroom left. It may be infinite."""
    region: NDArray[np.int32]
    """Each site's region, by its index among the problem's, or -1."""
    region_parent: NDArray[np.int32]
    """The region that each region sends through, or -1."""
    region_budget: NDArray[np.float64]
    """The bytes a second that the sites in or below each region may send."""

    def __init__(self, problem: Problem) -> None:
        native_problem(problem)
        self.problem = problem
        self.cuts = tuple(map(tuple, problem._options.cuts()))
        self.budget = problem._options.budget()
        vars(self).update(problem._options.arrays())

    def plan(self, picks: ArrayLike) -> Plan:
        """Return the plan in which each site takes the option that is picked for it."""
        return plan_of(self.problem, picks)

    def picks(self, plan: Plan | Result) -> NDArray[np.int64]:
        """Return the picks that give a plan. A heuristic's plan may have a cut that is no option."""
        own = plan._plan() if isinstance(plan, Result) else plan
        if not isinstance(own, Plan):
            raise TypeError(f"plan must be a Plan or a Result, and not {type(plan).__name__}")
        return self.problem._options.picks_in(own._choices_for(self.problem))

    def __repr__(self) -> str:
        sites, width = self.cost.shape
        return f"<fogcut.Options: {sites:,} sites, with up to {width:,} options each>"


@dataclass(frozen=True, eq=False)
class Scores:
    """What `evaluate` finds: an array with an entry for each plan, or for one plan just a value."""

    objective_value: NDArray[np.float64]
    """What the problem minimises, with the cost of any moves."""
    valid: NDArray[np.bool_]
    """Whether the plan keeps every limit, as `verify` would find."""
    traffic: NDArray[np.float64]
    """The bytes a second that all sites send."""
    excess: NDArray[np.float64]
    """The bytes a second by which the budget and the regions are exceeded, added up."""
    distinct_cuts: NDArray[np.int64]
    """How many different cuts the sites run, which a cap limits."""


def evaluate(problem: Problem, population: ArrayLike) -> Scores:
    """Score a whole population of plans in one call.

    `population` has a row for each plan, and in it a pick among `problem.options()` for each site.
    It may also be a single row. For a `Plan` or a `Result`, use `verify`.

        >>> import fogcut, numpy as np
        >>> problem = fogcut.generate("mixed", sites=100)
        >>> options = problem.options()
        >>> extremes = [options.cost.argmin(axis=1), options.traffic.argmin(axis=1)]
        >>> fogcut.evaluate(problem, extremes).valid.tolist()
        [False, True]
    """
    native_problem(problem)
    picks = _picks(population)
    if picks.ndim > 2:
        raise InputError(f"the picks have the shape {picks.shape}, and not a row for each plan")
    scores: dict[str, Any] = problem._options.evaluate(np.atleast_2d(picks))
    if picks.ndim == 1:
        scores = {name: values[0] for name, values in scores.items()}
    return Scores(**scores)


def plan_of(problem: Problem, picks: ArrayLike) -> Plan:
    """Return the plan for one row of picks."""
    row = _picks(picks)
    if row.ndim != 1:
        raise InputError(f"the picks have the shape {row.shape}, and not one for each site")
    return Plan._of(problem, problem._options.plan(row))


def _picks(picks: ArrayLike) -> NDArray[np.int64]:
    first = picks[0] if isinstance(picks, list | tuple) and picks else picks
    if isinstance(first, Plan | Result):
        raise TypeError("picks must be whole numbers; Options.picks gives those of a plan")
    refuse_choices(picks)
    return whole_numbers(picks, np.int64, "picks")
