"""A finished warp, and what it says about pairs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from shapematch._numeric import Bools, Floats, Ints
from shapematch.matching import fitted
from shapematch.matching.clouds.problem import Problem
from shapematch.matching.clouds.warps import Warps

PAIRED = 0.5  # a point is left single if its chance of any partner is lower


@dataclass(frozen=True)
class Fit:
    """One warp, with the chance that pattern point i belongs with each field point in `options[i]`."""

    problem: Problem
    warp: Warps
    moved: Floats
    options: Ints
    chances: Floats
    noise: float
    #: The log of how much likelier the field is under this fit than as a shapeless blur.
    evidence: float

    @property
    def mirrored(self) -> bool:
        return bool(self.warp.mirrored[0])

    @property
    def conclusive(self) -> bool:
        """Whether nearly every point lies on a partner, much more closely than the points lie to each other."""
        close = self.noise < fitted.CONCLUSIVE_NOISE * self.problem.spacing
        whole = self.chances.sum() > 0.98 * self.problem.capacity
        return close and whole and self.evidence > fitted.CONCLUSIVE_EVIDENCE * self.problem.capacity

    @property
    def tie(self) -> float:
        """A difference in evidence that means little."""
        return 2 + 0.02 * abs(self.evidence)

    @property
    def posterior(self) -> float:
        """The evidence, with what the caller said about single points and pins."""
        singles = self.problem.capacity - self.chances.sum()
        pinned = self.chance_of(self.problem.settings.pin).sum()
        return float(self.evidence - self.problem.single_cost * singles + 5 * self.tie * pinned)

    def chance_of(self, pairs: ArrayLike) -> Floats:
        """The chance of each pair of a pattern row and a field row."""
        rows, columns = self.problem.places(pairs).T
        return np.asarray((self.chances[rows] * (self.options[rows] == columns[:, None])).sum(axis=1))

    def pair_chances(self) -> csr_array:
        """Pattern by field: the chances of the points that probably have a partner."""
        rows, places = np.nonzero((self.chances > 1e-6) & (self.chances.sum(axis=1) > PAIRED)[:, None])
        shape = len(self.problem.pattern), len(self.problem.field)
        return csr_array((self.chances[rows, places], (rows, self.options[rows, places])), shape=shape)

    def likeliest_pairs(self) -> Ints:
        """The one-to-one (pattern, field) pairs of which most are expected to be right, with the pins."""
        chances, pins = self.pair_chances().tocoo(), self.problem.pins
        n, m = chances.shape
        free = ~np.isin(chances.row, pins[:, 0]) & ~np.isin(chances.col, pins[:, 1])
        # Each point may also take a column of its own, which stands for staying single.
        rows, columns = np.r_[chances.row[free], :n], np.r_[chances.col[free], m : m + n]
        costs = csr_array((np.r_[2 - chances.data[free], np.full(n, 2.0)], (rows, columns)), shape=(n, m + n))
        pairs = np.column_stack(min_weight_full_bipartite_matching(costs))
        return np.vstack([pins, pairs[pairs[:, 1] < m]])

    def nearest_pair(self) -> Ints:
        """The one allowed pair that lies closest: the best guess when no pair is likely."""
        gaps = np.linalg.norm(self.problem.field.points[self.options] - self.moved[:, None], axis=2)
        gaps[listed(self.options, self.problem.forbidden)] = np.inf
        row, place = np.unravel_index(gaps.argmin(), gaps.shape)
        return np.array([[row, self.options[row, place]]])


def listed(options: Ints, pairs: Ints) -> Bools:
    """Which of each row's options make one of these pairs."""
    if not len(pairs):
        return np.zeros(options.shape, bool)
    return np.isin(options * len(options) + np.arange(len(options))[:, None], pairs @ [1, len(options)])
