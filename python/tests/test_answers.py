"""Each call gives what the command does."""

import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

import fogcut

CITY = "examples/city/problem.toml"
GATEWAYS = "examples/gateways/problem.toml"
REGIONS = "examples/regions/problem.toml"


def untimed(answer: Any) -> dict[str, Any]:
    return {key: value for key, value in answer.to_dict().items() if key != "seconds"}


def assert_has_keys_as_attributes(answer: Any) -> None:
    for key, value in answer.to_dict().items():
        assert np.array_equal(getattr(answer, key), value), key


@pytest.mark.parametrize(
    ("path", "algorithm"),
    [*itertools.product([CITY, GATEWAYS], fogcut.ALGORITHMS), (REGIONS, "exact")],
)
@pytest.mark.filterwarnings("ignore::fogcut.InputWarning")
def test_solve(command: Any, path: str, algorithm: str) -> None:
    result = fogcut.solve(fogcut.read(path), algorithm=algorithm)
    assert untimed(result) == command(f"solve {path} --algorithm {algorithm}")
    assert_has_keys_as_attributes(result)


def test_every_key_of_a_plan_is_an_attribute(run: Any) -> None:
    keys = json.loads(run("schema plan").stdout)["properties"]
    assert len(keys) > 20 and [key for key in keys if not hasattr(fogcut.Result, key)] == []


def test_settings_take_numbers_and_units(command: Any) -> None:
    problem = fogcut.generate("mixed", 200)
    problem.write("mixed.json")
    expected = command("solve mixed.json --gap 0.125")
    assert expected["stopped"] == "gap"
    assert untimed(fogcut.solve(problem, gap=0.125, time_limit=np.inf, threads=1)) == expected
    assert (
        untimed(fogcut.solve(problem, gap="12.5%", time_limit="1 min", memory_limit="1 GB"))
        == expected
    )
    assert fogcut.solve(problem, time_limit=0).stopped == "time"


def test_arrays_and_tables_tell_the_same_plan(run: Any, gateways: fogcut.Problem) -> None:
    result = fogcut.solve(gateways)
    names = gateways.sites["name"]
    assert result.plan is not None and result.placements is not None
    for index, placement in enumerate(result.placements):
        assert tuple(placement["fog"]) == result.cuts[index]
        assert placement["sites"] == list(names[result.choices == index])
        members = result.plan.mask()[result.choices == index][0]
        assert set(np.array(gateways.operators)[members]) == set(placement["fog"])
    with pytest.raises(ValueError, match="read-only"):
        result.choices[0] = 0

    run(f"solve {GATEWAYS} --per-site sites.csv")
    expected = pd.read_csv("sites.csv", keep_default_na=False)
    pd.testing.assert_frame_equal(result.per_site().to_pandas(), expected, check_dtype=False)


def test_no_plan_is_a_result(command: Any, city: fogcut.Problem) -> None:
    starved = city.replace(bandwidth="1 MB/s")
    result = fogcut.solve(starved)
    assert untimed(result) == command(f"solve {CITY} --bandwidth 1MB/s")
    assert (result.status, result.plan, result.placements) == ("infeasible", None, None)
    with pytest.raises(fogcut.NoPlanError, match="there is no plan: .*budget"):
        result.per_site()
    with pytest.raises(fogcut.NoPlanError):
        _ = result.choices
    assert fogcut.solve(starved, relax=True).status == "relaxed"
    proof = fogcut.certify(starved)
    assert proof and proof.proven and not proof.valid


def test_replan(command: Any, city: fogcut.Problem) -> None:
    old = fogcut.solve(city)
    old.write("old.json")
    frame = city.sites.to_pandas()[1:].assign(rate=lambda sites: 1.2 * sites["rate"])
    busier = city.replace(sites=frame)
    busier.write("busier.toml")
    expected = command("solve busier.toml --from old.json --move-cost 1e-3 --changes changes.csv")
    assert expected["moves"] > 0
    previous: Any
    for previous in (old, old.plan, old.to_dict(), "old.json"):
        result = fogcut.replan(busier, previous, 1e-3)
        assert untimed(result) == expected
    changes = pd.read_csv("changes.csv", keep_default_na=False)
    pd.testing.assert_frame_equal(result.changes().to_pandas(), changes)
    assert fogcut.certify(result.problem, result).objective_value == result.objective_value
    assert city.with_previous(old, 0.5).replace(bandwidth=1e9).previous == old.plan


def test_verify(command: Any, city: fogcut.Problem) -> None:
    result = fogcut.solve(city)
    result.write("plan.json")
    assert fogcut.read_plan("plan.json", city) == result.plan
    with pytest.warns(fogcut.InputWarning, match="claim to be optimal is unchecked"):
        found = fogcut.verify(city, result)
    assert found and found.to_dict() == command(f"verify {CITY} plan.json")
    assert_has_keys_as_attributes(found)
    all_cloud = fogcut.verify(city, fogcut.Plan(city, [[]], [0] * city.site_count))
    assert not all_cloud and "budget" in all_cloud.violations[-1]


def test_certify(command: Any, city: fogcut.Problem) -> None:
    proof = fogcut.certify(city)
    assert proof and proof.certificate is not None
    proof.certificate.write("proof.json")
    fogcut.solve(city).write("plan.json")
    assert proof.to_dict() == command(f"verify {CITY} plan.json --certificate proof.json")
    assert fogcut.verify(city, "plan.json", "proof.json").proven
    # This algorithm states a true bound, but it is the plan's optimality that is in question.
    problem = fogcut.generate("mixed", 50)
    for algorithm in ("soo", "soo-knapsack"):
        worse = fogcut.certify(problem, fogcut.solve(problem, algorithm))
        assert worse.valid and worse.proven is False and not worse
    assert fogcut.certify(problem, gap=0.3).proven is False


def test_sweep(command: Any, city: fogcut.Problem) -> None:
    budgets = fogcut.sweep(city, 5)
    assert budgets.to_dict() == command(f"sweep {CITY} --points 5")
    assert np.all(np.diff(budgets.table()["bandwidth"]) > 0)
    assert fogcut.sweep(city, 3, caps=True).to_dict() == command(f"sweep {CITY} --points 3 --caps")
    regional = fogcut.read(REGIONS)
    name = regional.to_dict()["regions"][0]["name"]
    assert fogcut.sweep(regional, region=name).to_dict() == command(
        f"sweep {REGIONS} --region {name}"
    )
    assert_has_keys_as_attributes(budgets)


def test_predict(command: Any, gateways: fogcut.Problem) -> None:
    path = "examples/throughput/123-4-5.toml"
    with pytest.warns(fogcut.InputWarning, match="is assumed, not measured"):
        prediction = fogcut.predict(path, model="paper")
    assert prediction.to_dict() == command(f"predict {path} --model paper")
    assert_has_keys_as_attributes(prediction)
    result = fogcut.solve(gateways)
    result.write("plan.json")
    assert fogcut.predict(gateways, result).to_dict() == command(f"predict {GATEWAYS} plan.json")


def test_knapsack(command: Any) -> None:
    assert untimed(fogcut.knapsack("examples/knapsack.txt")) == command(
        "knapsack examples/knapsack.txt"
    )
    profits, weights = np.random.default_rng(1).integers(0, 100, (2, 6, 4))
    every_choice = np.indices([4] * 6).reshape(6, -1).T
    fits = weights[np.arange(6), every_choice].sum(axis=1) <= 250
    best = profits[np.arange(6), every_choice[fits]].sum(axis=1).max()
    for packing in (
        fogcut.knapsack(profits, weights, 250, certify=True),
        fogcut.knapsack(profits.tolist(), pd.DataFrame(weights, dtype=float), 250, certify=True),
    ):
        assert (packing.status, packing.profit, packing.proven) == ("optimal", best, True)
        assert profits[np.arange(6), packing.choices].sum() == best
    assert fogcut.knapsack(iter(profits), iter(weights), 250).profit == best
    assert fogcut.knapsack([[1]], [[5]], 4).status == "infeasible"


def test_replay(run: Any, command: Any, city: fogcut.Problem) -> None:
    assert run(f"trace {CITY} --output week.csv").returncode == 0
    Path("day.csv").write_text("\n".join(Path("week.csv").read_text().splitlines()[:25]))
    expected = command(f"replay {CITY} day.csv --algorithm exact,rcs --move-cost 0,0.01")
    trace = fogcut.read_trace("day.csv", city)
    frame = pd.DataFrame(trace.rates, trace.times, city.sites["name"]).iloc[:, ::-1]
    for each in ("day.csv", trace):
        assert fogcut.replay(city, each, ["exact", "rcs"], [0, 0.01]).to_dict() == expected
    for each in (frame.convert_dtypes(), {"time": trace.times} | frame.to_dict("list")):
        with pytest.warns(fogcut.InputWarning, match="a file of it would count devices"):
            assert fogcut.replay(city, each, ["exact", "rcs"], [0, 0.01]).to_dict() == expected
    assert (
        fogcut.replay(city, trace.rates, ["exact", "rcs"], [0, 0.01]).totals == expected["totals"]
    )


def test_a_trace_may_tell_sources_apart(gateways: fogcut.Problem) -> None:
    load = np.stack([gateways.sites[f"rate.{name}"] for name in gateways.sources], axis=1)
    quiet_cameras = load * [1, 0.1, 1]
    values = fogcut.replay(gateways, [load, quiet_cameras]).table()["objective_value"]
    alone = [
        fogcut.solve(gateways.with_rates(each)).objective_value for each in (load, quiet_cameras)
    ]
    assert values.tolist() == pytest.approx(alone)


def test_what_a_notebook_shows(run: Any, city: fogcut.Problem) -> None:
    result = fogcut.solve(city)
    assert str(result).splitlines()[2:] == run(f"solve {CITY}").stdout.splitlines()[2:]
    page = result._repr_html_()
    assert "Proven optimal" in page and page.count("<svg") == len(result.cuts)
    assert result.plan is not None and "<svg" in result.plan._repr_html_()
    assert "NOT valid" in fogcut.Plan(city, [["read-plates"]], [0] * 12)._repr_html_()

    name = "<script>alert(1)</script>"
    hostile = fogcut.solve(
        city.replace(name=name, sites=city.sites | {"name": [name, *"abcdefghijk"]})
    )
    assert "<script" not in hostile._repr_html_() + hostile.per_site()._repr_html_()
