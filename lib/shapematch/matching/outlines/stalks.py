"""Spikes, stalks and slits: long, thin excursions that take up much of an outline's length and say little of it.

Each outline is tried with and without what may be a stalk, and the pair that warps best is matched.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from shapematch._numeric import Complexes, Floats, vector_kernel
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import complex_points
from shapematch.matching.outlines.distance import plain_warp

SAMPLES = 256
SLENDER = (6, 15)  # a stalk's edge is this many times as long as the stalk is wide: a stout one, and a thin one
BULK = 0.2  # it holds at most this share of the outline's area
SPIKE = 30  # beyond this many it is suspect even if the other outline is as long
CLEARLY = 1.2  # the factor by which setting a stalk aside must improve the warp

Single = np.float32  # twice as many fit in a vector register
_LAP = np.arange(SAMPLES + 1) / SAMPLES


@dataclass(frozen=True, eq=False)
class Body:
    """An outline without its stalk, which began at `start` and took up `share` of the length."""

    contour: Contour
    start: float = 0.0
    share: float = 0.0

    def on_outline(self, positions: Floats, outline: Contour) -> Floats:
        """Positions on the body as positions on the outline. The cut belongs to the stalk's last point."""
        if not self.share:
            return positions
        kept = np.minimum(positions * self.contour.length / outline.length, 1 - self.share)
        return np.asarray((self.start + self.share + kept) % 1)


class _Cut(NamedTuple):
    """So many steps of an anticlockwise lap of samples, from the first on."""

    lap: Complexes
    first: int = 0
    steps: int = 0

    @property
    def rest(self) -> Complexes:
        """The other samples, as a closed path."""
        return np.asarray(self.lap[(self.first + np.r_[self.steps : SAMPLES + 1, self.steps]) % SAMPLES])

    def body(self, outline: Contour) -> Body:
        if not self.steps:
            return Body(outline)
        ends = outline.from_standard(np.array([self.first, self.first + self.steps]) / SAMPLES)
        rest = outline.part(ends.max() % 1, ends.min() % 1)
        if len(rest) < 3:
            return Body(outline)
        return Body(outline.with_points(rest.points), ends.min() % 1, self.steps / SAMPLES)


def bodies(source: Contour, target: Contour, reflection: bool) -> tuple[Body, Body]:
    """The two outlines, each without a stalk if that clearly helps."""

    def cost(cuts: tuple[_Cut, _Cut]) -> float:
        return plain_warp(cuts[0].rest, cuts[1].rest, reflection) * (CLEARLY if cuts[0].steps or cuts[1].steps else 1)

    options = list(product(_cuts(source, target), _cuts(target, source)))
    ours, theirs = min(options, key=cost) if len(options) > 1 else options[0]
    return ours.body(source), theirs.body(target)


def _cuts(outline: Contour, other: Contour) -> list[_Cut]:
    """None at all; stalks within the length that the other lacks, or it would take a limb with it; and a spike."""
    lap = complex_points(outline.at(outline.from_standard(_LAP)))
    lap = (lap - lap[0]) / outline.length
    compactness = abs(other.area) / other.length**2
    found = (0, 0), *(_stalk(lap, slender, compactness) for slender in SLENDER), _stalk(lap, SPIKE, 1.0)
    return [_Cut(lap, *cut) for cut in dict.fromkeys(found)]


@vector_kernel
def _stalk(lap: Complexes, slender: int, compactness: float) -> tuple[int, int]:
    """The stretch whose length most exceeds `slender` widths: its first sample, and its steps.

    The lap has length 1. A width is that of the neck, or the mean if that is more. What is left has at most this
    `compactness`, its area over its squared length.
    """
    x, y, swept = np.zeros(2 * SAMPLES, Single), np.zeros(2 * SAMPLES, Single), np.zeros(2 * SAMPLES, Single)
    for i in range(1, 2 * SAMPLES):
        x[i], y[i] = lap[i % SAMPLES].real, lap[i % SAMPLES].imag
        swept[i] = swept[i - 1] + x[i - 1] * y[i] - y[i - 1] * x[i]
    best, found, whole, widths = 0.01, (0, 0), swept[SAMPLES], np.empty(SAMPLES, Single)
    for steps in range(3 * SAMPLES // 4, SAMPLES // 25 - 1, -1):
        length, far_x, far_y, far_swept = Single(steps / SAMPLES), x[steps:], y[steps:], swept[steps:]
        least = Single(max(whole - 2 * compactness * (1.02 - length) ** 2, -BULK * whole))
        most, widest, hopeful = Single(BULK * whole), Single((length - best) / slender), False
        for i in range(SAMPLES):
            across, up = far_x[i] - x[i], far_y[i] - y[i]
            twice_area = far_swept[i] - swept[i] + far_x[i] * y[i] - far_y[i] * x[i]
            width = max(np.sqrt(across * across + up * up), abs(twice_area) / length)
            widths[i] = width if (least < twice_area) & (twice_area < most) else Single(1)
            hopeful |= widths[i] < widest
        if hopeful:
            for i in range(SAMPLES):
                if length - slender * widths[i] > best:
                    best, found = length - slender * widths[i], (i, steps)
    return found
