"""All particles in a few arrays, so that resampling is a gather."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shapematch._numeric import Bools, Floats, Ints, kernel


class Particles(NamedTuple):
    """A population's arrays, as kernels take them."""

    pairs: Ints
    gains: Floats
    sizes: Ints
    complete: Bools


@dataclass
class Population:
    """Particle p holds `pairs[p, :sizes[p]]`, oldest first. Its first `pinned` pairs are never removed."""

    pairs: Ints
    #: What each pair adds to its particle's log weight: its entry of W = L * GC (eq. 9). Unused places hold 0.
    gains: Floats
    sizes: Ints
    #: Set by a sampler that finds nothing left to add.
    complete: Bools
    pinned: int

    @classmethod
    def start(cls, particles: int, capacity: int, pins: Ints, L: Floats) -> "Population":
        pairs, gains = np.zeros((particles, capacity, 2), np.int64), np.zeros((particles, capacity))
        pairs[:, : len(pins)], gains[:, : len(pins)] = pins, L[pins[:, 0], pins[:, 1]]
        return cls(pairs, gains, np.full(particles, len(pins)), np.zeros(particles, bool), len(pins))

    @property
    def arrays(self) -> Particles:
        return Particles(self.pairs, self.gains, self.sizes, self.complete)

    @property
    def scores(self) -> Floats:
        """The logarithm of each particle's weight (eq. 7)."""
        return np.asarray(self.gains.sum(axis=1))

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, particle: int) -> Ints:
        return self.pairs[particle, : self.sizes[particle]]

    def take(self, particles: Ints) -> "Population":
        """A copy that holds these particles."""
        pairs, gains = self.pairs.take(particles, axis=0), self.gains.take(particles, axis=0)
        return Population(pairs, gains, self.sizes[particles], self.complete[particles], self.pinned)

    def remove(self, doomed: Bools) -> None:
        """Delete the pairs marked in a (particles, capacity) mask."""
        _compact(self.arrays, self.pinned, doomed)


@kernel
def _compact(particles: Particles, pinned: int, doomed: Bools) -> None:
    pairs, gains, sizes, complete = particles
    for p in range(len(sizes)):
        kept = pinned
        for k in range(pinned, sizes[p]):
            gain, gains[p, k] = gains[p, k], 0.0
            if not doomed[p, k]:
                pairs[p, kept, 0], pairs[p, kept, 1], gains[p, kept] = pairs[p, k, 0], pairs[p, k, 1], gain
                kept += 1
        complete[p] = complete[p] and kept == sizes[p]
        sizes[p] = kept
