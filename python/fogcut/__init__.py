"""Decides which stream operators each fog site runs, and proves how good the plan is.

    >>> import fogcut
    >>> problem = fogcut.generate("mixed", sites=1000, seed=1)
    >>> result = fogcut.solve(problem)
    >>> result.status
    'optimal'

Bare numbers are bytes, bytes a second and seconds. Text such as "2 MB/s" may stand for any of them.

To get a problem:          Problem, read, generate, instances
To plan:                   solve, replan, sweep, replay, predict, knapsack
To check a plan:           verify, certify
To write an algorithm:     Problem.options, evaluate, bench
"""

from _fogcut import native as _native
from fogcut._campaign import Campaign, bench
from fogcut._checking import Verification, certify, verify
from fogcut._errors import (
    Error,
    InputError,
    InputWarning,
    MissingFileError,
    NoPlanError,
    SolverError,
)
from fogcut._instances import Instance, generate, instances
from fogcut._knapsack import Packing, knapsack
from fogcut._options import Options, Scores, evaluate
from fogcut._plan import Plan, read_plan
from fogcut._prediction import Prediction, predict
from fogcut._problem import Problem, read
from fogcut._replay import Replay, replay
from fogcut._result import Certificate, Result
from fogcut._solving import replan, solve
from fogcut._sweep import Sweep, sweep
from fogcut._table import Table
from fogcut._trace import Trace, read_trace

__version__: str = _native.VERSION

ALGORITHMS: tuple[str, ...] = tuple(_native.algorithms())
"""The names of the algorithms that this build can run."""

FAMILIES: tuple[str, ...] = tuple(_native.families())
"""The names of the families that `generate` makes."""

__all__ = [
    "ALGORITHMS",
    "FAMILIES",
    "Campaign",
    "Certificate",
    "Error",
    "InputError",
    "InputWarning",
    "Instance",
    "MissingFileError",
    "NoPlanError",
    "Options",
    "Packing",
    "Plan",
    "Prediction",
    "Problem",
    "Replay",
    "Result",
    "Scores",
    "SolverError",
    "Sweep",
    "Table",
    "Trace",
    "Verification",
    "bench",
    "certify",
    "evaluate",
    "generate",
    "instances",
    "knapsack",
    "predict",
    "read",
    "read_plan",
    "read_trace",
    "replan",
    "replay",
    "solve",
    "sweep",
    "verify",
]

# Pickles, tracebacks and help then name only what is public, so the modules behind may move.
for _name in __all__:
    if callable(globals()[_name]):
        globals()[_name].__module__ = __name__
