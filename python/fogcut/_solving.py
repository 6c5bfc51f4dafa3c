"""Solving, and replanning."""

import time
from typing import Any

from _fogcut import native
from fogcut._errors import warn
from fogcut._functions import Algorithm, Function, name_of
from fogcut._plan import AnyPlan, native_problem
from fogcut._problem import Problem
from fogcut._result import Result
from fogcut._values import Quantity


def solve(
    problem: Problem,
    algorithm: Algorithm = "exact",
    *,
    gap: Quantity | None = None,
    time_limit: Quantity | None = None,
    memory_limit: Quantity | None = None,
    threads: int | None = None,
    relax: bool = False,
    certify: bool = False,
    rcs_floor: Quantity | None = None,
) -> Result:
    """Find the best placement of operators, and prove how good it is.

    Other threads run meanwhile, and Ctrl-C raises KeyboardInterrupt. Every plan is checked.

    Args:
        algorithm: One of `ALGORITHMS`, or a function of your own. That takes the problem, and
            returns picks among `problem.options()`, a `Plan`, a `Result`, or None if it finds no
            plan. It may also have the parameters `run_seed`, for its random choices, and
            `time_limit`.
        gap: Stop once the plan is proven this close to the optimum. The default is 1e-9.
        time_limit: Stop after so many seconds, with the best plan and a true bound.
        memory_limit: The bytes that the search may take. The default is 2 GiB.
        threads: How many may work. The default is one for each core. The plan is the same.
        relax: If there is no legal plan, give the one that comes closest.
        certify: Keep the proof, as the result's `certificate`.
        rcs_floor: Bmin of the algorithm "rcs", as a part of the budget. The default is 0.6.
    """
    inner = native_problem(problem)
    settings = native.Settings(gap, time_limit, memory_limit, threads, rcs_floor, relax, certify)
    if isinstance(algorithm, str):
        return Result(problem, native.solve(inner, algorithm, settings))
    function = Function(algorithm)
    started = time.perf_counter()
    choices = function.choices(problem, time_limit=settings.time_limit)
    seconds = time.perf_counter() - started
    result = Result(problem, native.judge(inner, name_of(algorithm), settings, choices, seconds))
    if choices is not None and result.plan is None:
        warn([f"{result.algorithm}'s plan is over a budget or the cap; relax=True would keep it"])
    return result


def replan(
    problem: Problem, previous: AnyPlan, move_cost: Quantity | None = None, **settings: Any
) -> Result:
    """Solve a problem for a fleet that runs `previous` now: a plan, a result, a dict or a file.

    Each site that changes its cut adds `move_cost` to the objective. The result's `changes()` lists
    them, and its `problem` is the one to `verify` it against. The other keywords are `solve`'s.
    """
    native_problem(problem)
    return solve(problem.with_previous(previous, move_cost), **settings)
