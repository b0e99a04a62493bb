"""The particle filter of section 6.1: one loop for every task."""

from collections import deque
from collections.abc import Iterator
from copy import copy
from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Floats, Ints, check_count
from shapematch.constraints.base import Rule, as_constraint
from shapematch.constraints.order import Order
from shapematch.constraints.population import Population
from shapematch.features.local import Features
from shapematch.solvers.grouping import Grouping, Samples, checked_problem, sample_counts
from shapematch.solvers.resampling import residual_resample
from shapematch.solvers.schedules import GuidedSchedule, PlainSchedule

MAX_PARTICLES, MAX_PAIRS = 10_000, 6_250_000


@dataclass(frozen=True, eq=False, repr=False)
class State:
    """The population in one iteration, after it has grown and before it is resampled."""

    iteration: int
    #: `particles[p]` holds the (k, 2) pairs of particle p, oldest first.
    particles: Population
    #: The normalised weight of each particle.
    weights: Floats
    #: The particle of the previous state from which each one descends.
    parents: Ints
    #: Whether pairs were deleted since the previous state.
    receded: bool
    #: The heaviest complete grouping so far; until there is one, the heaviest particle.
    best_pairs: Ints
    L: Floats

    @property
    def best(self) -> Grouping:
        return Grouping.of(self.best_pairs, self.L)

    @property
    def effective_size(self) -> float:
        """How many equally weighted particles the population is worth."""
        return float(1 / (self.weights**2).sum())

    def __repr__(self) -> str:
        return f"State(iteration {self.iteration}, {len(self.weights)} particles, best {self.best})"


@dataclass(frozen=True)
class ParticleFilter:
    """Builds many groupings side by side, pair by pair, and lets the heavier ones multiply.

    Args:
        particles: how many groupings.
        samples: how many points `match` takes from each contour; (n, m) sets the two apart.
        features: as for `local_matrix`. None leaves the choice to the task.
        recede: whether particles now and then delete pairs and try again (section 5.3).
        plain: run the paper's filter, which adds one pair an iteration in proportion to W and recedes at
            random. The default looks ahead when it draws, keeps rivals alive on islands, and recedes by whole
            stretches.

    >>> ParticleFilter(particles=20).solve(np.eye(4), Order()).pairs.tolist()
    [[0, 0], [1, 1], [2, 2], [3, 3]]
    """

    particles: int = 50
    samples: Samples = 100
    features: Features | None = None
    _: KW_ONLY
    recede: bool = True
    plain: bool = False

    def __post_init__(self) -> None:
        self._check_room(min(sample_counts(self.samples)))

    def solve(
        self,
        L: ArrayLike,
        constraint: Rule | None = None,
        seed: int = 0,
        *,
        pin: ArrayLike = (),
        forbid: ArrayLike = (),
    ) -> Grouping:
        """The heaviest complete grouping that a run finds. The constraint is `Order()` unless given."""
        return deque(self.steps(L, constraint, seed, pin=pin, forbid=forbid), maxlen=1)[0].best

    def steps(
        self,
        L: ArrayLike,
        constraint: Rule | None = None,
        seed: int = 0,
        *,
        pin: ArrayLike = (),
        forbid: ArrayLike = (),
    ) -> Iterator[State]:
        """The same run, one iteration at a time. States are never changed, so `list(...)` records it all.

        >>> [len(state.best) for state in ParticleFilter(plain=True).steps(np.eye(3))]
        [1, 2, 3]
        """
        constraint = Order() if constraint is None else as_constraint(constraint)
        L, pins, allowed = checked_problem(L, constraint, pin, forbid)
        capacity = constraint.capacity(*L.shape)
        self._check_room(capacity)
        rng = np.random.default_rng(seed)
        sampler = constraint.sampler(L, allowed, guided=not self.plain)
        schedule = (PlainSchedule if self.plain else GuidedSchedule)(sampler, capacity, self.recede)

        population = Population.start(self.particles, capacity, pins, L)  # step 1
        parents: Ints = np.arange(self.particles)
        best, best_rank, receded = pins, (False, -1.0), False
        for t in range(1, 10 * capacity + 1000):
            sampler.extend(population, schedule.stride, rng)  # steps 2 and 3
            scores = population.scores  # step 4
            weights, survivors = residual_resample(  # steps 5 and 6
                schedule.log_weights(population, scores),
                schedule.islands(len(population)),
                rng.random(len(scores)),
            )
            finished = bool(np.count_nonzero(population.complete))
            leader = int((np.where(population.complete, scores, -1) if finished else scores).argmax())
            if not best_rank[0] or (finished, scores[leader]) > best_rank:
                best, best_rank = population[leader], (finished, scores[leader])
            yield State(t, population, weights, parents, receded, best, L)
            if schedule.is_over(t, population):  # step 8
                return
            population, parents = population.take(survivors), survivors
            receded = schedule.recede(t, population, rng)  # step 7

    def varied(self, **settings: object) -> Self:
        """A copy with other settings. Unlike `dataclasses.replace`, it suits subclasses with any constructor."""
        other = copy(self)
        vars(other).update(settings)
        return other

    def _check_room(self, pairs: int) -> None:
        check_count("particles", self.particles, 1, min(MAX_PARTICLES, MAX_PAIRS // pairs))
