"""Two unordered clouds, one a bent copy of all or part of the other (section 8.8)."""

import numpy as np

from shapematch.geometry.points import Points
from shapematch.geometry.transforms import ThinPlateSpline
from shapematch.matching.cloud_annealing import anneal
from shapematch.matching.cloud_problem import Problem
from shapematch.matching.cloud_settling import settle
from shapematch.matching.cloud_starts import seeded_poses, whole_poses
from shapematch.matching.cloud_warps import Warps, farthest_rows
from shapematch.matching.result import Match
from shapematch.matching.settings import Settings


def match_clouds(source: Points, target: Points, settings: Settings) -> Match:
    problem = Problem.of(source, target, settings)
    warps = anneal(problem, Warps.joined([whole_poses(problem), seeded_poses(problem)]))
    fits = [settle(problem, warps.take(np.array([h]))) for h in range(len(warps))]
    fit = max(fits, key=lambda fit: fit.evidence)
    rows, choices = np.nonzero(fit.chances > 0.5)
    knots = farthest_rows(problem.pattern.points, 400)
    ends = problem.pattern.in_units(problem.pattern.points[knots]), problem.field.in_units(fit.moved[knots])
    return Match(
        source=source,
        target=target,
        pairs=problem.given_pairs(np.column_stack([rows, fit.options[rows, choices]])),
        confidence=fit.chances[rows, choices],
        transform=ThinPlateSpline(*(ends[::-1] if problem.swapped else ends), 1e-6),
        distance=fit.noise,
        mirrored=bool(fit.warp.mirrored[0]),
        method="annealed warps",
        settings=settings,
        reason=f"{fit.evidence}",
    )
