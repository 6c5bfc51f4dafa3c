"""What the tests share. They run on the installed package, and hold it to the installed command."""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import fogcut

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def desk(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Work in a new folder that has the examples."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run() -> Callable[[str], subprocess.CompletedProcess[str]]:
    """Run the command with some words."""
    program = Path(sys.executable).with_name("fogcut")
    return lambda words: subprocess.run(
        [program, *words.split()], capture_output=True, text=True, check=False
    )


@pytest.fixture
def command(run: Callable[[str], subprocess.CompletedProcess[str]]) -> Callable[[str], Any]:
    """Give what the command prints with --json, without its times."""

    def answer(words: str) -> Any:
        keys = json.loads(run(f"{words} --json").stdout)
        keys.pop("seconds", None)
        return keys

    return answer


@pytest.fixture
def city() -> fogcut.Problem:
    return fogcut.read("examples/city/problem.toml")


@pytest.fixture
def gateways() -> fogcut.Problem:
    with pytest.warns(fogcut.InputWarning, match="skipped the unknown columns"):
        return fogcut.read("examples/gateways/problem.toml")


@pytest.fixture
def keys() -> dict[str, Any]:
    """The keys of examples/three-sites.toml, without its sites."""
    return {
        "objective": "compute",
        "bandwidth": "26 MB/s",
        "sources": [{"name": "sensors"}],
        "operators": [{"name": "filter", "inputs": ["sensors"], "selectivity": 0.5, "cost": 1.5}],
        "sinks": [{"name": "store", "inputs": ["filter"]}],
    }
