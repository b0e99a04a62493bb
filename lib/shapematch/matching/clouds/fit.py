"""A finished warp, and what it says about pairs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from shapematch._numeric import Bools, Floats, Ints
from shapematch.matching import fitted
from shapematch.matching.clouds.problem import Problem
from shapematch.matching.clouds.warps import Warps
from shapematch.matching.patterns.pairing import assign, discount_swaps

PAIRED = 0.5  # a point is left single if its chance of any partner is lower
SHARP, BLURRED = 0.1, 0.5  # noise, in gaps between points
PROMISING = 0.35  # log evidence a point
LENGTHWISE = 1.1  # the log of misses along over misses across: about 0.2 for a noisy copy, and 2 for separate samples


@dataclass(frozen=True)
class Fit:
    """One warp, with the chance that pattern point i belongs with each field point in `options[i]`."""

    problem: Problem
    warp: Warps
    moved: Floats
    options: Ints
    odds: Floats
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
    def overlaid(self) -> bool:
        """Whether the shapes lie well on each other though the points do not, as separate samples of a shape do."""
        return self.noise > BLURRED * self.problem.spacing and self.evidence > PROMISING * self.problem.capacity

    @cached_property
    def resampled(self) -> float:
        """The chance that the clouds are separate samples of a curve or surface, so that no point has a copy.

        Noise scatters a copy evenly. Separate samples miss each other along the curve, and hardly at all across it.
        """
        paired = self.chances.sum(axis=1) > PAIRED
        if not paired.any() or self.noise < SHARP * self.problem.spacing:
            return 0.0
        around = self.moved[self.problem.neighbours[paired]]
        around = around - around.mean(axis=1, keepdims=True)
        axes = np.linalg.eigh(around.transpose(0, 2, 1) @ around)[1]
        misses = (self.problem.field.points[self.options[paired]] - self.moved[paired, None]) @ axes
        logs = np.log(np.einsum("ik,ikd->id", self.chances[paired], misses**2) + 1e-12)
        return float(expit((np.mean(logs[:, -1] - logs[:, 0]) - LENGTHWISE) * (np.sqrt(paired.sum()) + 1)))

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

    @property
    def likely(self) -> Floats:
        """The chances of the points that probably have a partner, and 0 for the others."""
        return np.where((self.chances > 1e-6) & (self.chances.sum(axis=1) > PAIRED)[:, None], self.chances, 0.0)

    def with_swaps(self) -> "Fit":
        """With chances that allow for neighbours having traded partners."""
        chances = self.chances.copy()
        discount_swaps(self.options, self.odds, len(self.problem.field), chances)
        return replace(self, chances=chances)

    def likeliest_pairs(self) -> Ints:
        """The one-to-one (pattern, field) pairs of which most are expected to be right, with the pins."""
        pins, rows, chances = self.problem.pins, np.arange(len(self.options)), self.likely
        free = (chances > 0) & ~np.isin(rows, pins[:, 0])[:, None] & ~np.isin(self.options, pins[:, 1])
        options, unpinned = np.where(free, self.options, -1), np.full(len(rows), -1)
        partners = assign(options, 1 - chances, 1.0, unpinned, rows, len(self.problem.field))[0]
        return np.vstack([pins, np.column_stack([rows, partners])[partners >= 0]])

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
