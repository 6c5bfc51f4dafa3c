"""A Python function as an algorithm."""

import functools
import inspect
import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from _fogcut import native
from fogcut._errors import InputError
from fogcut._fingerprint import fingerprint
from fogcut._options import plan_of
from fogcut._plan import Choices, Plan, stored
from fogcut._problem import Problem
from fogcut._result import Result

Algorithm: TypeAlias = str | Callable[..., Any]
Algorithms: TypeAlias = Algorithm | Iterable[Algorithm] | Mapping[str, Algorithm]

# What a function gets for a parameter that has no default, where the caller has nothing to offer.
FALLBACKS = {
    "instance": "",
    "seed": 1,
    "run_seed": 1,
    "time_limit": math.inf,
    "previous": {"placements": []},
}


class Function:
    """A function that takes a problem, and returns picks, a plan, a result or None, or yields such."""

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise TypeError(
                f"an algorithm must be a name or a function, not {type(function).__name__}"
            )
        self.function = function
        fixed = function.keywords if isinstance(function, functools.partial) else {}
        # The first parameter is the problem, whatever it is called.
        parameters = list(inspect.signature(function).parameters.values())[1:]
        self.extras = {
            each.name: each
            for each in parameters
            if each.name in FALLBACKS and each.name not in fixed
        }

    def choices(self, problem: Problem, **offered: Any) -> Choices | None:
        """Return the last of its `reports`."""
        last = None
        for choices in self.reports(problem, **offered):
            last = choices
        return last

    def reports(self, problem: Problem, **offered: Any) -> Iterator[Choices]:
        """Run it, with those of the offered keywords that it has parameters for.

        A generator is followed until it ends, or until it yields past the time limit.
        """
        time_limit = offered.get("time_limit")
        deadline = math.inf if time_limit is None else time.perf_counter() + time_limit
        keywords = {}
        for name, parameter in self.extras.items():
            if offered.get(name) is not None:
                keywords[name] = offered[name]
            elif parameter.default is parameter.empty:
                keywords[name] = FALLBACKS[name]
        answer = self.function(problem, **keywords)
        for each in answer if inspect.isgenerator(answer) else [answer]:
            if (choices := _choices(problem, each)) is not None:
                yield choices
            if time.perf_counter() >= deadline:
                return

    def describe(self) -> str:
        """Return words that change when the function does."""
        return f"the Python function {name_of(self.function)} ({fingerprint(self.function)})"


def _unwrapped(function: Callable[..., Any]) -> Callable[..., Any]:
    return function.func if isinstance(function, functools.partial) else function


def _choices(problem: Problem, answer: Any) -> Choices | None:
    plan = answer.plan if isinstance(answer, Result) else answer
    if plan is None:
        return None
    if isinstance(plan, Mapping):
        return native.plan_in(problem._native, stored(plan))
    return (plan if isinstance(plan, Plan) else plan_of(problem, plan))._choices_for(problem)


def name_of(algorithm: Algorithm) -> str:
    """Return the name that an algorithm's results carry, unless it is given another."""
    if isinstance(algorithm, str):
        return algorithm
    function = _unwrapped(algorithm)
    return getattr(function, "__name__", type(function).__name__)


def by_name(algorithms: Algorithms) -> dict[str, Algorithm]:
    """Return one algorithm, a list or a dict of them, as a dict."""
    if isinstance(algorithms, Mapping):
        return dict(algorithms)
    listed = [algorithms] if isinstance(algorithms, str) or callable(algorithms) else algorithms
    named: dict[str, Algorithm] = {}
    for algorithm in listed:
        name = name_of(algorithm)
        if name in named:
            raise InputError(f'two algorithms are named "{name}"; give a dict of names')
        named[name] = algorithm
    return named
