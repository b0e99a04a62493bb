"""The learned window (sections 7.4 and 7.4.1): strong contiguity near a diagonal that each particle estimates."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Bools, Floats, Ints
from shapematch.constraints.base import Constraint, Sampler, as_pairs, chances
from shapematch.constraints.diagonals import Diagonal, Diagonals, Weights, extend
from shapematch.constraints.one_to_one import OneToOne, Unconstrained
from shapematch.constraints.order import Order
from shapematch.constraints.population import Population

SHARES = (0.1, 0.9)  # of the whole, that a part may cover unless slopes are given
SLOPE_STEP = 0.08
CUT_OFF = 3.0  # sigmas from its diagonal at which a window ends
SHARPNESS = 8  # a guided draw follows this power of the strongest diagonal through a pair


@dataclass(frozen=True)
class Window(Constraint):
    """Keeps the pairs of a part, the rows of L, in order and close together on a whole, the columns (eq. 15).

    Args:
        slopes: the least and the most columns for each row. (1, 1) is section 7.4 and (0.5, 2) is 7.4.1.
            None lets the part cover from 10% to 90% of the columns.
        closed, reflection, backwards: as for `Order`.
        sigma_min: the final width of the window, in columns.
        diagonal: fixes the window at its final width, as in the second pass. None learns it.

    >>> L = np.roll(np.eye(3, 8), 4, axis=1)
    >>> window = Window(slopes=(1, 1), sigma_min=1).learned([(0, 4)], L)
    >>> window.diagonal
    Diagonal(slope=1.0, centre=5)
    >>> window([(0, 4)], L).round(1)
    array([[0. , 0. , 0. , 0. , 0. , 0. , 0. , 0. ],
           [0. , 0. , 0. , 0.1, 0. , 1. , 0.6, 0.1],
           [0.1, 0. , 0. , 0. , 0. , 0.6, 1. , 0.6]])
    """

    slopes: tuple[float, float] | None = None
    closed: bool = True
    reflection: bool = True
    backwards: bool = False
    sigma_min: float = 3.0
    diagonal: Diagonal | None = None

    def __post_init__(self) -> None:
        if self.slopes is not None and not (
            np.shape(self.slopes) == (2,) and 1e-4 <= self.slopes[0] <= self.slopes[1] <= 1e4
        ):
            raise ValueError(
                f"slopes must be the least and the most, from 0.0001 to 10,000, such as (0.5, 2), not {self.slopes!r}."
            )
        if not 0 < self.sigma_min < np.inf:
            raise ValueError(f"sigma_min must be above 0, not {self.sigma_min!r}.")

    @property
    def rounds(self) -> int:
        """How many times the default filter recedes and rebuilds. A fixed window leaves little to search."""
        return 6 if self.diagonal is None else 3

    def sigma(self, t: int, rows: int, columns: int) -> float:
        """The width after `t` iterations: from n + sigma_min down to sigma_min in steps of n / m."""
        return self.sigma_min + (max(columns - t * columns / rows, 0) if self.diagonal is None else 0)

    def learned(self, pairs: ArrayLike, L: ArrayLike) -> "Window":
        """This window, fixed on the most likely diagonal of these pairs; with none, on the strongest in L."""
        L = np.asarray(L, dtype=np.float64)
        return replace(self, diagonal=self.diagonals(L).likeliest(as_pairs(pairs, L.shape), self.sigma_min))

    def blur(self, diagonal: Diagonal, shape: tuple[int, ...], t: int) -> Floats:
        """A diagonal blurred to the width that the window has after `t` iterations (Fig. 14)."""
        rows, columns = np.indices(shape, sparse=True)
        return _bell(diagonal.offsets(rows, columns, shape, self.closed), self.sigma(t, *shape))

    def matrix(self, pairs: Ints, L: Floats) -> Floats:
        """Eq. 15, counting one iteration for each pair."""
        if self.diagonal is None and not len(pairs):
            return np.ones(L.shape)
        diagonal = self.diagonal or self.diagonals(L).likeliest(pairs, self.sigma_min)
        order = Order(self.closed, False, diagonal.slope < 0)
        return self.blur(diagonal, L.shape, len(pairs)) * order.matrix(pairs, L)

    def diagonals(self, L: Floats) -> Diagonals:
        """Every diagonal that this window may follow."""
        if self.diagonal is not None:
            return Diagonals(L, np.array([[self.diagonal.slope]]), self.closed, self.diagonal.centre)
        rows, columns = L.shape
        least, most = self.slopes or (share * columns / max(rows - 1, 1) for share in SHARES)
        steps = int(np.ceil(np.log(most / least) / SLOPE_STEP))
        slopes = least * (most / least) ** (np.arange(steps + 1) / max(steps, 1))
        signs = (1, -1) if self.reflection else (-1 if self.backwards else 1,)
        return Diagonals(L, np.outer(signs, slopes), self.closed)

    def sampler(self, L: Floats, allowed: Bools, guided: bool) -> Sampler:
        return _WindowSampler(self, L, allowed, guided)

    def guide(self, L: Floats) -> Floats:
        return _guide(self.diagonals(L))

    def capacity(self, rows: int, columns: int) -> int:
        return min(rows, columns)

    def implies(self, other: Constraint) -> bool:
        return other in (self, Order(self.closed), OneToOne(), Unconstrained())


def _guide(diagonals: Diagonals) -> Floats:
    L, strongest = diagonals.L, diagonals.strongest_through
    return np.asarray((L / (L.max() or 1)) ** 2 * (strongest / (strongest.max() or 1)) ** SHARPNESS)


def _bell(apart: Ints, sigma: float) -> Floats:
    sigmas = np.abs(apart) / sigma
    return np.asarray(np.exp(-0.5 * sigmas**2) * (sigmas <= CUT_OFF))


class _WindowSampler(Sampler):
    """The window cools with the iterations, so it stays narrow when pairs recede."""

    def __init__(self, window: Window, L: Floats, allowed: Bools, guided: bool) -> None:
        super().__init__(L)
        self.window, self.diagonals, self.t = window, window.diagonals(L), -1
        self.rounds = window.rounds
        period = self.diagonals.period
        self.apart = (np.arange(3 * period) + period // 2) % period - period // 2
        self.narrowest = _bell(self.apart, window.sigma_min)
        proposals = chances(_guide(self.diagonals) if guided else L, allowed)
        self.proposals = np.hstack([proposals, proposals])
        self.first_chances = proposals * window.matrix(np.empty((0, 2), np.int64), L)

    def extend(self, population: Population, count: int, rng: np.random.Generator) -> None:
        self.t += count
        stops = np.minimum(population.sizes + count, population.gains.shape[1])
        self.set_out(population, np.flatnonzero(population.sizes == 0), self.first_chances, rng)
        sigma = self.window.sigma(self.t, *self.L.shape)
        blur = self.narrowest if sigma == self.window.sigma_min else _bell(self.apart, sigma)
        weights = Weights(self.proposals, blur, self.narrowest, float(self.window.sigma_min))
        extend(population.arrays, self.diagonals.survey, weights, stops, rng.random(population.gains.shape))

    def patch(self, population: Population, shares: Floats, rng: np.random.Generator) -> Bools:
        """Pairs that the narrowed window has left behind recede too."""
        return np.asarray(super().patch(population, shares, rng) | (population.gains == 0))
