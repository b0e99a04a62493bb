"""Probabilistic relaxation labelling, the tree paper's rival (section 5)."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Floats, check_count
from shapematch.geometry.coordinates import as_coordinates, spread
from shapematch.solvers.hugin import log_similarity, paper_sigma
from shapematch.solvers.junction_tree import Labelling
from shapematch.solvers.ktree import distance_matrix
from shapematch.solvers.restrictions import checked_pins, log_prior

MAX_PAIRS = 7_000  # the table of compatibilities holds the square of this
TUNED_SIGMA = 0.4  # times spread / S ** (1 / d): the best value on the paper's protocol


@dataclass(frozen=True)
class Relaxation:
    """Every pair's probability grows with the support of the pairs that agree with it, until none changes.

    Two pairs agree by the similarity of eq. 2, over all edges and not only a tree's. Each point then takes
    its most probable label. This is a local method: nothing says that the result is the best one.

    Args:
        sigma: the width of eq. 2, in the points' units. "paper" applies the rule of section 5, which is very
            broad. None takes a tuned share of the target's spacing.
        support: "sum" adds the support of the other points, as in the standard algorithm that the paper
            ran. "product" multiplies it, so that any one point can veto a label.
        iterations: the most updates to make.

    >>> target = np.array([(0.0, 0), (5, 1), (2, 4), (7, 7), (9, 2), (1, 8)])
    >>> Relaxation().solve(target[[4, 2, 1, 3], ::-1], target).images.tolist()
    [4, 2, 1, 3]
    """

    sigma: float | Literal["paper"] | None = None
    support: Literal["sum", "product"] = "sum"
    iterations: int = 200

    def __post_init__(self) -> None:
        check_count("iterations", self.iterations, 1, 100_000)
        if self.sigma not in (None, "paper") and not (isinstance(self.sigma, Real) and 0 < self.sigma < np.inf):
            raise ValueError(f'sigma must be a positive length, "paper" or None, not {self.sigma!r}.')
        if self.support not in ("sum", "product"):
            raise ValueError(f'support must be "sum" or "product", not {self.support!r}.')

    def steps(
        self, source: ArrayLike, target: ArrayLike, *, pin: ArrayLike = (), forbid: ArrayLike = ()
    ) -> Iterator[Floats]:
        """Yield the (T, S) probabilities: the uniform start, and then the result of each update."""
        pattern, points = as_coordinates(source), as_coordinates(target)
        count, size = len(pattern), len(points)
        if not 2 <= count <= count * size <= MAX_PAIRS:
            raise ValueError(
                f"Relaxation needs two source points and at most {MAX_PAIRS:,} possible pairs, and these "
                f"sets have {count:,} x {size:,}. The default method takes large sets."
            )
        pin, forbid = checked_pins(pin, forbid, (count, size), one_to_one=True)
        agreement = self._compatibilities(pattern, points)
        p = np.exp(log_prior(count, size, pin, forbid))
        yield (p := p / p.sum(axis=1, keepdims=True))
        for _ in range(self.iterations):
            votes = (agreement @ p[:, :, None]).reshape(count, count, size) + 1e-100  # voter, point, label
            votes[np.arange(count), np.arange(count)] = self.support == "product"
            log_support = np.log(votes).sum(axis=0) if self.support == "product" else np.log(votes.sum(axis=0))
            log_support[p == 0] = -np.inf
            previous, p = p, p * np.exp(log_support - log_support.max(axis=1, keepdims=True))
            p /= p.sum(axis=1, keepdims=True)
            p[p < 1e-100] = 0  # products of such numbers are subnormal, and slow
            yield p
            if np.abs(p - previous).max() < 1e-5:
                return

    def solve(self, source: ArrayLike, target: ArrayLike, *, pin: ArrayLike = (), forbid: ArrayLike = ()) -> Labelling:
        """The most probable label of each point at the end."""
        images = deque(self.steps(source, target, pin=pin, forbid=forbid), maxlen=1)[0].argmax(axis=1)
        errors = distance_matrix(as_coordinates(source)) - distance_matrix(as_coordinates(target)[images])
        return Labelling(images, float(np.sum(errors**2) / 2), None)

    def _compatibilities(self, pattern: Floats, points: Floats) -> Floats:
        """Entry (j, i * S + k, l): how well point i at label k agrees with point j at label l."""
        lengths, target_lengths = distance_matrix(pattern), distance_matrix(points)
        if self.sigma is None:
            sigma = TUNED_SIGMA * (spread(points) or 1.0) / len(points) ** (1 / points.shape[1])
        else:
            sigma = paper_sigma(lengths, target_lengths) if isinstance(self.sigma, str) else self.sigma
        table = np.empty((len(pattern), len(pattern) * len(points), len(points)))
        for j, row in enumerate(lengths):
            logs = log_similarity(row[:, None, None], target_lengths, sigma)
            table[j] = np.exp(np.maximum(logs, -200)).reshape(-1, len(points))
        return table
