"""Every way to a problem gives the problem that its file would."""

from decimal import Decimal
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import tomllib

import fogcut

NAMES = ["north", "south", "east"]
RATES = [12e6, 16e6, 6e6]
CAPACITIES = [100e6, 50e6, 40e6]
COLUMNS: dict[str, Any] = {"name": NAMES, "rate": RATES, "capacity": CAPACITIES}


def three_sites() -> dict[str, Any]:
    keys = fogcut.read("examples/three-sites.toml").to_dict()
    del keys["name"]
    return keys


@pytest.mark.parametrize(
    "sites",
    [
        COLUMNS,
        {key: np.array(column) for key, column in COLUMNS.items()},
        COLUMNS | {"name": np.array(NAMES, "S"), "rate": np.array(RATES, ">i4")},
        COLUMNS | {"rate": np.array([RATES, RATES]).T[:, 0]},
        COLUMNS | {"rate": np.frombuffer(b" " + np.array(RATES).tobytes(), offset=1)},
        COLUMNS | {"rate": ["12 MB/s", 16e6, np.float32(6e6)], "uplink": np.ma.masked_all(3, int)},
        {"Name": NAMES, "Rate (MB/s)": [12, 16, 6], "capacity [MB]": (100, 50, 40)},
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).set_index("name"),
        pd.DataFrame(COLUMNS, index=[7, 3, 5]).assign(uplink=pd.NA).convert_dtypes(),
        pd.DataFrame(COLUMNS).astype({"name": "category"}),
        pd.DataFrame(COLUMNS).to_records(index=False),
        pd.DataFrame(COLUMNS).assign(uplink=np.nan).to_dict("records"),
    ],
)
def test_sites_in_any_form(keys: dict[str, Any], sites: Any) -> None:
    assert fogcut.Problem(keys, sites=sites).to_dict() == three_sites()


def test_a_file_s_keys_as_a_dict(city: fogcut.Problem) -> None:
    keys = tomllib.loads(Path("examples/city/problem.toml").read_text(encoding="utf-8"))
    assert fogcut.Problem(keys, sites="examples/city/sites.csv").to_dict() == city.to_dict()


def test_a_sheet_through_pandas_keeps_its_units(gateways: fogcut.Problem) -> None:
    for index in (None, "Gateway"):
        sheet = pd.read_csv("examples/gateways/fleet.csv", index_col=index)
        with pytest.warns(
            fogcut.InputWarning, match='<sites>: skipped the unknown columns "Region"'
        ):
            problem = fogcut.read("examples/gateways/problem.toml", sites=sheet)
        assert problem.to_dict() == gateways.to_dict()


def test_names_come_from_an_index_or_from_places(keys: dict[str, Any]) -> None:
    frame = pd.DataFrame({"rate": RATES, "capacity": CAPACITIES})
    assert list(fogcut.Problem(keys, sites=frame).sites["name"]) == ["0", "1", "2"]
    assert list(fogcut.Problem(keys, sites=frame[1:]).sites["name"]) == ["1", "2"]
    serials = [8944500000000000001, 8944500000000000002, 3]
    problem = fogcut.Problem(keys, sites=frame.assign(Id=serials), columns={"name": "Id"})
    assert list(problem.sites["name"]) == list(map(str, serials))


def test_one_value_fills_a_column_and_a_duration_is_seconds(keys: dict[str, Any]) -> None:
    delays = pd.to_timedelta([10, 125, 1125], unit="ms")
    sites = {"name": NAMES, "rate": 5e6, "capacity": "1 GiB", "delay": delays}
    table = fogcut.Problem(keys, sites=sites, objective="ru").sites
    assert table["rate"].tolist() == [5e6] * 3
    assert table["capacity"].tolist() == [2**30] * 3
    assert table["delay"].tolist() == [0.01, 0.125, 1.125]


def test_a_matrix_of_rates_and_lists_of_hardware(gateways: fogcut.Problem) -> None:
    sites: dict[str, Any] = dict(gateways.sites)
    matrix = np.stack([sites.pop(f"rate.{source}") for source in gateways.sources], axis=1)
    sites |= {"rates": matrix, "has": [cell.split() for cell in sites["has"]]}
    assert gateways.replace(sites=sites).to_dict() == gateways.to_dict()
    doubled = gateways.with_rates(2 * matrix).sites["rate.camera"]
    assert np.array_equal(doubled, 2 * gateways.sites["rate.camera"])


def test_labelled_rates_go_to_the_sites_and_sources_that_they_name(
    gateways: fogcut.Problem,
) -> None:
    frame = gateways.sites.to_pandas().set_index("name")
    backwards = frame.iloc[::-1, ::-1]
    by_source = backwards.filter(like="rate.")
    for rates in (
        backwards["rate"],
        backwards["rate"].to_dict(),
        by_source,
        frame["rate"].reset_index(drop=True),
    ):
        assert gateways.with_rates(rates).to_dict() == gateways.to_dict()
    with pytest.raises(fogcut.InputError, match='"capacity" has another index than "rate"'):
        gateways.replace(sites={"rate": frame["rate"], "capacity": backwards["capacity"]})


def test_an_index_that_is_a_key_counts_as_its_column(keys: dict[str, Any]) -> None:
    for levels in ("capacity", ["capacity", "name"]):
        assert (
            fogcut.Problem(keys, sites=pd.DataFrame(COLUMNS).set_index(levels)).to_dict()
            == three_sites()
        )
    with pytest.raises(fogcut.InputError, match="Nmae"):
        fogcut.Problem(keys, sites=pd.DataFrame(COLUMNS)[1:], columns={"name": "Nmae"})


def test_a_number_is_never_taken_for_thousands(keys: dict[str, Any]) -> None:
    sites: Any
    for sites in ({"rate": [Decimal("1.125"), "2,5"]}, {"rates": [[1.125], ["2,5 B/s"]]}):
        problem = fogcut.Problem(keys, sites=sites | {"capacity": 100}, decimal=",")
        assert problem.sites["rate"].tolist() == [1.125, 2.5]


def test_a_column_that_was_skipped_is_not_missed_in_silence(keys: dict[str, Any]) -> None:
    sites = COLUMNS | {"price_per_gb": [5, 9, 1]}
    with pytest.warns(fogcut.InputWarning, match="skipped"):
        problem = fogcut.Problem(keys, sites=sites)
    with pytest.raises(fogcut.InputError, match="column price_per_gb, which was skipped"):
        problem.replace(bandwidth=3e7).replace(objective="cost", price_per_gb=0.1)
    assert list(problem.replace(objective="cost", sites=sites).sites["price_per_gb"]) == [5, 9, 1]


def test_a_problem_keeps_no_hold_on_its_arrays(keys: dict[str, Any]) -> None:
    rates = np.array(RATES)
    problem = fogcut.Problem(keys, sites=COLUMNS | {"rate": rates})
    rates[0] = problem.sites["rate"][1] = 1
    assert problem.sites["rate"].tolist() == RATES


def graph_of_three_sites() -> Any:
    graph: Any = nx.DiGraph([("sensors", "filter"), ("filter", "store")])
    graph.nodes["filter"].update(selectivity=np.float64(0.5), cost=1.5)
    return graph


def test_a_graph() -> None:
    graph = graph_of_three_sites()
    keys: dict[str, Any] = {"sites": COLUMNS, "objective": "compute", "bandwidth": 26e6}
    assert fogcut.Problem(keys, graph=graph).to_dict() == three_sites()

    graph.add_edge("sensors", "archive", share=0.25, colour="red")
    graph.nodes["filter"]["pined"] = True
    with pytest.warns(fogcut.InputWarning, match='"pined" of operators, "colour" of edges'):
        sinks = fogcut.Problem(keys, graph=graph).to_dict()["sinks"]
    assert sinks[1] == {"name": "archive", "inputs": [{"from": "sensors", "share": 0.25}]}


def test_a_bad_graph(keys: dict[str, Any]) -> None:
    graph = graph_of_three_sites()
    with pytest.raises(TypeError, match="must be a networkx DiGraph"):
        fogcut.Problem(graph=graph.to_undirected())
    with pytest.raises(fogcut.InputError, match="there is a graph, and also operators"):
        fogcut.Problem(keys, graph=graph)
    with pytest.raises(fogcut.InputError, match="node 'stray': it has no edges"):
        fogcut.Problem(graph=nx.union(graph, nx.empty_graph(["stray"], nx.DiGraph)))
    graph.add_edge("filter", "filter")
    with pytest.raises(fogcut.InputError, match="cycle"):
        fogcut.Problem(graph=graph)
    graph.add_edge("store", "backup")
    with pytest.raises(fogcut.InputError, match="node 'store': it is an operator, and has no sel"):
        fogcut.Problem(graph=graph)


def test_replacing_keys_is_overriding_them_in_the_file(city: fogcut.Problem) -> None:
    path = "examples/city/problem.toml"
    changes: dict[str, Any] = {"bandwidth": 61234567.125, "max_cuts": 2, "headroom": "5%"}
    replaced = city.replace(**changes)
    assert replaced.to_dict() == fogcut.read(path, **changes).to_dict()
    assert (replaced.bandwidth, replaced.max_cuts, replaced.headroom) == (61234567.125, 2, 0.05)
    assert replaced.replace(max_cuts=None, sites=city.sites).headroom == 0.05
    with pytest.warns(fogcut.InputWarning, match="compute_weight had no effect"):
        unweighted = city.replace(objective="compute")
    assert unweighted.replace(objective="ru").to_dict() == city.to_dict()


def test_a_problem_s_own_table_is_in_bytes_whatever_its_file_counted(keys: dict[str, Any]) -> None:
    problem = fogcut.Problem(keys, sites=COLUMNS | {"rate": [1, 2, 3]}, message_size="1 kB")
    assert problem.replace(sites=problem.sites).sites["rate"].tolist() == [1000, 2000, 3000]
    with pytest.warns(fogcut.InputWarning, match="a bare rate is bytes a second here"):
        problem.replace(sites=COLUMNS)


def test_sources_cannot_change_under_rates_for_each(gateways: fogcut.Problem) -> None:
    sources = gateways.to_dict()["sources"][::-1]
    with pytest.raises(fogcut.InputError, match="give the sites too"):
        gateways.replace(sources=sources)
    turned = gateways.replace(sources=sources, sites=gateways.sites)
    assert np.array_equal(turned.sites["rate.power"], gateways.sites["rate.power"])


@pytest.mark.parametrize("name", ["copy.toml", "copy.json"])
def test_a_written_problem_reads_back(gateways: fogcut.Problem, name: str) -> None:
    for problem in (gateways, fogcut.generate("regional", 60), fogcut.generate("links", 20)):
        problem.write(name)
        assert fogcut.read(name).to_dict() == problem.to_dict()
    with pytest.warns(fogcut.InputWarning, match="no place for headroom"):
        gateways.replace(headroom=0.1).write(name)


@pytest.mark.parametrize("family", fogcut.FAMILIES)
@pytest.mark.filterwarnings("ignore::fogcut.InputWarning")
def test_a_family_s_instance_is_the_command_s(run: Any, family: str) -> None:
    assert run(f"generate {family} --sites 40 --seed 3 --output made").returncode == 0
    assert fogcut.generate(family, 40, 3).to_dict() == fogcut.read("made/problem.toml").to_dict()


def test_generating_from_one_s_own_parts(city: fogcut.Problem) -> None:
    assert fogcut.generate("mixed", 30, application=city).operators == city.operators
    assert list(fogcut.generate("mixed", site_table=city).sites["name"]) == list(city.sites["name"])
    posed = [fogcut.generate("natural", 30, seed, posed=True) for seed in range(1, 12)]
    assert any(each.previous for each in posed) and any(each.headroom for each in posed)


def test_a_suite_s_instances() -> None:
    assert len(fogcut.instances("quick")) == 27
    standard = fogcut.instances("standard")
    first = standard[0]
    assert len(standard) == 197
    assert fogcut.solve(first.problem()).objective_value == pytest.approx(first.best_known)
