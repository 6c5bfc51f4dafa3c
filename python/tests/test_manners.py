"""It behaves as Python's users expect."""

import copy
import doctest
import inspect
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

import nbclient
import nbformat
import numpy as np
import pytest

import fogcut

ROOT = Path(__file__).parents[2]
# Past this many sites, a solve uses several threads.
MANY_SITES = 40_000
# A test that waits this long has hung.
PATIENCE = 120


def threads() -> int:
    return len(os.listdir("/proc/self/task"))


def endless(sites: int) -> fogcut.Problem:
    """Return a subset sum whose rates are nearly even, and whose budget is odd."""
    random = np.random.default_rng(1)
    even = 2.0 * random.integers(100, 1000, sites)
    return fogcut.Problem(
        sources=[{"name": "in"}],
        operators=[{"name": "drop", "inputs": ["in"], "selectivity": 0, "cost": 1}],
        sinks=[{"name": "out", "inputs": ["drop"]}],
        sites={"rate": even + random.uniform(0, 1e-5, sites), "capacity": 1e4},
        objective="compute",
        bandwidth=2 * (even.sum() // 4) + 1,
    )


def replay_one_step(problem: fogcut.Problem, **settings: Any) -> None:
    fogcut.replay(problem, [problem.sites["rate"]], **settings)


def ctrl_c_soon() -> None:
    """Send it from another thread, which runs only if the GIL is released."""
    # A shell's background job starts with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()


@pytest.mark.parametrize("sites", [300, MANY_SITES])
@pytest.mark.parametrize("call", [fogcut.solve, fogcut.certify, replay_one_step])
def test_ctrl_c_stops_a_search(call: Any, sites: int) -> None:
    # Left alone, the search would run to this limit.
    limit = 10
    problem = endless(sites)
    at_rest = threads()
    started = time.monotonic()
    ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        call(problem, time_limit=limit)
    while threads() > at_rest and time.monotonic() - started < limit:
        time.sleep(0.01)
    assert time.monotonic() - started < limit


@pytest.mark.parametrize("solver", [lambda problem: time.sleep(600), "sh -c 'sleep 600' {plan}"])
def test_ctrl_c_stops_a_campaign_which_can_then_resume(solver: Any) -> None:
    Path("suite.toml").write_text('instances = [{ problem = "examples/three-sites.toml" }]')
    ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        fogcut.bench("suite.toml", {"slow": solver}, output="results", time_limit=PATIENCE)
    assert [
        run["solver"] for run in fogcut.bench("suite.toml", "exact", output="results").runs
    ] == ["exact"]


def read_solve_and_prove(path: str) -> fogcut.Result:
    problem = fogcut.read(path)
    result = fogcut.solve(problem, certify=True)
    assert fogcut.verify(problem, result, result.certificate)
    return result


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_work_after_a_fork(run: Any) -> None:
    run(f"generate paper-worst --sites {MANY_SITES} --output large")
    expected = read_solve_and_prove("large/problem.toml")
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(
        target=lambda: results.put(read_solve_and_prove("large/problem.toml")), daemon=True
    )
    child.start()
    assert results.get(timeout=PATIENCE).plan == expected.plan


def test_objects_pickle(run: Any, city: fogcut.Problem, gateways: fogcut.Problem) -> None:
    result = fogcut.solve(gateways, certify=True)
    for answer in (
        result,
        fogcut.solve(city.replace(bandwidth=1e6)),
        fogcut.certify(city),
        fogcut.sweep(city, 3),
        fogcut.predict(gateways, result),
        fogcut.knapsack("examples/knapsack.txt", certify=True),
        fogcut.replay(city, [city.sites["rate"]]),
    ):
        again = pickle.loads(pickle.dumps(copy.deepcopy(answer)))
        assert again.to_dict() == answer.to_dict()
        assert (str(again), again._repr_html_()) == (str(answer), answer._repr_html_())

    again = pickle.loads(pickle.dumps(result))
    assert np.array_equal(again.choices, result.choices)
    assert fogcut.verify(again.problem, again, again.certificate)
    assert repr(pickle.loads(pickle.dumps(result.per_site()))) == repr(again.per_site())
    options = pickle.loads(pickle.dumps(gateways.options()))
    assert options.plan(options.picks(result)) == result.plan
    instance = fogcut.instances("quick")[3]
    assert pickle.loads(pickle.dumps(instance)).problem().to_dict() == instance.problem().to_dict()
    error = pickle.loads(pickle.dumps(fogcut.MissingFileError("gone", Path("a"), 1, 2)))
    assert (str(error), error.file, error.line) == ("gone", Path("a"), 1)


def test_a_pickled_problem_is_whole(run: Any, city: fogcut.Problem) -> None:
    names = list(city.sites["name"])
    placements = [
        {"fog": ["drop-still-frames"], "sites": [*names[:4], "closed"]},
        {"fog": ["retired"], "sites": names[4:8]},
    ]
    problem = city.replace(headroom="150%", bandwidth=2e8).with_previous(
        {"placements": placements}, 0.125
    )
    again = pickle.loads(pickle.dumps(problem))
    assert (again.to_dict(), again.headroom, again.move_cost) == (problem.to_dict(), 1.5, 0.125)
    changes = [fogcut.solve(each, relax=True).changes().to_pandas() for each in (problem, again)]
    assert changes[0].equals(changes[1]) and {"added", "replaced", "gone"} <= set(
        changes[0]["change"]
    )
    run("trace examples/city/problem.toml --output week.csv")
    assert np.array_equal(*(fogcut.read_trace("week.csv", each).rates for each in (city, again)))

    odd = [{"name": name, "rate": 1e6, "capacity": 1e9} for name in (" a", "Total", "'=b", "c\0")]
    assert pickle.loads(pickle.dumps(city.replace(sites=odd))).to_dict()["sites"] == odd


def test_a_bad_file_raises_the_command_s_message(run: Any) -> None:
    Path("bad.toml").write_text(
        Path("examples/three-sites.toml").read_text().replace("0.5", '"half"')
    )
    with pytest.raises(fogcut.InputError) as raised:
        fogcut.read("bad.toml")
    assert run("solve bad.toml").stderr.startswith(f"error: {raised.value}\n")
    assert (raised.value.file, raised.value.line) == (Path("bad.toml"), 7)
    with pytest.raises(FileNotFoundError) as missing:
        fogcut.read("gone.toml")
    assert run("solve gone.toml").stderr == f"error: {missing.value}\n"
    with pytest.raises(FileNotFoundError, match="no/folder.json"):
        fogcut.read("examples/three-sites.toml").write("no/folder.json")


BAD_INPUT: list[tuple[Callable[[fogcut.Problem], object], str]] = [
    (lambda p: fogcut.solve(p, "exakt"), 'did you mean "exact"'),
    (lambda p: fogcut.solve(p, gap=-1), "for gap: it must not be negative"),
    (lambda p: fogcut.solve(p, gap=2), "gap is 2, but must be from 0 to 1"),
    (lambda p: fogcut.solve(p, time_limit=np.nan), "for time_limit"),
    (lambda p: fogcut.solve(p, threads=-1), "threads is -1"),
    (lambda p: fogcut.solve(p, "soo", certify=True), "soo writes no certificate"),
    (lambda p: p.replace(headroom=20), "could be 20% or 2000%"),
    (lambda p: p.replace(bandwith=1), 'bandwith: unknown key "bandwith"'),
    (lambda p: p.replace(compute_weight=np.nan), "<problem>: compute_weight: "),
    (lambda p: p.replace(sites={}), "there are no columns"),
    (lambda p: p.replace(sites={"rate": [], "capacity": []}), "there are no sites"),
    (lambda p: p.replace(sites={"rate": [1, 2], "capacity": [1]}), "has a length of 1"),
    (lambda p: p.replace(sites={"rate": [1, np.inf], "capacity": 1}), "<sites>: row 1, column 1"),
    (lambda p: p.replace(sites={"rate": [1, None], "capacity": 1}), "neither a rate nor devices"),
    (lambda p: p.replace(sites={"rate": [True], "capacity": 1}), "<sites>: row 0, column 1"),
    (
        lambda p: p.replace(sites={"rate": np.array([[1, 250]]), "capacity": 1}),
        "<sites>: row 0, column 1",
    ),
    (lambda p: p.replace(sites={"rate": [1]}), "there is no column for capacity"),
    (lambda p: p.replace(sites=p.sites | {"name": "x"}), "row 1, .* an earlier site has the same"),
    (
        lambda p: p.replace(sites={"name": ["a", ""], "rate": [1, None], "capacity": [1, None]}),
        "drop the 1 row",
    ),
    (
        lambda p: p.replace(operators=iter([{"name": "f", "inputs": [], "selectivity": np.nan}])),
        r"operators\[0\].selectivity",
    ),
    (lambda p: p.with_rates({"harbour": 1}), "the rates have nothing for the site"),
    (lambda p: fogcut.knapsack([{5: 1}], [{1: 1}], 5), "a list or an array for each class"),
    (lambda p: p.with_rates([1, 2]), r"the shape \(2,\)"),
    (lambda p: p.with_rates([-1] * 12), "rate is -1"),
    (lambda p: fogcut.evaluate(p, [0] * 11), "11 picks for 12 sites"),
    (lambda p: fogcut.evaluate(p, [-1] * 12), "is -1, but must be from 0"),
    (lambda p: fogcut.evaluate(p, [99] * 12), "is 99, but must be from 0"),
    (lambda p: fogcut.evaluate(p, [0.5] * 12), "not a whole number"),
    (lambda p: fogcut.evaluate(p, [[0], [0, 1]]), "not a rectangular array"),
    (lambda p: fogcut.Plan(p, [[]], [1] * 12), "takes cut 1, but there are 1"),
    (lambda p: fogcut.Plan(p, [[]], [2**32] * 12), "out of range"),
    (lambda p: fogcut.Plan(p, [["crop-lane"]], [0] * 12), 'did you mean "crop-lanes"'),
    (lambda p: fogcut.solve(p).changes(), "no previous plan"),
    (lambda p: fogcut.verify(p, {}), "<plan>: this is not a plan"),
    (lambda p: fogcut.sweep(p, 1), "points is 1"),
    (lambda p: fogcut.sweep(p, region="north"), 'there is no region "north"'),
    (lambda p: fogcut.predict({"machines": 1}), "<deployment>: "),
    (lambda p: fogcut.replay(p, np.ones((2, 3))), "a column for each of 12 sites"),
    (lambda p: fogcut.replay(p, np.full((2, 12), np.nan)), "exact at 0: .* rate is NaN"),
    (lambda p: fogcut.generate("mixt"), 'did you mean "mixed"'),
    (lambda p: fogcut.generate("mixed", -5), "sites is -5"),
    (lambda p: fogcut.generate("mixed", 10**9), "sites"),
    (lambda p: fogcut.knapsack([[1, -2]], [[1, 1]], 5), "-2 at"),
    (lambda p: fogcut.knapsack([[1], []], [[1], []], 5), "class 1: a class has no items"),
    (lambda p: fogcut.knapsack([[1, 2]], [[1]], 5), "differ in shape"),
    (lambda p: fogcut.knapsack([[2**60]], [[1]], 5), "more than the limit"),
    (lambda p: fogcut.instances("quik"), "the built-in suites are"),
    (lambda p: fogcut.bench("quick", {"mine": "python3 mine.py"}), r"\{plan\} in its command"),
]


@pytest.mark.parametrize(("call", "message"), BAD_INPUT, ids=[each[1] for each in BAD_INPUT])
def test_bad_input_raises(city: fogcut.Problem, call: Any, message: str) -> None:
    with pytest.raises(fogcut.InputError, match=message):
        call(city)


def test_a_wrong_type_is_named(city: fogcut.Problem) -> None:
    wrong: Any = "examples/city/problem.toml"
    with pytest.raises(TypeError, match="fogcut.read opens a file"):
        fogcut.solve(wrong)
    wrong = np.zeros(12, int)
    with pytest.raises(TypeError, match="Options.plan makes one from picks"):
        fogcut.verify(city, wrong)


def test_a_warning_points_at_the_caller(city: fogcut.Problem) -> None:
    with pytest.warns(fogcut.InputWarning, match="Is a unit missing") as warned:
        city.replace(bandwidth=450)
    assert warned[0].filename == __file__


def test_numpy_is_all_that_it_needs_and_the_command_not_even_that() -> None:
    assert [re.split(r"\W", each)[0] for each in metadata.requires("fogcut") or []] == ["numpy"]
    script = """
import sys
sys.modules.update(pandas=None, networkx=None)
import _fogcut.command
assert "numpy" not in sys.modules
import fogcut
print(fogcut.solve(fogcut.generate("mixed", 10)).per_site())
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_command(run: Any) -> None:
    assert run("--version").stdout == f"fogcut {fogcut.__version__}\n"
    assert run("solve examples/city/problem.toml --bandwidth 1MB/s").returncode == 3
    Path("suite.toml").write_text('solvers = ["exact"]\ninstances = [{ family = "mixed" }]')
    # A file of the user's must not stand in for a module in the processes that a campaign starts.
    Path("signal.py").write_text("raise SystemExit(9)")
    assert run("bench suite.toml --output results").returncode == 0
    assert '"verdict":"optimal"' in Path("results/results.jsonl").read_text()


def test_everything_public_has_a_docstring_whose_examples_run() -> None:
    runner = doctest.DocTestRunner()
    public = [getattr(fogcut, name) for name in fogcut.__all__ if not name.isupper()]
    for item in [fogcut, *public]:
        members = vars(item).items() if inspect.isclass(item) else []
        documented = [
            item,
            *(member for name, member in members if not name.startswith("_") and member),
        ]
        assert [each for each in documented if not each.__doc__] == []
        runner.run(doctest.DocTestParser().get_doctest(item.__doc__, {}, item.__name__, None, 0))
    assert runner.failures == 0 and runner.tries > 10


@pytest.mark.filterwarnings("ignore::fogcut.InputWarning")
def test_the_manual_s_examples_run() -> None:
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert len(blocks) >= 5
    exec("\n".join(blocks), {})  # noqa: S102


def test_the_notebook_runs() -> None:
    notebook = nbformat.read(ROOT / "examples/heuristic.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=10 * PATIENCE).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    assert any("<svg" in output.get("data", {}).get("text/html", "") for output in outputs)
