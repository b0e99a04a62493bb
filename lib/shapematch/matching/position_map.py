"""A correspondence between all the points of two contours, interpolated between matched positions."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from shapematch._numeric import Floats
from shapematch.geometry.contour import Contour
from shapematch.geometry.transforms import ThinPlateSpline

HANDLES = 60  # pairs that steer points lying off the contour


@dataclass(frozen=True, eq=False)
class PositionMap:
    """Takes `along_source[k]` to `along_target[k]`.

    Positions are not wrapped: `along_source` only rises or only falls, and both may run past 0 or 1. To map
    whole outlines, end with the first pair again, one lap on.
    """

    source: Contour
    target: Contour
    along_source: Floats
    along_target: Floats

    def __call__(self, xy: Floats) -> Floats:
        """Carry each point's foot along the contours, and its offset from the foot by a smooth warp."""
        feet = self._unwrapped(self.source.locate(xy))
        carried, on_source = self.target.at(self.positions(feet)), self.source.at(feet)
        if np.abs(xy - on_source).max(initial=0) > 1e-9 * self.source.length:
            carried += self._warp(xy) - self._warp(on_source)
        return carried

    @property
    def inverse(self) -> "PositionMap":
        return PositionMap(self.target, self.source, self.along_target, self.along_source)

    def positions(self, along_source: Floats) -> Floats:
        """The target positions of these source positions."""
        way = 1 if self.along_source[-1] >= self.along_source[0] else -1
        return np.interp(self._unwrapped(along_source), self.along_source[::way], self.along_target[::way])

    def misses(self, wanted: Floats) -> Floats:
        """For rows of a source and a target position: how far on along the target each would have to move."""
        return self.target.shortest_way(wanted[:, 1] - self.positions(wanted[:, 0]))

    def through(self, pins: Floats, spacing: float, landmarks: Floats) -> "PositionMap":
        """Bent nearby, to pass through the landmarks and any pin that it misses by more than the samples' `spacing`.

        A pin names whole samples, so it is less exact than a map that agrees with it.
        """
        rough = np.abs(self.misses(pins)) > spacing
        for position in landmarks[:, 0]:
            rough &= np.abs(self.source.shortest_way(pins[:, 0] - position)) > spacing
        wanted = np.vstack([landmarks, pins[rough]])
        if not len(wanted):
            return self
        middle = (self.along_source[0] + self.along_source[-1]) / 2
        at, misses = middle + self.source.shortest_way(wanted[:, 0] - middle), self.misses(wanted)
        knots = np.union1d(self.along_source, at)
        moved, period = self.positions(knots), 1 if self.source.closed else None
        # Each miss fades out over a stretch that is long enough to keep the order.
        slope = np.ptp(self.along_target) / np.ptp(self.along_source) + 1e-9
        apart = np.abs(self.source.shortest_way(knots[:, None] - at))
        say = np.maximum(1 - apart * slope / (2 * spacing + 3 * np.abs(misses)), 0).max(axis=1)
        order = at.argsort()
        moved = moved + say * np.interp(knots, at[order], misses[order], period=period)
        return replace(self, along_source=knots, along_target=moved)

    def _unwrapped(self, positions: Floats) -> Floats:
        low, high = self.along_source.min(), self.along_source.max()
        if self.source.closed:
            positions = positions - np.round(positions - (low + high) / 2)
        return np.clip(positions, low, high)

    @cached_property
    def _warp(self) -> ThinPlateSpline:
        handles = np.linspace(self.along_source[0], self.along_source[-1], HANDLES)
        return ThinPlateSpline(self.source.at(handles), self.target.at(self.positions(handles)), 0.1)
