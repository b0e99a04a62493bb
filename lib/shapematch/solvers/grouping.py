"""A set of pairs chosen from L (section 4), and the checks that every solver of L makes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Bools, Floats, Ints, check_cells, check_count
from shapematch.constraints.base import Constraint, as_pairs
from shapematch.solvers.restrictions import Pairs, checked_pins

MAX_SAMPLES = 3_000
Samples = int | tuple[int, int]


class PinConflict(ValueError):
    """The pinned pairs cannot all be kept under this constraint."""


@dataclass(frozen=True, eq=False)
class Grouping:
    """Pairs (source row, target row) in order of source row, and their summed L: the logarithm of eq. 7.

    >>> Grouping.of([(1, 0), (0, 1)], np.array([[0.0, 0.5], [0.25, 0.0]]))
    Grouping(2 pairs, weight 0.75)
    """

    pairs: Ints
    weight: float

    @classmethod
    def of(cls, pairs: ArrayLike, L: Floats) -> "Grouping":
        rows, columns = as_pairs(pairs, L.shape).T
        order = np.lexsort((columns, rows))
        return cls(np.column_stack([rows[order], columns[order]]), float(L[rows, columns].sum()))

    def __len__(self) -> int:
        return len(self.pairs)

    def __repr__(self) -> str:
        return f"Grouping({len(self)} pairs, weight {self.weight:.4g})"


def sample_counts(samples: Samples) -> tuple[int, int]:
    """How many points to take from the source and from the target."""
    n, m = samples if isinstance(samples, tuple | list) and len(samples) == 2 else (samples, samples)
    return check_count("samples", n, 3, MAX_SAMPLES), check_count("samples", m, 3, MAX_SAMPLES)


def checked_problem(
    L: ArrayLike, constraint: Constraint, pin: ArrayLike, forbid: ArrayLike
) -> tuple[Floats, Ints, Bools]:
    """L as a read-only copy, the pinned pairs, and the mask of pairs that are not forbidden."""
    shape = np.shape(L)
    if len(shape) != 2 or 0 in shape:
        raise ValueError(f"L must be a matrix with one row a source point, not shape {shape}.")
    check_cells(*shape)
    L = np.array(L, dtype=np.float64, order="C")
    if not 0 <= L.min() <= L.max() < np.inf:
        raise ValueError("L must hold finite weights of 0 or more. To use costs, pass np.exp(-costs).")
    L.flags.writeable = False
    pin, forbid = checked_pins(pin, forbid, shape, one_to_one=False)
    check_pins_fit(constraint, L, pin)
    allowed = np.ones(shape, bool)
    allowed[*as_pairs(forbid, shape).T] = False
    return L, as_pairs(pin, shape), allowed


def check_pins_fit(constraint: Constraint, L: Floats, pin: Pairs) -> None:
    for k, pair in enumerate(pin):
        if k >= constraint.capacity(*L.shape) or constraint(pin[:k], L)[pair] == 0:
            raise PinConflict("The pins break the constraint (they share a point, or are out of order). Remove one.")


def with_bonuses(L: Floats, pins: Ints, allowed: Bools) -> Floats:
    """Weights whose exact optimum holds every pin, and in which forbidden pairs are negative."""
    weights = np.where(allowed, L / (L.max() or 1), -1.0)
    weights[*pins.T] += min(L.shape) + 1
    return weights
