"""What a caller asked of `match`."""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.constraints.base import Rule
from shapematch.features.local import Features
from shapematch.geometry.contour import Contour
from shapematch.geometry.transforms import Model
from shapematch.solvers.grouping import Grouping
from shapematch.solvers.junction_tree import JunctionTree
from shapematch.solvers.particle_filter import ParticleFilter
from shapematch.solvers.protocol import Solver, run
from shapematch.solvers.relaxation import Relaxation
from shapematch.solvers.restrictions import Pairs

Method: TypeAlias = Solver | JunctionTree | Relaxation

SAMPLES = 100
NO_PAIR = "The solver found no pair at all. Loosen the constraint, or forbid fewer pairs."


@dataclass(frozen=True)
class Settings:
    """The arguments of `match`, validated, with the default model filled in."""

    model: Model
    method: Method | None = None
    reflection: bool = True
    partial: bool = False
    seed: int = 0
    constraint: Rule | None = None
    pin: Pairs = ()
    forbid: Pairs = ()
    #: For Contours: known partners, as a position on each.
    landmarks: tuple[tuple[float, float], ...] = ()
    #: The stated standard deviation of the target's coordinates, and of the source's.
    noise: float | None = None
    source_noise: float | None = None
    #: How many points are taken from the source and from the target.
    samples: tuple[int, int] = (SAMPLES, SAMPLES)
    #: Whether `constraint` was written for the two sides the other way round.
    transposed: bool = False

    def swapped(self) -> "Settings":
        """The same request with the source and the target exchanged."""
        pin, forbid = (tuple(sorted((j, i) for i, j in pairs)) for pairs in (self.pin, self.forbid))
        return replace(
            self,
            pin=pin,
            forbid=forbid,
            landmarks=tuple((there, here) for here, there in self.landmarks),
            noise=self.source_noise,
            source_noise=self.noise,
            samples=self.samples[::-1],
            transposed=self.constraint is not None and not self.transposed,
        )

    def pinned_on(self, source: Contour, target: Contour) -> "Settings":
        """With the samples nearest to each landmark pinned, unless one of the two is pinned already."""
        pin = list(self.pin)
        for positions in self.landmarks:
            i, j = (
                int(np.abs(contour.shortest_way(contour.standard_positions(count) - position)).argmin())
                for contour, count, position in zip((source, target), self.samples, positions, strict=True)
            )
            if all(i != row and j != column for row, column in pin):
                pin.append((i, j))
        return replace(self, pin=tuple(sorted(pin))) if self.landmarks else self

    @property
    def automatic(self) -> bool:
        """Whether the choice of method was left to the task."""
        return self.method is None and self.constraint is None

    @property
    def free(self) -> "Settings":
        """Without pins, forbidden pairs and landmarks."""
        return replace(self, pin=(), forbid=(), landmarks=())

    @property
    def features(self) -> Features | None:
        """Those that the method asks for."""
        return getattr(self.method, "features", None)

    def solver(self, default: Solver, runs: int = 1) -> Solver:
        """What solves L in each of so many runs. A filter shares its particles among them."""
        solver = default if self.method is None else self.method
        assert not isinstance(solver, JunctionTree | Relaxation)
        return solver.varied(particles=-(-solver.particles // runs)) if isinstance(solver, ParticleFilter) else solver

    def solve(self, solver: Solver, L: Floats, default: Rule) -> Ints:
        """One run with the caller's pins and seed, under the caller's constraint if there is one."""
        if self.transposed:
            return Grouping.of(self.swapped().solve(solver, L.T, default)[:, ::-1], L).pairs
        constraint = default if self.constraint is None else self.constraint
        return run(solver, L, constraint, self.seed, self.pin, self.forbid).pairs
