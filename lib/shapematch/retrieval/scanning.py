"""Subsequence dynamic time warping (Müller 2007): the least summed difference of a part along stretches of outlines.

Each point is described by where the points a few steps ahead and behind lie, seen along its tangent. That needs
no pose, and a limb that has swung spoils only the points near its joint.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shapematch._numeric import Complexes, Floats, Ints, kernel
from shapematch.matching import fitted

WALL = 1e6


class Metric(NamedTuple):
    """How points are described, and what their differences and a slip cost."""

    offsets: Ints
    weights: Floats
    faint: np.float32
    slip: np.float32


class Stretches(NamedTuple):
    """Stretch s of outline k begins at `starts[k, s]`, moves by `steps[k, s]`, and fills `edges[s]:edges[s + 1]`."""

    starts: Floats
    steps: Floats
    edges: Ints


@dataclass(frozen=True)
class Scanner:
    """Compares parts of `samples` points, each described by the points `reaches` steps to either side."""

    samples: int
    reaches: tuple[int, ...]

    def describe(self, part: Complexes) -> Floats:
        """(values, samples) for evenly spaced complex points on a curve of length 1."""
        values = np.zeros((2 * len(self._offsets), self.samples), np.float32)
        x, y = (np.array([part.real, part.imag]) * (self.samples - 1)).astype(np.float32)
        _describe(x, y, self._offsets, np.float32(fitted.FAINT_BEND), values)
        return values

    def scan(
        self, parts: Floats, outlines: Complexes, starts: Floats, shares: Floats, counts: Ints
    ) -> tuple[Floats, Floats]:
        """The least cost of each part on each stretch, and the position where it ends: (outlines, parts, stretches).

        Args:
            parts: stacked results of `describe`.
            outlines: evenly spaced complex64 points on outlines of length 1, the first again at the end.
            starts: (outlines, stretches) the position where each stretch begins.
            shares: likewise, the share of the outline that the part is supposed to cover.
            counts: how many points each stretch has, at the part's spacing.
        """
        steps = np.ascontiguousarray(shares / (self.samples - 1))
        costs, ends = np.empty((2, len(outlines), len(parts), len(counts)))
        metric = Metric(self._offsets, self._weights(), np.float32(fitted.FAINT_BEND), np.float32(fitted.SLIP_PRICE))
        stretches = Stretches(starts % 1, steps, np.append(0, np.cumsum(counts)))
        _scan(parts, np.ascontiguousarray(outlines), metric, stretches, costs, ends)
        return costs / self.samples, starts[:, None] + ends * steps[:, None]

    @cached_property
    def _offsets(self) -> Ints:
        return np.array([*self.reaches, *np.negative(self.reaches)])

    def _weights(self) -> Floats:
        """Nothing for a reach that leaves the part. Near ones count for more, and sideways more than along."""
        reached = np.arange(self.samples) + self._offsets[:, None]
        nearness = np.abs(self._offsets[:, None]) ** -fitted.REACH_DECAY
        inside = np.where((reached >= 0) & (reached < self.samples), nearness, 0)
        weights = np.stack([fitted.ALONG_WEIGHT * inside, inside], axis=1).reshape(-1, self.samples)
        return np.asarray(weights * self.samples / weights.sum(), np.float32)


@kernel
def _describe(x: Floats, y: Floats, offsets: Ints, faint: np.float32, values: Floats) -> None:
    """Fill two rows an offset, along and sideways, wherever the offset stays within the points."""
    n = len(x)
    cos, sin = np.empty(n, np.float32), np.empty(n, np.float32)
    for i in range(n):
        ahead, behind = min(i + 1, n - 1), max(i - 1, 0)
        cos[i], sin[i] = x[ahead] - x[behind], y[ahead] - y[behind]
    for i in range(n):
        length = np.sqrt(cos[i] * cos[i] + sin[i] * sin[i] + np.float32(1e-12))
        cos[i], sin[i] = cos[i] / length, sin[i] / length
    root, gain = np.sqrt(faint), np.float32(2**0.5)
    for row, offset in enumerate(offsets):
        # Slices that start together keep every index plain, which lets the loop run in vector registers.
        here, there, scale = max(-offset, 0), max(offset, 0), np.float32(1 / abs(offset))
        x0, y0, x1, y1, c, s = x[here:], y[here:], x[there:], y[there:], cos[here:], sin[here:]
        along, sideways = values[2 * row, here:], values[2 * row + 1, here:]
        for i in range(n - abs(offset)):
            along[i] = scale * ((x1[i] - x0[i]) * c[i] + (y1[i] - y0[i]) * s[i])
        for i in range(n - abs(offset)):
            height = scale * ((y1[i] - y0[i]) * c[i] - (x1[i] - x0[i]) * s[i])
            sideways[i] = gain * height / (np.sqrt(abs(height) + faint) + root)


@kernel
def _scan(
    parts: Floats, outlines: Complexes, metric: Metric, stretches: Stretches, costs: Floats, ends: Floats
) -> None:
    """An outline's stretches are laid end to end, with walls between, so that the inner loops are long."""
    starts, steps, edges = stretches
    n, sides = edges[-1], outlines.shape[1] - 1
    x, y, walls = np.empty(n, np.float32), np.empty(n, np.float32), np.zeros(n, np.float32)
    values, totals = np.zeros((len(metric.weights), n), np.float32), np.empty(n + 2, np.float32)
    for edge in edges[:-1]:
        walls[edge] = walls[edge + 1] = WALL
    for k in range(len(outlines)):
        for s in range(len(edges) - 1):
            along, stride, scale = starts[k, s] * sides, steps[k, s] * sides, 1 / steps[k, s]
            for j in range(edges[s], edges[s + 1]):
                if along >= sides:
                    along -= sides
                side = int(along)
                a, b, past = outlines[k, side], outlines[k, side + 1], along - side
                x[j] = scale * (a.real + past * (b.real - a.real))
                y[j] = scale * (a.imag + past * (b.imag - a.imag))
                along += stride
        _describe(x, y, metric.offsets, metric.faint, values)
        for p in range(len(parts)):
            _subsequence_dtw(parts[p], metric, values, walls, totals)
            for s in range(len(edges) - 1):
                least, end = np.float32(np.finfo(np.float32).max), 0
                for j, total in enumerate(totals[edges[s] + 2 : edges[s + 1] + 2]):
                    if total < least:
                        least, end = total, j
                costs[k, p, s], ends[k, p, s] = least, end


@kernel
def _subsequence_dtw(part: Floats, metric: Metric, values: Floats, walls: Floats, totals: Floats) -> None:
    """Leave in `totals[2 + j]` the least cost of the part with its last point on point j."""
    n, weights, slip = len(walls), metric.weights, metric.slip
    skip, step, stay, row = totals, totals[1:], totals[2:], np.empty(n, np.float32)
    totals[0] = totals[1] = WALL
    for j in range(n):
        stay[j] = 0
    for i in range(part.shape[1]):
        for j in range(n):
            row[j] = walls[j] + min(step[j], min(skip[j], stay[j]) + slip)
        for d in range(0, len(part), 2):
            u, v, a, b = part[d, i], part[d + 1, i], weights[d, i], weights[d + 1, i]
            if b > 0:
                for j in range(n):
                    row[j] += a * abs(values[d, j] - u) + b * abs(values[d + 1, j] - v)
        for j in range(n):
            stay[j] = row[j]
