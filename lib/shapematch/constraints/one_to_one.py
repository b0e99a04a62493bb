"""No constraint (section 7.1) and one-to-one correspondence (section 7.2)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shapematch._numeric import Bools, Floats, Ints, draw, vector_kernel
from shapematch.constraints.base import Constraint, Sampler, chances
from shapematch.constraints.population import Particles, Population


@dataclass(frozen=True)
class Unconstrained(Constraint):
    """Any pair may be added, so a vertex may have many partners. A grouping stops at max(n + m, 100) pairs.

    >>> Unconstrained()([(0, 0)], np.ones((2, 2))).tolist()
    [[1.0, 1.0], [1.0, 1.0]]
    """

    def matrix(self, pairs: Ints, L: Floats) -> Floats:
        return np.ones(L.shape)

    def sampler(self, L: Floats, allowed: Bools, guided: bool) -> Sampler:
        return _FreeSampler(L, chances(self.guide(L) if guided else L, allowed), exclusive=False)


@dataclass(frozen=True)
class OneToOne(Constraint):
    """Each vertex has at most one partner.

    >>> OneToOne()([(0, 1)], np.ones((2, 3))).tolist()
    [[0.0, 0.0, 0.0], [1.0, 0.0, 1.0]]
    """

    def matrix(self, pairs: Ints, L: Floats) -> Floats:
        GC = np.ones(L.shape)
        GC[pairs[:, 0], :] = GC[:, pairs[:, 1]] = 0
        return GC

    def sampler(self, L: Floats, allowed: Bools, guided: bool) -> Sampler:
        return _FreeSampler(L, chances(self.guide(L) if guided else L, allowed), exclusive=True)

    def capacity(self, rows: int, columns: int) -> int:
        return min(rows, columns)

    def implies(self, other: Constraint) -> bool:
        return type(other) in (Unconstrained, OneToOne)


class _Tables(NamedTuple):
    L: Floats
    proposal: Floats
    totals: Floats  # of each row of the proposal
    exclusive: bool


class _FreeSampler(Sampler):
    def __init__(self, L: Floats, proposal: Floats, exclusive: bool) -> None:
        super().__init__(L)
        self.tables = _Tables(L, proposal, proposal.sum(axis=1), exclusive)

    def extend(self, population: Population, count: int, rng: np.random.Generator) -> None:
        _extend(population.arrays, self.tables, count, rng)


@vector_kernel
def _extend(particles: Particles, tables: _Tables, count: int, rng: np.random.Generator) -> None:
    """Rejection sampling on an upper bound of each row's weight, which is made exact whenever the row is tried."""
    pairs, gains, sizes, complete = particles
    L, proposal, totals, exclusive = tables
    m = L.shape[1]
    row, free = np.empty(m), np.empty(m)
    for p in range(len(sizes)):
        bounds, size = totals.copy(), sizes[p]
        stop = min(size + count, gains.shape[1])
        free[:] = 1.0
        if exclusive:
            for k in range(size):
                bounds[pairs[p, k, 0]] = free[pairs[p, k, 1]] = 0.0
        while size < stop and not complete[p]:
            i = draw(bounds, rng.random() * bounds.sum())[0]
            if i < 0:
                complete[p] = True
                break
            for j in range(m):
                row[j] = proposal[i, j] * free[j]
            if not exclusive:
                for k in range(size):
                    if pairs[p, k, 0] == i:
                        row[pairs[p, k, 1]] = 0.0
            bound, bounds[i] = bounds[i], row.sum()
            if rng.random() * bound < bounds[i]:
                j = draw(row, rng.random() * bounds[i])[0]
                pairs[p, size, 0], pairs[p, size, 1], gains[p, size] = i, j, L[i, j]
                size += 1
                if exclusive:
                    bounds[i] = free[j] = 0.0
        sizes[p] = size
        complete[p] = complete[p] or size == gains.shape[1]
