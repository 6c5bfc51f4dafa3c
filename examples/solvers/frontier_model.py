"""What the example solvers share: each site's options, and the plan file."""

import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

GAP = 1e-9


class Option(NamedTuple):
    """A cut that fits a site."""

    cut: int
    cost: float
    traffic: float


class Task:
    """The problem, plan file and time limit named on the command line."""

    def __init__(self) -> None:
        """Read the arguments: PROBLEM PLAN TIME_LIMIT."""
        self.problem: dict[str, Any] = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
        self.plan = Path(sys.argv[2])
        self.time_limit = float(sys.argv[3])
        self.bandwidth: float | None = self.problem.get("bandwidth")
        self.options = [self._options(site) for site in self.problem["sites"]]

    def links(self) -> list[tuple[float, list[int]]]:
        """Return the bandwidth of the budget and of each region, with the sites that share it."""
        regions = {region["name"]: region for region in self.problem.get("regions", [])}
        members: dict[str, list[int]] = {name: [] for name in regions}
        for index, site in enumerate(self.problem["sites"]):
            name = site.get("region")
            while name is not None:
                members[name].append(index)
                name = regions[name].get("parent")
        links = [(regions[name]["bandwidth"], sites) for name, sites in members.items() if sites]
        if self.bandwidth is not None:
            links.append((self.bandwidth, list(range(len(self.options)))))
        return links

    def _options(self, site: dict[str, Any]) -> list[Option]:
        if "options" in site:
            return [Option(**option) for option in site["options"]]
        on_cpu = self.problem.get("resource") == "cpu"
        capacity = site["cores"] * site.get("relative_speed", 1) if on_cpu else site["capacity"]
        options = []
        for index, cut in enumerate(self.problem["frontier"]):
            used, sent = site["rate"] * cut["compute"], site["rate"] * cut["traffic"]
            if used <= capacity * (1 + 1e-12) and sent <= site.get("uplink", sent) * (1 + 1e-12):
                cost = site["compute_price"] * used + site["traffic_price"] * sent
                options.append(Option(index, cost, sent))
        return options

    def write(
        self, status: str, seconds: float | None, chosen: list[Option], bound: float | None
    ) -> None:
        """Write the plan: an option for each site, or none if there is no plan."""
        plan: dict[str, Any] = {"status": status}
        if seconds is not None:
            plan["seconds"] = {"solve": seconds}
        if chosen:
            groups: dict[int, list[str]] = {}
            for site, option in zip(self.problem["sites"], chosen, strict=True):
                groups.setdefault(option.cut, []).append(site["name"])
            cuts = self.problem.get("cuts") or self.problem["frontier"]
            plan["placements"] = [
                {"fog": cuts[cut]["fog"], "sites": sites} for cut, sites in groups.items()
            ]
            plan["lower_bound"] = bound
        self.plan.write_text(json.dumps(plan), encoding="utf-8")
