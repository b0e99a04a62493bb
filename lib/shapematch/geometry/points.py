"""Unordered point sets."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Floats
from shapematch.geometry.coordinates import as_coordinates

MAX_DIMENSIONS = 10


class Points:
    """Unordered points in two or more dimensions. Rows keep their order, and `ids` label them in exports.

    `y_down` is as for `Contour`. `spherical` marks degrees of longitude and latitude, or of RA and declination.

    >>> Points([(0, 0), (4, 0), (0, 3)], name="triangle")
    Points('triangle', 3 points in 2D)
    """

    def __init__(
        self,
        xy: ArrayLike,
        *,
        ids: Iterable[object] | None = None,
        name: str | None = None,
        y_down: bool | None = None,
        spherical: bool = False,
    ) -> None:
        points = as_coordinates(xy)
        count, dimensions = points.shape
        if dimensions > MAX_DIMENSIONS:
            raise ValueError(
                f"Points have at most {MAX_DIMENSIONS} dimensions, and this array has shape {points.shape}. "
                "If each column is a point, transpose it."
            )
        if count == 0:
            raise ValueError("There are no points: pass at least one row of coordinates.")
        if spherical and (dimensions != 2 or np.abs(points[:, 1]).max() > 90):
            raise ValueError("Spherical points are a longitude, and a latitude from -90 to 90, in degrees.")
        self.ids = None if ids is None else tuple(ids)
        if self.ids is not None and len(self.ids) != count:
            raise ValueError(f"There are {len(self.ids)} ids for {count} points: give one id a point.")
        points.flags.writeable = False
        self.points: Floats = points
        self.name = name
        self.y_down = None if y_down is None else bool(y_down)
        self.spherical = bool(spherical)

    def with_points(self, xy: ArrayLike) -> "Points":
        """The same set, with its rows at new coordinates."""
        return Points(xy, ids=self.ids, name=self.name, y_down=self.y_down, spherical=self.spherical)

    def __len__(self) -> int:
        return len(self.points)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.points, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        name = "" if self.name is None else f"{self.name!r}, "
        return f"Points({name}{len(self)} points in {self.points.shape[1]}D)"
