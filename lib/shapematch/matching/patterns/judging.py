"""Would unrelated sets of this kind fit as well, and is each pair right?

The search ranks matches against an even scatter, which rings, shells and doubles are not. So the false alarms are
counted again, for a field that fills as many dimensions as this one does around the match. Whatever structure is
left, as in a lattice, lets the placements that lost beat that count too, and then they set the bar.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit, gammaln

from shapematch._numeric import Floats, Ints
from shapematch.geometry.kdtree import nearest
from shapematch.matching import fitted
from shapematch.matching.beliefs import pair_chances
from shapematch.matching.patterns.false_alarms import LOG_FOUND, RESOLUTION, ball_volume, log_chance, log_poses
from shapematch.matching.patterns.pairing import discount_swaps
from shapematch.matching.patterns.poses import moved_by
from shapematch.matching.patterns.refinement import Task, reprice
from shapematch.matching.patterns.rivals import distinct, pair_leftovers
from shapematch.matching.patterns.search import Candidate
from shapematch.matching.verdict import UNFOUND
from shapematch.solvers.bases import AFFINE

NEIGHBOURS = 5  # that measure the density and the dimension
ERRORS = 3  # the standard errors by which a dimension or a lead must stand out
MOST_COPIES = 8  # a pattern that fits in more separate places than this is just what the field is made of
UNMET = 10.0  # the log false alarms of a placement that the search did not meet


class Standing(NamedTuple):
    found: bool
    rivalled: bool  # whether only the placements that lost keep it from being found
    lead: float  # over third place, in roots of the number of pairs

    @property
    def trust(self) -> float:
        """The chance that it is right, rivals aside."""
        return 1.0 if self.found else min(float(expit(fitted.BENEFIT + fitted.STEEPNESS * self.lead)), UNFOUND)


class Null:
    """Fields that are strewn as this one is around a match."""

    def __init__(self, task: Task, match: Candidate) -> None:
        self.task, self.tree = task, task.field.tree
        self.size, self.space = self.tree.points.shape
        around = nearest(self.tree, moved_by(match.pose, task.pattern), min(NEIGHBOURS + 2, self.size))[0]
        gaps = self._gaps(np.flatnonzero(np.bincount(around.ravel())))
        # Levina and Bickel's estimate, at the top of its interval: a few points prove no structure.
        logs = np.log(gaps[:, -1:] / gaps[:, :-1])
        self.dimensions = float(min((logs.size + ERRORS * logs.size**0.5 + 1) / (logs.sum() + 1e-9), self.space))

    def standing(self, match: Candidate, losers: list[Candidate]) -> Standing:
        alarms = self.log_false_alarms(match)
        exact = match.images.min() >= 0 and match.variance < (1e-4 * self.task.field.typical) ** 2
        third = 0.0 if exact and alarms < LOG_FOUND else self._third_place(match, losers)
        bar = 0.0 if exact else min(third, 0.0)
        found = alarms - bar + min(-bar, ERRORS * math.sqrt(match.pairs * self.dimensions)) < LOG_FOUND
        return Standing(found, alarms < LOG_FOUND and not found, (third - alarms) / math.sqrt(match.pairs + 1))

    def _third_place(self, match: Candidate, losers: list[Candidate]) -> float:
        """Its log false alarms. The second may be the twin of a pattern with like sides."""
        rivals = distinct([match, *losers], MOST_COPIES + 1)[1:]
        if len(rivals) < MOST_COPIES:  # a few copies elsewhere in the field take nothing from this one
            rivals = [r for r in rivals if np.isin(r.images[r.images >= 0], match.images).any()]
        return sorted([UNMET, UNMET, *map(self.log_false_alarms, rivals)])[1]

    def log_false_alarms(self, match: Candidate) -> float:
        task, field = self.task, self.task.field
        if not math.isfinite(match.log_chance):
            return math.inf
        whole = not task.freedom.partial and 2 * match.pairs > len(match.images)
        images = pair_leftovers(task, match) if whole else match.images
        misses = moved_by(match.pose, task.pattern) - field.tree.points[images]
        squares, own = np.sum(misses**2, axis=1), match.images >= 0
        log_spacing = float(np.log(field.spacing[images[own]]).mean())
        even = log_chance(
            self.size, field.sides, task.freedom, match.pairs, len(images), squares[own].sum(), log_spacing, 0.0
        )
        # What the search granted for residuals that are smooth or lie one way. Clumps have those by chance.
        credit = match.log_chance - even
        credit *= 1 if credit > 0 else max(self.dimensions - self.space + 1, 0)
        poses = log_poses(self.size, self.space, task.freedom, log_spacing)
        return poses + credit + self._log_pairings(images[images >= 0], squares[images >= 0])

    def _log_pairings(self, partners: Ints, squares: Floats) -> float:
        """How many pairings this close one pose offers. The closest pairs count, as many as chance explains least."""
        gaps, dimensions, offered = self._gaps(partners), self.dimensions, len(self.task.pattern)
        spacing = gaps[:, -1] * (ball_volume(dimensions) / gaps.shape[1]) ** (1 / dimensions)
        pairs, parameters = np.arange(1, len(partners) + 1), self.task.freedom.parameters
        half = np.maximum(pairs * dimensions - parameters, 0) / 2
        choices = gammaln(offered + 1) - gammaln(pairs + 1) - gammaln(offered - pairs + 1)
        choices += math.log(offered) * (pairs < offered) + parameters / 2 * np.log(pairs)
        choices += np.log1p((1 - pairs) / self.size).cumsum()  # a partner that is taken is not free for the next
        least = math.inf
        for unit in (np.ones(len(partners)), spacing):  # noise may be even, or larger where points are sparse
            misses = (squares + (RESOLUTION * spacing) ** 2) / unit**2
            order = misses.argsort()
            log_error = np.log(np.pi * misses[order].cumsum()) - 2 * np.log(spacing / unit)[order].cumsum() / pairs
            least = (half * log_error - gammaln(half + 1) + choices).min(where=half > 0, initial=least)
        return float(least)

    def _gaps(self, rows: Ints) -> Floats:
        gaps = np.sqrt(nearest(self.tree, self.tree.points[rows], min(NEIGHBOURS + 1, self.size))[1][:, 1:])
        return np.asarray(np.maximum(gaps, 1e-3 * self.task.field.typical))


def confidence(task: Task, images: Ints, match: Candidate, rivals: list[Candidate]) -> Floats:
    """The chance that each point's image is right, and not a neighbour or a rival's, if the pattern is there at all."""
    chances = _chances_under(task, images, match)
    logs = np.minimum([c.log_chance for c in rivals], 1e9)
    weights = np.exp(logs.min() - logs)
    agree = [(c.images == images) | ((c.images < 0) & (not c.contradicts(match))) for c in rivals]
    return np.asarray(np.minimum(chances, weights @ agree / weights.sum()))


def _chances_under(task: Task, images: Ints, match: Candidate) -> Floats:
    """The chance that each point's image is as given, if the match's pose is right."""
    (count, dimensions), pairs, spacing = task.pattern.shape, match.pairs, task.field.spacing
    moved, tree = moved_by(match.pose, task.pattern), task.field.tree
    options, squares = nearest(tree, moved, 14 if task.model == AFFINE else 6)
    if task.steered or task.model == AFFINE:
        reprice(task.pinned, task.forbidden, np.arange(count), moved, tree.points, match.metric, options, squares)
    # Student's t, since the variance and the pose are estimates too.
    spare = min(max(pairs * dimensions - task.freedom.parameters, 1), 30)
    variance = match.variance * (1 + task.freedom.parameters / (dimensions * max(pairs, 1)))
    present = (pairs + 1) / (count - pairs + (1 if task.freedom.partial else 0.01))
    peaks = np.minimum((spacing[options] ** 2 / (2 * np.pi * variance)) ** (dimensions / 2), 1e9)
    odds = present * peaks * (1 + squares / (spare * variance)) ** (-(spare + dimensions) / 2) * (options >= 0)
    chances = pair_chances(options, odds, len(spacing))
    discount_swaps(options, odds, len(spacing), chances)
    return np.asarray((chances * (options == images[:, None])).sum(axis=1))
