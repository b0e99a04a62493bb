"""Expectation-maximisation: from a warp close to the field to point-for-point partners, the noise and the evidence.

Each point looks for its partner where all the other pairs predict it, and as widely as that prediction is
in doubt. So a wrong pair cannot hold itself in place, and a fit spreads from where it is sure.
"""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri
from scipy.special import entr, gammaln

from shapematch._numeric import Floats, Ints
from shapematch.matching.beliefs import pair_chances
from shapematch.matching.clouds.fit import Fit, listed
from shapematch.matching.clouds.problem import Problem, nearest
from shapematch.matching.clouds.warps import Warps

OPTIONS = 12  # the nearest points of the field that a point chooses from
FIRST_NOISE, LEAST_NOISE = 0.04, 1e-4
#: How far the data may revise the expected size of the bends. Between clouds that share only a part, a supple
#: warp would pair the other strokes too.
SUPPLEST, SUPPLEST_PARTIAL, STIFFEST = 0.3, 4.0, 30.0
SLACK = 0.05  # of the gap between points: for kinks that are finer than the basis
PIN_ODDS = 1e4
ROUNDS, STEPS = 60, 5
GAIN = 0.01  # the least rise in evidence a point that is worth another round
SUPPORT = 0.7  # the share of its neighbours that must be paired for a pair to last into the next round


def converge(problem: Problem, warp: Warps, pairs: Ints | None = None) -> Fit:
    """Alternate between partners and warp until the evidence stops rising. Given `pairs`, no others are tried."""
    state = _State(problem, warp, pairs)
    best = state.round(recede=False)
    for _ in range(ROUNDS):
        if best.noise == state.least_noise and state.matched > problem.capacity - 0.01:
            break
        fit = state.round(recede=pairs is None)
        best, gain = max(best, fit, key=lambda fit: fit.posterior), fit.posterior - best.posterior
        if gain < GAIN * problem.capacity:
            break
    return best


class _State:
    def __init__(self, problem: Problem, warp: Warps, pairs: Ints | None) -> None:
        self.problem, self.warp, self.pairs = problem, warp, pairs
        #: Where the other pairs put each point, and the variance of that.
        self.expected, self.doubt = warp(*problem.at(slice(None)))[0], np.zeros(len(problem.pattern))
        self.least_noise = max(problem.stated_noise(warp.scales[0]), LEAST_NOISE)
        self.noise = min(FIRST_NOISE * warp.scales[0], 2 * problem.spacing) * (1 if pairs is None else 3)
        self.matched = problem.capacity * problem.odds / (1 + problem.odds)
        self.supplest = SUPPLEST_PARTIAL if problem.settings.partial else SUPPLEST
        self.stiffness = max(self.supplest, 1.0)

    def round(self, recede: bool) -> Fit:
        """A few steps. To recede is to drop the pairs among single points, which hold a stray limb in place."""
        for step in range(STEPS):
            options, odds, chances = self._partners()
            trusted = chances
            if recede and step == 0:
                support = chances.sum(axis=1)[self.problem.neighbours].mean(axis=1)
                trusted = chances * (support > SUPPORT * np.quantile(support, 0.75))[:, None]
            moved, log_likelihood = self._refit(options, trusted)
        log_likelihood -= (chances * np.log(self.problem.density[options])).sum()
        evidence = log_likelihood + _log_share_of_matchings(chances, options, len(self.problem.field))
        return Fit(self.problem, self.warp, moved, options, odds, chances, self.noise, float(evidence))

    def _partners(self) -> tuple[Ints, Floats, Floats]:
        """The partners that each point may have, the odds on each alone, and their chances."""
        problem, k = self.problem, self.matched
        (n, dimensions), m = self.expected.shape, len(problem.field)
        if self.pairs is None:
            options = nearest(problem.tree, self.expected, OPTIONS)[1]
            prior = ~listed(options, problem.forbidden) + PIN_ODDS * listed(options, problem.pins)
        else:
            options, prior = np.zeros((n, 1), np.int64), np.zeros((n, 1))
            options[self.pairs[:, 0], 0], prior[self.pairs[:, 0]] = self.pairs[:, 1], max(m / OPTIONS, 1)
        variances = (self.noise**2 + self.doubt + (SLACK * problem.spacing) ** 2)[:, None]
        squares = _squares(problem.field.points[options], self.expected)
        closeness = np.exp(-0.5 * squares / variances) / (2 * np.pi * variances) ** (dimensions / 2)
        paired = np.exp(problem.single_cost) * (k + 1) / (n - k + 1) / (m - k + 1)
        odds = paired * prior * closeness / problem.density[options]
        chances = pair_chances(options, odds, m)
        self.matched = min(chances.sum(), problem.capacity)
        return options, odds, chances

    def _refit(self, options: Ints, chances: Floats) -> tuple[Floats, float]:
        """Update the warp, the noise and the stiffness. Returns the warped points and their marginal likelihood."""
        points, basis = self.problem.at(slice(None))
        dimensions, variance = points.shape[1], self.noise**2
        candidates, weights = self.problem.field.points[options], chances.sum(axis=1) + 1e-200
        goals = (chances[:, None] @ candidates)[:, 0] / weights[:, None]
        warp = self.warp.posed(points, goals[None], weights[None], self.problem.scales)
        (normal,), (pull,) = warp.equations(points, basis, goals[None], weights[None] / variance, self.stiffness)
        root = dtrtri(dpotrf(normal, lower=True)[0], lower=True)[0]  # of the coefficients' covariance
        self.warp = Warps(warp.linear, warp.shift, (root.T @ (root @ pull))[None])
        moved, energy = self.warp(points, basis)[0], self.warp.energies[0]

        error = (chances * _squares(candidates, moved)).sum()
        freedom = np.log(warp.scales[0] ** 2 / self.stiffness / root.diagonal() ** 2).sum()
        volume = dimensions * (weights.sum() * np.log(2 * np.pi * variance) + freedom)
        log_likelihood = -0.5 * (error / variance + volume) - self.stiffness * energy

        whitened = basis @ root.T
        spreads = np.einsum("ik,ik->i", whitened, whitened)
        leverage = np.minimum(spreads * weights / variance, 0.99)
        self.doubt = spreads / (1 - leverage)
        self.expected = moved - (leverage / (1 - leverage))[:, None] * (goals - moved)
        spare = dimensions * max(weights.sum() - leverage.sum(), 1)
        self.noise = max(float(np.sqrt(error / spare)), self.least_noise)
        self.stiffness = min(max(dimensions * leverage.sum() / (2 * energy + 1e-9), self.supplest), STIFFEST)
        return moved, log_likelihood


def _squares(candidates: Floats, points: Floats) -> Floats:
    offsets = candidates - points[:, None]
    return np.asarray(np.einsum("ikd,ikd->ik", offsets, offsets))


def _log_share_of_matchings(chances: Floats, options: Ints, m: int) -> float:
    """The Bethe entropy of these chances, less the log of the number of all matchings of their size."""
    n, k = len(chances), min(chances.sum(), m)
    singles = 1 - np.concatenate([chances.sum(axis=1), np.bincount(options.ravel(), chances.ravel(), m)])
    entropy = entr(chances).sum() - entr(1 - chances).sum() + entr(np.maximum(singles, 0)).sum()
    return float(entropy + gammaln([k + 1, n - k + 1, m - k + 1]).sum() - gammaln([n + 1, m + 1]).sum())
