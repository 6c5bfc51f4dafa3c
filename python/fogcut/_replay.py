"""Planning for each step of a trace."""

from collections.abc import Callable, Iterable
from typing import Any

from _fogcut import native
from fogcut._answer import Answer, Key
from fogcut._errors import InputError
from fogcut._functions import Algorithm, Algorithms, Function, by_name
from fogcut._plan import Choices, native_problem
from fogcut._problem import Problem
from fogcut._table import Table, of_rows
from fogcut._trace import as_trace
from fogcut._values import Quantity


class Replay(Answer):
    """What each algorithm did at each step of a trace. A notebook shows its charts."""

    steps = Key[list[dict[str, Any]]]("Each algorithm's status, figures and moves at each step.")
    totals = Key[list[dict[str, Any]]]("Each algorithm's counts and total objective.")
    hindsight_bound = Key[float | None]("No total at the first move cost is below this.")
    hindsight_objective = Key[float | None]("The total there of the plans made in hindsight.")
    hindsight = Key[list[dict[str, Any]] | None]("Those, the gap and the moves at each move cost.")

    def table(self) -> Table:
        """Return a row for each algorithm at each step."""
        return of_rows(self.steps)


def replay(
    problem: Problem,
    trace: Any,
    algorithms: Algorithms = "exact",
    move_cost: Quantity | Iterable[Quantity] | None = None,
    *,
    hindsight: bool = False,
    gap: Quantity | None = None,
    time_limit: Quantity | None = None,
    memory_limit: Quantity | None = None,
    threads: int | None = None,
    relax: bool = False,
    rcs_floor: Quantity | None = None,
) -> Replay:
    """Plan for each step of a trace, each time from the plan before, with algorithms side by side.

    Args:
        trace: A file, a `Trace`, or a table with a column for each site by its name, and times in
            its index or a first column "time". Or an array of steps by sites, or of steps by sites
            by sources. In memory, rates are bytes a second.
        algorithms: A name or a function, a list of them, or a dict that names the functions.
            A function is as for `solve`. It gets each step's problem, whose `previous` is its own
            last plan, and whose options' costs include the moves. If it returns None, that plan
            stays. What it raises ends the replay.
        move_cost: What each move adds to the objective. Several run side by side. The default is the
            problem's own, which starts as 0.
        hindsight: Also plan with the whole trace in view, and bound every algorithm's total.
        relax: At a step where no cut fits some sites, plan for the others.

    The other keywords are `solve`'s, and hold for each step. To start from a running plan, give
    `problem.with_previous(plan)`.
    """
    inner = native_problem(problem)
    settings = native.Settings(gap, time_limit, memory_limit, threads, rcs_floor, relax)
    entrants = [_entrant(*each, settings) for each in by_name(algorithms).items()]
    move_cost = problem.move_cost if move_cost is None else move_cost
    is_one = isinstance(move_cost, str) or not isinstance(move_cost, Iterable)
    move_costs: list[Any] = [move_cost] if is_one else list(move_cost)  # type: ignore[arg-type]
    if not (entrants and move_costs):
        raise InputError("a replay needs an algorithm and a move cost")
    load = as_trace(trace, problem)
    by_source = (
        None if load.source_rates is None else load.source_rates.reshape(len(load.times), -1)
    )
    loads = (load.times, load.rates, by_source)
    return Replay(native.replay(inner, loads, entrants, move_costs, hindsight, settings))


def _entrant(
    name: str, algorithm: Algorithm, settings: native.Settings
) -> str | tuple[str, Callable[[native.Problem], Choices | None]]:
    if isinstance(algorithm, str):
        if name != algorithm:
            raise InputError(
                f'"{algorithm}" keeps its own name in a replay, and cannot be "{name}"'
            )
        return algorithm
    function = Function(algorithm)

    def step(inner: native.Problem) -> Choices | None:
        problem = Problem._of(inner)
        running = problem.previous if "previous" in function.extras else None
        previous = running and running.to_dict()
        return function.choices(problem, time_limit=settings.time_limit, previous=previous)

    return name, step
