"""Many poses are bent onto the field at once, from blurred to sharp, and the worst drop out on the way.

Each step alternates soft one-to-one assignment with a refit, as in robust point matching (Chui and
Rangarajan 2003).
"""

from typing import NamedTuple

import numpy as np

from shapematch._numeric import Floats, vector_kernel
from shapematch.matching.cloud_problem import Problem
from shapematch.matching.cloud_starts import distinct
from shapematch.matching.cloud_warps import Warps


class Stage(NamedTuple):
    points: int  # of the pattern
    bends: int
    steps: int
    blur: tuple[float, float]  # at the first and the last step, in radii of the warped pattern
    stiffness: tuple[float, float]
    survivors: int


STAGES = (
    Stage(50, 6, 8, (0.25, 0.13), (20, 4), 48),
    Stage(100, 12, 14, (0.16, 0.07), (8, 2), 12),
    Stage(250, 20, 20, (0.1, 0.04), (2, 1), 4),
)


def anneal(problem: Problem, warps: Warps) -> Warps:
    """The best few warps, best first."""
    for stage in STAGES:
        pattern, field = problem.samples(stage.points * (problem.pattern.points.shape[1] > 2 and 2 or 1))
        dimensions = pattern.shape[1]
        basis = problem.basis[: len(pattern), : 1 + dimensions + stage.bends * (dimensions - 1)]
        axes = np.ascontiguousarray(field.T, np.float32)
        rarity = (problem.odds / (len(field) * problem.density[: len(field)])).astype(np.float32)
        vacancy = np.ones((len(warps), len(field)), np.float32)
        finest = FINEST * np.median(
            problem.tree.query(field[:50], 1 + -(-len(problem.field) // len(field)))[0][:, -1]
        )
        moved = warps(pattern, problem.basis[: len(pattern)])
        for blur, stiffness in np.geomspace(*zip(stage.blur, stage.stiffness, strict=True), stage.steps):
            variances = np.maximum(blur * warps.scales, finest) ** 2
            goals, weights, scores = _assign(moved.astype(np.float32), axes, rarity, variances, vacancy)
            scores -= ENERGY * warps.energies
            warps = warps.posed(pattern, goals, weights, problem.scales)
            warps, _ = warps.bent(pattern, basis, goals, weights / variances[:, None], stiffness)
            moved = warps(pattern, basis)
        order = np.argsort(-scores, kind="stable")
        warps = warps.take(order[distinct(moved[order, :24], GAP * stage.blur[1], stage.survivors)])
        if HOOK:
            HOOK(problem, warps)
    return warps


HOOK = None
FINEST = 0.5
ENERGY = 1.0
GAP = 0.7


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
