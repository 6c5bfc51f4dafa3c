"""A genetic algorithm to copy. Arguments: {problem} {plan} {time_limit} {run_seed}.

A genome has a gene for each site: the place of the option that the site takes. Of two genomes,
the one that breaks the limits less is the fitter, and then the cheaper (Deb's rule). Each better
legal plan is written at once, so that it counts whenever the time is up.

It needs NumPy, and frontier_model.py beside it.
"""

import sys
import time

import numpy as np
from numpy.typing import NDArray

from frontier_model import Task

POPULATION = 100
# The genes that change in each child, on average.
MUTATIONS = 2
# It stops after this many generations with no gain.
PATIENCE = 1000

Genomes = NDArray[np.int64]
Figures = NDArray[np.float64]


class Model:
    """The options as matrices of sites by places, which score a whole population at once."""

    def __init__(self, task: Task) -> None:
        """Lay out a task's options and links."""
        self.counts = np.array([len(options) for options in task.options])
        self.sites = np.arange(len(self.counts))
        # A short row is filled up with its first option, which no gene points at there.
        width = self.counts.max()
        table = np.array([own + own[:1] * (width - len(own)) for own in task.options])
        self.cut = table[:, :, 0].astype(np.int64)
        self.cost = table[:, :, 1]
        self.traffic = table[:, :, 2]
        self.links = [(bandwidth, np.array(sites)) for bandwidth, sites in task.links()]
        self.max_cuts: int | None = task.problem.get("max_cuts")

    def score(self, genomes: Genomes) -> tuple[Figures, Figures]:
        """Return how far each genome breaks the limits, and its objective."""
        traffic = self.traffic[self.sites, genomes]
        violation = np.zeros(len(genomes))
        for bandwidth, sites in self.links:
            violation += np.maximum(traffic[:, sites].sum(axis=1) / bandwidth - 1, 0)
        if self.max_cuts is not None:
            users = np.zeros((len(genomes), self.cut.max() + 1))
            np.add.at(users, (np.arange(len(genomes))[:, None], self.cut[self.sites, genomes]), 1)
            # The share of the sites that run none of the most used cuts.
            violation += np.sort(users)[:, : -self.max_cuts].sum(axis=1) / len(self.sites)
        return violation, self.cost[self.sites, genomes].sum(axis=1)


def children(model: Model, parents: Genomes, random: np.random.Generator) -> Genomes:
    """Breed from parents that are in order of fitness, by tournaments and uniform crossover."""
    mothers, fathers = parents[random.integers(len(parents), size=(2, 2, POPULATION)).min(axis=0)]
    genomes = np.where(random.random(mothers.shape) < 0.5, mothers, fathers)
    mutates = random.random(genomes.shape) < MUTATIONS / len(model.sites)
    return np.where(mutates, random.integers(model.counts, size=genomes.shape), genomes)


def evolve(task: Task, random: np.random.Generator, started: float) -> None:
    """Search until the time is up or nothing improves, and write each better legal plan."""
    model = Model(task)
    # The plan of least traffic is legal if any is, unless there is a cap.
    lightest = model.traffic.argmin(axis=1)
    population = np.vstack(
        [lightest, random.integers(model.counts, size=(POPULATION, len(lightest)))]
    )
    best = (np.inf, np.inf)
    idle = 0
    while idle < PATIENCE and time.perf_counter() - started < task.time_limit:
        violation, cost = model.score(population)
        order = np.lexsort((cost, violation))
        # Copies of one genome would soon crowd out all the others.
        is_new = np.append(True, np.diff(cost[order]) != 0)
        parents = population[order[is_new][:POPULATION]]
        fittest = (violation[order[0]], cost[order[0]])
        idle = 0 if fittest < best else idle + 1
        if fittest < best and fittest[0] == 0:
            chosen = [own[gene] for own, gene in zip(task.options, parents[0], strict=True)]
            task.write("feasible", None, chosen, None)
        best = min(best, fittest)
        population = np.vstack([parents, children(model, parents, random)])


def main() -> None:
    """Run on the task that the command line names."""
    # Python has taken some time to start, and to import NumPy.
    started = time.perf_counter() - time.process_time()
    task = Task()
    task.write("unknown", None, [], None)
    if all(task.options):
        evolve(task, np.random.default_rng(int(sys.argv[4])), started)


main()
