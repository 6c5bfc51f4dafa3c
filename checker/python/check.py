"""Proves a plan's claim from a fogcut certificate, in exact arithmetic and with no help from fogcut.

It follows the steps in docs/certificates.md. It leaves out proofs that use a cap on configurations,
and graphs with very many legal cuts. The problem is what `fogcut export --format json` writes, and
the options and prices in that file are not read. It exits 0 if the claim is proven, and else 1.
"""

import argparse
import json
import sys
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from graphlib import TopologicalSorter
from itertools import accumulate
from math import ceil, floor, gcd, inf, isclose
from operator import add
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

Json = dict[str, Any]
Cut = frozenset[str]

GAP = Fraction(1, 10**9)
TOLERANCE = Fraction(1, 10**12)
# A plan that was made in floats may use the tolerance to its last bit, and a little more.
PLAN_TOLERANCE = TOLERANCE * Fraction(101, 100)
MOST_CUTS = 5000
MOST_STATES = 2_000_000
MOST_REMAINDERS = 20_000
# Weights that agree in this many bits count as multiples of a lattice's unit. The rest is allowed for.
LATTICE_BITS = 48
# States that agree in this many bits are merged. They would be equal, if the file's floats were exact.
STATE_BITS = 54
# Costs, weights and multipliers are whole numbers of 1 / ONE. A product of two is in 1 / ONE².
ONE = 1 << 256
# Hints are not validated. One that makes no sense raises one of these, which ends the proof.
BAD_FILE = (OSError, LookupError, ValueError, TypeError, ArithmeticError, AttributeError, StopIteration)


class NotProven(Exception):
    """The proof fails, for the reason given."""


def require(condition: object, reason: str = "the hints leave room for something better") -> None:
    if not condition:
        raise NotProven(reason)


def whole(number: float | Fraction) -> int:
    return floor(Fraction(number) * ONE)


def figure(entry: Json, key: str, default: int | Fraction = 0) -> Fraction:
    return Fraction(entry.get(key, default))


def tags(entry: Json, key: str) -> set[bytes]:
    """Hardware tags match whatever the case of their ASCII letters."""
    return {tag.encode().lower() for tag in entry.get(key, [])}


class Item(NamedTuple):
    """Its label is its rank, or its index in a group. It has a count for each row."""

    cost: int
    weight: int
    label: int = 0
    counts: Mapping[int, int] = MappingProxyType({})


# Step 1: each site's options, from the model's own formulas.


class Problem:
    def __init__(self, file: Json, headroom: Fraction, previous: dict[str, Cut], move_cost: Fraction) -> None:
        self.file = file
        self.previous = previous
        self.move_cost = move_cost
        self.rise = 1 + headroom
        self.nodes = {n["name"]: n for key in ("sources", "operators", "sinks") for n in file[key]}
        self.operators = {operator["name"] for operator in file["operators"]}
        self.inputs = {
            name: [
                (edge, Fraction(1)) if isinstance(edge, str) else (edge["from"], figure(edge, "share", 1))
                for edge in node.get("inputs", [])
            ]
            for name, node in self.nodes.items()
        }
        senders = {name: [sender for sender, _ in edges] for name, edges in self.inputs.items()}
        self.order = list(TopologicalSorter(senders).static_order())
        self.size: dict[str, Fraction] = {}
        for name in self.order:
            inherited = max(map(self.size.__getitem__, senders[name]), default=figure(file, "message_size"))
            self.size[name] = figure(self.nodes[name], "message_size", inherited)
        self.sources = frozenset(source["name"] for source in file["sources"])
        self.always_at_site = self.sources | {sink["name"] for sink in file["sinks"] if sink.get("local")}
        self.mean_delay = Fraction(sum(figure(s, "delay") for s in file["sites"]), len(file["sites"]))
        self.regions = {region["name"]: region for region in file.get("regions", [])}

    def legal_cuts(self) -> list[Cut]:
        """An operator joins a cut only after all its inputs. A local sink's inputs are in every cut."""
        cuts = [self.sources]
        for name in self.order:
            node = self.nodes[name]
            able = [cut for cut in cuts if all(sender in cut for sender, _ in self.inputs[name])]
            if name in self.operators:
                grown = [cut | {name} for cut in able if node.get("replicable", True)]
                cuts = grown if node.get("pinned") else cuts + grown
            elif name in self.always_at_site:
                cuts = able
            require(len(cuts) <= MOST_CUTS, f"this checker leaves out graphs of over {MOST_CUTS} cuts")
        return [cut & self.operators for cut in cuts]

    def links(self, region: str | None) -> list[str | None]:
        """A region, all those above it, and then None for the top."""
        return [None] if region is None else [region, *self.links(self.regions[region].get("parent"))]

    def capacity(self, link: str | None, tolerance: Fraction) -> Fraction | None:
        owner = self.file if link is None else self.regions[link]
        if "bandwidth" not in owner:
            return None
        return figure(owner, "bandwidth") * (1 + tolerance) / self.rise

    def flows(self, site: Json) -> tuple[dict[str, Fraction], dict[str, Fraction]]:
        """What each node reads, and what it emits."""
        load: dict[str, Fraction] = {}
        emitted: dict[str, Fraction] = {}
        for name in self.order:
            node = self.nodes[name]
            load[name] = Fraction(sum(emitted[sender] * share for sender, share in self.inputs[name]))
            if self.inputs[name]:
                emitted[name] = load[name] * figure(node, "selectivity", 1)
            elif "rates" in site:
                emitted[name] = figure(site["rates"], name)
            else:
                even = Fraction(1, len(self.file["sources"]))
                emitted[name] = Fraction(site["rate"]) * figure(node, "share", even)
        return load, emitted

    def options(
        self, site: Json, cuts: Iterable[Cut], tolerance: Fraction
    ) -> Iterator[tuple[Fraction, Fraction, int]]:
        """The cuts that fit a site, each as its cost, its traffic, and 1 if it is a move."""
        file = self.file
        load, emitted = self.flows(site)
        busy = {name: self.nodes[name] for name in self.operators if load[name] > 0}
        cores = {name: load[name] / figure(n, "speed") for name, n in busy.items() if "speed" in n}
        windows = {name: load[name] * figure(n, "window", 1) * figure(n, "cost") for name, n in busy.items()}
        processing = figure(site, "cores") * figure(site, "relative_speed", 1)
        unequipped = {name for name, node in busy.items() if not tags(node, "needs") <= tags(site, "has")}
        for cut in cuts:
            if not unequipped.isdisjoint(cut):
                continue
            members = [node for name, node in busy.items() if name in cut]
            sent = self.sent(cut, emitted)
            traffic = Fraction(sum(sent.values()))
            memory = Fraction(sum(windows.get(name, 0) for name in cut))
            footprints = sum(figure(node, "footprint") for node in members)
            cpu = Fraction(sum(cores.get(name, 0) for name in cut))
            cpu += traffic / figure(file, "send_speed") if "send_speed" in file else 0
            for sender, rate in sent.items():
                if send_time := figure(self.nodes[sender], "send_time"):
                    cpu += rate / self.size[sender] * send_time
            # Each has today's use, the use with headroom, and the limit.
            resources = []
            if file.get("resource") != "cpu":
                capacity = figure(site, "capacity")
                resources.append((memory + footprints, memory * self.rise + footprints, capacity))
            if file.get("resource") in ("cpu", "both"):
                resources.append((cpu, cpu * self.rise, processing))
            limits = [(used, limit) for _, used, limit in resources]
            limits += [(traffic * self.rise, figure(site, "uplink"))] if "uplink" in site else []
            if any(used > limit * (1 + tolerance) for used, limit in limits):
                continue
            if self.is_late(site, cut, emitted, cpu * self.rise, traffic * self.rise, tolerance):
                continue
            fullness = Fraction(sum(used / limit for used, _, limit in resources if used), len(resources))
            in_cloud = Fraction(sum(amount for name, amount in cores.items() if name not in cut))
            moves = int(self.previous.get(site["name"], cut) != cut)
            yield self.cost(site, fullness, traffic, cpu, in_cloud) + moves * self.move_cost, traffic, moves

    def sent(self, cut: Cut, emitted: dict[str, Fraction]) -> dict[str, Fraction]:
        """What each node at the site puts on the link."""
        at_site = cut | self.always_at_site
        shares = dict.fromkeys(at_site, Fraction(0))
        for reader in self.nodes.keys() - at_site:
            for sender, share in self.inputs[reader]:
                if sender in at_site:
                    shares[sender] += share
        if self.file.get("send_once"):
            shares = {sender: min(share, Fraction(1)) for sender, share in shares.items()}
        return {sender: emitted[sender] * share for sender, share in shares.items()}

    def is_late(
        self,
        site: Json,
        cut: Cut,
        emitted: dict[str, Fraction],
        cpu: Fraction,
        traffic: Fraction,
        tolerance: Fraction,
    ) -> bool:
        deadlines = {n["name"]: figure(n, "deadline") for n in self.file["sinks"] if "deadline" in n}
        if not deadlines:
            return False
        at_site = cut | self.always_at_site
        cores = figure(site, "cores")
        spare_speed = figure(site, "relative_speed", 1) - cpu / cores if cores else 0
        spare_uplink = figure(site, "uplink") - traffic
        ready: dict[str, Fraction | float] = {}
        size = self.size
        for name in self.order:
            node = self.nodes[name]
            ready[name] = 0
            for sender, share in self.inputs[name]:
                time = ready[sender]
                if sender in at_site and name not in at_site:
                    time += figure(site, "delay")
                    if "uplink" in site:
                        time += size[sender] / spare_uplink if spare_uplink > 0 else inf
                if "speed" in node and name not in cut:
                    time += size[sender] / figure(node, "speed")
                elif "speed" in node:
                    time += size[sender] / figure(node, "speed") / spare_speed if spare_speed > 0 else inf
                if name in deadlines:
                    time += figure(self.file, "engine_delay")
                if emitted[sender] * share > 0:
                    ready[name] = max(ready[name], time)
        return any(ready[sink] > limit * (1 + tolerance) for sink, limit in deadlines.items())

    def cost(
        self, site: Json, fullness: Fraction, traffic: Fraction, cpu: Fraction, in_cloud: Fraction
    ) -> Fraction:
        file = self.file
        cru = fullness / len(file["sites"])
        if file["objective"] == "ru":
            delay_factor = figure(site, "delay") / self.mean_delay if self.mean_delay else 1
            nru = delay_factor * traffic / figure(file, "bandwidth")
            return figure(file, "compute_weight", 1) * cru + figure(file, "network_weight", 1) * nru
        sending = figure(site, "price_per_gb", figure(file, "price_per_gb")) * traffic * 3600 / 10**9
        at_site = figure(file, "site_core_hour") * cpu / figure(site, "relative_speed", 1)
        bill = 730 * (sending + at_site + figure(file, "cloud_core_hour") * in_cloud)
        return {"compute": cru, "traffic": traffic, "cost": bill}[file["objective"]]


# Steps 2 to 6: one knapsack.


class Node(NamedTuple):
    """Its solutions take an item for each copy of each piece, within the capacity and the rows'
    limits. Their cost, with their weight at the outer price, is below the target."""

    pieces: dict[int, tuple[int, list[Item]]]
    limits: dict[int, tuple[int | None, int | None]]
    next_piece: int
    target: int
    capacity: int
    outer_price: int


class Stage(NamedTuple):
    """Copies that all take one item. Each has its reduced cost, and the first has none."""

    copies: int
    items: list[tuple[int, Item]]


class Bound:
    """A solution's reduced costs, and the price of its unused capacity, are within the allowance."""

    def __init__(self, node: Node, hints: Json) -> None:
        self.node = node
        per_cost = ONE if hints["cost"] > 0 else 0
        self.price = max(0, whole(hints["price"]))
        self.allowance = self.price * node.capacity + (node.target - 1 if per_cost else 0)
        self.rows: dict[int, int] = {}
        for row, multiplier in dict(hints.get("rows", [])).items():
            limit = node.limits.get(row, (None, None))[multiplier > 0]
            if limit is not None:
                self.rows[row] = int(Fraction(multiplier) * ONE**2)
                self.allowance += self.rows[row] * limit
        per_weight = self.price + (node.outer_price if per_cost else 0)
        self.pieces: dict[int, Stage] = {}
        for piece, (copies, items) in node.pieces.items():
            values = [
                per_cost * item.cost
                + per_weight * item.weight
                + sum(multiplier * item.counts[row] for row, multiplier in self.rows.items())
                for item in items
            ]
            least = min(values)
            self.allowance -= copies * least
            reduced = [(value - least, item) for value, item in zip(values, items, strict=True)]
            self.pieces[piece] = Stage(copies, sorted(reduced, key=lambda pair: pair[0]))

    def narrowed(self) -> Node:
        return self.node._replace(
            pieces={
                piece: (copies, [item for cost, item in items if cost <= self.allowance])
                for piece, (copies, items) in self.pieces.items()
            }
        )

    def stages(self, most: int, figures: Callable[[Item], object]) -> Iterator[Stage]:
        """Equal pieces go in bundles of 1, 2, 4 and so on. With enough of each size for the shares
        that are odd, the bundles can share out the items in every way."""
        equal: dict[object, Stage] = {}
        for copies, items in self.pieces.values():
            key = tuple((cost, figures(item)) for cost, item in items)
            equal[key] = Stage(copies + equal.get(key, (0,))[0], items)
        for count, items in equal.values():
            size = 1
            while count:
                singles = min(count, len(items) - (count - len(items)) % 2)
                affordable = [(size * cost, item) for cost, item in items if size * cost <= most]
                yield from [Stage(size, affordable)] * singles
                count = (count - singles) // 2
                size *= 2

    def waste(self, lattice: Json | None) -> int:
        """Changes by multiples of a unit leave the remainder of the unused capacity as it is."""
        unit = whole(lattice["unit"]) if lattice else 0
        if not lattice or unit <= 0:
            return 0
        slack = self.node.capacity
        row, step = lattice.get("less", (None, 0))
        step = whole(step)
        if step:
            least, most = self.node.limits.get(row, (None, None))
            count = most if self.rows.get(row, 0) > 0 else least
            if count is None or (least != most and abs(self.rows.get(row, 0)) <= self.allowance):
                return 0
            slack -= step * count

        def rest(item: Item) -> int:
            return int(item.weight - step * item.counts.get(row, 0))

        # Multiples are a little off. All that is added to the slack, and taken off the result twice.
        error = 0
        odd_stages = []
        for copies, items in self.stages(self.price * unit, rest):
            centre = items[0][1]
            slack -= copies * rest(centre)
            odd = []
            offsets = []
            for cost, item in items:
                shift = copies * (rest(item) - rest(centre)) % unit
                offset = min(shift, unit - shift)
                if offset <= copies * (item.weight + centre.weight) >> LATTICE_BITS:
                    offsets.append(offset)
                else:
                    odd.append((cost, shift))
            error += max(offsets)
            odd_stages += [odd] if odd else []
        states = [((slack + error) % unit, 0)]
        best = self.price * states[0][0]
        for odd in sorted(odd_stages):
            if odd[0][0] >= best or len(states) > MOST_REMAINDERS:
                best = min(best, odd[0][0])
                break
            grown = [((left - shift) % unit, paid + cost) for left, paid in states for cost, shift in odd]
            # A state with a larger remainder can do what another does, and leave the difference unused.
            ranked = sorted(states + grown, key=lambda state: (-state[0], state[1]))
            states = []
            for left, paid in ranked:
                total = paid + self.price * left
                if paid < best and (not states or total < states[-1][1] + self.price * states[-1][0]):
                    states.append((left, paid))
                    best = min(best, total)
        return max(0, best - 2 * error * self.price)


class State(NamedTuple):
    """Figures no higher than those of any partial solution that it stands for, and one's own."""

    weight: int
    cost: int
    priced: int  # Its reduced costs, less the price of its weight.
    real_weight: int
    real_cost: int


def expanded(bound: Bound, states: list[State], stage: Stage, to_come: Callable[[int], int]) -> list[State]:
    """One step of the dynamic program. `to_come` is the least that a weight must yet pay."""
    grown = []
    for reduced_cost, item in stage.items:
        weight = stage.copies * item.weight
        cost = stage.copies * item.cost
        change = State(weight, cost, reduced_cost - bound.price * weight, weight, cost)
        for old in states:
            new = State(*map(add, old, change))
            if new.priced + bound.price * new.weight + to_come(new.weight) <= bound.allowance:
                grown.append(new)
    require(len(grown) <= MOST_STATES, "it would take too much memory")
    grown.sort()
    kept = grown[:1]
    for new in grown[1:]:
        last = kept[-1]
        is_cheaper = new.cost < last.cost - (last.cost >> STATE_BITS)
        is_heavier = new.weight > last.weight + (last.weight >> STATE_BITS)
        is_tied = (last.real_weight, last.real_cost) == (new.weight, new.cost)
        if is_cheaper and is_heavier:
            kept.append(new)
        elif is_tied or last.real_weight > new.weight or last.real_cost > new.cost:
            # No real partial solution beats it, so one state stands for both.
            cheaper = new if new.cost < last.cost else last
            kept[-1] = cheaper._replace(weight=last.weight, priced=min(last.priced, new.priced))
    return kept


def completion(bound: Bound, stages: list[Stage]) -> Callable[[int], int]:
    """The least that these stages pay to fill some room, or to shed weight, if they may do so in part."""
    tables = []
    for sign in (1, -1):
        sizes = (
            (cost, sign * s.copies * (item.weight - s.items[0][1].weight))
            for s in stages
            for cost, item in s.items
        )
        changes = sorted((cost // size, size) for cost, size in sizes if size > 0)
        changes = [change for change in changes if sign < 0 or change[0] < bound.price]
        slopes = [slope for slope, _ in changes] + [bound.price if sign > 0 else bound.allowance + 1]
        ends = list(accumulate((size for _, size in changes), initial=0))
        tables.append((slopes, ends, list(accumulate((slope * size for slope, size in changes), initial=0))))

    def cost_of(room: int) -> int:
        slopes, ends, costs = tables[room < 0]
        last = max(0, bisect_left(ends, abs(room)) - 1)
        return costs[last] + slopes[last] * (abs(room) - ends[last])

    return cost_of


def enumerated(bound: Bound, may_meet: bool) -> tuple[list[State], list[State]]:
    """The states of the first stages and of the rest. Unless they `may_meet`, all are first."""
    if bound.allowance < 0:
        return [], []

    def least_slope(stage: Stage) -> float:
        changes = ((cost, abs(item.weight - stage.items[0][1].weight)) for cost, item in stage.items)
        return min((cost // (size * stage.copies) for cost, size in changes if size), default=-1)

    stages = sorted(bound.stages(bound.allowance, lambda item: item[:2]), key=least_slope)
    front = back = [State(0, 0, 0, 0, 0)]
    room = bound.node.capacity - sum(stage.copies * stage.items[0][1].weight for stage in stages)
    start, end = 0, len(stages)
    lead = 0
    work_to_renew = 0
    while start < end and front and back:
        if may_meet and lead > 0:
            lead -= len(back)
            end -= 1
            back = expanded(bound, back, stages[end], lambda _: 0)
            continue
        # A completion that still has some stages that are past is only weaker.
        if work_to_renew <= 0:
            cost_of = completion(bound, stages[start + 1 :])
            work_to_renew = (len(stages) - start) // 4
        lead += len(front)
        work_to_renew -= len(front)
        room += stages[start].copies * stages[start].items[0][1].weight
        front = expanded(bound, front, stages[start], lambda weight: cost_of(room - weight))  # noqa: B023
        start += 1
    return front, back


def refute_by_enumeration(bound: Bound) -> None:
    front, back = enumerated(bound, may_meet=True)
    for first in front:
        fitting = bisect_right(back, bound.node.capacity - first.weight, key=lambda state: state.weight)
        require(not fitting or (first.cost + back[fitting - 1].cost) * ONE >= bound.node.target)


def undominated(items: Iterable[Item]) -> list[Item]:
    kept: list[Item] = []
    for item in sorted(items, key=lambda item: (item.weight, item.cost)):
        kept += [item] if not kept or item.cost < kept[-1].cost else []
    return kept


def root(
    classes: dict[int, list[Item]], target: int, capacity: int, outer_price: int, hints: Json
) -> Node | None:
    """The items that the price leaves, with the hinted groups as pieces."""
    if not all(classes.values()):
        return None
    groups = hints.get("groups", [])
    node = Node(
        {-1 - name: (1, items) for name, items in classes.items()},
        {},
        len(groups),
        target,
        capacity,
        outer_price,
    )
    bound = Bound(node, {"cost": 1, "price": hints["price"]})
    if bound.allowance < 0:
        return None
    ranks = hints.get("ranks")
    pieces = {}
    for piece, (_, pairs) in bound.pieces.items():
        if isinstance(ranks, dict):
            lighter = sorted(i.weight for cost, i in pairs if cost < whole(ranks["lighter_below"]) * ONE)
            pairs = [(cost, i._replace(label=bisect_left(lighter, i.weight))) for cost, i in pairs]
        pieces[piece] = (1, [item for cost, item in pairs if cost <= bound.allowance])
    for piece, group in enumerate(groups):
        weights = {label: whole(w) for label, w in enumerate(group["weights"]) if w is not None}
        members = [
            pieces.pop(-1 - name)[1] for name in set(group["classes"]) if name >= 0 and -1 - name in pieces
        ]
        merged: dict[int, Item] = {}
        for item in (item for items in members for item in items):
            _, label = min((abs(weight - item.weight), label) for label, weight in weights.items())
            old = merged.get(label, item)
            merged[label] = Item(min(old.cost, item.cost), min(old.weight, item.weight), label)
        pieces |= {piece: (len(members), list(merged.values()))} if members else {}
    return node._replace(pieces=pieces)


def with_row(node: Node, row: int, count: Callable[[int, Item], int]) -> Node:
    pieces = {
        piece: (copies, [i._replace(counts={**i.counts, row: count(piece, i)}) for i in items])
        for piece, (copies, items) in node.pieces.items()
    }
    return node._replace(pieces=pieces, limits=node.limits | {row: (None, None)})


def split_on_count(node: Node, hints: Json, rows: list[list[list[int]]]) -> Iterator[Node | None]:
    row, at_most = hints["row"], int(hints["at_most"])
    if row not in node.limits:
        counts = {(piece, label): int(count) for piece, label, count in rows[row]}
        node = with_row(node, row, lambda piece, item: counts.get((piece, item.label), 0))
    least, most = node.limits[row]
    fewer = (least, at_most if most is None else min(most, at_most))
    more = (at_most + 1 if least is None else max(least, at_most + 1), most)
    for least, most in (fewer, more):
        is_possible = least is None or most is None or least <= most
        yield node._replace(limits=node.limits | {row: (least, most)}) if is_possible else None


def split_on_item(node: Node, hints: Json) -> Iterator[Node | None]:
    piece, at_most = hints["piece"], int(hints["at_most"])
    copies, items = node.pieces[piece]
    require(0 <= at_most < copies, "a piece has too few copies")
    for moved, has_it in ((copies - at_most, False), (at_most + 1, True)):
        kept = [item for item in items if (item.label == hints["item"]) == has_it]
        pieces = node.pieces | {piece: (copies - moved, items), node.next_piece: (moved, kept)}
        pieces = {name: own for name, own in pieces.items() if own[0]}
        yield node._replace(pieces=pieces, next_piece=node.next_piece + 1) if kept else None


def rules_out_every_rank(node: Node, hints: Json) -> bool:
    node = with_row(node._replace(limits={}), 0, lambda _, item: item.label)._replace(limits={0: (0, 0)})
    least = 0
    most = sum(copies * max(item.label for item in items) for copies, items in node.pieces.values())
    for price, charge in hints["sides"]:
        bound = Bound(node, {"cost": 1, "price": price, "rows": [(0, charge)]})
        # A solution whose ranks add up to k needs `spare + charge × k` to be 0 or more.
        spare = bound.allowance - bound.waste({"unit": hints.get("unit", 0)})
        if bound.rows[0] > 0:
            least = max(least, -(spare // bound.rows[0]))
        elif bound.rows[0] < 0:
            most = min(most, spare // -bound.rows[0])
        elif spare < 0:
            return True
    return least > most


def narrowed(node: Node, hinted: list[Json]) -> Node | None:
    """Applies the hinted bounds, and before each one those on cost, weight and each row alone."""
    plain: list[Json] = [{"cost": 1, "price": 0}, {"cost": 0, "price": 1}]
    plain += [{"cost": 0, "price": 0, "rows": [(row, sign)]} for row in node.limits for sign in (1, -1)]
    for hints in [each for own in hinted for each in (*plain, own)] + plain:
        bound = Bound(node, hints)
        if bound.allowance < 0 or bound.allowance < bound.waste(hints.get("lattice")):
            return None
        node = bound.narrowed()
    return node


def refute(classes: dict[int, list[Item]], target: int, capacity: int, hints: Json) -> None:
    """Proves that no item for each class, within the capacity, costs less than the target."""
    at_price = {"cost": 1, "price": hints["price"]}
    branches = hints.get("branches") or [{"end": {"enumerate": at_price}}]
    pending = [(0, root(classes, target, capacity, 0, hints))]
    while pending:
        index, node = pending.pop()
        node = node and narrowed(node, branches[index].get("bounds", []))
        if not node:
            continue
        require("end" in branches[index])
        ((kind, end),) = branches[index]["end"].items()
        if kind == "enumerate":
            refute_by_enumeration(Bound(node, end))
        elif kind == "ranks":
            if not rules_out_every_rank(node, end):
                refute_by_enumeration(Bound(node, at_price))
        else:
            require(min(end["parts"]) > index, "a branch comes before its parent")
            parts = split_on_item(node, end) if kind == "item" else split_on_count(node, end, hints["rows"])
            pending += zip(end["parts"], parts, strict=True)


# Step 7: the tree of links.


class Link:
    """A link whose limit counts. A value is a cost plus a weight at the price of the link above."""

    def __init__(self, hints: Json, capacity: int) -> None:
        self.hints = hints
        self.capacity = capacity
        self.sites: dict[int, list[Item]] = {}
        self.regions: dict[int, Link] = {}
        self.outer_price = self.lagrangian = self.bound = 0

    def prove(self, outer_price: int, wanted: int) -> None:
        self.outer_price = outer_price
        price = max(outer_price, whole(self.hints["price"]))
        for region in self.regions.values():
            region.prove(price, floor(whole(region.hints.get("bound", 0)) * ONE * (1 - TOLERANCE)))
        values = [min(i.cost * ONE + price * i.weight for i in items) for items in self.sites.values()]
        values += [region.bound for region in self.regions.values()]
        self.lagrangian = sum(values) - (price - outer_price) * self.capacity
        self.bound = max(self.lagrangian, wanted, 0)
        if self.bound > max(self.lagrangian, 0):
            require("knapsack" in self.hints)
            valued = {
                name: [i._replace(cost=i.cost + outer_price * i.weight // ONE) for i in items]
                for name, items in self.classes(wanted).items()
            }
            refute(valued, wanted, self.capacity, self.hints["knapsack"])

    def classes(self, target: int) -> dict[int, list[Item]]:
        """Its sites' options, and its regions' plans that can be a part of a value below the target."""
        gap = target - self.lagrangian
        return self.sites | {name: own.points(own.bound + gap) for name, own in self.regions.items()}

    def points(self, target: int) -> list[Item]:
        price = self.hints.get("knapsack", {}).get("price", 0)
        node = root(self.classes(target), target, self.capacity, self.outer_price, {"price": price})
        states = enumerated(Bound(node, {"cost": 1, "price": price}), may_meet=False)[0] if node else []
        return [Item(state.cost, state.weight) for state in states if state.weight <= self.capacity]


def prove_bound(problem: Problem, options: list[list[Item]], target: Fraction | None, proof: Json) -> None:
    """With no target, it proves that there is no plan."""
    if not all(options) or target == 0:
        return
    require("cap" not in proof, "this checker leaves out proofs that use a cap")
    paths = [problem.links(site.get("region")) for site in problem.file["sites"]]
    heaviest = sum(item.weight for items in options for item in items)
    limits = {link: problem.capacity(link, TOLERANCE) for link in [None, *problem.regions]}
    capacities = {link: heaviest if limit is None else whole(limit) for link, limit in limits.items()}
    least: Counter[str | None] = Counter()
    for path, items in zip(paths, options, strict=True):
        least.update(dict.fromkeys(path, items[0].weight))
    if any(traffic > capacities[link] for link, traffic in least.items()):
        return
    if target is None:
        raise NotProven("there is a plan")
    names = list(problem.regions)
    kept = {names[hints["region"]] if "region" in hints else None: hints for hints in proof["links"]}
    links = {name: Link(hints, capacities[name]) for name, hints in kept.items()}
    for site, path in enumerate(paths):
        next(links[name] for name in path if name in links).sites[site] = options[site]
    for index, name in enumerate(names):
        if name in links:
            keeper = next(links[above] for above in problem.links(name)[1:] if above in links)
            keeper.regions[len(paths) + index] = links[name]
    links[None].prove(0, ceil(target * ONE**2))


# The claim.


def cuts_of(plan: Json) -> dict[str, Cut]:
    placed = [(site, frozenset(each["fog"])) for each in plan["placements"] for site in each["sites"]]
    require(len(placed) == len(dict(placed)), "a plan places a site twice")
    return dict(placed)


def objective_of(problem: Problem, legal: list[Cut], cuts: dict[str, Cut]) -> Fraction:
    """A legal plan's objective, rounded up."""
    require(cuts.keys() == {site["name"] for site in problem.file["sites"]}, "the plan is for other sites")
    require(set(cuts.values()) <= set(legal), "a cut is not legal")
    require(len(set(cuts.values())) <= problem.file.get("max_cuts", inf), "the plan breaks the cap")
    total = 0
    sent = dict.fromkeys([None, *problem.regions], Fraction(0))
    for site in problem.file["sites"]:
        taken = list(problem.options(site, [cuts[site["name"]]], PLAN_TOLERANCE))
        require(taken, "a cut does not fit its site")
        cost, traffic, _ = taken[0]
        total += ceil(cost * ONE)
        for link in problem.links(site.get("region")):
            sent[link] += traffic
    for link, traffic in sent.items():
        limit = problem.capacity(link, PLAN_TOLERANCE)
        require(limit is None or traffic <= limit, "a link is over its bandwidth")
    return Fraction(total, ONE)


def prove_plan(problem: Problem, plan: Json, proof: Json) -> str:
    legal = problem.legal_cuts()
    # A file that a person wrote has units and defaults, which this checker would misread.
    is_exported = "frontier" in problem.file or "cuts" in problem.file
    require(is_exported, "the problem must be as `fogcut export --format json` writes it")
    require(problem.rise >= 1 and problem.move_cost >= 0, "the headroom or the move cost is below 0")
    known = {key: problem.file.get(key, inf) for key in ("bandwidth", "max_cuts")}
    known |= {"headroom": problem.rise - 1, "move_cost": problem.move_cost}
    target = None
    if plan.get("status") not in ("infeasible", "relaxed"):
        known["objective_value"] = objective_of(problem, legal, cuts_of(plan))
        is_a_bound = plan.get("status") != "optimal" and plan.get("lower_bound") is not None
        claimed = figure(plan, "lower_bound") if is_a_bound else known["objective_value"]
        target = max(Fraction(0), claimed) * (1 - GAP)
    for key, own in known.items():
        is_so = plan.get(key) is None or isclose(plan[key], own, rel_tol=GAP)
        require(is_so, f"the plan states another {key} than {float(own)}")
    options = []
    for site in problem.file["sites"]:
        own = problem.options(site, legal, TOLERANCE)
        options.append(undominated(Item(whole(cost), whole(traffic), moves) for cost, traffic, moves in own))
    prove_bound(problem, options, target, proof)
    return "there is no legal plan" if target is None else f"no plan is below {float(target)}"


def prove_packing(file: Path, answer: Json, proof: Json) -> str:
    lines = file.read_text("utf-8-sig").splitlines()
    (count, capacity), *rows = (list(map(int, line.split())) for line in lines if line.split())
    classes = [list(zip(row[1::2], row[2::2], strict=True)) for row in rows]
    require(count == len(rows) and all(len(row) == 1 + 2 * row[0] for row in rows), "a count is wrong")
    if answer.get("status") == "infeasible":
        require(sum(min(weight for _, weight in items) for items in classes) > capacity, "something fits")
        return "nothing fits"
    taken = [dict(enumerate(items))[choice] for items, choice in zip(classes, answer["choices"], strict=True)]
    require(sum(weight for _, weight in taken) <= capacity, "the packing is too heavy")
    own_profit = sum(profit for profit, _ in taken)
    require(answer.get("profit") in (None, own_profit), "the answer states another profit")
    most = own_profit if answer.get("upper_bound") is None else int(answer["upper_bound"])
    most = min(most, own_profit) if answer.get("status") == "optimal" else most
    # An item's cost is the profit that it gives up. Every total is a multiple of what those share.
    best = [max(profit for profit, _ in items) for items in classes]
    costs = [
        [(own - profit, weight) for profit, weight in items] for own, items in zip(best, classes, strict=True)
    ]
    unit = gcd(*(cost for items in costs for cost, _ in items)) or 1
    most_cost = (sum(best) - most - 1) // unit * unit
    options = {
        name: undominated(Item(c * ONE, w * ONE) for c, w in items) for name, items in enumerate(costs)
    }
    refute(options, most_cost * ONE**2 + 1, capacity * ONE, proof["links"][0]["knapsack"])
    return f"no profit is above {most}"


def part(text: str) -> Fraction:
    return Fraction(text[:-1]) / 100 if text.endswith("%") else Fraction(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problem", type=Path, help="the exported problem, or a knapsack file")
    parser.add_argument("plan", type=Path, help="the plan, or the knapsack's answer in JSON")
    parser.add_argument("certificate", type=Path)
    parser.add_argument("--headroom", type=part, default=Fraction(0), help="such as 20%%")
    parser.add_argument("--from", dest="previous", type=Path, help="the previous plan")
    parser.add_argument("--move-cost", type=Fraction, default=Fraction(0))
    arguments = parser.parse_args()
    try:
        plan = json.loads(arguments.plan.read_bytes())
        certificate = json.loads(arguments.certificate.read_bytes())
        require(certificate["format"] == 1, "this checker reads certificates of format 1")
        if certificate["certificate"] == "knapsack":
            print(f"Proven: {prove_packing(arguments.problem, plan, certificate['proof'])}.")
        else:
            file = json.loads(arguments.problem.read_bytes())
            previous = cuts_of(json.loads(arguments.previous.read_bytes())) if arguments.previous else {}
            problem = Problem(file, arguments.headroom, previous, arguments.move_cost)
            print(f"Proven: {prove_plan(problem, plan, certificate['proof'])}.")
        return 0
    except NotProven as reason:
        print(f"NOT proven: {reason}.")
    except BAD_FILE as error:
        print(f"NOT proven: a file is not as it should be ({type(error).__name__}: {error}).")
    return 1


if __name__ == "__main__":
    sys.exit(main())
