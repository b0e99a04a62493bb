"""Fig. 17 of the filter paper: how good a grouping the filter finds, by the number of particles (8.1)."""

from collections.abc import Iterator, Sequence

import numpy as np

from shapematch._numeric import Ints
from shapematch.datasets import CLASSES
from shapematch.experiments.measurement import Measurement
from shapematch.experiments.problem import Problem
from shapematch.geometry.coordinates import spread
from shapematch.geometry.transforms import procrustes
from shapematch.solvers.dynamic_programming import DynamicProgramming
from shapematch.solvers.particle_filter import ParticleFilter

#: The (plain, recede) of each filter that is compared.
FILTERS = {"plain, no recede": (True, False), "plain, with recede": (True, True), "default": (False, True)}
SAMPLES = 50


def particle_counts(
    counts: Sequence[int], trials: int, pose: int = 0, seed: int = 0
) -> Iterator[tuple[Measurement, Measurement]]:
    """For each count and filter: its score over the exact optimum, and the Procrustes distance of its pairs.

    Trials take the built-in shapes in turn, each with its own seed. Pose 0 matches a shape with itself,
    as the paper does.

    >>> scores, distances = list(particle_counts([20], trials=2))[-1]
    >>> scores
    default at 20: 1.00 (1.00 to 1.00)
    """
    problems = [Problem.of(CLASSES[k % len(CLASSES)], pose, SAMPLES) for k in range(trials)]
    optima = [DynamicProgramming().solve(problem.L).weight for problem in problems]
    for count in counts:
        for name, (plain, recede) in FILTERS.items():
            solver = ParticleFilter(count, plain=plain, recede=recede)
            found = [solver.solve(problem.L, seed=seed * trials + k) for k, problem in enumerate(problems)]
            scores = np.array([grouping.weight for grouping in found]) / optima
            distances = np.array([_distance(p, g.pairs) for p, g in zip(problems, found, strict=True)])
            yield Measurement(name, count, scores), Measurement(name, count, distances)


def _distance(problem: Problem, pairs: Ints) -> float:
    """The root mean square gap between paired vertices after alignment, over the target's radius."""
    ours, theirs = problem.source.points[pairs[:, 0]], problem.target.points[pairs[:, 1]]
    return spread(procrustes(ours, theirs)(ours) - theirs) / spread(problem.target.points)
