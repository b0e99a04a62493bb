"""Many poses are bent onto the field at once, from blurred to sharp, and the worst drop out on the way.

Each step alternates soft one-to-one assignment with a refit, as in robust point matching (Chui and
Rangarajan 2003).
"""

from typing import NamedTuple

import numpy as np

from shapematch._numeric import Floats, vector_kernel
from shapematch.matching.clouds.problem import Problem, usual_gap
from shapematch.matching.clouds.starts import distinct
from shapematch.matching.clouds.warps import Warps


class Stage(NamedTuple):
    """Counts are for the plane, and double in space. Pairs give the values at the first and the last step."""

    points: int  # of the pattern
    bends: int
    steps: int
    blur: tuple[float, float]  # in radii of the warped pattern
    stiffness: tuple[float, float]
    survivors: int
    margin: float = 0.2  # a warp drops out when it trails by this much log likelihood a point
    apart: float = 0.0  # or when it lies this close to a better one, in radii of the field
    momentum: float = 0.0  # the share of its last move that a point is expected to make again


QUICK = (
    Stage(50, 8, 8, (0.25, 0.12), (15, 3), 32),
    Stage(100, 16, 14, (0.14, 0.06), (5, 1), 12),
    Stage(250, 24, 16, (0.08, 0.035), (1, 1), 4),
)
PATIENT = (
    Stage(50, 8, 12, (0.22, 0.1), (5, 1), 48),
    Stage(100, 16, 36, (0.2, 0.06), (2, 0.5), 16),
    Stage(250, 24, 16, (0.08, 0.035), (0.5, 0.5), 4),
)
#: For poses that were fitted to pairs, and so lie close already.
CLOSE = (
    Stage(100, 8, 6, (0.16, 0.09), (60, 20), 32),
    Stage(100, 16, 14, (0.1, 0.06), (10, 2), 12),
    QUICK[-1],
)
#: For the best placements that differ from each other, however poor.
VARIED = tuple(
    stage._replace(survivors=survivors, margin=np.inf, apart=apart)
    for stage, survivors, apart in zip(PATIENT, (32, 10, 6), (0.3, 0.5, 0.5), strict=True)
)
#: Follows the others if they have not seen every point: in the plane, and in space. Points slide along a curve
#: far more freely than over a surface, so they take longer to reach their partners.
LARGE = Stage(2500, 24, 56, (0.05, 0.005), (15, 15), 4, momentum=0.75), Stage(1500, 24, 16, (0.05, 0.02), (1, 1), 4)
FINEST = 0.5  # the least blur, in gaps between points
PIN = 0.3  # the weight of a pin, in log likelihood a point


def anneal(problem: Problem, warps: Warps, stages: tuple[Stage, ...]) -> tuple[Warps, Floats]:
    """The best few warps, best first, with their scores."""
    warps = warps.take(np.array(distinct(warps(*problem.at(slice(24))), 0.1, len(warps))))
    if problem.capacity > stages[-1].points * problem.room:
        stages = (*stages, LARGE[problem.room - 1]._replace(margin=stages[-1].margin))
    for stage in stages:
        warps, scores = _run(problem, warps, stage)
        misses = warps(*problem.at(problem.pins[:, 0])) - problem.field.points[problem.pins[:, 1]]
        scores -= PIN * np.log1p((misses**2).sum(axis=2) / (0.1 * warps.scales[:, None]) ** 2).sum(axis=1)
        order = np.argsort(0.01 * warps.mirrored - scores, kind="stable")
        if stage is not stages[0]:
            order = order[scores[order] > scores.max() - stage.margin]
        placings = warps.take(order)(*problem.at(slice(24)))
        order = order[distinct(placings, max(0.7 * stage.blur[1], stage.apart), stage.survivors)]
        warps = warps.take(order)
    return warps, scores[order]


def _run(problem: Problem, warps: Warps, stage: Stage) -> tuple[Warps, Floats]:
    """The warps after one stage, and their log posterior for each point of the pattern."""
    dimensions = problem.pattern.points.shape[1]
    pattern, field = problem.samples(stage.points)
    basis = problem.basis[: len(pattern), : 1 + dimensions + stage.bends * problem.room]
    axes = np.ascontiguousarray(field.T, np.float32)
    rarity = (problem.odds / (len(field) * problem.density[: len(field)])).astype(np.float32)
    vacancy = np.ones((len(warps), len(field)), np.float32)
    finest = FINEST * usual_gap(field)
    first, last = np.transpose([stage.blur, stage.stiffness])
    moved = warps(*problem.at(slice(len(pattern))))
    for blur, stiffness in np.geomspace(first, last, stage.steps):
        variances = np.maximum(blur * warps.scales, finest) ** 2
        before, moved = moved, warps(*problem.at(slice(len(pattern))))
        ahead = (moved + stage.momentum * (moved - before)).astype(np.float32)
        goals, weights, scores = _assign(ahead, axes, rarity, variances, vacancy)
        scores -= warps.energies
        warps = warps.posed(pattern, goals, weights, problem.scales)
        warps = warps.bent(pattern, basis, goals, weights / variances[:, None], stiffness)
    return warps, scores / min(len(pattern), len(field))


@vector_kernel
def _assign(
    moved: Floats, axes: Floats, rarity: Floats, variances: Floats, vacancy: Floats
) -> tuple[Floats, Floats, Floats]:
    """One Sinkhorn sweep a warp: each point's mean partner, its chance of having one, and the log likelihood.

    `vacancy` holds how free each point of the field is, and is carried from one step to the next.
    """
    count, n, dimensions = moved.shape
    m = axes.shape[1]
    goals, weights, scores = np.empty((count, n, dimensions)), np.empty((count, n)), np.zeros(count)
    row, claims, offers = np.empty(m, np.float32), np.empty(m, np.float32), np.empty(m, np.float32)
    zero, one = np.float32(0), np.float32(1)
    for h in range(count):
        narrowness = np.float32(1 / (16 * variances[h]))
        peak = np.float32((2 * np.pi * variances[h]) ** (-dimensions / 2))
        for j in range(m):
            claims[j], offers[j] = zero, peak * rarity[j] * vacancy[h, j]
            scores[h] += vacancy[h, j] - 1 - np.log(vacancy[h, j])
        for i in range(n):
            for j in range(m):
                row[j] = one
            for a in range(dimensions):
                x = moved[h, i, a]
                for j in range(m):
                    row[j] -= narrowness * (axes[a, j] - x) * (axes[a, j] - x)
            total = zero
            for j in range(m):
                bell = max(row[j], zero)  # its eighth power is a Gaussian that needs no exponential
                bell *= bell
                bell *= bell
                row[j] = bell * bell * offers[j]
                total += row[j]
            share = one / (one + total)
            for j in range(m):
                claims[j] += share * row[j]
            for a in range(dimensions):
                pull = zero
                for j in range(m):
                    pull += row[j] * axes[a, j]
                goals[h, i, a] = pull / total if total > 1e-20 else moved[h, i, a]
            weights[h, i] = total * share
            scores[h] -= np.log(share)
        for j in range(m):
            vacancy[h, j] = max(vacancy[h, j] / (vacancy[h, j] + claims[j]), 1e-20)
    return goals, weights, scores
