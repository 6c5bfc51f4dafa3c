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
for bandwidth, sites in task.links():
    # The slack is the limit, not the budget, so that SCIP's relative tolerance applies to less.
    unit = 1e6 / bandwidth
    least = {i: min((o.traffic for o in task.options[i]), default=0) for i in sites}
    extra = quicksum((o.traffic - least[i]) * unit * x for i in sites for o, x in taken[i])
    model.addCons(extra <= (bandwidth - sum(least.values())) * unit)
if "max_cuts" in task.problem:
    is_open = [model.addVar(vtype="B") for _ in task.problem["cuts"]]
    model.addCons(quicksum(is_open) <= task.problem["max_cuts"])
    for site in taken:
        for o, x in site:
            model.addCons(x <= is_open[o.cut])
model.optimize()

if model.getNSols() == 0:
    status = "infeasible" if model.getStatus() == "infeasible" else "unknown"
    task.write(status, model.getSolvingTime(), [], None)
else:
    status = "optimal" if model.getStatus() in ("optimal", "gaplimit") else "feasible"
    chosen = [o for site in taken for o, x in site if model.getVal(x) > 0.5]
    task.write(status, model.getSolvingTime(), chosen, model.getDualbound() / scale)
