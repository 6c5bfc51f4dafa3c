"""A networkx graph, as a problem's sources, operators and sinks."""

import functools
import json
from collections import Counter
from typing import Any

from _fogcut import native
from fogcut._errors import InputError, warn
from fogcut._sites import is_blank

# Each kind of node, with its list in a problem and its entry in the schema.
KINDS = {
    "source": ("sources", "SourceEntry"),
    "operator": ("operators", "OperatorEntry"),
    "sink": ("sinks", "SinkEntry"),
}


@functools.cache
def _known_keys(kind: str) -> frozenset[str]:
    entry = json.loads(native.PROBLEM_SCHEMA)["$defs"][KINDS[kind][1]]
    # The graph itself gives these two.
    return frozenset(entry["properties"]) - {"name", "inputs"}


def _kind(graph: Any, node: object) -> str:
    attributes = graph.nodes[node]
    if "kind" in attributes:
        if attributes["kind"] not in list(KINDS):
            cause = f"its kind is {attributes['kind']!r}, but must be source, operator or sink"
            raise InputError(f"<graph>: node {node!r}: {cause}")
        return str(attributes["kind"])
    if "selectivity" in attributes:
        return "operator"
    if graph.degree(node) == 0:
        # As a source, it would take a share of every site's stream.
        raise InputError(f"<graph>: node {node!r}: it has no edges; remove it, or give its kind")
    if graph.in_degree(node) == 0:
        return "source"
    return "sink" if graph.out_degree(node) == 0 else "operator"


def keys_of(graph: Any) -> dict[str, list[dict[str, Any]]]:
    """Return the keys that a graph stands for, and warn of the attributes that mean nothing."""
    if not hasattr(graph, "in_edges"):
        raise TypeError(f"graph must be a networkx DiGraph, and not {type(graph).__name__}")
    keys: dict[str, list[dict[str, Any]]] = {plural: [] for plural, _ in KINDS.values()}
    skipped: Counter[str] = Counter()
    for node, attributes in graph.nodes(data=True):
        kind = _kind(graph, node)
        known = _known_keys(kind)
        entry = {"name": str(node)} | {key: attributes[key] for key in attributes if key in known}
        skipped.update(f'"{key}" of {kind}s' for key in attributes if key not in known | {"kind"})
        inputs = []
        for upstream, _, edge in graph.in_edges(node, data=True):
            share = None if is_blank(edge.get("share")) else edge["share"]
            inputs.append({"from": str(upstream), "share": share})
            skipped.update(f'"{key}" of edges' for key in edge if key != "share")
        if kind == "source" and inputs:
            raise InputError(f"<graph>: node {node!r}: it is a source, but an edge leads to it")
        if kind == "operator" and "selectivity" not in entry:
            raise InputError(f"<graph>: node {node!r}: it is an operator, and has no selectivity")
        keys[KINDS[kind][0]].append(entry if kind == "source" else entry | {"inputs": inputs})
    if skipped:
        warn([f"<graph>: skipped the unknown attributes {', '.join(skipped)}"])
    return keys
