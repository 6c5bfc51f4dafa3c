"""What each budget buys."""

from typing import Any

from _fogcut import native
from fogcut._answer import Answer, Key
from fogcut._errors import InputError
from fogcut._plan import native_problem
from fogcut._problem import Problem
from fogcut._table import Table, of_rows
from fogcut._values import Quantity


class Sweep(Answer):
    """The optimum at each of several budgets, or of several caps. A notebook shows its chart."""

    status = Key[str]('"optimal" if every point is proven, or else as for a plan.')
    reason = Key[str | None]("Why there is no plan at any point.")
    points = Key[list[dict[str, Any]]]("Each budget or cap, with its status and its figures.")
    all_cloud = Key[float | None]("Of budgets: the traffic if every site ran as little as it may.")
    uncapped = Key[float | None]("Of caps: the objective with no cap.")

    def table(self) -> Table:
        """Return a row for each point."""
        return of_rows(self.points)

    def _headline(self) -> str:
        return f"{self.status}, {len(self.points)} points"


def sweep(
    problem: Problem,
    points: int = 11,
    *,
    region: str | None = None,
    caps: bool = False,
    gap: Quantity | None = None,
    time_limit: Quantity | None = None,
    memory_limit: Quantity | None = None,
    threads: int | None = None,
) -> Sweep:
    """Solve at so many budgets, from the least that is feasible to all-cloud.

    The problem's own budget and weights play no part: it minimises the cost if that is its
    objective, and otherwise CRU. With a `region`, that region's bandwidth is varied instead. With
    `caps`, the cap on different cuts is, from 1 up to `points`. Those two keep the problem's own
    objective and budget. The other keywords are `solve`'s, and hold for each point.
    """
    inner = native_problem(problem)
    settings = native.Settings(gap, time_limit, memory_limit, threads)
    if not caps:
        return Sweep(native.sweep(inner, points, region, settings))
    if region is not None:
        raise InputError("a sweep varies a region or the cap, and not both")
    return Sweep(native.sweep_caps(inner, points, settings))
