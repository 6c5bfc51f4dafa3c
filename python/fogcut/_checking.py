"""Checking a plan, and proving its claim."""

from pathlib import Path
from typing import Any

from _fogcut import native
from fogcut._answer import Answer, Key
from fogcut._errors import NoPlanError
from fogcut._plan import AnyPlan, Plan, native_problem, stored
from fogcut._problem import Problem
from fogcut._result import Certificate, Result
from fogcut._solving import solve
from fogcut._values import FileName


class Verification(Answer):
    """What a check found. It is true if the plan is valid, and any certificate proves its claim."""

    certificate: Certificate | None = None
    """The certificate that was checked, unless it was a file."""
    _holds: bool

    valid = Key[bool]("Whether the plan keeps every rule.")
    violations = Key[list[str]]("The first thousand rules that it breaks, in words.")
    violation_count = Key[int]("How many it breaks in all.")
    objective_value = Key[float | None]("The objective's value, worked out afresh.")
    ru = Key[float | None]("The weighted sum of `cru` and `nru`, without the cost of any moves.")
    cru = Key[float | None]("The mean part of a site's capacity in use.")
    nru = Key[float | None]("The part of the budget in use, weighted by delay.")
    traffic = Key[float | None]("The bytes a second that all sites send.")
    cost = Key[float | None]("Under the cost objective: the bill for a month.")
    moves = Key[int | None]("If the problem has a previous plan: the sites whose cut changed.")
    certified_bound = Key[float | None]("The lower bound that was proven.")
    claim = Key[str | None]('What is known of its claim: "proven", "false" or "unchecked".')
    proven = Key[bool | None]("With a certificate: whether it proves the claim.")
    proof_failure = Key[str | None]("Why it does not.")

    def __bool__(self) -> bool:
        return self._holds

    def _headline(self) -> str:
        proof = {True: ", proven", False: ", NOT proven", None: ""}[self.proven]
        is_only_a_claim = self._holds and not self.valid
        return ("no plan" if is_only_a_claim else "valid" if self.valid else "NOT valid") + proof


def verify(
    problem: Problem, plan: AnyPlan, certificate: Certificate | FileName | None = None
) -> Verification:
    """Check a plan from anywhere, and work out its figures afresh.

    `plan` is a `Plan`, a `Result`, a plan file or its keys. With a `certificate`, its claim is
    proven in exact arithmetic, by a checker that shares no code with the solver. A plan that claims
    nothing is taken to claim that it is optimal.
    """
    proof: str | Path | None
    if isinstance(certificate, Certificate):
        proof = certificate._text
    else:
        proof = None if certificate is None else Path(certificate)
    answer, holds = native.verify(native_problem(problem), stored(plan), proof)
    found = Verification(answer)
    found._holds = holds
    found.certificate = certificate if isinstance(certificate, Certificate) else None
    return found


def certify(problem: Problem, plan: Plan | Result | None = None, **settings: Any) -> Verification:
    """Solve a problem exactly, and have the independent checker prove the optimum again.

    With a `plan`, from any algorithm, it is that plan's optimality that is to be proven. The answer
    has `proven`, `certified_bound` and the `certificate`. An infeasible problem is proven to be so.
    The other keywords are `solve`'s. If they stop the search early, `proven` is False.
    """
    best = solve(problem, certify=True, **settings)
    if best.certificate is None:
        raise NoPlanError(f"nothing was proven: {best.reason}")
    subject = best if plan is None else plan
    # A result that is short of a proof claims only a bound. Its bare plan claims to be optimal.
    if isinstance(subject, Result) and subject.status in ("optimal", "feasible"):
        subject = subject._plan()
    return verify(problem, subject, best.certificate)
