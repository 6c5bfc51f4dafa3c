"""Campaigns: solvers on a suite of instances, each run in its own process and judged."""

import importlib
import json
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from _fogcut import native
from _fogcut.command import command_line
from fogcut._answer import Answer, Key
from fogcut._errors import warn
from fogcut._forking import run_supervised
from fogcut._functions import Algorithms, Function, by_name
from fogcut._instances import suite_name
from fogcut._outbox import Outbox
from fogcut._plan import Plan
from fogcut._problem import Problem
from fogcut._table import Table, of_rows
from fogcut._values import FileName, Quantity

# The verdicts that show a fault in a solver.
FAULTS = ("crash", "illegal", "false-claim")


class Campaign(Answer):
    """The runs in a folder of results. `print` compares the solvers, and a notebook has charts."""

    runs = Key[list[dict[str, Any]]]("Each run, with the keys of a line of results.jsonl.")

    def table(self) -> Table:
        """Return a row for each run."""
        return of_rows(self.runs)

    def _headline(self) -> str:
        return f"{len(self.runs):,} runs"


def bench(
    suite: FileName,
    solvers: Algorithms = (),
    *,
    output: FileName | None = None,
    time_limit: Quantity | None = None,
    repeats: int | None = None,
    only: str | Iterable[str] | None = None,
    group: str | Iterable[str] = (),
    retry: bool = False,
    shard: str = "1/1",
    on_run: Callable[[dict[str, Any]], object] | None = None,
) -> Campaign:
    """Run a suite's solvers and your own on its instances, and report, as `fogcut bench` does.

    Each run is a process of its own, which is killed at the suite's limits on time and memory.
    A crash, a time-out or an illegal plan is recorded, and the campaign goes on.

    Args:
        suite: A built-in suite, such as "quick" or "standard-2", or a suite file.
        solvers: Functions, or names of algorithms; or a dict of names for those, or for commands.
            A function is as for `solve`. With a parameter `previous`, it also gets the keys of its
            own plan for the instance before. It gets `run_seed`, which differs in each repeat,
            and the instance's `seed`, `instance` and `time_limit` likewise. A generator should
            yield each better plan.
        output: The folder for the results and the report. The same call resumes a campaign there.
            Without one, nothing is kept.
        time_limit: The seconds for each run, in place of the suite's.
        repeats: How often a solver runs on each instance, in place of the suite's number.
        only: Of the suite's own solvers, run only these.
        group: Run only these groups of instances.
        retry: Run again whatever has failed in the output folder.
        shard: Run only this part of the campaign, such as "2/8".
        on_run: It is called with the keys of each run, as that ends.
    """
    entrants: list[tuple[Any, ...]] = []
    functions = {}
    for name, solver in by_name(solvers).items():
        if isinstance(solver, str):
            entrants.append((name, solver))
        else:
            function = functions[name] = Function(solver)
            entrants.append((name, function.describe(), "previous" in function.extras))
    # NumPy loads this on its first use, which each forked run would otherwise be charged for.
    importlib.import_module("numpy.random")
    with tempfile.TemporaryDirectory(prefix="fogcut-") as scratch:
        keywords = {
            "suite": suite_name(suite),
            "output": Path(scratch if output is None else output),
            "entrants": entrants,
            "only": None if only is None else _names(only),
            "groups": _names(group),
            "repeats": repeats,
            "retry": retry,
            "shard": shard,
            "time_limit": time_limit,
            "command_line": command_line(),
            "run_function": lambda name, *run: _run(functions[name], *run),
            "on_run": lambda run: on_run and on_run(json.loads(run)),
        }
        campaign = Campaign(native.Suite.bench(keywords))
    warn(_faults(campaign.runs))
    return campaign


def _names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _run(
    function: Function,
    inner: native.Problem,
    told: str,
    files: tuple[Path, Path, Path],
    job: str,
) -> str:
    plan_file, previous_file, log = files

    def work() -> None:
        problem = Problem._of(inner)
        previous = json.loads(previous_file.read_text(encoding="utf-8"))
        outbox = Outbox(plan_file)
        started = time.perf_counter()
        for choices in function.reports(problem, previous=previous, **json.loads(told)):
            ended = time.perf_counter()
            outbox.put(Plan._of(problem, choices))
            # Handing a plan in is not the function's own work.
            started += time.perf_counter() - ended
        outbox.close(time.perf_counter() - started)

    return run_supervised(work, job, log)


def _faults(runs: list[dict[str, Any]]) -> list[str]:
    """Return a line for each solver that had faults, with the first of them."""
    by_solver: dict[str, list[Mapping[str, Any]]] = {}
    for run in runs:
        if run["verdict"] in FAULTS:
            by_solver.setdefault(run["solver"], []).append(run)
    return [
        f"{solver} failed on {len(faults)} of its runs, first on {faults[0]['instance']}: "
        f"{faults[0]['verdict']}: {faults[0]['detail']}"
        for solver, faults in by_solver.items()
    ]
