"""No constraint (section 7.1) and one-to-one correspondence (section 7.2)."""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Bools, Floats, Ints, vector_kernel
from shapematch.constraints.base import Constraint, Sampler, chances
from shapematch.constraints.population import Population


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


class _FreeSampler(Sampler):
    def __init__(self, L: Floats, proposal: Floats, exclusive: bool) -> None:
        super().__init__(L)
        self.proposal, self.totals, self.exclusive = proposal, proposal.sum(axis=1), exclusive

    def extend(self, population: Population, count: int, rng: np.random.Generator) -> None:
        arrays = population.pairs, population.gains, population.sizes, population.complete
        _extend(*arrays, self.L, self.proposal, self.totals, self.exclusive, count, rng)


@vector_kernel
def _extend(
    pairs: Ints,
    gains: Floats,
    sizes: Ints,
    complete: Bools,
    L: Floats,
    proposal: Floats,
    totals: Floats,
    exclusive: bool,
    count: int,
    rng: np.random.Generator,
) -> None:
    """Rejection sampling on an upper bound of each row's weight, which is made exact whenever the row is tried."""
    m = L.shape[1]
    row, free = np.empty(m), np.empty(m)
    for p in range(len(sizes)):
        bounds, size = totals.copy(), sizes[p]
        stop = min(size + count, gains.shape[1])
        free[:] = 1.0
        for k in range(size if exclusive else 0):
            bounds[pairs[p, k, 0]] = free[pairs[p, k, 1]] = 0.0
        while size < stop and not complete[p]:
            i = _pick(bounds, rng.random())
            if i < 0:
                complete[p] = True
                break
            for j in range(m):
                row[j] = proposal[i, j] * free[j]
            for k in range(0 if exclusive else size):
                if pairs[p, k, 0] == i:
                    row[pairs[p, k, 1]] = 0.0
            bound, bounds[i] = bounds[i], row.sum()
            if rng.random() * bound < bounds[i]:
                j = _pick(row, rng.random())
                pairs[p, size, 0], pairs[p, size, 1], gains[p, size] = i, j, L[i, j]
                size += 1
                if exclusive:
                    bounds[i] = free[j] = 0.0
        sizes[p] = size
        complete[p] = complete[p] or size == gains.shape[1]


@vector_kernel
def _pick(weights: Floats, uniform: float) -> int:
    """An index in proportion to `weights`, or -1 if all are 0."""
    left, chosen = uniform * weights.sum(), -1
    for k in range(len(weights)):
        if weights[k] > 0:
            chosen = k
            left -= weights[k]
            if left < 0:
                break
    return chosen
