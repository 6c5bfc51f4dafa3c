"""CP-SAT on the frontier model. Arguments: {problem} {plan} {time_limit}."""

import math

from ortools.sat.python import cp_model

from frontier_model import GAP, Task

# CP-SAT takes whole numbers. At this size, rounding stays below the model's tolerances.
WHOLE = 1e15
# It refuses a sum that could overflow 64 bits with every variable at 1, whatever else forbids that.
LARGEST_SUM = 2.0**61


def whole_scale(size: float, coefficients: list[float]) -> float:
    """Give the factor that makes `size` whole, or the largest that the coefficients' sum allows."""
    return min(WHOLE / (size or 1), LARGEST_SUM / (sum(coefficients) or 1))


task = Task()
# An option that is over the budget alone is in no plan, and would only coarsen the scale.
budget = math.inf if task.bandwidth is None else task.bandwidth * (1 + 1e-12)
options = [[o for o in site if o.traffic <= budget] for site in task.options]
every_option = [o for site in options for o in site]

model = cp_model.CpModel()
taken = [[(o, model.new_bool_var("")) for o in site] for site in options]
for site in taken:
    model.add_exactly_one(x for _, x in site)
for bandwidth, sites in task.links():
    unit = whole_scale(bandwidth, [o.traffic for i in sites for o in options[i]])
    traffic = sum(round(o.traffic * unit) * x for i in sites for o, x in taken[i])
    model.add(traffic <= round(bandwidth * unit * (1 + 5e-13)))
if "max_cuts" in task.problem:
    is_open = [model.new_bool_var("") for _ in task.problem["cuts"]]
    model.add(sum(is_open) <= task.problem["max_cuts"])
    for site in taken:
        for o, x in site:
            model.add_implication(x, is_open[o.cut])
dearest = sum(max((o.cost for o in site), default=0) for site in options)
scale = whole_scale(dearest, [o.cost for o in every_option])
model.minimize(sum(round(o.cost * scale) * x for site in taken for o, x in site))

solver = cp_model.CpSolver()
solver.parameters.max_time_in_seconds = task.time_limit
solver.parameters.relative_gap_limit = GAP
solver.parameters.num_workers = 1
status = solver.status_name(solver.solve(model)).lower()

if status in ("optimal", "feasible"):
    chosen = [o for site in taken for o, x in site if solver.value(x)]
    task.write(status, solver.wall_time, chosen, solver.best_objective_bound / scale)
else:
    task.write("infeasible" if status == "infeasible" else "unknown", solver.wall_time, [], None)
