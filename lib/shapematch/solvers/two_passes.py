"""Partial matching as in section 7.4: learn a window, then solve again inside it."""

import numpy as np
from numpy.typing import ArrayLike

from shapematch.constraints.base import as_pairs
from shapematch.constraints.order import Order
from shapematch.constraints.window import Window
from shapematch.solvers.grouping import Grouping
from shapematch.solvers.particle_filter import ParticleFilter
from shapematch.solvers.protocol import Solver, run
from shapematch.solvers.restrictions import checked_pins

SECOND_PARTICLES = 8


def two_passes(
    solver: Solver,
    L: ArrayLike,
    window: Window,
    seed: int = 0,
    *,
    pin: ArrayLike = (),
    forbid: ArrayLike = (),
) -> tuple[Grouping, Window]:
    """The grouping of the second pass, and the window that it kept to.

    The filter learns the window from its winning particle, then runs again with 8 particles. Any other solver
    gets the strongest diagonal of L, and keeps the order in the window around that.

    >>> grouping, window = two_passes(ParticleFilter(), np.roll(np.eye(3, 9), 7, axis=1), Window(slopes=(1, 1)))
    >>> grouping.pairs.tolist(), window.diagonal
    ([[0, 7], [1, 8], [2, 0]], Diagonal(slope=1.0, centre=8))
    """
    L = np.asarray(L, dtype=np.float64)
    pin, forbid = checked_pins(pin, forbid, L.shape, one_to_one=True)
    first = run(solver, L, window, seed, pin, forbid) if isinstance(solver, ParticleFilter) else None
    pins = as_pairs(pin, L.shape)
    window = window.learned(pins if first is None else first.pairs, L)
    assert window.diagonal is not None
    blur = window.blur(window.diagonal, L.shape, 0)
    if isinstance(solver, ParticleFilter):
        if first is not None and not blur[*pins.T].all():  # no one diagonal holds all the pins
            return first, window
        second = solver.varied(particles=min(solver.particles, SECOND_PARTICLES))
        return run(second, L, window, seed, pin, forbid), window
    pairs = run(solver, L * blur, Order(window.closed, False, window.diagonal.slope < 0), seed, pin, forbid).pairs
    blur[*pins.T] = 1
    return Grouping.of(pairs[blur[*pairs.T] > 0], L), window
