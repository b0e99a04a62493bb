"""The exact solver for the order constraint (section 7.3)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import ZERO, Floats, Ints, kernel
from shapematch.constraints.base import Rule
from shapematch.constraints.order import Order
from shapematch.features.local import Features
from shapematch.solvers.grouping import Grouping, Samples, checked_problem, sample_counts, with_bonuses


@dataclass(frozen=True, kw_only=True)
class DynamicProgramming:
    """The order-preserving grouping of greatest weight, over every start and both directions.

    >>> DynamicProgramming().solve(np.roll(np.eye(3), 1, axis=1)).pairs.tolist()
    [[0, 1], [1, 2], [2, 0]]
    """

    samples: Samples = 100
    features: Features | None = None

    def __post_init__(self) -> None:
        sample_counts(self.samples)

    def solve(
        self,
        L: ArrayLike,
        constraint: Rule | None = None,
        seed: int = 0,
        *,
        pin: ArrayLike = (),
        forbid: ArrayLike = (),
    ) -> Grouping:
        """The optimum of eq. 8 under an `Order`. `seed` is there so that solvers can stand in for each other."""
        order = Order() if constraint is None else constraint
        if not isinstance(order, Order):
            raise ValueError("DynamicProgramming solves Order() alone. For other constraints use ParticleFilter.")
        L, pins, allowed = checked_problem(L, order, pin, forbid)
        weights = with_bonuses(L, pins, allowed)
        best, heaviest = pins, -1.0
        for direction in order.directions:
            pairs = best_chain(weights, order.closed, bool(direction))
            if (weight := weights[*pairs.T].sum()) > heaviest * (1 + 1e-12):
                best, heaviest = pairs, weight
        return Grouping.of(best, L)


def best_chain(weights: Floats, closed: bool, backwards: bool) -> Ints:
    """The pairs of greatest summed weight whose columns rise with their rows, or fall; cyclically if `closed`.

    A chain is a path through the grid, from (0, start) to (n, start + m). The best paths from different starts
    need not cross, so each is sought only between two that are known: O(nm log m) in all (Maes 1990).
    Moving the start past some columns gains at most their greatest weights, which rules out most starts unseen.
    """
    m, weights = weights.shape[1], weights[:, ::-1] if backwards else weights
    at_stake = np.concatenate([[0.0], np.maximum(weights.max(axis=0), 0).cumsum()])
    partners = _best_partners(np.concatenate([weights, weights], axis=1), at_stake, m if closed else 1)
    rows = np.flatnonzero(partners >= 0)
    return np.column_stack([rows, (-1 - partners[rows] if backwards else partners[rows]) % m])


@kernel
def _best_partners(doubled: Floats, at_stake: Floats, starts: int) -> Ints:
    n, m = doubled.shape[0], doubled.shape[1] // 2
    # The first and last column that the path from each start visits on each row of the grid.
    firsts, lasts = np.zeros((m + 1, n + 1), np.int32), np.full((m + 1, n + 1), m, np.int32)
    totals, weights = np.empty((n + 1, 2 * m + 1)), np.full(m + 1, -np.inf)
    partners, best = np.empty(n, np.int64), np.empty(n, np.int64)
    heaviest, stride = -1.0, 1
    while stride < m:
        stride *= 2
    start = ZERO
    while stride > 0:
        lower, upper = max(start - stride, 0), min(start + stride, m)
        hope = (weights[lower] + weights[upper] + at_stake[upper] - at_stake[lower]) / 2
        if start == 0 or (start < starts and hope > heaviest):
            bounds, path = (firsts[lower], lasts[upper]), (firsts[start], lasts[start])
            weights[start] = _trace(doubled, start, bounds[0], bounds[1], totals, partners, path[0], path[1])
            if weights[start] > heaviest * (1 + 1e-12):
                heaviest, best, partners = weights[start], partners, best
        if start == 0:
            weights[m] = weights[0]
            for i in range(n + 1):
                firsts[m, i], lasts[m, i] = firsts[0, i] + m, lasts[0, i] + m
        start += 2 * stride
        if start >= starts:
            stride //= 2
            start = stride
    return best


@kernel
def _trace(
    doubled: Floats,
    start: int,
    left: Ints,
    right: Ints,
    totals: Floats,
    partners: Ints,
    firsts: Ints,
    lasts: Ints,
) -> float:
    """The best path from `start` that stays between `left` and `right`. Fills the last three arguments."""
    n, end = doubled.shape[0], start + doubled.shape[1] // 2
    for i in range(n + 1):
        low, high = max(left[i], start), min(right[i], end)
        total = -np.inf if i else 0.0
        for j in range(low, high + 1):
            if i:
                total = max(total, max(totals[i - 1, j], totals[i - 1, j - 1] + doubled[i - 1, j - 1]))
            totals[i, j] = total
        totals[i, low - 1] = -np.inf
        for j in range(high + 1, min(right[min(i + 1, n)], end) + 1):
            totals[i, j] = -np.inf
    j = end
    for i in range(n, 0, -1):
        lasts[i] = j
        while True:
            paired = totals[i, j] == totals[i - 1, j - 1] + doubled[i - 1, j - 1]
            if paired or totals[i, j] == totals[i - 1, j]:
                break
            j -= 1
        firsts[i], partners[i - 1] = j, j - 1 if paired else -1
        j -= paired
    firsts[0], lasts[0] = start, j
    return float(totals[n, end])
