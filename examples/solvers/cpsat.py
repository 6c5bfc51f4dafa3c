"""CP-SAT on the frontier model. Arguments: {problem} {plan} {time_limit}."""

from ortools.sat.python import cp_model

from frontier_model import GAP, Task

# CP-SAT takes whole numbers. At this size, rounding stays below the model's tolerances.
WHOLE = 1e15

task = Task()
scale = WHOLE / (sum(max((o.cost for o in options), default=0) for options in task.options) or 1)
model = cp_model.CpModel()
taken = [[(o, model.new_bool_var("")) for o in site] for site in task.options]
for site in taken:
    model.add_exactly_one(x for _, x in site)
if task.bandwidth is not None:
    unit = WHOLE / task.bandwidth
    traffic = sum(round(o.traffic * unit) * x for site in taken for o, x in site)
    model.add(traffic <= round(WHOLE * (1 + 5e-13)))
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
