"""From the pairs of two contours' samples to a map of all their points."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.geometry.contour import Contour
from shapematch.matching.outlines.elastic import refine
from shapematch.matching.position_map import PositionMap
from shapematch.matching.settings import Settings
from shapematch.matching.ways import Way


@dataclass(frozen=True, eq=False)
class Alignment:
    """Carries points from the source to the target, by a map that is worked out on first use."""

    source: Contour
    target: Contour
    pairs: Ints
    way: Way
    settings: Settings

    def __call__(self, xy: Floats) -> Floats:
        return self._map(xy)

    @property
    def inverse(self) -> "Alignment":
        pairs = self.pairs[np.lexsort(self.pairs.T), ::-1]
        return replace(self, source=self.target, target=self.source, pairs=pairs, settings=self.settings.swapped())

    @cached_property
    def _map(self) -> PositionMap:
        ours, theirs = _fractions(self.pairs, *self.settings.samples, self.source.closed, self.way.backwards)
        ours, theirs = self.source.from_standard(ours), self.target.from_standard(theirs)
        settings = self.settings
        if not settings.automatic:  # whole-numbered partners make a staircase of a steady stretch
            theirs[1:-1] = (theirs[:-2] + theirs[1:-1] + theirs[2:]) / 3
        carry = PositionMap(self.source, self.target, ours, theirs)
        if settings.automatic:
            carry = replace(carry, along_target=refine(carry, self.way.mirrored))
        if not settings.pin:
            return carry
        rows, columns = (
            self.source.standard_positions(settings.samples[0]),
            self.target.standard_positions(settings.samples[1]),
        )
        pins = np.array([(rows[i], columns[j]) for i, j in settings.pin])
        spacing = 1 / settings.samples[1] if settings.automatic else 0
        return carry.through(pins, spacing, np.reshape(settings.landmarks, (-1, 2)))


def _fractions(pairs: Ints, n: int, m: int, closed: bool, backwards: bool) -> tuple[Floats, Floats]:
    """Each source sample and its partner, interpolated where it has none, as fractions that do not wrap."""
    rows, columns = pairs.T
    if not closed:
        inside = (rows > 0) & (rows < n - 1)
        partners = np.r_[int(backwards), columns[inside] / (m - 1), int(not backwards)]
        return np.linspace(0, 1, n), np.interp(np.arange(n), np.r_[0, rows[inside], n - 1], partners)
    sign = -1 if backwards else 1
    steps = (sign * np.diff(columns, append=columns[0]) - 1) % m + 1
    if steps.sum() != m:  # the pairs are out of order, so go the shorter way from each to the next
        steps = (steps + m // 2) % m - m // 2
    lap = rows[0] + np.arange(n + 1)
    partners = columns[0] + sign * np.append(0, np.cumsum(steps))
    return lap / n, np.interp(lap, np.append(rows, lap[-1]), partners) / m
