"""A constraint is the paper's "GC update rule". Its sampler draws pairs from W = L * GC (eqs. 9 and 13)."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Bools, Floats, Ints, draw
from shapematch.constraints.population import Population

Rule: TypeAlias = Callable[[Ints, Floats], ArrayLike]

FAINTEST = 1e-280  # the least chance of an allowed pair, so that a grouping completes even where L is 0


class Constraint(ABC):
    """Called with a particle's (k, 2) pairs and L, returns GC: 1 where a pair may be added, 0 where not.

    Values in between discourage a pair. Any function `(pairs, L) -> GC` is a constraint too, and `*`
    combines them.

    >>> from shapematch.constraints import OneToOne
    >>> def upper(pairs, L):
    ...     return np.triu(np.ones(L.shape))
    >>> (OneToOne() * upper)([(0, 0)], np.ones((3, 3))).astype(int).tolist()
    [[0, 0, 0], [0, 1, 1], [0, 0, 1]]
    """

    def __call__(self, pairs: ArrayLike, L: ArrayLike) -> Floats:
        L = np.asarray(L, dtype=np.float64)
        return self.matrix(as_pairs(pairs, L.shape), L)

    @abstractmethod
    def matrix(self, pairs: Ints, L: Floats) -> Floats:
        """GC, for pairs that are known to lie within L."""

    def sampler(self, L: Floats, allowed: Bools, guided: bool) -> "Sampler":
        """What draws `allowed` pairs for one run: in proportion to W, or if `guided` in whatever way is best."""
        return _MatrixSampler(self, L, chances(self.guide(L) if guided else L, allowed))

    def guide(self, L: Floats) -> Floats:
        """What the default filter draws by in place of L."""
        scaled = np.divide(L, L.max() or 1)  # one new matrix a call, since Ctrl-C waits for each
        return np.asarray(np.power(scaled, 6, out=scaled))

    def capacity(self, rows: int, columns: int) -> int:
        """The most pairs that a particle holds. Left to fill all of L, a grouping would say nothing."""
        return min(rows * columns, max(rows + columns, 100))

    def implies(self, other: "Constraint") -> bool:
        """Whether multiplying by `other` would change nothing."""
        return False

    def __mul__(self, other: Rule) -> "Constraint":
        other = as_constraint(other)
        return self if self.implies(other) else other if other.implies(self) else _Product(self, other)

    def __rmul__(self, other: Rule) -> "Constraint":
        return self * other


class Sampler(ABC):
    """Grows and cuts back the particles of one run."""

    #: How many times the default filter recedes and rebuilds.
    rounds = 24

    def __init__(self, L: Floats) -> None:
        self.L = L

    @abstractmethod
    def extend(self, population: Population, count: int, rng: np.random.Generator) -> None:
        """Add up to `count` pairs to each particle, with their gains, and mark those that are complete."""

    def set_out(self, population: Population, empty: Ints, weights: Floats, rng: np.random.Generator) -> None:
        """Give each of the `empty` particles a first pair. The draws are stratified, to spread them out."""
        if len(empty) and weights.any():
            cells = np.array(draw_cells(weights, (rng.permutation(len(empty)) + rng.random(len(empty))) / len(empty)))
            population.pairs[empty, 0], population.gains[empty, 0], population.sizes[empty] = cells, self.L[*cells.T], 1

    def patch(self, population: Population, shares: Floats, rng: np.random.Generator) -> Bools:
        """Mark, for each particle, neighbouring pairs that cover the given share of the source."""
        rows = len(self.L)
        ahead = population.pairs[:, :, 0] - rng.integers(rows, size=(len(population), 1))
        return np.asarray(ahead + rows * (ahead < 0) < shares[:, None] * rows)


def as_constraint(rule: Rule) -> Constraint:
    if isinstance(rule, Constraint):
        return rule
    if isinstance(rule, type) or not callable(rule):
        raise TypeError(f"A constraint is an object such as Order() or a function (pairs, L), not {rule!r}.")
    return _Function(rule)


def as_pairs(given: ArrayLike, shape: tuple[int, ...]) -> Ints:
    """(k, 2) indices that lie within a matrix of this shape."""
    pairs = np.asarray(list(given) if isinstance(given, set | frozenset) else given)
    if pairs.size == 0:
        return np.empty((0, 2), np.int64)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu":
        raise ValueError(
            "Give pairs as whole numbers (source row, target row), such as [(3, 17)], "
            f"not as {pairs.dtype} of shape {pairs.shape}."
        )
    outside = ((pairs < 0) | (pairs >= shape)).any(axis=1)
    if outside.any():
        raise ValueError(
            f"The pair {tuple(pairs[outside][0].tolist())} is out of range: source rows run from 0 to "
            f"{shape[0] - 1} and target rows from 0 to {shape[1] - 1}."
        )
    return pairs.astype(np.int64)


def chances(weights: Floats, allowed: Bools) -> Floats:
    """Weights to draw by: positive exactly where a pair is allowed."""
    scaled = np.divide(weights, weights.max() or 1)
    return np.asarray(np.maximum(scaled, FAINTEST, out=scaled) * allowed)


def draw_cells(weights: Floats, uniforms: Floats) -> list[tuple[int, int]]:
    """Cells of a matrix in proportion to their weights, one for each uniform number."""
    totals = weights.sum(axis=1)
    rows = (draw(totals, level) for level in (uniforms * totals.sum()).tolist())
    return [(i, draw(weights[i], within)[0]) for i, within in rows]


@dataclass(frozen=True)
class _Function(Constraint):
    rule: Rule

    def matrix(self, pairs: Ints, L: Floats) -> Floats:
        GC = np.asarray(self.rule(pairs.copy(), L), dtype=np.float64)
        if GC.shape != L.shape:
            raise ValueError(f"A constraint must return GC in L's shape {L.shape}, but yours returned {GC.shape}.")
        if not 0 <= GC.min() <= GC.max() < np.inf:
            raise ValueError("A constraint must return values from 0 (ruled out) to 1, with no NaN or negatives.")
        return GC


@dataclass(frozen=True)
class _Product(Constraint):
    first: Constraint
    second: Constraint

    def matrix(self, pairs: Ints, L: Floats) -> Floats:
        return self.first.matrix(pairs, L) * self.second.matrix(pairs, L)

    def guide(self, L: Floats) -> Floats:
        return self.first.guide(L) * self.second.guide(L)

    def capacity(self, rows: int, columns: int) -> int:
        return min(self.first.capacity(rows, columns), self.second.capacity(rows, columns))


class _MatrixSampler(Sampler):
    """Steps 2 and 3 of section 6.1 to the letter, for any constraint: build GC, then draw from W."""

    rounds = 10

    def __init__(self, constraint: Constraint, L: Floats, proposal: Floats) -> None:
        super().__init__(L)
        self.constraint, self.proposal = constraint, proposal

    def extend(self, population: Population, count: int, rng: np.random.Generator) -> None:
        capacity = population.gains.shape[1]
        for p in np.flatnonzero(~population.complete).tolist():
            for size in range(population.sizes[p], min(population.sizes[p] + count, capacity)):
                pairs = population[p]
                GC = self.constraint.matrix(pairs, self.L)
                W = self.proposal * GC
                W[pairs[:, 0], pairs[:, 1]] = 0
                if not W.any():
                    population.complete[p] = True
                    break
                ((i, j),) = draw_cells(W, rng.random(1))
                population.pairs[p, size], population.gains[p, size] = (i, j), self.L[i, j] * GC[i, j]
                population.sizes[p] += 1
        population.complete |= population.sizes == capacity
