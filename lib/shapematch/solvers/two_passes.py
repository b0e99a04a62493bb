"""Partial matching as in section 7.4: learn a window, then solve again inside it."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from shapematch.constraints.base import as_pairs
from shapematch.constraints.order import Order
from shapematch.constraints.window import Window
from shapematch.solvers.dynamic_programming import DynamicProgramming
from shapematch.solvers.grouping import Grouping
from shapematch.solvers.particle_filter import ParticleFilter

SECOND_PARTICLES = 8


def two_passes(
    solver: ParticleFilter | DynamicProgramming,
    L: ArrayLike,
    window: Window,
    seed: int = 0,
    *,
    pin: ArrayLike = (),
    forbid: ArrayLike = (),
) -> tuple[Grouping, Window]:
    """The grouping of the second pass, and the window that it kept to.

    The filter learns the window from its winning particle, then runs again with 8 particles. Dynamic programming
    cannot learn, so it takes the strongest diagonal of L and finds the exact optimum around that.

    >>> grouping, window = two_passes(ParticleFilter(), np.roll(np.eye(3, 9), 7, axis=1), Window(slopes=(1, 1)))
    >>> grouping.pairs.tolist(), window.diagonal
    ([[0, 7], [1, 8], [2, 0]], Diagonal(slope=1.0, centre=8))
    """
    L = np.asarray(L, dtype=np.float64)
    first = solver.solve(L, window, seed, pin=pin, forbid=forbid) if isinstance(solver, ParticleFilter) else None
    pins = as_pairs(pin, L.shape)
    window = window.learned(pins if first is None else first.pairs, L)
    assert window.diagonal is not None
    blur = window.blur(window.diagonal, L.shape, 0)
    if isinstance(solver, ParticleFilter):
        if first is not None and not blur[*pins.T].all():  # no one diagonal holds all the pins
            return first, window
        second = replace(solver, particles=min(solver.particles, SECOND_PARTICLES))
        return second.solve(L, window, seed, pin=pin, forbid=forbid), window
    order = Order(window.closed, False, window.diagonal.slope < 0)
    pairs = solver.solve(L * blur, order, pin=pin, forbid=forbid).pairs
    blur[*pins.T] = 1
    return Grouping.of(pairs[blur[*pairs.T] > 0], L), window
