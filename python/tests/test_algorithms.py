"""Writing an algorithm: options, scores, and a function in a solve, a replay and a campaign."""

import functools
import itertools
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import fogcut

SUITE = """
time_limit = "5 s"
memory_limit = "300 MB"
solvers = ["exact"]
instances = [{ family = "mixed", sites = [20], seeds = [4, 5] }]
"""


def lightest(problem: fogcut.Problem) -> Any:
    return problem.options().traffic.argmin(axis=1)


def small(family: str) -> fogcut.Problem:
    return fogcut.generate(family, 4, seed=2, regions=2 if family == "regional" else None)


@pytest.mark.parametrize("family", ["mixed", "links", "fleet", "regional"])
@pytest.mark.filterwarnings("ignore::fogcut.InputWarning")
def test_the_best_of_all_picks_is_the_optimum(family: str) -> None:
    problem = small(family)
    running = problem.options().plan(lightest(problem))
    for each in (problem, problem.with_previous(running, 1e-3), problem.replace(max_cuts=2)):
        options = each.options()
        if options.count.prod() > 300_000:
            continue
        population = np.array(list(itertools.product(*map(range, options.count))))
        scores = fogcut.evaluate(each, population)
        best = scores.objective_value[scores.valid].min(initial=np.inf)
        assert best == pytest.approx(fogcut.solve(each).objective_value or np.inf, rel=1e-9)


@pytest.mark.parametrize("family", ["mixed", "fleet", "regional", "capped"])
def test_scores_are_the_arrays_sums_and_the_checker_s(family: str) -> None:
    problem = fogcut.generate(family, 60)
    options = problem.options()
    optimum = options.picks(fogcut.solve(problem))
    random = np.random.default_rng(1)
    population = random.integers(0, options.cost.shape[1], (20, 60))
    population = np.where(
        random.random((20, 60)) < np.linspace(0, 1, 20)[:, None], population, optimum
    )
    population[-1] = options.cost.argmin(axis=1)
    scores = fogcut.evaluate(problem, population)
    assert scores.valid[0] and not scores.valid.all()

    sites = np.arange(60)
    assert scores.objective_value == pytest.approx(options.cost[sites, population].sum(axis=1))
    traffic = options.traffic[sites, population]
    excess = (traffic.sum(axis=1) - options.budget).clip(0)
    for region, budget in enumerate(options.region_budget):
        excess += (traffic[:, options.region == region].sum(axis=1) - budget).clip(0)
    assert scores.excess == pytest.approx(excess, abs=1e-3)
    for picks, valid, value in zip(population, scores.valid, scores.objective_value, strict=True):
        plan = options.plan(picks)
        found = fogcut.verify(problem, plan)
        assert (found.valid, found.objective_value) == (valid, pytest.approx(value))
        assert plan == fogcut.Plan(problem, options.cuts, options.cut[sites, picks])
    assert fogcut.evaluate(problem, optimum).objective_value == scores.objective_value[0]


def test_the_budget_leaves_the_headroom(city: fogcut.Problem) -> None:
    assert city.replace(headroom=0.25).options().budget == 0.8 * 56.25e6


def test_a_plan_s_choices_are_not_taken_for_picks(city: fogcut.Problem) -> None:
    choices = fogcut.solve(city).choices
    mistake: Any
    for mistake in (choices, [choices, choices], choices[None]):
        with pytest.raises(fogcut.InputError, match="Options.picks"):
            fogcut.evaluate(city, mistake)


def test_a_site_that_nothing_fits(city: fogcut.Problem) -> None:
    unfit = city.replace(sites=city.sites | {"uplink": [1.0] + [1e9] * 11})
    assert unfit.options().count[0] == 0 and np.isinf(unfit.options().cost[0]).all()
    with pytest.raises(fogcut.InputError, match="no cut fits site"):
        fogcut.evaluate(unfit, [0] * 12)


def test_a_function_in_a_solve(city: fogcut.Problem) -> None:
    result = fogcut.solve(city, lightest)
    assert (result.algorithm, result.status, result.gap) == ("lightest", "feasible", None)
    assert result.objective_value == pytest.approx(
        fogcut.evaluate(city, lightest(city)).objective_value
    )
    # A function's own claim is not believed.
    assert fogcut.solve(city, fogcut.solve).status == "feasible"
    assert fogcut.solve(city, lambda problem: None).status == "unknown"
    assert fogcut.solve(city, lambda problem: [0] * 12, relax=True).status == "relaxed"
    with pytest.warns(fogcut.InputWarning, match="relax=True would keep it"):
        assert fogcut.solve(city, lambda problem: [0] * 12).plan is None
    with pytest.raises(fogcut.SolverError, match='rejected.*"read-plates"'):
        fogcut.solve(city, lambda problem: fogcut.Plan(problem, [["read-plates"]], [0] * 12))


def test_a_function_in_a_replay(city: fogcut.Problem) -> None:
    trace = np.outer([0.5, 1.0, 0.7], city.sites["rate"])
    seen = []

    def by_exact(problem: fogcut.Problem) -> fogcut.Result:
        seen.append((problem.previous, problem.move_cost, problem.options().stays.any()))
        return fogcut.solve(problem)

    exact, mine = fogcut.replay(city, trace, ["exact", by_exact], 1e-3).totals
    assert mine == exact | {"algorithm": "by_exact", "proven": 0} and mine["moves"] > 0
    assert seen[0] == (None, 0, False)
    assert seen[1] == (fogcut.solve(city.with_rates(trace[0])).plan, 1e-3, True)
    with pytest.raises(ZeroDivisionError):
        fogcut.replay(city, trace, lambda problem: 1 / 0)


def verdicts(campaign: fogcut.Campaign) -> dict[str, set[str]]:
    table = campaign.table()
    return {name: set(table["verdict"][table["solver"] == name]) for name in table["solver"]}


def test_functions_in_a_campaign() -> None:
    Path("suite.toml").write_text(SUITE)
    # What this process holds is not charged to a function.
    ballast = np.ones(50_000_000)

    def noting(problem: fogcut.Problem, seed: int, time_limit: float, previous: Any) -> Any:
        with open("notes", "a") as notes:
            print(seed, time_limit, bool(previous["placements"]), file=notes)
        return lightest(problem)

    solvers: dict[str, Any] = {
        "noting": noting,
        "loose": functools.partial(fogcut.solve, gap=0.1),
        "soo": "soo",
        "script": "python3 examples/solvers/heuristic.py {problem} {plan}",
        "gives up": lambda problem: None,
        "illegal": lambda problem: [0] * 20,
        "raises": lambda problem: 1 / 0,
        "aborts": lambda problem: os.kill(os.getpid(), 9),
        "swells": lambda problem: np.ones(100_000_000).sum() and None,
    }
    runs: list[dict[str, Any]] = []
    with pytest.warns(fogcut.InputWarning) as warned:
        campaign = fogcut.bench("suite.toml", solvers, output="results", on_run=runs.append)
    assert verdicts(campaign) == {
        "exact": {"optimal"},
        **{name: {"feasible"} for name in ("noting", "loose", "soo", "script")},
        "gives up": {"no-plan"},
        "illegal": {"illegal"},
        "raises": {"crash"},
        "aborts": {"crash"},
        "swells": {"memory"},
    }
    assert str(warned[1].message).endswith("ZeroDivisionError: division by zero")
    assert Path("notes").read_text() == "4 5.0 False\n5 5.0 True\n"
    assert len(runs) == 20 and runs[1]["peak_bytes"] < ballast.nbytes / 4
    assert "noting" in Path("results/report.html").read_text()


def test_a_campaign_resumes_and_never_mixes_two_functions() -> None:
    Path("suite.toml").write_text(SUITE)
    runs: list[dict[str, Any]] = []
    for _ in range(2):
        campaign = fogcut.bench("suite.toml", lightest, output="results", on_run=runs.append)
    assert len(runs) == len(campaign.runs) == 4
    with pytest.raises(fogcut.InputError, match="use another folder or name"):
        fogcut.bench("suite.toml", {"lightest": lambda problem: None}, output="results")


SCRIPT = """
import fogcut
WIDTH = {width}
def helper(): return {helper}
class Search:
    def __init__(self, rate): self.rate, self.tags = rate, {{"a", "b", "c"}}
    def __call__(self, problem): return helper() + WIDTH
def make(search):
    return lambda problem, rounds={rounds}: search(problem)
from fogcut._fingerprint import fingerprint
print(fingerprint(make(Search({rate}))))
"""


def test_a_function_is_known_by_its_code_and_its_values() -> None:
    def printed(**changes: int) -> bytes:
        script = SCRIPT.format(**{"width": 1, "helper": 1, "rounds": 1, "rate": 1} | changes)
        return subprocess.check_output([sys.executable, "-c", script])

    others = {printed(**{name: 2}) for name in ("width", "helper", "rounds", "rate")}
    assert printed() == printed() and len(others | {printed()}) == 5


def test_a_function_past_its_time_is_killed_with_its_children() -> None:
    Path("suite.toml").write_text(SUITE.replace("4, 5", "4"))

    def slow(problem: fogcut.Problem) -> None:
        Path("child").write_text(str(subprocess.Popen(["sleep", "600"]).pid))
        time.sleep(600)

    assert verdicts(fogcut.bench("suite.toml", slow, time_limit=0.5))["slow"] == {"timeout"}
    # What has ended has no command line, even if nothing has waited for it.
    command_line = Path("/proc", Path("child").read_text(), "cmdline")
    assert not command_line.exists() or command_line.read_bytes() == b""


def test_a_generator_s_plans_count_as_they_come_and_each_repeat_has_its_seed() -> None:
    Path("suite.toml").write_text(SUITE)

    def improving(problem: fogcut.Problem, instance: str, run_seed: int) -> Any:
        print(instance, run_seed)
        yield lightest(problem)
        time.sleep(0.1)
        yield fogcut.solve(problem)
        time.sleep(0.1)
        yield lightest(problem)

    runs = fogcut.bench("suite.toml", improving, output="results", repeats=2, only=[]).runs
    assert len({run["run_seed"] for run in runs}) == len(runs) == 4
    for run in runs:
        assert run["objective_value"] == pytest.approx(run["best_known"], rel=1e-12)
        assert len(run["progress"]) == 2
        log = Path("results", run["files"], "log.txt").read_text()
        assert log == f"{run['instance']} {run['run_seed']}\n"


def test_the_last_of_a_burst_of_plans_counts_though_the_function_then_hangs() -> None:
    Path("suite.toml").write_text(SUITE.replace("5 s", "1 s").replace("[4, 5]", "[4]"))

    def bursting(problem: fogcut.Problem) -> Any:
        yield from [lightest(problem)] * 50 + [fogcut.solve(problem)]
        while True:
            pass

    (run,) = fogcut.bench("suite.toml", bursting, output="results", only=[]).runs
    assert run["objective_value"] == pytest.approx(run["best_known"], rel=1e-12)


def test_a_report_says_that_a_function_s_process_was_forked() -> None:
    Path("suite.toml").write_text(SUITE)
    fogcut.bench("suite.toml", lightest, output="results")
    assert "were forked" in Path("results/tables.tex").read_text()


def test_a_solver_that_the_suite_lacks_is_no_missing_file() -> None:
    with pytest.raises(fogcut.InputError, match="add any other") as caught:
        fogcut.bench("standard-2", only="soo")
    assert not isinstance(caught.value, FileNotFoundError)


def test_an_endless_generator_stops_at_the_time_limit(city: fogcut.Problem) -> None:
    def endless(problem: fogcut.Problem) -> Any:
        while True:
            yield lightest(problem)

    assert fogcut.solve(city, endless, time_limit=0.05).status == "feasible"


def test_an_instance_s_trace_replays_to_its_best_known_total() -> None:
    instance = next(each for each in fogcut.instances("standard-2") if each.move_cost is not None)
    replay = fogcut.replay(
        instance.problem(), instance.trace(), move_cost=instance.move_cost, hindsight=True
    )
    assert replay.hindsight_bound <= instance.best_known <= replay.hindsight_objective * (1 + 1e-9)
    assert replay.hindsight_objective < replay.totals[0]["total_objective"]
    assert fogcut.instances("quick")[0].trace() is None
