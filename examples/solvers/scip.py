"""SCIP on the frontier model. Arguments: {problem} {plan} {time_limit}."""

from pyscipopt import Model, quicksum

from frontier_model import GAP, Task

task = Task()
# SCIP's tolerances are absolute for small numbers, so the objective and the budget are scaled up.
scale = 1e6 / (sum(max((o.cost for o in options), default=0) for options in task.options) or 1)
model = Model()
model.hideOutput()
model.setParams({"limits/gap": GAP, "limits/time": task.time_limit, "numerics/feastol": 1e-9})

taken = [[(o, model.addVar(vtype="B", obj=o.cost * scale)) for o in site] for site in task.options]
for site in taken:
    model.addCons(quicksum(x for _, x in site) == 1)
if task.bandwidth is not None:
    # The slack is the limit, not the budget, so that SCIP's relative tolerance applies to less.
    unit = 1e6 / task.bandwidth
    least = [min((o.traffic for o in site), default=0) for site in task.options]
    extra = quicksum(
        (o.traffic - base) * unit * x
        for site, base in zip(taken, least, strict=True)
        for o, x in site
    )
    model.addCons(extra <= (task.bandwidth - sum(least)) * unit)
model.optimize()

if model.getNSols() == 0:
    status = "infeasible" if model.getStatus() == "infeasible" else "unknown"
    task.write(status, model.getSolvingTime(), [], None)
else:
    status = "optimal" if model.getStatus() in ("optimal", "gaplimit") else "feasible"
    chosen = [o for site in taken for o, x in site if model.getVal(x) > 0.5]
    task.write(status, model.getSolvingTime(), chosen, model.getDualbound() / scale)
