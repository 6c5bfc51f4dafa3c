"""HiGHS on a model in MPS. Arguments: the model, a file for the answer, and a time limit."""

import json
import sys
from pathlib import Path

from highspy import Highs, HighsModelStatus

model_path, answer_path, time_limit = sys.argv[1:]
highs = Highs()
highs.setOptionValue("output_flag", False)
highs.setOptionValue("mip_rel_gap", 0.0)
highs.setOptionValue("mip_abs_gap", 0.0)
highs.setOptionValue("mip_feasibility_tolerance", 1e-9)
highs.setOptionValue("time_limit", float(time_limit))
highs.readModel(model_path)
highs.run()

solution = highs.getSolution()
values = solution.col_value if solution.value_valid else []
names = highs.getLp().col_names_
answer = {
    "proven": highs.getModelStatus() == HighsModelStatus.kOptimal,
    "seconds": highs.getRunTime(),
    "objective": highs.getObjectiveValue() if values else None,
    "values": {names[column]: 1 for column, value in enumerate(values) if value > 0.5},
}
Path(answer_path).write_text(json.dumps(answer))
