"""Spikes, stalks and slits: long, thin excursions that take up much of an outline's length and say little of it."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from shapematch._numeric import Floats, vector_kernel
from shapematch.geometry.contour import Contour

SAMPLES = 256
SLENDER = 6  # a stalk's edge is this many times as long as the stalk is wide, at least
BULK = 0.12  # and it holds at most this share of the outline's area
SPIKE = 30  # beyond this many it is suspect even if the other outline is as long


@dataclass(frozen=True, eq=False)
class Body:
    """An outline without its stalk, which began at `start` and took up `share` of the length."""

    contour: Contour
    start: float = 0.0
    share: float = 0.0

    @classmethod
    def of(cls, outline: Contour, longest: float, slender: int) -> "Body":
        """Without the best stalk of up to this share of the length, if it has one."""
        positions = outline.standard_positions(SAMPLES)[:: outline.sense]
        x, y = np.tile((outline.at(positions) - outline.points[0]).T / outline.length, 2)
        first, steps = _stalk(x, y, int(SAMPLES * min(longest, 0.75)), slender)
        if not steps:
            return cls(outline)
        start, share = float(positions[first]), steps / SAMPLES
        rest = outline.part((start + share) % 1, start)
        if len(rest) < 3:
            return cls(outline)
        return cls(outline.with_points(rest.points), start, share)

    def on_outline(self, positions: Floats, outline: Contour) -> Floats:
        """Positions on the body as positions on the outline. The cut belongs to the stalk's last point."""
        kept = np.minimum(positions * self.contour.length / outline.length, 1 - self.share)
        return np.asarray((self.start + self.share + kept) % 1) if self.share else positions


def bodies(source: Contour, target: Contour) -> list[tuple[Body, Body]]:
    """The outlines as they are, and then without what may be a stalk."""
    return list(product(_options(source, target), _options(target, source)))


def _options(outline: Contour, other: Contour) -> list[Body]:
    # A stalk can account only for the length that the other lacks, or it would take a limb with it.
    excess = 1 - other.length / outline.length * np.sqrt(abs(outline.area) / (abs(other.area) or np.inf))
    found = Body.of(outline, excess + 0.02, SLENDER), Body.of(outline, 1, SPIKE)
    return [Body(outline), *{body.share: body for body in found if body.share}.values()]


@vector_kernel
def _stalk(x: Floats, y: Floats, longest: int, slender: int) -> tuple[int, int]:
    """The stretch whose length most exceeds `slender` widths: its first sample, and its steps.

    The samples go twice round an outline of length 1. A width is that of the neck, or the mean if that is more.
    """
    swept, widths = np.zeros(len(x)), np.empty(SAMPLES)
    for i in range(1, len(x)):
        swept[i] = swept[i - 1] + x[i - 1] * y[i] - y[i - 1] * x[i]
    best, first, steps = 0.01, 0, 0
    most = BULK * abs(swept[SAMPLES])
    for span in range(SAMPLES // 25, longest + 1):
        length, far_x, far_y, far_swept = span / SAMPLES, x[span:], y[span:], swept[span:]
        for i in range(SAMPLES):
            neck = np.sqrt((far_x[i] - x[i]) ** 2 + (far_y[i] - y[i]) ** 2)
            twice_area = abs(far_swept[i] - swept[i] + far_x[i] * y[i] - far_y[i] * x[i])
            widths[i] = max(neck, twice_area / length) if twice_area < most else 1.0
        for i in range(SAMPLES):
            if length - slender * widths[i] > best:
                best, first, steps = length - slender * widths[i], i, span
    return first, steps
