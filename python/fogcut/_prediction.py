"""What a deployment delivers."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from _fogcut import native
from fogcut._answer import Answer, Key
from fogcut._plan import AnyPlan, native_problem, stored
from fogcut._problem import Problem
from fogcut._values import FileName, as_json


class Prediction(Answer):
    """What a model says that a deployment delivers. Rates are bytes a second."""

    throughput = Key[float]("What reaches the sinks.")
    offered = Key[float]("What would, if nothing held the sources back.")
    layers = Key[dict[str, float]]("What leaves each layer.")
    bottlenecks = Key[list[dict[str, str]]]("The resources that are full.")
    machines = Key[list[dict[str, Any]]]("Each machine's utilisation.")
    links = Key[list[dict[str, Any]]]("Each link's traffic and utilisation.")
    model = Key[str]("The model that was used.")


def predict(
    subject: Problem | Mapping[str, Any] | FileName,
    plan: AnyPlan | None = None,
    *,
    model: str = "flow",
) -> Prediction:
    """Predict what a problem's plan, or a deployment, delivers to its sinks.

    Give a problem and a plan, where the operators have speeds and the sites have cores. Or give a
    deployment file, or its keys as a dict. `model` is "flow" or "paper".
    """
    if plan is not None or isinstance(subject, Problem):
        inner = native_problem(subject)  # type: ignore[arg-type]
        if plan is None:
            raise TypeError("a problem needs a plan, as in predict(problem, solve(problem))")
        return Prediction(native.predict_plan(inner, stored(plan), model))
    if isinstance(subject, Mapping):
        return Prediction(native.predict_deployment(as_json(subject), model))
    if not isinstance(subject, str | os.PathLike):
        raise TypeError(
            f"give a problem and a plan, or a deployment, not a {type(subject).__name__}"
        )
    return Prediction(native.predict_deployment(Path(subject), model))
