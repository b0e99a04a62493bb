"""Spikes, stalks and slits: long, thin excursions that take up much of an outline's length and say little of it."""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Floats, vector_kernel
from shapematch.geometry.contour import Contour

SAMPLES = 256
SLENDER = 6  # a stalk's edge is this many times as long as the stalk is wide, at least
BULK = 0.12  # and it holds at most this share of the outline's area
SPIKE = 40  # beyond this many it is suspect even if the other outline has one too


@dataclass(frozen=True, eq=False)
class Body:
    """An outline without its stalk, which began at `start` and took up `share` of the length."""

    contour: Contour
    start: float = 0.0
    share: float = 0.0
    slenderness: float = 0.0

    @classmethod
    def of(cls, outline: Contour) -> "Body":
        positions = outline.standard_positions(SAMPLES)[:: outline.sense]
        x, y = np.tile((outline.at(positions) - outline.points[0]).T / outline.length, 2)
        first, steps, width = _stalk(x, y)
        if not steps:
            return cls(outline)
        start, share = float(positions[first]), steps / SAMPLES
        rest = outline.part((start + share) % 1, start)
        if len(rest) < 3:
            return cls(outline)
        return cls(outline.with_points(rest.points), start, share, share / width)

    def on_outline(self, positions: Floats, outline: Contour) -> Floats:
        """Positions on the body as positions on the outline. The cut belongs to the stalk's last point."""
        kept = np.minimum(positions * self.contour.length / outline.length, 1 - self.share)
        return np.asarray((self.start + self.share + kept) % 1) if self.share else positions


def bodies(source: Contour, target: Contour) -> list[tuple[Body, Body]]:
    """The outlines as they are, and then without each stalk that the other does not seem to share."""
    ours, theirs = Body.of(source), Body.of(target)
    options = [
        [Body(outline), body] if body.slenderness > min(1.5 * other.slenderness, SPIKE) else [Body(outline)]
        for outline, body, other in ((source, ours, theirs), (target, theirs, ours))
    ]
    return [(a, b) for a in options[0] for b in options[1]]


@vector_kernel
def _stalk(x: Floats, y: Floats) -> tuple[int, int, float]:
    """The stretch whose length most exceeds SLENDER widths: its first sample, its steps and its width.

    The samples go twice round an outline of length 1. A width is that of the neck, or the mean if that is more.
    """
    swept, widths = np.zeros(len(x)), np.empty(SAMPLES)
    for i in range(1, len(x)):
        swept[i] = swept[i - 1] + x[i - 1] * y[i] - y[i - 1] * x[i]
    best, first, steps, width = 0.01, 0, 0, 0.0
    most = BULK * abs(swept[SAMPLES])
    for span in range(SAMPLES // 25, 3 * SAMPLES // 4):
        length, far_x, far_y, far_swept = span / SAMPLES, x[span:], y[span:], swept[span:]
        for i in range(SAMPLES):
            neck = np.sqrt((far_x[i] - x[i]) ** 2 + (far_y[i] - y[i]) ** 2)
            twice_area = abs(far_swept[i] - swept[i] + far_x[i] * y[i] - far_y[i] * x[i])
            widths[i] = max(neck, twice_area / length) if twice_area < most else 1.0
        for i in range(SAMPLES):
            if length - SLENDER * widths[i] > best:
                best, first, steps, width = length - SLENDER * widths[i], i, span, widths[i] + 0.5 / SAMPLES
    return first, steps, width
