"""Problems."""

import functools
import json
import os
import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from _fogcut import native
from fogcut import _graph
from fogcut._errors import InputError, warn
from fogcut._frames import is_table
from fogcut._loads import rates_in_order
from fogcut._plan import AnyPlan, Plan, stored
from fogcut._sites import columns_of, without_blanks
from fogcut._table import Table, objects
from fogcut._values import FileName, Quantity, as_json, lazy

if TYPE_CHECKING:
    from fogcut._options import Options


class Problem:
    """An application, the sites that run it, and what to minimise. It never changes.

    Its keys are those of a problem file, in a dict or as keywords:

        >>> import fogcut
        >>> fogcut.Problem(
        ...     sources=[{"name": "camera"}],
        ...     operators=[{"name": "filter", "inputs": ["camera"], "selectivity": 0.5, "cost": 2}],
        ...     sinks=[{"name": "store", "inputs": ["filter"]}],
        ...     sites={"rate": [4e6, 6e6], "capacity": "1 GiB"},
        ...     bandwidth="64 Mbit/s",
        ... )
        <fogcut.Problem: 2 sites, 1 operator, minimising ru>

    `sites` may be a dict of arrays, a data frame or a structured array, with the headings of a site
    table. A single value there stands for a whole column, and `rates` may be a matrix of sites by
    sources. Sites with no names take a data frame's index, or else "0", "1" and so on. `sites` may
    also be a list of dicts, or the name of a CSV or .xlsx file.

    `graph` is a networkx DiGraph, in place of `sources`, `operators` and `sinks`. A node's
    attributes are its keys, and an edge may have a `share`. A node with a `selectivity` is an
    operator. Any other is a source or a sink by its edges, or by its `kind`.

    With `headroom`, such as 0.2 or "20%", every limit must hold when all rates rise by that much.
    """

    _native: native.Problem
    # The sites of the previous plan that the problem does not have.
    _gone_sites: tuple[str, ...] = ()

    def __init__(
        self,
        keys: Mapping[str, Any] | None = None,
        /,
        *,
        graph: Any = None,
        headroom: Quantity | None = None,
        **more_keys: Any,
    ) -> None:
        if not (keys is None or isinstance(keys, (dict, Mapping))):
            raise TypeError(f"the keys must be a dict, not {type(keys).__name__}; see fogcut.read")
        keys = _with_graph({**(keys or {}), **more_keys}, graph)
        sites = _take_sites(keys)
        self._native = _with_sites(_document_of(keys), sites, None, headroom)

    @classmethod
    def _of(cls, inner: native.Problem) -> "Problem":
        problem = cls.__new__(cls)
        problem._native = inner
        return problem

    @property
    def name(self) -> str | None:
        """The name that its keys give it."""
        return self._native.name

    @property
    def site_count(self) -> int:
        """The number of sites."""
        return self._native.site_count

    @property
    def sites(self) -> Table:
        """A new table of its sites, in bare numbers, under the keys of a site."""
        columns = self._native.sites().items()
        return Table(
            {key: objects(each) if isinstance(each, list) else each for key, each in columns}
        )

    @property
    def sources(self) -> tuple[str, ...]:
        """The names of its sources, in the order that rates for each source take."""
        return tuple(source["name"] for source in self._keys["sources"])

    @property
    def operators(self) -> tuple[str, ...]:
        """The names of its operators."""
        return tuple(operator["name"] for operator in self._keys["operators"])

    @property
    def objective(self) -> str:
        """What a plan minimises: "ru", "compute", "traffic" or "cost"."""
        return self._native.objective

    @property
    def bandwidth(self) -> float | None:
        """The bytes a second that all sites together may send."""
        return self._native.bandwidth

    @property
    def max_cuts(self) -> int | None:
        """The most different cuts that the sites may run."""
        return self._native.max_cuts

    @property
    def headroom(self) -> float:
        """The rise in all rates that every limit must survive, as a fraction."""
        return self._native.headroom

    @property
    def move_cost(self) -> float:
        """What each site that changes its cut adds to the objective."""
        return self._native.move_cost or 0.0

    @property
    def previous(self) -> Plan | None:
        """What the fleet runs now, if that is known for every site. See `with_previous`."""
        choices = self._native.previous_plan()
        return None if choices is None else Plan._of(self, choices)

    def options(self) -> "Options":
        """Return each site's options as arrays, for an algorithm of your own."""
        from fogcut._options import Options

        return Options(self)

    def replace(
        self, *, graph: Any = None, headroom: Quantity | None = None, **keys: Any
    ) -> "Problem":
        """Return the problem with some keys replaced. They are as for `Problem`, and None drops one.

        New `sites` are read as those of a new problem, and not under the `columns`, `message_size`
        and `device_rate` of this one's file. For that, give `sites` to `read`. Any headroom stays,
        unless another is given, and so does a previous plan.

        Replacing only `sites` and `bandwidth` is the quickest way to make many like problems.
        """
        old = self._native
        has_new_sites = keys.get("sites") is not None
        if has_new_sites and old.counted == "messages":
            _warn_of_bytes(keys)
        sites = _take_sites(keys)
        bandwidth = keys.pop("bandwidth") if keys.get("bandwidth") is not None else None
        document = (
            self._document_with(_with_graph(keys, graph))
            if keys or graph is not None
            else self._document
        )
        if headroom is None and old.headroom:
            # A bare number from 1 up would be refused, since it may be meant as a percentage.
            headroom = old.headroom if old.headroom < 1 else f"{100 * old.headroom}%"
        if has_new_sites:
            new = _with_sites(document, sites, bandwidth, headroom)
        else:
            new = document.with_sites_of(old, bandwidth, headroom)
            warn(new.warnings)
        return Problem._of(new) if old.move_cost is None else self._replanned(new)

    def _document_with(self, keys: dict[str, Any]) -> native.Document:
        # The new keys may need a later format than the old ones did.
        return _document_of({**self._keys, "format": None, **keys})

    def _replanned(self, new: native.Problem) -> "Problem":
        """Return another problem, with this one's previous plan."""
        problem = Problem._of(new)._running(self._native.previous_json(), self.move_cost)
        if self._gone_sites:
            names = set(new.site_names())
            problem._gone_sites += tuple(name for name in self._gone_sites if name not in names)
        return problem

    def with_rates(self, rates: ArrayLike | Mapping[str, float]) -> "Problem":
        """Return the problem under another load, in bytes a second.

        `rates` has one for each site, or is a matrix of sites by sources. An array is in the
        problem's order. A dict, a series or a data frame is matched by names. With one rate for
        each site, a site's sources keep their proportions, unless it was silent.
        """
        load = rates_in_order(rates, self._native, self.sources)
        shapes = [(self.site_count,), (self.site_count, len(self.sources))]
        if load.shape not in shapes:
            raise InputError(
                f"the rates have the shape {load.shape}, not {shapes[0]} or {shapes[1]}"
            )
        problem = Problem._of(self._native.with_rates(load.ravel(), load.ndim == 2))
        problem._gone_sites = self._gone_sites
        return problem

    def with_previous(self, plan: AnyPlan, move_cost: Quantity | None = None) -> "Problem":
        """Return the problem for a fleet that runs `plan` now, matched to it by names.

        Each site that changes its cut adds `move_cost` to the objective. That is this problem's own
        by default, which starts as 0. A new site is not charged.
        """
        return self._running(stored(plan), self.move_cost if move_cost is None else move_cost)

    def _running(self, plan: str | Path | None, move_cost: Quantity) -> "Problem":
        if plan is None:
            return self
        inner, gone_sites, warnings = self._native.with_previous(plan, move_cost)
        warn(warnings)
        problem = Problem._of(inner)
        problem._gone_sites = tuple(gone_sites)
        return problem

    def to_dict(self) -> dict[str, Any]:
        """Return its keys in bare numbers, with a dict for each site.

        As in a file, there is no place for headroom or a previous plan.
        """
        keys: dict[str, Any] = json.loads(self._native.json())
        return keys

    def write(self, path: FileName) -> None:
        """Write it as one file, atomically: JSON if the name ends in .json, and otherwise TOML."""
        self._native.write(Path(path))
        if self.headroom or self._native.move_cost is not None:
            warn([f"{path}: a problem file has no place for headroom or a previous plan"])

    @lazy
    def _keys(self) -> dict[str, Any]:
        keys: dict[str, Any] = json.loads(self._native.keys())
        return keys

    @lazy
    def _document(self) -> native.Document:
        return native.Document(self._native.keys())

    @lazy
    def _options(self) -> native.Options:
        return native.Options(self._native)

    def __repr__(self) -> str:
        name = "" if self.name is None else f" {self.name!r}"
        counts = [(self.site_count, "site"), (len(self.operators), "operator")]
        size = ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for count, noun in counts)
        return f"<fogcut.Problem{name}: {size}, minimising {self.objective}>"

    def __getstate__(self) -> dict[str, Any]:
        inner = self._native
        return {
            "keys": inner.keys(),
            "sites": list(inner.sites().items()),
            "conventions": inner.conventions(),
            "headroom": inner.headroom,
            "previous": inner.previous_json(),
            "move_cost": self.move_cost,
            "gone_sites": self._gone_sites,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        document = native.Document(state["keys"])
        self._native = document.restored(
            (state["sites"], None), state["conventions"], state["headroom"]
        )
        self._native = self._running(state["previous"], state["move_cost"])._native
        self._gone_sites = state["gone_sites"]


def read(
    path: FileName,
    *,
    sites: Any = None,
    sheet: str | None = None,
    columns: Mapping[str, str] | None = None,
    bandwidth: Quantity | None = None,
    objective: str | None = None,
    max_cuts: int | None = None,
    headroom: Quantity | None = None,
) -> Problem:
    """Read a problem from a TOML or JSON file.

    Each keyword takes the place of the file's own key, as the command's flags do. `sites` is a file
    or a table in memory, and is read under the problem's own columns and units.
    """
    if not (sites is None or _is_file(sites) or is_table(sites)):
        raise TypeError(f"sites must be a file's name or a table, and not {type(sites).__name__}")
    mapping = list((columns or {}).items())
    document = native.Document.read(Path(path), objective, max_cuts, sheet, mapping)
    return Problem._of(_with_sites(document, sites, bandwidth, headroom))


def _is_file(sites: object) -> bool:
    return isinstance(sites, str | os.PathLike)


def _take_sites(keys: dict[str, Any]) -> Any:
    """Remove and return sites that are a table or a file. A list of sites stays among the keys."""
    sites = keys.pop("sites", None)
    if isinstance(sites, dict) or sites is None or is_table(sites) or _is_file(sites):
        return sites
    keys["sites"] = without_blanks(sites)
    return None


def _warn_of_bytes(keys: dict[str, Any]) -> None:
    """Warn that new sites count bytes where the old ones counted messages, unless that is plain."""
    if "message_size" not in keys and not isinstance(keys["sites"], Table):
        warn(["<sites>: a bare rate is bytes a second here; for messages, give their message_size"])


def _with_graph(keys: dict[str, Any], graph: Any) -> dict[str, Any]:
    if graph is None:
        return keys
    of_graph = _graph.keys_of(graph)
    if repeated := sorted(keys.keys() & of_graph.keys()):
        raise InputError(f"there is a graph, and also {repeated[0]}; give one")
    return keys | of_graph


def _document_of(keys: dict[str, Any]) -> native.Document:
    """Read some keys. A loop that gives the same ones each time, with other sites, reads them once."""
    try:
        pickled = None if "sites" in keys else pickle.dumps(keys)
    except (pickle.PicklingError, TypeError, AttributeError):
        pickled = None
    return native.Document(as_json(keys)) if pickled is None else _remembered_document(pickled)


@functools.lru_cache(maxsize=4)
def _remembered_document(pickled_keys: bytes) -> native.Document:
    return native.Document(as_json(pickle.loads(pickled_keys)))


def _with_sites(
    document: native.Document, sites: Any, bandwidth: Quantity | None, headroom: Quantity | None
) -> native.Problem:
    problem = document.with_columns(sites, bandwidth, headroom) if isinstance(sites, dict) else None
    if problem is None and is_table(sites):
        problem = document.with_table(columns_of(sites, document), bandwidth, headroom)
    if problem is None:
        path = None if sites is None else Path(sites)
        problem = document.with_own_sites(path, bandwidth, headroom)
    if warnings := problem.warnings:
        warn(warnings)
    return problem
