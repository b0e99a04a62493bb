"""Two clouds in standard form, so that nothing later depends on their units, position or row order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from shapematch._numeric import Floats, Ints
from shapematch.constraints.base import as_pairs
from shapematch.geometry.coordinates import spread
from shapematch.geometry.points import Points
from shapematch.matching.cloud_warps import basis_of
from shapematch.matching.settings import Settings

BENDS = 60
SCALES = (0.15, 2.5)  # of the pattern in the field, once both have radius 1
BLUR = 0.4  # of the field's density, against which a fit is judged
GOLDEN = (5**0.5 - 1) / 2


class Cloud:
    """Centred, of radius 1, and in an order that the geometry fixes and of which any start is a fair sample."""

    def __init__(self, given: Points) -> None:
        self.centre, self.size = given.points.mean(axis=0), spread(given.points)
        points = (given.points - self.centre) / self.size
        outwards = np.lexsort((*points.T.round(9), (points**2).sum(axis=1).round(9)))
        #: The caller's row of each point, and the place here of each of the caller's rows.
        self.rows = outwards[np.argsort(np.arange(len(points)) * GOLDEN % 1)]
        self.places = np.argsort(self.rows)
        self.points: Floats = points[self.rows]

    def __len__(self) -> int:
        return len(self.points)

    def in_units(self, points: Floats) -> Floats:
        return np.asarray(points * self.size + self.centre)


@dataclass(frozen=True)
class Problem:
    """The smaller cloud is the pattern, which is warped onto the larger one, the field."""

    pattern: Cloud
    field: Cloud
    swapped: bool
    settings: Settings

    @classmethod
    def of(cls, source: Points, target: Points, settings: Settings) -> "Problem":
        swapped = len(source) > len(target)
        pattern, field = (target, source) if swapped else (source, target)
        return cls(Cloud(pattern), Cloud(field), swapped, settings)

    def own_pairs(self, given: object) -> Ints:
        """The caller's (source, target) rows as (pattern, field) places."""
        step = -1 if self.swapped else 1
        pairs = as_pairs(np.asarray(given), (len(self.pattern), len(self.field))[::step])[:, ::step]
        return np.column_stack([self.pattern.places[pairs[:, 0]], self.field.places[pairs[:, 1]]])

    def given_pairs(self, own: Ints) -> Ints:
        pairs = np.column_stack([self.pattern.rows[own[:, 0]], self.field.rows[own[:, 1]]])
        return pairs[:, ::-1] if self.swapped else pairs

    def samples(self, count: int) -> tuple[Floats, Floats]:
        """Up to `count` points of the pattern, and the same share of the field up to eight times as many."""
        share = min(count / len(self.pattern), 1)
        return self.pattern.points[:count], self.field.points[
            : min(round(share * len(self.field)), 8 * count)
        ]

    @cached_property
    def pins(self) -> Ints:
        return self.own_pairs(self.settings.pin)

    @cached_property
    def forbidden(self) -> Ints:
        return self.own_pairs(self.settings.forbid)

    @property
    def scales(self) -> tuple[float, float]:
        return (self.pattern.size / self.field.size,) * 2 if self.settings.model == "rigid" else SCALES

    @property
    def odds(self) -> float:
        """That a point of the pattern has a partner."""
        return 1.0 if self.settings.partial else ODDS

    @cached_property
    def basis(self) -> Floats:
        return basis_of(self.pattern.points, self.settings.model, BENDS)

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.field.points)

    @cached_property
    def density(self) -> Floats:
        """At each point of the field: the probability density of the field, blurred until its shape is lost."""
        squares = cdist(self.field.points, self.field.points[:200], "sqeuclidean")
        blurred = np.exp(-0.5 * squares / BLUR**2).mean(axis=1) + 1 / len(self.field)
        return np.asarray(blurred / (2 * np.pi * BLUR**2) ** (self.field.points.shape[1] / 2))


ODDS = 10.0
