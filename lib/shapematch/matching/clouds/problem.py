"""Two clouds in standard form, so that nothing later depends on their units, position or row order."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from shapematch._numeric import Bools, Floats, Ints
from shapematch.constraints.base import as_pairs
from shapematch.geometry.coordinates import spread
from shapematch.geometry.points import Points
from shapematch.matching.clouds.warps import basis_of
from shapematch.matching.settings import Settings

BENDS = 60
SCALES = (0.15, 2.5)  # of the pattern in the field, once both have radius 1
BLUR = 0.4  # of the field's density, against which a fit is judged
STRAY = 3
GOLDEN = (5**0.5 - 1) / 2


def usual_gap(points: Floats) -> float:
    """The median distance between nearest neighbours, leaving out repeated points."""
    gaps = KDTree(points).query(points[:200], 2)[0][:, 1]
    return float(np.median(gaps[gaps > 0])) if gaps.any() else 1 / len(points)


def nearest(tree: KDTree, points: Floats, count: int) -> tuple[Floats, Ints]:
    """The distances and rows of up to `count` neighbours a point. Asked in blocks, since Ctrl-C waits for each."""
    blocks = [tree.query(points[start : start + 1000], min(count, tree.n)) for start in range(0, len(points), 1000)]
    gaps, rows = map(np.concatenate, zip(*blocks, strict=True))
    return gaps, rows


def _near(points: Floats) -> Bools:
    """All but the points that lie several times as far out as nine in ten do."""
    inner = np.ones(len(points), bool)
    for _ in range(3):
        radii = np.linalg.norm(points - points[inner].mean(axis=0), axis=1)
        rim = np.quantile(radii, 0.9) * (1 + 1e-9)
        inner = radii <= rim
    near = radii <= STRAY * rim
    return np.asarray(near | (np.ptp(points[near], axis=0).max() == 0))


class Cloud:
    """Centred, of radius 1, and in an order that the geometry fixes, of which any start is a fair sample.

    Stray points far from the rest come last, and have no say in the centre or the radius.
    """

    def __init__(self, given: Points) -> None:
        near = _near(given.points)
        self.centre, self.size = given.points[near].mean(axis=0), spread(given.points[near])
        points = (given.points - self.centre) / self.size
        outwards = np.lexsort((*points.T.round(9), (points**2).sum(axis=1).round(9)))
        scattered = outwards[np.argsort(np.arange(len(points)) * GOLDEN % 1)]
        #: The caller's row of each point, and the place here of each of the caller's rows.
        self.rows = scattered[np.argsort(~near[scattered], kind="stable")]
        self.places = np.argsort(self.rows)
        self.points: Floats = points[self.rows]
        self.core: Floats = self.points[: near.sum()]

    def __len__(self) -> int:
        return len(self.points)

    def in_units(self, points: Floats) -> Floats:
        return np.asarray(points * self.size + self.centre)


@dataclass(frozen=True)
class Problem:
    """One cloud, the pattern, is warped onto the other, the field. At first the pattern is the source."""

    pattern: Cloud
    field: Cloud
    #: With the pattern as their source.
    settings: Settings
    backwards: bool = False

    @property
    def reversed(self) -> "Problem":
        return Problem(self.field, self.pattern, self.settings.swapped(), not self.backwards)

    @cached_property
    def whole(self) -> "Problem":
        """The same, supposing that every point of the smaller cloud has a partner."""
        return replace(self, settings=replace(self.settings, partial=False)) if self.settings.partial else self

    @property
    def capacity(self) -> int:
        return min(len(self.pattern), len(self.field))

    def places(self, pairs: ArrayLike) -> Ints:
        """Pairs of rows, of the pattern and the field as they were given, as places in their standard forms."""
        rows, columns = as_pairs(pairs, (len(self.pattern), len(self.field))).T
        return np.column_stack([self.pattern.places[rows], self.field.places[columns]])

    def rows(self, places: Ints) -> Ints:
        return np.column_stack([self.pattern.rows[places[:, 0]], self.field.rows[places[:, 1]]])

    def samples(self, count: int) -> tuple[Floats, Floats]:
        """The same share of both clouds: `count` points of the smaller, and at most eight times as many others."""
        count *= self.room
        share = min(count / self.capacity, 1)
        pattern, field = (c.core[: min(round(share * len(c)), 8 * count)] for c in (self.pattern, self.field))
        return pattern, field

    @property
    def room(self) -> int:
        """Space takes twice the samples and bends that the plane does."""
        return min(self.pattern.points.shape[1] - 1, 2)

    def at(self, rows: Ints | slice) -> tuple[Floats, Floats]:
        """What a warp needs to move these points of the pattern."""
        return self.pattern.points[rows], self.basis[rows]

    def stated_noise(self, scale: float) -> float:
        """The caller's noise as a length in the field."""
        return (self.settings.noise or 0) / self.field.size + (
            self.settings.source_noise or 0
        ) * scale / self.pattern.size

    @cached_property
    def pins(self) -> Ints:
        return self.places(self.settings.pin)

    @cached_property
    def forbidden(self) -> Ints:
        return self.places(self.settings.forbid)

    @property
    def scales(self) -> tuple[float, float]:
        return (self.pattern.size / self.field.size,) * 2 if self.settings.model == "rigid" else SCALES

    @property
    def odds(self) -> float:
        """That a point of the smaller cloud has a partner, before any fit."""
        return 1.0 if self.settings.partial else 100.0

    @property
    def single_cost(self) -> float:
        """What a fit loses in log probability for each point of the smaller cloud that it leaves single."""
        return 0.0 if self.settings.partial else 1.0

    @cached_property
    def basis(self) -> Floats:
        return basis_of(self.pattern.points, self.settings.model, BENDS)

    @cached_property
    def neighbours(self) -> Ints:
        """The nearest few of each point of the pattern."""
        return nearest(KDTree(self.pattern.points), self.pattern.points, 7)[1]

    @cached_property
    def densest(self) -> Ints:
        """The places in the field that are likeliest not to be clutter, as many as can be paired."""
        gaps = nearest(self.tree, self.field.core, 6)[0].sum(axis=1)
        return np.sort(np.argsort(gaps, kind="stable")[: self.capacity])

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.field.points)

    @cached_property
    def spacing(self) -> float:
        return usual_gap(self.field.points)

    @cached_property
    def density(self) -> Floats:
        """At each point of the field: the probability density of the field, blurred until its shape is lost."""
        points = self.field.points
        bells = np.exp(-0.5 * cdist(points, points[:200], "sqeuclidean") / BLUR**2)
        return np.asarray((bells.mean(axis=1) + 1 / len(points)) / (2 * np.pi * BLUR**2) ** (points.shape[1] / 2))
