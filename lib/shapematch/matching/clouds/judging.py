"""Would unrelated clouds of this kind fit as well, and is each pair right?

Any stroke can be bent onto another, so evidence against a blur proves little. Two nulls are drawn from the clouds
themselves: the placements that lost, and the winner with its detail scrambled, which keeps only a coarse layout.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from shapematch._numeric import Floats, Ints
from shapematch.geometry.coordinates import spread
from shapematch.geometry.points import Points
from shapematch.matching import fitted
from shapematch.matching.clouds.annealing import VARIED, anneal
from shapematch.matching.clouds.em import LEAST_NOISE, converge
from shapematch.matching.clouds.fit import Fit
from shapematch.matching.clouds.problem import Cloud, Problem
from shapematch.matching.clouds.starts import seeded_poses, whole_poses
from shapematch.matching.clouds.warps import Warps, farthest_rows
from shapematch.matching.patterns.rivals import distinct
from shapematch.matching.patterns.search import search
from shapematch.matching.patterns.task import task_of
from shapematch.matching.result import Verdict
from shapematch.matching.settings import Settings
from shapematch.matching.verdict import UNFOUND, explain
from shapematch.solvers.bases import BUDGET, Budget

ODDS = 7  # the log evidence that is a thousand to one
PIECES, PIECE = 8, 9  # the most pieces that are scrambled, and the points that one should hold
ELSEWHERE = 0.3  # in radii of what is paired


class Nulls(NamedTuple):
    """The fits, the answer first, and the evidence that each null gathers."""

    fits: list[Fit]
    third: float
    scrambled: float

    @classmethod
    def of(cls, fits: list[Fit]) -> "Nulls":
        best = fits[0]
        if best.conclusive and best.noise <= LEAST_NOISE:  # an exact copy is there, in however many ways
            return cls(fits, 0.0, 0.0)
        fits = fits + _repeated(best) + ([] if best.conclusive else _varied(best.problem))
        return cls(fits, max(_third_place(fits), 0), _scrambled(best))

    @property
    def unit(self) -> float:
        """Evidence is a sum over pairs, so chance moves it by about the root of their number."""
        return float(np.sqrt(self.fits[0].chances.sum()) + 1)

    @property
    def lead(self) -> float:
        """In those units. Above 0 means found."""
        more = 1 + fitted.SHAPE_SHARE * self.fits[0].resampled
        bar = max((more + fitted.LEAD_SHARE) * self.third + fitted.LEAD_ROOTS * self.unit, more * self.scrambled)
        return (self.fits[0].evidence - bar - ODDS) / self.unit

    def confidence(self, pairs: Ints) -> Floats:
        """The chance that each pair joins a point to its very own copy, averaged over the fits."""
        best, posteriors = self.fits[0], np.array([fit.posterior for fit in self.fits])
        weights = np.exp((posteriors - posteriors.max()) / best.tie)
        chances = weights @ [fit.with_swaps().chance_of(_facing(fit, best, pairs)) for fit in self.fits] / weights.sum()
        trust = expit((best.evidence - (1 + fitted.LEAD_SHARE) * self.third) / self.unit - fitted.TRUSTED)
        return np.asarray(
            np.clip(chances * (1 - best.resampled) * (trust if self.lead > 0 else min(trust, UNFOUND)), 0, 1)
        )


def judge(fits: list[Fit], pairs: Ints, source: Points, target: Points, settings: Settings) -> Verdict:
    """On the first fit, whose `pairs` run from its pattern, the source, to its field."""
    nulls = Nulls.of(fits)
    found, rivalled = bool(nulls.lead > 0), nulls.third > max(nulls.scrambled, nulls.unit + ODDS)
    return Verdict(found, explain(found, rivalled, len(pairs), source, target, settings), nulls.confidence(pairs))


def _varied(problem: Problem) -> list[Fit]:
    starts = Warps.joined([whole_poses(problem), whole_poses(problem, True), seeded_poses(problem)])
    warps = anneal(problem, starts, VARIED)[0]
    return [converge(problem, warps.take(np.array([h]))) for h in range(len(warps))]


def _repeated(fit: Fit) -> list[Fit]:
    """The same warp, turned or shifted onto other points. Annealing blurs away the repeats of a lattice or a cog."""
    problem, warp = fit.problem, fit.warp
    if fit.noise > problem.spacing / 2:
        return []
    task = task_of(fit.moved, problem.field.points, Settings("rigid", partial=True))
    met = distinct(search(task, problem.settings.reflection, Budget(BUDGET // 100)), 6)
    poses = [c.pose for c in met if c.log_chance < 0]
    moves = (Warps(warp.linear @ pose[:-1], warp.shift @ pose[:-1] + pose[-1], warp.bend @ pose[:-1]) for pose in poses)
    return [converge(problem, move) for move in moves]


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
