"""From a warp that lies close to the field to point-for-point partners, with the noise and the evidence."""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Floats, Ints, kernel
from shapematch.matching.cloud_problem import Problem
from shapematch.matching.cloud_warps import Warps

OPTIONS = 12  # the nearest points of the field that a point chooses from
STEPS = 30
QUIETEST = 1e-4
START = 0.04
SHRINK = 0.85


@dataclass(frozen=True)
class Fit:
    """One warp, with the chance that pattern point i belongs with each field point in `options[i]`."""

    warp: Warps
    moved: Floats
    options: Ints
    chances: Floats
    noise: float
    evidence: float


def settle(problem: Problem, warp: Warps) -> Fit:
    pattern, field, basis = problem.pattern.points, problem.field.points, problem.basis
    (n, dimensions), m = pattern.shape, len(field)
    moved = expected = warp(pattern, basis)[0]
    variance, doubt, stiffness = (START * warp.scales[0]) ** 2, np.zeros(n), 1.0
    matched = n * problem.odds / (1 + problem.odds)
    for _ in range(STEPS):
        distances, options = problem.tree.query(expected, np.arange(min(OPTIONS, m)) + 1)
        widths = (variance + doubt)[:, None]
        odds = (matched + 1) / (n - matched + 1) / (m - matched + 1)
        ratios = odds * np.exp(-0.5 * distances**2 / widths) / (2 * np.pi * widths) ** (dimensions / 2)
        chances = share_out(ratios / problem.density[options], options, m)
        weights = chances.sum(axis=1) + 1e-12
        goals = (chances[:, None] @ field[options])[:, 0] / weights[:, None]
        matched = weights.sum()
        precisions = weights / variance
        warp = warp.posed(pattern, goals[None], weights[None], problem.scales)
        warp, normal = warp.bent(pattern, basis, goals[None], precisions[None], stiffness)
        moved = warp(pattern, basis)[0]
        spreads = ((basis @ np.linalg.inv(normal[0])) * basis).sum(axis=1)
        leverage = np.minimum(spreads * precisions, 0.99)
        doubt = spreads / (1 - leverage)
        expected = moved - (leverage / (1 - leverage))[:, None] * (goals - moved)
        error = (chances * ((field[options] - moved[:, None]) ** 2).sum(axis=2)).sum()
        before, variance = (
            variance,
            max(SHRINK * error / (dimensions * max(matched - leverage.sum(), 1)), QUIETEST**2),
        )
        if abs(variance / before - 1) < 0.003:
            break
    from scipy.special import entr, gammaln

    taken = np.bincount(options.ravel(), chances.ravel(), m)
    evidence = (
        -0.5 * error / before
        - matched * dimensions / 2 * np.log(2 * np.pi * before)
        - (chances * np.log(problem.density[options])).sum()
        + entr(chances).sum()
        - entr(1 - chances).sum()
        + entr(np.maximum(1 - weights, 0)).sum()
        + entr(np.maximum(1 - taken, 0)).sum()
        + gammaln([matched + 1, n - matched + 1, m - matched + 1]).sum()
        - gammaln([n + 1, m + 1]).sum()
        - warp.energies[0]
        - dimensions / 2 * np.linalg.slogdet(normal[0] * warp.scales[0] ** 2)[1]
    )
    return Fit(warp, moved, options, chances, float(np.sqrt(variance)), float(evidence))


@kernel
def share_out(ratios: Floats, options: Ints, columns: int) -> Floats:
    """The chance of each pair in a one-to-one matching, by belief propagation (Williams and Lau 2014).

    `ratios` weighs each pair against leaving both of its points single.
    """
    n, k = ratios.shape
    bids, chances, demand = np.zeros((n, k)), np.empty((n, k)), np.zeros(columns)
    for _ in range(12):
        for i in range(n):
            total = 1.0
            for c in range(k):
                demand[options[i, c]] = max(demand[options[i, c]] - bids[i, c], 0.0)
                chances[i, c] = ratios[i, c] / (1 + demand[options[i, c]])
                total += chances[i, c]
            for c in range(k):
                bids[i, c] = min(ratios[i, c] / max(total - chances[i, c], 1.0), 1e12)
                demand[options[i, c]] += bids[i, c]
                chances[i, c] /= total
    return chances
