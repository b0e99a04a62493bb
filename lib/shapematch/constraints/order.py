"""Strong contiguity (section 7.3).

The pairs that may be added form a chain of rectangles, the *gaps* between consecutive pairs. A gap is stored
as (direction, first row, rows, first column, columns). Direction 1 counts the columns backwards, so that one
piece of code serves both ways round.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shapematch._numeric import Bools, Floats, Ints, draw, kernel, vector_kernel
from shapematch.constraints.base import Constraint, Sampler, chances
from shapematch.constraints.look_ahead import chain_scores
from shapematch.constraints.one_to_one import OneToOne, Unconstrained
from shapematch.constraints.population import Particles, Population

SHARPNESS = 24  # a guided draw follows this power of a pair's chain score
SLACKS = (0.0, 0.2, 1.0)  # by turns, particles pass over pairs that forfeit more than this share of a gap


@dataclass(frozen=True)
class Order(Constraint):
    """One-to-one pairs that keep their order along both contours.

    Args:
        closed: whether either contour is closed, which makes L a torus.
        reflection: whether the order may run either way, as it must for a mirror image.
        backwards: without reflection, demand the reversed order instead.

    >>> Order(closed=False, reflection=False)([(0, 0), (2, 3)], np.ones((4, 5))).astype(int)
    array([[0, 0, 0, 0, 0],
           [0, 1, 1, 0, 0],
           [0, 0, 0, 0, 0],
           [0, 0, 0, 0, 1]])
    """

    closed: bool = True
    reflection: bool = True
    backwards: bool = False

    @property
    def directions(self) -> tuple[int, ...]:
        """0 for the same way round, 1 for the opposite way."""
        return (0, 1) if self.reflection else (int(self.backwards),)

    def matrix(self, pairs: Ints, L: Floats) -> Floats:
        return _matrix(np.ascontiguousarray(pairs), len(L), L.shape[1], bool(self.closed), np.array(self.directions))

    def sampler(self, L: Floats, allowed: Bools, guided: bool) -> Sampler:
        return _OrderSampler(self, L, allowed, guided)

    def guide(self, L: Floats) -> Floats:
        best = np.max([_turned(chain_scores(_turned(L, d), self.closed), d) for d in self.directions], axis=0)
        return np.asarray((best / (best.max() or 1)) ** 16)

    def capacity(self, rows: int, columns: int) -> int:
        return min(rows, columns)

    def implies(self, other: Constraint) -> bool:
        return other == self or type(other) in (Unconstrained, OneToOne)


def _turned(matrix: NDArray[Any], direction: int) -> NDArray[Any]:
    return matrix[:, ::-1] if direction else matrix


class _Tables(NamedTuple):
    L: Floats
    proposals: Floats  # for each direction, with each row twice over so that no gap wraps
    closed: bool
    directions: Ints
    guided: bool


class _OrderSampler(Sampler):
    """When guided, each half of the population sets out in one direction, so that neither is lost early."""

    def __init__(self, order: Order, L: Floats, allowed: Bools, guided: bool) -> None:
        super().__init__(L)
        n, m = L.shape
        proposals = np.empty((2, n, 2 * m))
        self.tables = _Tables(L, proposals, bool(order.closed), np.array(order.directions), guided)
        self.first_chances = []
        for direction in order.directions:
            weights = _turned(L, direction)
            if guided:
                weights = chain_scores(weights / (L.max() or 1), order.closed)
                self.first_chances.append(chances(_turned(_first_chances(weights), direction), allowed))
                weights = _sharpened(weights)
            weights = chances(weights, _turned(allowed, direction))
            proposals[direction, :, :m] = proposals[direction, :, m:] = weights

    def extend(self, population: Population, count: int, rng: np.random.Generator) -> None:
        stops = np.minimum(population.sizes + count, population.gains.shape[1])
        if self.tables.guided and np.count_nonzero(population.sizes) < len(population):
            halves = np.arange(len(population)) * len(self.first_chances) // len(population)
            for half, weights in enumerate(self.first_chances):
                self.set_out(population, np.flatnonzero((population.sizes == 0) & (halves == half)), weights, rng)
        uniforms = rng.random((len(population), min(count, population.gains.shape[1])))
        _extend(population.arrays, self.tables, stops, uniforms)


def _sharpened(scores: Floats) -> Floats:
    """Finer sampling makes neighbours in a row more alike, so they need a higher power to be told apart."""
    logs = np.log(scores + 1e-300)
    tops = logs.max(axis=1, keepdims=True)
    logs = SHARPNESS * (tops - tops.max()) + max(SHARPNESS, min(scores.shape)) * (logs - tops)
    return np.asarray(np.exp(np.maximum(logs, -640)))


def _first_chances(scores: Floats) -> Floats:
    """A first pair settles a particle's diagonal, so it is drawn broadly, favouring strong diagonals."""
    n, m = scores.shape
    diagonals = np.arange(m) + (m - np.arange(n) * m // n)[:, None]
    strengths = np.bincount(diagonals.ravel(), scores.ravel(), 2 * m).reshape(2, m).sum(axis=0)
    strengths /= strengths.max() or 1
    broad, keen = strengths**4 + 1e-9, strengths**400 + 1e-9  # a quarter set out on the very strongest
    return np.asarray(scores * np.tile(3 * broad / broad.sum() + keen / keen.sum(), 2)[diagonals])


@kernel
def _find_gaps(pairs: Ints, n: int, m: int, closed: bool, directions: Ints, partner: Ints, gaps: Ints) -> int:
    """Write the gaps of each direction that the pairs keep to, and return how many there are."""
    for i in range(n):
        partner[i] = -1
    for k in range(len(pairs)):
        if partner[pairs[k, 0]] >= 0:
            return 0
        partner[pairs[k, 0]] = pairs[k, 1]
    last = n - 1
    while last >= 0 and partner[last] < 0:
        last -= 1
    wraps = closed and last >= 0
    count = 0
    for direction in directions:
        found, covered = count, 0
        row, column = -1, -1
        if wraps:
            row, column = last - n, m - 1 - partner[last] if direction else partner[last]
        for i in range(n if wraps else n + 1):
            if i == n or partner[i] >= 0:
                j = m if i == n else m - 1 - partner[i] if direction else partner[i]
                width = j - column - 1 if j > column else j - column - 1 + m
                covered += width + 1
                found = _add_gap(gaps, found, direction, row + 1, i - row - 1, column + 1, width)
                row, column = i, j
        if covered == (m if wraps else m + 1):  # otherwise the columns went round more than once
            count = found
    return count


@kernel
def _add_gap(gaps: Ints, count: int, direction: int, row: int, rows: int, column: int, columns: int) -> int:
    gaps[count, 0], gaps[count, 1], gaps[count, 2] = direction, row, rows
    gaps[count, 3], gaps[count, 4] = column, columns
    return count + (rows > 0 and columns > 0)


@kernel
def _matrix(pairs: Ints, n: int, m: int, closed: bool, directions: Ints) -> Floats:
    GC = np.zeros((n, m))
    gaps = np.empty((2 * n + 4, 5), np.int64)
    for g in range(_find_gaps(pairs, n, m, closed, directions, np.empty(n, np.int64), gaps)):
        for i in range(gaps[g, 1], gaps[g, 1] + gaps[g, 2]):
            for j in range(gaps[g, 3], gaps[g, 3] + gaps[g, 4]):
                column = j - m if j >= m else j
                GC[i, m - 1 - column if gaps[g, 0] else column] = 1.0
    return GC


@vector_kernel
def _walk(proposals: Floats, gaps: Ints, g: int, slack: float, stop: float) -> tuple[float, int, int]:
    """Sum gap g's weights until they pass `stop`. Return the sum, and the cell reached if they did."""
    direction, top, rows, left, columns = gaps[g, 0], gaps[g, 1], gaps[g, 2], gaps[g, 3], gaps[g, 4]
    spare = int(np.ceil(slack * min(rows, columns)))
    total = 0.0
    for r in range(rows):
        first = left + max(r + min(columns - rows, 0) - spare, 0)
        end = left + min(r + max(columns - rows, 0) + spare + 1, columns)
        row = top + r if top + r >= 0 else top + r + proposals.shape[1]
        line = 0.0
        for c in range(np.uint64(first), np.uint64(end)):  # unsigned indices let the sum vectorise
            line += proposals[direction, row, c]
        if total + line > stop:
            return total, r, first - left + draw(proposals[direction, row, first:end], stop - total)[0]
        total += line
    return total, -1, -1


@kernel
def _extend(particles: Particles, tables: _Tables, stops: Ints, uniforms: Floats) -> None:
    """Draw a gap by its weight and a cell within it, then split the gap there."""
    pairs, gains, sizes, complete = particles
    L, proposals, closed, directions, guided = tables
    n, m = L.shape
    partner, gaps, weights = np.empty(n, np.int64), np.empty((2 * n + 4, 5), np.int64), np.empty(2 * n + 4)
    for p in range(len(sizes)):
        first, count, weighed = sizes[p], 0, 0
        narrow, stale, half = guided, True, p * len(directions) // len(sizes)
        while not complete[p]:
            size, spare = sizes[p], SLACKS[p % len(SLACKS)] if narrow else 1.0
            if stale:
                ways = directions[half : half + 1] if narrow and size < 3 and len(sizes) > 1 else directions
                count, weighed = _find_gaps(pairs[p, :size], n, m, closed, ways, partner, gaps), 0
            total = 0.0
            for g in range(count):
                if g >= weighed:
                    weights[g] = _walk(proposals, gaps, g, spare, 1e300)[0]
                total += weights[g]
            if total == 0:
                complete[p] = not narrow or (count == 0 and size >= 3)
                narrow, stale = False, True  # the guide may have hidden the last pairs that are allowed
                continue
            if size == stops[p]:
                break
            chosen, within = draw(weights[:count], uniforms[p, size - first] * total)
            _, r, c = _walk(proposals, gaps, chosen, spare, within)
            direction, top, rows = gaps[chosen, 0], gaps[chosen, 1], gaps[chosen, 2]
            start, columns = gaps[chosen, 3], gaps[chosen, 4]
            i = top + r if top + r >= 0 else top + r + n
            j = start + c if start + c < m else start + c - m
            j = m - 1 - j if direction else j
            pairs[p, size, 0], pairs[p, size, 1], gains[p, size] = i, j, L[i, j]
            sizes[p] += 1
            count = weighed = count - 1
            for field in range(5):
                gaps[chosen, field] = gaps[count, field]
            weights[chosen] = weights[count]
            count = _add_gap(gaps, count, direction, top, r, start, c)
            count = _add_gap(gaps, count, direction, top + r + 1, rows - r - 1, start + c + 1, columns - c - 1)
            stale = size < 3  # until there are three pairs, the direction is still open
