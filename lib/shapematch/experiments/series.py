"""The three baselines of Table 2, which compare a part's curvature with an outline's as two time series.

Each takes the matrix of squared differences, a row for each vertex of the part, and tries every start on the
outline. For the other direction, reverse the rows.
"""

import numpy as np

from shapematch._numeric import Floats, kernel

BAND = 0.1  # of the part's length: how far DTW and LCSS may stray from the diagonal
ALIKE = 0.3  # radians within which LCSS takes two curvatures to agree


def osb(squares: Floats, price: float) -> float:
    """Optimal subsequence bijection: one-to-one pairs, with a price on each element that is skipped.

    The outline's elements before the first pair and after the last are free.

    >>> osb(np.subtract.outer([5.0, 7, 1, 2], [1.0, 2, 12, 12, 5]) ** 2, price=0.5)
    0.5
    """
    return _osb(np.hstack([squares, squares]), price)


def skipping_price(squares: Floats) -> float:
    """The mean plus the standard deviation of each row's least entry, as OSB's authors choose it."""
    least = squares.min(axis=1)
    return float(least.mean() + least.std())


def windowed_dtw(squares: Floats) -> float:
    """Dynamic time warping against each window of the part's own length, within a band round the diagonal.

    >>> windowed_dtw(np.subtract.outer([5.0, 1, 3], [1.0, 2, 9, 9, 5]) ** 2)
    1.0
    """
    return _best_window(squares, _band(squares), False)


def lcss(squares: Floats) -> float:
    """The elements of the part left out of its longest common subsequence with any window of its own length.

    >>> lcss(np.subtract.outer([5.0, 1, 3], [1.0, 2, 9, 9, 5]) ** 2)
    1.0
    """
    return len(squares) + _best_window(np.where(squares <= ALIKE**2, -1.0, 0.0), _band(squares), True)


def _band(squares: Floats) -> int:
    return max(round(BAND * len(squares)), 1)


@kernel
def _osb(squares: Floats, price: float) -> float:
    n, m = squares.shape
    # reached[i, j]: the least cost of dealing with the first i elements of the part and j of the outline.
    reached = np.zeros((n + 1, m + 1))
    best = np.inf
    for i in range(n):
        reached[i + 1, 0] = (i + 1) * price
        for j in range(m):
            paired = reached[i, j] + squares[i, j]
            reached[i + 1, j + 1] = min(paired, reached[i, j + 1] + price, reached[i + 1, j] + price)
            best = min(best, paired + (n - 1 - i) * price)
    return best


@kernel
def _best_window(costs: Floats, band: int, skipping: bool) -> float:
    """A step along one side only pairs an element again (DTW) or, with `skipping`, leaves it out (LCSS)."""
    n, m = costs.shape
    totals, best = np.full((n + 1, n + 1), 0.0 if skipping else np.inf), np.inf
    totals[0, 0] = 0
    for start in range(m):
        for i in range(n):
            for j in range(max(i - band, 0), min(i + band + 1, n)):
                cost, aside = costs[i, (start + j) % m], min(totals[i, j + 1], totals[i + 1, j])
                totals[i + 1, j + 1] = min(totals[i, j] + cost, aside if skipping else aside + cost)
        best = min(best, float(totals[n, n]))
    return best
