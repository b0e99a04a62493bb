"""Neighbourhood consistency (section 8.8). The paper gives its properties, and this formula reconstructs them."""

from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from shapematch._numeric import Bools, Floats, Ints, check_cells, draw, kernel
from shapematch.constraints.base import Constraint, Sampler, chances
from shapematch.constraints.one_to_one import OneToOne, Unconstrained
from shapematch.constraints.population import Particles, Population
from shapematch.geometry.coordinates import as_coordinates, diameter

AFRESH = 0.25  # a particle that is to lose more than this share starts again from nothing


class Neighbourhood(Constraint):
    """Points that lie close to a paired point must pair with points equally close to its partner (Fig. 31).

    Let d and e be the distances of a source point and a target point from the two ends of an established
    pair. That pair gives them the value

        1 - max(1 - min(d, e) / radius, 0) * ((d - e) / tolerance) ** 2,

    and GC holds the least value that any pair gives, or 0 if that is negative or a point is taken.

    `radius` and `tolerance` are shares of the source's diameter. `scale` is the length in the target of a unit
    in the source; by default the two clouds count as equally large.

    >>> row = [(0, 0), (1, 0), (2, 0), (9, 0)]
    >>> Neighbourhood(row, row, tolerance=0.1)([(0, 0)], np.ones((4, 4))).round(1)[1].tolist()
    [0.0, 1.0, 0.3, 0.0]
    """

    def __init__(
        self,
        source: ArrayLike,
        target: ArrayLike,
        *,
        radius: float = 0.5,
        tolerance: float = 0.06,
        scale: float | None = None,
    ) -> None:
        ours, theirs = as_coordinates(source), as_coordinates(target)
        for points in (ours, theirs):
            check_cells(len(points), len(points))
            if len(points) == 0 or diameter(points) == 0:
                raise ValueError("Neighbourhood needs at least two distinct points in each cloud.")
        scale = diameter(theirs) / diameter(ours) if scale is None else scale
        for name, value in (("radius", radius), ("tolerance", tolerance), ("scale", scale)):
            if not isinstance(value, Real) or not value > 0:
                raise ValueError(f"{name} must be above 0, not {value!r}.")
        self.radius, self.tolerance = float(radius), float(tolerance)
        self.source, self.target = ours / diameter(ours), theirs / (diameter(ours) * scale)

    def matrix(self, pairs: Ints, L: Floats) -> Floats:
        self._check(L)
        GC = OneToOne().matrix(pairs, L)
        for i, j in pairs:
            d, e = cdist(self.source, self.source[[i]]), cdist(self.target[[j]], self.target)
            np.minimum(GC, _consistency(d, e, self.radius, self.tolerance), out=GC)
        return np.maximum(GC, 0)

    def sampler(self, L: Floats, allowed: Bools, guided: bool) -> Sampler:
        self._check(L)
        return _NeighbourhoodSampler(self, L, allowed, guided)

    def capacity(self, rows: int, columns: int) -> int:
        return min(rows, columns)

    def implies(self, other: Constraint) -> bool:
        return type(other) in (Unconstrained, OneToOne)

    def _check(self, L: Floats) -> None:
        if L.shape != (len(self.source), len(self.target)):
            raise ValueError(
                f"This Neighbourhood was made for {len(self.source)} x {len(self.target)} points, but L has "
                f"shape {L.shape}. Build both from the same two clouds."
            )

    def __repr__(self) -> str:
        return f"Neighbourhood(radius={self.radius:g}, tolerance={self.tolerance:g})"


class _Tables(NamedTuple):
    L: Floats
    proposal: Floats
    totals: Floats  # of each row of the proposal
    ours: Floats  # the distances within each cloud
    theirs: Floats
    radius: float
    tolerance: float
    guided: bool


class _NeighbourhoodSampler(Sampler):
    rounds = 10

    def __init__(self, rule: Neighbourhood, L: Floats, allowed: Bools, guided: bool) -> None:
        super().__init__(L)
        proposal = chances((L / (L.max() or 1)) ** (2 if guided else 1), allowed)
        ours, theirs = cdist(rule.source, rule.source), cdist(rule.target, rule.target)
        self.tables = _Tables(L, proposal, proposal.sum(axis=1), ours, theirs, rule.radius, rule.tolerance, guided)

    def extend(self, population: Population, count: int, rng: np.random.Generator) -> None:
        _extend(population.arrays, self.tables, count, rng)

    def patch(self, population: Population, shares: Floats, rng: np.random.Generator) -> Bools:
        """A ball around a random point. All pairs hang on a particle's first, so large cuts take everything."""
        distances = self.tables.ours[rng.integers(len(self.L), size=len(population))]
        rims = np.sort(distances)[np.arange(len(shares)), (shares * (len(self.L) - 1)).astype(int)]
        inside = np.take_along_axis(distances, population.pairs[:, :, 0], axis=1) <= rims[:, None]
        return np.asarray((inside | (shares > AFRESH)[:, None]) & (shares > 0)[:, None])


@kernel
def _consistency(d: Floats, e: Floats, radius: float, tolerance: float) -> Floats:
    return 1 - np.maximum(1 - np.minimum(d, e) * (1 / radius), 0.0) * ((d - e) * (1 / tolerance)) ** 2


@kernel
def _extend(particles: Particles, tables: _Tables, count: int, rng: np.random.Generator) -> None:
    """Works out one row of GC at a time.

    A plain draw is exact: rejection sampling on a bound of each row's weight, which holds because GC only falls.
    A guided draw takes the row nearest to those already paired, where the constraint has most to say, and
    a column in proportion to W squared.
    """
    pairs, gains, sizes, complete = particles
    L, proposal, ours, guided = tables.L, tables.proposal, tables.ours, tables.guided
    n, m = L.shape
    GC, W, free, gaps = np.empty(m), np.empty(m), np.empty(m), np.empty(n)
    nearest = np.zeros(n, np.int64)
    for p in range(len(sizes)):
        held, bounds, size, seen = pairs[p], tables.totals.copy(), sizes[p], 0
        stop = min(size + count, len(held))
        free[:], gaps[:] = 1.0, np.inf
        while size < stop and not complete[p]:
            for k in range(seen, size):
                bounds[held[k, 0]] = free[held[k, 1]] = 0.0
                for row in range(n):
                    if ours[held[k, 0], row] < gaps[row]:
                        gaps[row], nearest[row] = ours[held[k, 0], row], k
            seen, outwards = size, guided and size > 0
            i = _closest(gaps, bounds) if outwards else draw(bounds, rng.random() * bounds.sum())[0]
            if i < 0:
                complete[p] = True
                break
            _fill_row(GC, i, held[:size], nearest[i], free, tables)
            for j in range(m):
                W[j] = proposal[i, j] * (GC[j] ** 2 if guided else GC[j]) if GC[j] > 0 else 0.0
            bound, bounds[i] = bounds[i], W.sum()
            if bounds[i] > (0.0 if outwards else rng.random() * bound):
                j = draw(W, rng.random() * bounds[i])[0]
                held[size, 0], held[size, 1], gains[p, size] = i, j, L[i, j] * GC[j]
                size += 1
        sizes[p] = size
        complete[p] = complete[p] or size == len(held)


@kernel
def _fill_row(GC: Floats, i: int, held: Ints, nearest: int, free: Floats, tables: _Tables) -> None:
    """Row i of GC. The nearest pair is asked first, since it rules out nearly every column."""
    ours, theirs, radius, tolerance = tables.ours, tables.theirs, tables.radius, tables.tolerance
    for j in range(len(GC)):
        GC[j] = free[j]
    if len(held):
        d, column = ours[i, held[nearest, 0]], held[nearest, 1]
        for j in range(len(GC)):
            GC[j] = min(GC[j], _consistency(d, theirs[column, j], radius, tolerance))
    for j in range(len(GC)):
        k, value = len(held), GC[j]
        while k > 0 and value > 0:
            k -= 1
            value = min(value, _consistency(ours[i, held[k, 0]], theirs[j, held[k, 1]], radius, tolerance))
        GC[j] = value


@kernel
def _closest(gaps: Floats, bounds: Floats) -> int:
    """The open row with the least gap, or -1 if none is open."""
    chosen, least = -1, np.inf
    for row in range(len(gaps)):
        if bounds[row] > 0 and gaps[row] < least:
            chosen, least = row, gaps[row]
    return chosen
