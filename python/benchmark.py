"""Measures what Python adds to a solve, from NumPy arrays to an array of choices.

    python -I python/benchmark.py

It needs a release build, as `pip install .` makes, and `-I` keeps Python from taking the source
beside this file for that. The Rust solve is the one inside the same call:
`fogcut_solver::solve`, which is the search and the check of its plan, by its own clock.
"""

import statistics
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

import fogcut

FAMILIES = ("paper-worst", "mixed", "fleet")
SEEDS = range(1, 11)
TRIES = {100: 300, 1_000_000: 3}


def measure(build: Callable[[], fogcut.Problem], tries: int) -> tuple[float, float]:
    """Return the whole time and the Rust solve's, of the try in which the whole was least."""
    times = []
    for _ in range(tries):
        started = time.perf_counter()
        result = fogcut.solve(build())
        choices = result.choices
        whole = time.perf_counter() - started
        assert result.status == "optimal" and len(choices) == result.problem.site_count
        times.append((whole, sum(result.seconds[part] or 0 for part in ("solve", "check"))))
        del result, choices
    return min(times)


def ways(family: str, sites: int, seed: int) -> dict[str, Callable[[], fogcut.Problem]]:
    """Return each way of making one instance from its arrays."""
    instance = fogcut.generate(family, sites, seed)
    named = instance.sites
    arrays = {key: column for key, column in named.items() if key != "name"}
    first_sites = {key: column[:1] for key, column in arrays.items()}
    keys: dict[str, Any] = instance.replace(sites=first_sites).to_dict()
    return {
        "`replace`": lambda: instance.replace(sites=arrays),
        "`Problem`": lambda: fogcut.Problem(keys, sites=arrays),
        "`replace`, with names": lambda: instance.replace(sites=named),
    }


def spread(values: list[float], digits: int) -> str:
    """Return the median, and in brackets the worst."""
    return f"{statistics.median(values):,.{digits}f} ({max(values):,.{digits}f})"


def main() -> None:
    warnings.simplefilter("ignore", fogcut.InputWarning)
    print("| Sites | Family | Made by | Rust solve, µs | Python adds, µs | Times the Rust solve |")
    print("|---|---|---|---|---|---|")
    for sites, tries in TRIES.items():
        for family in FAMILIES:
            times: dict[str, list[tuple[float, float]]] = {}
            for seed in SEEDS:
                for way, build in ways(family, sites, seed).items():
                    times.setdefault(way, []).append(measure(build, tries))
            for way, pairs in times.items():
                whole, rust = np.array(pairs).T * 1e6
                cells = [spread(list(rust), 0), spread(list(whole - rust), 0)]
                cells.append(spread(list(whole / rust), 2))
                print(f"| {sites:,} | {family} | {way} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
