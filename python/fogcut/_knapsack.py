"""Bare multiple-choice knapsacks."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from _fogcut import native
from fogcut._answer import Answer, Key
from fogcut._errors import InputError
from fogcut._result import Certificate
from fogcut._values import Quantity, whole_numbers


class Packing(Answer):
    """The best packing of a knapsack, or that it has none."""

    choices: NDArray[np.int64] | None
    """The item taken from each class, counted from 0."""
    certificate: Certificate | None = None
    """The proof, if one was asked for."""
    proven: bool | None = None
    """Whether the independent checker accepts that proof."""

    status = Key[str]('"optimal", "feasible" or "infeasible".')
    stopped = Key[str | None]('Why there is no proof: "time" or "memory".')
    profit = Key[int | None]("The items' total profit.")
    weight = Key[int | None]("Their total weight.")
    upper_bound = Key[int | None]("No packing has more profit.")
    seconds = Key[dict[str, float]]('The time to "read", and to "solve".')

    def to_dict(self) -> dict[str, Any]:
        """Return what `fogcut knapsack --json` prints."""
        return super().to_dict() | {
            "choices": None if self.choices is None else self.choices.tolist()
        }


def knapsack(
    profits: Any,
    weights: Any = None,
    capacity: int | None = None,
    *,
    time_limit: Quantity | None = None,
    memory_limit: Quantity | None = None,
    threads: int | None = None,
    certify: bool = False,
) -> Packing:
    """Take one item from each class, for the most profit within a capacity, exactly.

    `profits` and `weights` have a row of whole numbers, 0 or more, for each class. Rows may differ
    in length. Or give only the name of a knapsack file. The keywords are as for `solve`.

        >>> import fogcut
        >>> fogcut.knapsack([[3, 9], [1, 4, 5]], [[2, 6], [1, 3, 7]], capacity=9).choices.tolist()
        [1, 1]
    """
    settings = native.Settings(None, time_limit, memory_limit, threads, certify=certify)
    is_file = isinstance(profits, str | os.PathLike)
    if (weights is None, capacity is None) != (is_file, is_file):
        raise TypeError("give profits, weights and a capacity, or else only a file's name")
    inner = native.Knapsack.read(Path(profits)) if is_file else _of_rows(profits, weights, capacity)
    answer, choices, proof = inner.solve(settings)
    packing = Packing(answer)
    packing.choices = choices
    if proof is not None:
        packing.certificate = Certificate(proof)
        packing.proven = inner.proves(json.dumps(packing.to_dict()), proof)
    return packing


def _of_rows(profits: Any, weights: Any, capacity: Any) -> native.Knapsack:
    all_profits, sizes = _flattened(profits, "profits")
    all_weights, other_sizes = _flattened(weights, "weights")
    if not np.array_equal(sizes, other_sizes):
        raise InputError("the profits and the weights differ in shape")
    if not 0 <= capacity < 2**64 or capacity % 1:
        raise InputError(f"the capacity is {capacity}, but must be a whole number, 0 or more")
    return native.Knapsack(all_profits, all_weights, sizes, int(capacity))


def _flattened(rows: Any, what: str) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """Return all classes' figures in one array, and how many each class has."""
    if getattr(rows, "ndim", None) == 2:
        matrix = whole_numbers(rows, np.uint64, what)
        return matrix.ravel(), np.full(len(matrix), matrix.shape[1], np.uint64)
    rows = [rows] if isinstance(rows, Mapping) else list(rows)
    if not all(
        isinstance(row, Sequence) or hasattr(row, "__array__") and np.ndim(row) for row in rows
    ):
        raise InputError(f"the {what} must have a list or an array for each class")
    figures = whole_numbers([figure for row in rows for figure in row], np.uint64, what)
    if figures.ndim != 1:
        raise InputError(f"the {what} must have a number for each item")
    return figures, np.array([len(row) for row in rows], np.uint64)
