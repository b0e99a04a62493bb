"""A correspondence between all the points of two contours, interpolated between matched positions."""

from dataclasses import dataclass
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

    def _unwrapped(self, positions: Floats) -> Floats:
        low, high = self.along_source.min(), self.along_source.max()
        if self.source.closed:
            positions = positions - np.round(positions - (low + high) / 2)
        return np.clip(positions, low, high)

    @cached_property
    def _warp(self) -> ThinPlateSpline:
        handles = np.linspace(self.along_source[0], self.along_source[-1], HANDLES)
        return ThinPlateSpline(self.source.at(handles), self.target.at(self.positions(handles)), 0.1)
