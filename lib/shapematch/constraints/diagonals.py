"""The diagonals of L (Fig. 15): how strong each is, which one a particle follows, and drawing pairs near it.

A diagonal's *strength* is the mean of L along it. Each pair proposes the strongest diagonal through itself, and
a particle follows the proposal with the most support: its strength times the L of the pairs that lie near it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shapematch._numeric import ZERO, Floats, Ints, check_cells, draw, kernel, vector_kernel
from shapematch.constraints.population import Particles


@dataclass(frozen=True)
class Diagonal:
    """Crosses the middle row of L in column `centre`, and moves `slope` columns for each row."""

    slope: float
    centre: int

    def offsets(self, rows: Ints, columns: Ints, shape: tuple[int, ...], closed: bool) -> Ints:
        """How many columns each cell lies beyond the diagonal, the shorter way round if `closed`."""
        apart = columns - self.centre - _shifts(np.array(self.slope), rows, shape[0])
        return (apart + shape[1] // 2) % shape[1] - shape[1] // 2 if closed else apart


class Survey(NamedTuple):
    """What the kernels know about the diagonals of L."""

    L: Floats
    shifts: Ints  # for each direction, slope and row, how far the diagonal has moved from its centre
    period: int  # columns in a lap
    proposed: Floats  # for each direction, the slope and the strength of the diagonal that each cell proposes
    ways: Ints  # 1 or -1 for each direction
    closed: bool
    fixed: int  # the only centre allowed, or -1


class Weights(NamedTuple):
    """What a draw goes by. Each table repeats, so that no stretch of a row has to wrap."""

    proposals: Floats
    blur: Floats  # the window by distance from its diagonal: now, and at its final width
    narrowest: Floats
    near: float  # the distance within which a pair supports a diagonal


class Diagonals:
    """Every diagonal of L with one of `slopes`, which has a row for each direction; or only that at `centre`."""

    def __init__(self, L: Floats, slopes: Floats, closed: bool, centre: int | None = None) -> None:
        L = np.array(L, order="C")  # of one kind, so that the kernels are compiled once
        rows, columns = L.shape
        self.L, self.slopes, self.closed = L, slopes, bool(closed)
        shifts = _shifts(slopes[..., None], np.arange(rows), rows)
        # Between open curves the columns are padded until going round makes no difference.
        self.period = columns if closed else 2 * (columns + 2 * int(np.abs(shifts).max()) + abs(centre or 0))
        check_cells(slopes.size, self.period)
        ways = np.sign(slopes[:, 0]).astype(np.int64)
        self.strengths, proposed = _survey(L, shifts % self.period, self.period)
        fixed = -1 if centre is None else centre % self.period
        self.survey = Survey(L, shifts % self.period, self.period, proposed, ways, self.closed, fixed)

    @property
    def strongest_through(self) -> Floats:
        """For each cell, the strength of the strongest diagonal that passes through it."""
        return np.asarray(self.survey.proposed[:, 1].max(axis=0))

    def likeliest(self, pairs: Ints, near: float) -> Diagonal:
        """The diagonal that a particle with these pairs follows. With none, the strongest."""
        if len(pairs):
            direction, slope, centre = _likeliest(np.ascontiguousarray(pairs), self.survey, float(near))
        else:
            direction, slope, centre = map(int, np.unravel_index(self.strengths.argmax(), self.strengths.shape))
        if not self.closed and centre > (self.period + self.L.shape[1]) // 2:
            centre -= self.period
        return Diagonal(float(self.slopes[direction, slope]), centre)


def _shifts(slopes: Floats, rows: Ints, count: int) -> Ints:
    return np.asarray(np.floor(slopes * (rows - (count - 1) / 2) + 0.5), dtype=np.int64)


@vector_kernel
def _survey(L: Floats, shifts: Ints, period: int) -> tuple[Floats, Floats]:
    """Each diagonal's strength; and for each direction and cell, the slope and strength of the one it proposes."""
    (directions, slopes, rows), columns = shifts.shape, L.shape[1]
    strengths, proposed = np.zeros((directions, slopes, period)), np.zeros((directions, 2, rows, columns))
    twice = np.empty(2 * period)  # so that no row wraps
    for d in range(directions):
        for s in range(slopes):
            for j in range(2 * period):
                twice[j] = 0.0
            for i in range(rows):
                first = np.uint64(period - shifts[d, s, i])
                for j in range(columns):
                    twice[first + np.uint64(j)] += L[i, j]
            for j in range(period):
                strengths[d, s, j] = twice[j] = twice[period + j] = (twice[j] + twice[period + j]) / rows
            for i in range(rows):
                first = np.uint64(period - shifts[d, s, i])
                for j in range(columns):
                    strength, known = twice[first + np.uint64(j)], proposed[d, 1, i, j]
                    proposed[d, 0, i, j] += (strength > known) * (s - proposed[d, 0, i, j])
                    proposed[d, 1, i, j] = max(strength, known)
    return strengths, proposed


@kernel
def _intervals(partner: Ints, columns: int, way: int, closed: bool, free: Ints) -> bool:
    """Write the first column, and the number of them, that keep each row in order. False if the pairs do not."""
    rows = len(partner)
    last = rows - 1
    while last >= 0 and partner[last] < 0:
        last -= 1
    wraps = closed and last >= 0
    row, column = (last - rows, partner[last]) if wraps else (-1, -1 if way > 0 else columns)
    covered = 0
    for i in range(rows if wraps else rows + 1):
        if i == rows or partner[i] >= 0:
            j = partner[i] if i < rows else columns if way > 0 else -1
            low, high = (column, j) if way > 0 else (j, column)
            width = high - low - 1 if high > low else high - low - 1 + columns
            for between in range(row + 1, i):
                free[between, 0], free[between, 1] = low + 1, width
            if i < rows:
                free[i, 1] = 0
            row, column, covered = i, j, covered + width + 1
    return covered == (columns if wraps else columns + 1)


@kernel
def _direction(pairs: Ints, survey: Survey, partner: Ints, free: Ints) -> int:
    """The direction that the oldest pair prefers, unless the pairs run the other way. Fills the last two."""
    proposed, ways, closed = survey.proposed, survey.ways, survey.closed
    for i in range(len(partner)):
        partner[i] = -1
    for k in range(len(pairs)):
        partner[pairs[k, 0]] = pairs[k, 1]
    i, j, last = pairs[0, 0], pairs[0, 1], len(ways) - 1
    direction = last if proposed[last, 1, i, j] > proposed[0, 1, i, j] else 0
    if not _intervals(partner, proposed.shape[3], ways[direction], closed, free):
        direction = last - direction
        _intervals(partner, proposed.shape[3], ways[direction], closed, free)
    return direction


@kernel
def _vote(pairs: Ints, counted: int, survey: Survey, direction: int, near: float, ballots: Floats) -> tuple[int, int]:
    """Add the pairs after the first `counted` to `ballots`: slope, centre, strength, support. Return the winner."""
    L, shifts, proposed, period = survey.L, survey.shifts[direction], survey.proposed[direction], survey.period
    for new in range(counted, len(pairs)):
        i, j = pairs[new, 0], pairs[new, 1]
        slope = int(proposed[0, i, j])
        centre = j - shifts[slope, i] + (period if j < shifts[slope, i] else 0)
        support = L[i, j]
        for old in range(new):
            u, v = pairs[old, 0], pairs[old, 1]
            support += L[u, v] * _is_near(v - centre - shifts[slope, u], period, near)
            apart = j - int(ballots[old, 1]) - shifts[int(ballots[old, 0]), i]
            ballots[old, 3] += L[i, j] * _is_near(apart, period, near)
        ballots[new, 0], ballots[new, 1], ballots[new, 2], ballots[new, 3] = slope, centre, proposed[1, i, j], support
    best = 0
    for k in range(1, len(pairs)):
        if ballots[k, 2] * ballots[k, 3] > ballots[best, 2] * ballots[best, 3] * (1 + 1e-9):
            best = k
    return int(ballots[best, 0]), int(ballots[best, 1])


@kernel
def _is_near(apart: int, period: int, near: float) -> bool:
    """`apart` may be up to two periods out."""
    return min(abs(apart), abs(abs(apart) - period), 2 * period - abs(apart)) <= near


@kernel
def _likeliest(pairs: Ints, survey: Survey, near: float) -> tuple[int, int, int]:
    rows = len(survey.L)
    direction = _direction(pairs, survey, np.empty(rows, np.int64), np.empty((rows, 2), np.int64))
    slope, centre = _vote(pairs, ZERO, survey, direction, near, np.empty((len(pairs), 4)))
    return direction, slope, centre if survey.fixed < 0 else survey.fixed


@vector_kernel
def _row_weight(proposals: Floats, i: int, first: int, count: int, blur: Floats, start: int) -> float:
    total = 0.0
    for c in range(np.uint64(count)):  # unsigned indices let the sum vectorise
        total += proposals[i, np.uint64(first) + c] * blur[np.uint64(start + first) + c]
    return total


@kernel
def extend(particles: Particles, survey: Survey, tables: Weights, stops: Ints, uniforms: Floats) -> None:
    """Grow each particle to its stop, estimating its diagonal anew after every pair. GC is never built.

    Gains are taken in the narrowest window on the latest diagonal, so that scores from different iterations compare.
    """
    pairs, gains, sizes, complete = particles
    L, shifts, period, _, ways, closed, fixed = survey
    proposals, blur, narrowest, near = tables
    rows, columns = L.shape
    partner, free, cells = np.empty(rows, np.int64), np.empty((rows, 2), np.int64), np.empty(columns)
    starts, weights, ballots = np.empty(rows, np.int64), np.empty(rows), np.empty((gains.shape[1], 4))
    for p in range(len(sizes)):
        if complete[p] or sizes[p] == 0:
            complete[p] = True
            continue
        size, counted, slope, centre = sizes[p], ZERO, 0, fixed
        d = _direction(pairs[p, :size], survey, partner, free)
        while True:
            if fixed < 0:
                slope, centre = _vote(pairs[p, :size], counted, survey, d, near, ballots)
            total, counted = 0.0, size
            for i in range(rows):
                start = period - centre - shifts[d, slope, i]  # of column 0 in the blur tables
                starts[i] = start + (period if start < 0 else 0)
                weights[i] = _row_weight(proposals, i, free[i, 0], free[i, 1], blur, starts[i]) if free[i, 1] else 0.0
                total += weights[i]
            if total == 0 or size == stops[p]:
                break
            i, within = draw(weights, uniforms[p, size] * total)
            first, count = free[i, 0], free[i, 1]
            for c in range(count):
                cells[c] = proposals[i, first + c] * blur[starts[i] + first + c]
            j = (first + draw(cells[:count], within)[0]) % columns
            pairs[p, size, 0], pairs[p, size, 1], partner[i] = i, j, j
            size += 1
            _intervals(partner, columns, ways[d], closed, free)
        sizes[p], complete[p] = size, total == 0
        for k in range(size):
            i, j = pairs[p, k, 0], pairs[p, k, 1]
            gains[p, k] = L[i, j] * narrowest[starts[i] + j]
