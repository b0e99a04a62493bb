"""The exact solver for the one-to-one constraint (section 7.2)."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Ints
from shapematch.constraints.base import Rule
from shapematch.constraints.one_to_one import OneToOne
from shapematch.features.local import Features
from shapematch.solvers.grouping import Grouping, Samples, checked_problem, sample_counts, with_bonuses

SLOW = 1_000_000  # entries of L from which SciPy may keep Ctrl-C waiting


@dataclass(frozen=True, kw_only=True)
class Hungarian:
    """The one-to-one grouping of greatest weight. It knows nothing of order or neighbourhoods.

    >>> Hungarian().solve([[0.4, 0.3], [0.3, 0.0]]).pairs.tolist()
    [[0, 1], [1, 0]]
    """

    samples: Samples = 100
    features: Features | None = None

    def __post_init__(self) -> None:
        sample_counts(self.samples)

    def solve(
        self,
        L: ArrayLike,
        constraint: Rule | None = None,
        seed: int = 0,
        *,
        pin: ArrayLike = (),
        forbid: ArrayLike = (),
    ) -> Grouping:
        """The optimum of eq. 8. `constraint` and `seed` are there so that solvers can stand in for each other."""
        from scipy.optimize import linear_sum_assignment

        if constraint not in (None, OneToOne()):
            raise ValueError("Hungarian solves OneToOne() alone. For other constraints use ParticleFilter.")
        L, pins, allowed = checked_problem(L, OneToOne(), pin, forbid)
        assign = partial(linear_sum_assignment, np.maximum(with_bonuses(L, pins, allowed), 0), maximize=True)
        rows, columns = assign() if L.size < SLOW else _interruptibly(assign)
        return Grouping.of(np.column_stack([rows, columns])[allowed[rows, columns]], L)


def _interruptibly(assign: Callable[[], tuple[Ints, Ints]]) -> tuple[Ints, Ints]:
    """In another thread, while this one listens."""
    running = ThreadPoolExecutor(1).submit(assign)
    while not wait([running], timeout=0.1).done:
        pass
    return running.result()
