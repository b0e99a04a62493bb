"""The choices that section 6.1 leaves open: how far to grow, how hard to select, what to recede, when to stop."""

import numpy as np

from shapematch._numeric import Floats
from shapematch.constraints.base import Sampler
from shapematch.constraints.population import Population


class PlainSchedule:
    """The paper's: one pair an iteration, one island, and 5 random pairs deleted every 10th iteration."""

    EVERY, DELETED = 10, 5

    def __init__(self, sampler: Sampler, capacity: int, recedes: bool) -> None:
        self.capacity, self.recedes = capacity, recedes
        self.stride = 1
        # Entries of L are tiny, so exp(l) in eq. 7 is flat. A good pair is made worth a factor of e instead.
        self.level = float(sampler.L.max(axis=1).mean()) or 1.0

    def log_weights(self, population: Population, scores: Floats) -> Floats:
        return scores / self.level

    def islands(self, particles: int) -> int:
        return 1

    def recede(self, t: int, population: Population, rng: np.random.Generator) -> bool:
        # Receding could keep some particle incomplete for ever, so it ends after three times the pairs needed.
        if not self.recedes or t % self.EVERY or t > 3 * self.capacity:
            return False
        places = np.arange(self.capacity)
        held = (places >= population.pinned) & (places < population.sizes[:, None])
        lots = np.where(held, rng.random(held.shape), 2)
        deleted = min(self.DELETED, self.capacity - 1)
        population.remove(lots < np.partition(lots, deleted, axis=1)[:, [deleted]])
        return True

    def is_over(self, t: int, population: Population) -> bool:
        return bool(population.complete.all())


class GuidedSchedule:
    """Grow in a few strides, then recede by a stretch and rebuild, round after round, while islands merge."""

    STRIDES = 5
    ISLAND = 3  # particles on each at the start
    SELECTION = 20.0  # the log weight of one average pair
    WIDEST, NARROWEST = 0.6, 0.15

    def __init__(self, sampler: Sampler, capacity: int, recedes: bool) -> None:
        self.sampler, self.capacity = sampler, capacity
        self.stride = -(-capacity // self.STRIDES)
        self.round, self.rounds = 0, sampler.rounds if recedes else 0

    @property
    def progress(self) -> float:
        return self.round / max(self.rounds, 1)

    def log_weights(self, population: Population, scores: Floats) -> Floats:
        return np.asarray(scores * (self.SELECTION * population.sizes.max() / (scores.max() or 1)))

    def islands(self, particles: int) -> int:
        return max(int((particles / self.ISLAND) ** max(1 - 1.5 * self.progress, 0)), 1)

    def recede(self, t: int, population: Population, rng: np.random.Generator) -> bool:
        particles = len(population)
        if self.round == self.rounds or np.count_nonzero(population.complete) < particles:
            return False
        islands = self.islands(particles)
        shares = rng.random(particles) * (self.WIDEST + self.progress * (self.NARROWEST - self.WIDEST))
        if particles > 1:
            shares[np.arange(islands) * particles // islands] = 0  # each island keeps its best whole
        population.remove(self.sampler.patch(population, shares, rng))
        self.round, self.stride = self.round + 1, self.capacity
        return True

    def is_over(self, t: int, population: Population) -> bool:
        return self.round == self.rounds and bool(population.complete.all())
