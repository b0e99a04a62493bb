"""What counts as a solver of L, and the one way in which any solver is run."""

from typing import Any, Protocol

import numpy as np

from shapematch._numeric import Floats
from shapematch.constraints.base import Rule, as_constraint, as_pairs
from shapematch.solvers.grouping import Grouping, check_pins_fit
from shapematch.solvers.restrictions import Pairs


class Solver(Protocol):
    """Chooses pairs from L. It needs no base class, and may have `samples` and `features` as `ParticleFilter` has."""

    def solve(self, L: Floats, constraint: Rule, seed: int = 0, *, pin: Pairs = (), forbid: Pairs = ()) -> Any:
        """(k, 2) pairs of a row and a column, or a Grouping, with every pair of `pin` and none of `forbid`."""


def run(solver: Solver, L: Floats, constraint: Rule, seed: int, pin: Pairs, forbid: Pairs) -> Grouping:
    """The solver's answer, checked. It is asked only if the pins fit the constraint, and gets an L of its own."""
    check_pins_fit(as_constraint(constraint), L, pin)
    answer, name = solver.solve(L.copy(), constraint, seed, pin=pin, forbid=forbid), type(solver).__name__
    try:
        pairs = as_pairs(answer.pairs if isinstance(answer, Grouping) else answer, L.shape)
    except ValueError as error:
        raise ValueError(f"{name}.solve must return a Grouping, or pairs of shape (k, 2) within L. {error}") from None
    if pin or forbid:
        held = set(map(tuple, pairs.tolist()))
        if dropped := set(pin) - held:
            raise ValueError(f"{name}.solve left out the pinned pair {min(dropped)}. Start from the pairs in pin.")
        if taken := set(forbid) & held:
            raise ValueError(f"{name}.solve chose the forbidden pair {min(taken)}. Skip the pairs in forbid.")
    return Grouping.of(np.transpose(np.unravel_index(np.unique(pairs @ [L.shape[1], 1]), L.shape)), L)
