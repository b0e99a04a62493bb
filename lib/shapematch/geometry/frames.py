"""Frames: which way is up, and how the sphere is laid flat.

A frame is a callable from a shape's own coordinates to flat ones with y upwards, and has an `inverse`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Floats
from shapematch.geometry.transforms import Affine, Similarity, ThinPlateSpline


class Map(Protocol):
    def __call__(self, xy: Any, /) -> Floats: ...

    @property
    def inverse(self) -> "Map": ...


def to_flip(y_downs: Sequence[bool | None]) -> list[bool]:
    """Which shapes to turn over so that all are seen alike. One whose frame is not known shares the others'.

    >>> to_flip([True, None]), to_flip([True, False, None])
    ([False, False], [True, False, False])
    """
    return [bool(y_down) and False in y_downs for y_down in y_downs]


def flip(dimensions: int, flipped: bool) -> Similarity:
    matrix = np.eye(dimensions)
    matrix[1, 1] = -1 if flipped else 1
    return Similarity(matrix, np.zeros(dimensions))


@dataclass(frozen=True, eq=False)
class TangentPlane:
    """Takes (longitude, latitude) to degrees east and north on the plane that touches the sphere at `centre`.

    The projection is gnomonic, as a camera's is. If `conformal` it is stereographic, which keeps small shapes
    everywhere.

    >>> TangentPlane.around(np.array([(359.0, 0), (1, 0)]))([(1, 0)]).round(3).tolist()
    [[1.0, 0.0]]
    """

    centre: Floats
    conformal: bool = False
    #: The least longitude in answers: 0 or -180, as in the data.
    start: float = 0.0
    backwards: bool = False

    @classmethod
    def around(cls, degrees: Floats, conformal: bool = False) -> "TangentPlane":
        return cls(_degrees(_vectors(degrees).mean(axis=0)), conformal, -180.0 if degrees[:, 0].min() < 0 else 0.0)

    def reach(self, degrees: Floats) -> float:
        """The angle from the centre to the farthest of these points."""
        return float(np.degrees(np.arccos(min((_vectors(degrees) @ _vectors(self.centre)).min(), 1))))

    def __call__(self, xy: ArrayLike) -> Floats:
        # Rays leave from the middle of the sphere, or from the point opposite the centre.
        given, behind = np.asarray(xy, dtype=np.float64), 1.0 if self.conformal else 0.0
        longitude, latitude = self.centre
        axes = _vectors(np.array([(longitude + 90, 0), (longitude, latitude + 90), self.centre]))
        if self.backwards:
            x, y = np.radians(given).T
            squares = x**2 + y**2
            degrees = _degrees(np.stack([x, y, 1 - behind * squares / 4], axis=-1) @ axes)
            degrees[..., 0] = (degrees[..., 0] - self.start) % 360 + self.start
            return degrees
        local = _vectors(given) @ axes.T
        return np.asarray(np.degrees((1 + behind) * local[..., :2] / np.maximum(behind + local[..., 2:], 0.01)))

    @property
    def inverse(self) -> "TangentPlane":
        return replace(self, backwards=not self.backwards)


@dataclass(frozen=True, eq=False)
class Framed:
    """A map between two frames, as a map between the shapes' own coordinates.

    Its other attributes, such as `scale` and `angle`, are those of the map between the frames.
    """

    source_frame: Map
    flat: Map
    target_frame: Map

    def __call__(self, xy: ArrayLike) -> Floats:
        return self.target_frame.inverse(self.flat(self.source_frame(xy)))

    @property
    def inverse(self) -> "Framed":
        return Framed(self.target_frame, self.flat.inverse, self.source_frame)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.flat, name)


def framed(source_frame: Map, flat: Map, target_frame: Map) -> Map:
    """`Framed`, or if both frames are affine a transform of the same kind as `flat`."""
    if isinstance(source_frame, Affine) and isinstance(target_frame, Affine):
        if isinstance(flat, Affine):
            return target_frame.inverse @ flat @ source_frame
        if isinstance(flat, ThinPlateSpline):
            return replace(flat, source=source_frame.inverse(flat.source), target=target_frame.inverse(flat.target))
    return Framed(source_frame, flat, target_frame)


def _vectors(degrees: Floats) -> Floats:
    longitude, latitude = np.radians(degrees).T
    return np.stack([np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)], -1)


def _degrees(vectors: Floats) -> Floats:
    x, y, z = vectors.T
    return np.asarray(np.degrees(np.stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))], axis=-1)))
