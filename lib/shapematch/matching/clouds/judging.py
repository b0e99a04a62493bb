"""Would unrelated clouds of this kind fit as well, and is each pair right?

Any stroke can be bent onto another, so evidence against a blur proves little. Two nulls are drawn from the clouds
themselves: the placements that lost, and the winner with its detail scrambled, which keeps only a coarse layout.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from shapematch._numeric import Floats, Ints
from shapematch.geometry.coordinates import spread
from shapematch.geometry.points import Points
from shapematch.matching.clouds.annealing import VARIED, anneal
from shapematch.matching.clouds.em import LEAST_NOISE, converge
from shapematch.matching.clouds.fit import Fit
from shapematch.matching.clouds.problem import Cloud, Problem
from shapematch.matching.clouds.starts import seeded_poses, whole_poses
from shapematch.matching.clouds.warps import Warps, farthest_rows
from shapematch.matching.result import Verdict
from shapematch.matching.settings import Settings
from shapematch.matching.verdict import explain

ODDS = 7  # the log evidence that is a thousand to one
LEAD_SHARE = 0.3  # of its evidence, by which third place must be beaten
LEAD_ROOTS = 1.5  # and either null by this many times the root of the number of pairs
PIECES, PIECE = 8, 9  # the most pieces that are scrambled, and the points that one should hold
ELSEWHERE = 0.3  # in radii of what is paired


def judge(fits: list[Fit], pairs: Ints, source: Points, target: Points, settings: Settings) -> Verdict:
    """On the first fit, whose `pairs` run from its pattern, the source, to its field."""
    best, third, scrambled = fits[0], 0.0, 0.0
    if not _self_evident(best):
        fits = fits + _varied(best.problem)
        third, scrambled = max(_third_place(fits), 0), _scrambled(best)
    unit = np.sqrt(best.chances.sum()) + 1
    lead = best.evidence - max((1 + LEAD_SHARE) * third, scrambled) - LEAD_ROOTS * unit - ODDS
    rivalled = third > max(scrambled, LEAD_ROOTS * unit + ODDS)
    reason = explain(bool(lead > 0), bool(rivalled), len(pairs), source, target, settings)
    return Verdict(bool(lead > 0), reason, _confidence(fits, pairs) * expit(lead / unit + 2))


def _self_evident(fit: Fit) -> bool:
    """Whether the fit is exact, or repeats the unevenness of the gaps between points, as only a copy can."""
    gaps = fit.problem.tree.query(fit.problem.field.points, 2)[0][:, 1]
    return fit.conclusive and fit.noise <= max(np.ptp(np.quantile(gaps, [0.25, 0.75])) / 2, LEAST_NOISE)


def _varied(problem: Problem) -> list[Fit]:
    starts = Warps.joined([whole_poses(problem), whole_poses(problem, True), seeded_poses(problem)])
    warps = anneal(problem, starts, VARIED)[0]
    return [converge(problem, warps.take(np.array([h]))) for h in range(len(warps))]


def _third_place(fits: list[Fit]) -> float:
    """The evidence of the third distinct placement. The second may be the twin of a cloud with two like sides."""
    kept = [(fits[0], fits[0].likeliest_pairs())]
    for fit in sorted(fits[1:], key=lambda fit: -fit.evidence):
        if all(_elsewhere(fit, _facing(fit, other, pairs)) for other, pairs in kept):
            kept.append((fit, fit.likeliest_pairs()))
        if len(kept) == 3:
            break
    return kept[-1][0].evidence if len(kept) > 1 else 0.0


def _facing(fit: Fit, other: Fit, pairs: Ints) -> Ints:
    """The other's pairs, from this fit's pattern to its field."""
    return pairs if fit.problem.backwards == other.problem.backwards else pairs[:, ::-1]


def _elsewhere(fit: Fit, pairs: Ints) -> bool:
    """Whether the fit keeps most of these pairs far apart."""
    goals = fit.problem.field.points[pairs[:, 1]]
    misses = np.linalg.norm(fit.moved[pairs[:, 0]] - goals, axis=1)
    return len(pairs) < 2 or bool(np.median(misses) > ELSEWHERE * spread(goals))


def _scrambled(fit: Fit) -> float:
    """The evidence once each piece of the warped pattern is turned about its centre. Round clumps lose none."""
    field, points = fit.problem.field, fit.moved[: len(fit.problem.pattern.core)].copy()
    pieces = cdist(points, points[farthest_rows(points, min(PIECES, len(points) // PIECE + 1))]).argmin(axis=1)
    for piece in np.unique(pieces):
        points[pieces == piece] = 2 * points[pieces == piece].mean(axis=0) - points[pieces == piece]
    pattern = Cloud(Points(field.in_units(points)))
    problem = Problem(pattern, field, replace(fit.problem.settings, pin=(), forbid=()))
    linear = np.eye(points.shape[1])[None] * pattern.size / field.size
    start = Warps.similarities(linear, 0 * points[:1], (pattern.centre - field.centre)[None] / field.size)
    return converge(problem, start).evidence


def _confidence(fits: list[Fit], pairs: Ints) -> Floats:
    """The chance that each pair joins a point to its very own copy, averaged over the fits, if any is right.

    Chances under one warp ignore that a row of points may have slid along by one place, or that the clouds
    may be separate samples of a shape. Both become likely as the noise nears the gaps between points.
    """
    best, posteriors = fits[0], np.array([fit.posterior for fit in fits])
    weights = np.exp((posteriors - posteriors.max()) / best.tie)
    each = [fit.chance_of(_facing(fit, best, pairs)) for fit in fits]
    distinct = 1 - np.exp(-((best.problem.spacing / best.noise) ** 2) / 8)
    return np.asarray(np.clip(weights @ np.array(each) / weights.sum() * distinct, 0, 1))
