"""A heuristic to copy: start with least traffic, then let the busiest sites relax first.

fogcut bench quick --output results --solver 'mine=python3 heuristic.py {problem} {plan}'
"""

import json
import sys
from pathlib import Path
from typing import Any

problem = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
sites = sorted(problem["sites"], key=lambda site: -site["rate"])


def fitting(site: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the frontier cuts that the site can run. The last has the least traffic."""
    return [
        cut
        for cut in problem["frontier"]
        if site["rate"] * cut["compute"] <= site["capacity"]
        and site["rate"] * cut["traffic"] <= site.get("uplink", float("inf"))
    ]


slack = problem["bandwidth"] - sum(s["rate"] * fitting(s)[-1]["traffic"] for s in sites)
placements = []
for site in sites:
    cuts = fitting(site)
    least = cuts[-1]["traffic"]
    best = min(
        (c for c in cuts if site["rate"] * (c["traffic"] - least) <= max(slack, 0)),
        key=lambda c: site["compute_price"] * c["compute"] + site["traffic_price"] * c["traffic"],
    )
    slack -= site["rate"] * (best["traffic"] - least)
    placements.append({"fog": best["fog"], "sites": [site["name"]]})

plan = {"placements": placements} if slack >= 0 else {"status": "unknown"}
Path(sys.argv[2]).write_text(json.dumps(plan), encoding="utf-8")
