"""What a solve returns."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from _fogcut import native
from fogcut._answer import Answer, Key
from fogcut._errors import NoPlanError
from fogcut._plan import Plan
from fogcut._problem import Problem
from fogcut._table import Table
from fogcut._values import FileName, lazy


class Certificate:
    """The hints from which a checker proves a bound again, or that there is no plan."""

    def __init__(self, text: str) -> None:
        self._text = text

    def write(self, path: FileName) -> None:
        """Write the file that `fogcut verify --certificate` takes, atomically."""
        native.write_text(Path(path), self._text)

    def __repr__(self) -> str:
        return f"<fogcut.Certificate: {len(self._text):,} bytes>"


class Result(Answer):
    """A plan and how good it is, or why there is none. A plan file's keys are its attributes.

    Look at `status` first: an infeasible problem is a result, and no error. `print` gives the
    command's summary. A notebook shows that, and each cut on the application's graph.
    """

    problem: Problem
    """The problem that was solved."""

    format = Key[int]("The version of the plan file's format.")
    algorithm = Key[str]("What made the plan.")
    status = Key[str]('"optimal", "feasible", "infeasible", "relaxed" or "unknown".')
    stopped = Key[str | None]('Why there is no proof: "gap", "time", "memory" or "precision".')
    objective = Key[str]('What was minimised: "ru", "compute", "traffic" or "cost".')
    objective_value = Key[float | None]("The objective's value, with the cost of any moves.")
    lower_bound = Key[float | None]("No plan's objective value is below this.")
    gap = Key[float | None]("How far above the bound the plan is, relative to its own value.")
    ru = Key[float | None]("The weighted sum of `cru` and `nru`, without the cost of any moves.")
    cru = Key[float | None]("The mean part of a site's capacity in use.")
    nru = Key[float | None]("The part of the budget in use, weighted by delay.")
    traffic = Key[float | None]("The bytes a second that all sites send.")
    cost = Key[float | None]("Under the cost objective: the bill for a month.")
    all_cloud_cost = Key[float | None]("The bill if every site ran as little as it may.")
    all_at_site_cost = Key[float | None]("The bill if every site ran as much as it may.")
    price = Key[float | None]("What one more byte a second of budget would save.")
    bandwidth = Key[float | None]("The budget that the plan was made for.")
    headroom = Key[float | None]("The rise in all rates that its limits survive.")
    max_cuts = Key[int | None]("The cap on different cuts that the plan was made for.")
    moves = Key[int | None]("When replanning: the sites whose cut changed.")
    move_cost = Key[float | None]("When replanning: the cost of each move.")
    reason = Key[str | None]("Why there is no legal plan.")
    min_bandwidth = Key[float | None]("The least budget that would do, if raising it is enough.")
    min_cuts = Key[int | None]("The least cap that would do, if raising it is enough.")
    regions = Key[list[dict[str, Any]] | None]("Each region's traffic and price.")
    unfit_sites = Key[list[dict[str, Any]] | None]("Every site that no cut fits.")
    seconds = Key[dict[str, float | None]]('The time to "solve", and to "check".')

    def __init__(self, problem: Problem, outcome: native.Outcome) -> None:
        self.problem = problem
        self._outcome = outcome

    @lazy
    def plan(self) -> Plan | None:
        """What each site runs, or None if the status is "infeasible" or "unknown"."""
        cuts = self._outcome.cuts()
        return None if cuts is None else Plan._of(self.problem, (cuts, self.choices))

    @lazy
    def choices(self) -> NDArray[np.int32]:
        """Each site's index into `cuts`. With no plan, this raises NoPlanError."""
        # A result that was pickled has its plan, and no outcome.
        choices = None if "plan" in vars(self) else self._outcome.choices()
        return self._plan().choices if choices is None else choices

    @property
    def cuts(self) -> tuple[tuple[str, ...], ...]:
        """The operators of each cut that is in use. With no plan, this raises NoPlanError."""
        return self._plan().cuts

    @property
    def placements(self) -> list[dict[str, list[str]]] | None:
        """For each of the `cuts`, its operators as "fog" and the names of its "sites"."""
        return None if self.plan is None else self.plan.to_dict()["placements"]

    @lazy
    def certificate(self) -> Certificate | None:
        """The proof, if the solve was asked to `certify`, and proved anything."""
        text = self._outcome.certificate()
        return None if text is None else Certificate(text)

    @lazy
    def advice(self) -> list[str]:
        """What the command warns of, such as a limit that the plan was not made for, and breaks."""
        return self._outcome.advice()

    def per_site(self) -> Table:
        """Return each site's operators, traffic, memory, CPU and cost. See `Plan.per_site`."""
        return self._plan().per_site()

    def changes(self) -> Table:
        """Return what each site must stop and start, after a replan. See `Plan.changes`."""
        return self._plan().changes()

    def to_dict(self) -> dict[str, Any]:
        """Return the keys of its plan file, which `write` writes."""
        keys = super().to_dict()
        return keys if self.plan is None else keys | {"placements": self.placements}

    def _plan(self) -> Plan:
        if self.plan is None:
            raise NoPlanError(f"there is no plan: {self.reason}")
        return self.plan

    def _json(self) -> str:
        return json.dumps(self.to_dict())

    @lazy
    def _keys(self) -> dict[str, Any]:
        keys: dict[str, Any] = json.loads(self._outcome.keys())
        return keys

    @lazy
    def _text(self) -> str:
        return self._outcome.text() + "".join(f"warning: {each}\n" for each in self.advice)

    @lazy
    def _html(self) -> str:
        return self._outcome.html()

    def _headline(self) -> str:
        value = "" if self.plan is None else f", {self.objective} {self.objective_value:.10g}"
        return f"{self.status}{value} ({self.algorithm})"

    def __getstate__(self) -> dict[str, Any]:
        # The native outcome stays behind, so all that it can tell is asked of it now.
        views = ["problem", "plan", "certificate", "advice", "_keys", "_text", "_html"]
        return {view: getattr(self, view) for view in views}
