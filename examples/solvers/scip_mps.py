"""SCIP on a model in MPS. Arguments: the model, a file for the answer, and a time limit."""

import json
import sys
from pathlib import Path

from pyscipopt import Model

from frontier_model import GAP

model_path, answer_path, time_limit = sys.argv[1:]
model = Model()
model.hideOutput()
model.readProblem(model_path)
model.setParams({"limits/gap": GAP, "limits/time": float(time_limit), "numerics/feastol": 1e-9})
model.optimize()

variables = model.getVars() if model.getNSols() > 0 else []
answer = {
    "proven": model.getStatus() in ("optimal", "gaplimit"),
    "seconds": model.getSolvingTime(),
    "objective": model.getObjVal() if variables else None,
    "values": {x.name: 1 for x in variables if model.getVal(x) > 0.5},
}
Path(answer_path).write_text(json.dumps(answer))
