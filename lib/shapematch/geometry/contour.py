"""Ordered outlines and open curves."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Floats, check_count
from shapematch.geometry.coordinates import MAX_MAGNITUDE, MAX_POINTS, as_coordinates, signed_area, spread
from shapematch.geometry.feet import nearest_positions


class Contour:
    """Ordered vertices in the plane: a closed outline, or an open curve.

    A *position* is a fraction of the length, counted from the first vertex. Repeated vertices are dropped.
    `y_down` is True for image coordinates, False if y points up, and None if that is not known.

    >>> square = Contour([(0, 0), (2, 0), (2, 2), (0, 2)])
    >>> square.length, square.at([0.125]).tolist()
    (8.0, [[1.0, 0.0]])
    >>> square.part(0.75, 0.25).resample(5)
    Contour(5 points, open)
    """

    def __init__(
        self, xy: ArrayLike, closed: bool = True, *, name: str | None = None, y_down: bool | None = None
    ) -> None:
        given = as_coordinates(xy)
        if given.shape[1] != 2:
            raise ValueError(
                f"A Contour needs shape (n, 2), not {given.shape}. Transpose the array if each column is a "
                "vertex, or use Points for more dimensions."
            )
        points, arc = _distinct_vertices(given, bool(closed))
        if len(given) > 1 and arc[-1] < 1 / MAX_MAGNITUDE:
            raise ValueError("This contour has zero length: all its vertices coincide. Check the coordinates.")
        if len(points) < (3 if closed else 2):
            raise ValueError(f"Too few points ({len(points)} distinct): an outline needs at least 3, an open curve 2.")
        points.flags.writeable = False
        self.points: Floats = points
        self.closed = bool(closed)
        self.name = name
        self.y_down = None if y_down is None else bool(y_down)
        self.length = float(arc[-1])
        #: The position of each point of `path`, and of each vertex.
        self.knots: Floats = arc / self.length
        self.positions: Floats = self.knots[: len(points)]

    @cached_property
    def path(self) -> Floats:
        """The vertices as a pen would visit them: an outline returns to its first."""
        return np.concatenate([self.points, self.points[:1]]) if self.closed else self.points

    @cached_property
    def area(self) -> float:
        """The enclosed area, positive when the vertices run anticlockwise (with y upwards)."""
        return signed_area(self.points)

    @property
    def sense(self) -> int:
        """-1 for an outline traced clockwise, and otherwise 1."""
        return -1 if self.closed and self.area < 0 else 1

    @cached_property
    def windiness(self) -> float:
        """The length over the radius, free of pose and rounding. Of two contours, the more winding one leads."""
        return round(self.length / spread(self.points), 7)

    def at(self, positions: ArrayLike) -> Floats:
        """The points at these positions. They wrap round an outline and stop at the ends of a curve."""
        along = np.asarray(positions, dtype=np.float64)
        along = along - np.floor(along) if self.closed else along
        found = np.interp(along, self.knots, self.path.view(np.complex128)[:, 0])
        return np.asarray(found)[..., None].view(np.float64)

    def locate(self, xy: ArrayLike) -> Floats:
        """The position of the nearest point on the contour, for each row of `xy`."""
        queries = as_coordinates(np.atleast_2d(xy))
        if queries.shape[1] != 2:
            raise ValueError(f"Points on a contour need shape (k, 2), not {queries.shape}.")
        return nearest_positions(self.path, self.knots, queries)

    def shortest_way(self, apart: Floats) -> Floats:
        """Differences of positions, taken the shorter way round an outline."""
        return apart - np.rint(apart) if self.closed else apart

    def with_points(self, xy: ArrayLike) -> "Contour":
        """A contour with the same name, closure and axes through other vertices."""
        return Contour(xy, self.closed, name=self.name, y_down=self.y_down)

    def resample(self, n: int) -> "Contour":
        """`n` vertices evenly spaced along the length, keeping the first vertex and the direction."""
        return self._sampled(self._even_positions(n))

    def from_standard(self, fractions: Floats) -> Floats:
        """Positions, not wrapped, for fractions counted from a start and direction that the geometry fixes.

        An outline runs anticlockwise from its vertex farthest from the centroid. A curve starts at its
        farther end.
        """
        start, direction = self._standard_start
        return start + direction * fractions

    def standard_positions(self, n: int) -> Floats:
        """`n` evenly spaced positions from the standard start."""
        positions = self.from_standard(self._even_positions(n))
        return positions % 1 if self.closed else positions

    def standard(self, n: int) -> "Contour":
        """The contour resampled at `standard_positions`: the same however it was traced or posed."""
        return self._sampled(self.standard_positions(n))

    def part(self, start: float, stop: float) -> "Contour":
        """The open curve between two positions. On an outline it may run on past the first vertex."""
        span = stop - start
        if self.closed and -1 < span < 0:
            span += 1
        if not (0 < span <= 1 + 1e-12 and (self.closed or 0 <= start < stop <= 1)):
            raise ValueError(
                f"part({start}, {stop}) is empty or out of range: give two fractions of the length, "
                "such as part(0.2, 0.5). Only on a closed outline may start exceed stop."
            )
        ahead = (self.positions - start) % 1 if self.closed else self.positions - start
        inside = np.flatnonzero((ahead > 0) & (ahead < span))
        between = self.points[inside[np.argsort(ahead[inside])]]
        points = np.vstack([self.at(start), between, self.at(start + span)])
        return Contour(points, closed=False, name=self.name, y_down=self.y_down)

    def _sampled(self, positions: Floats) -> "Contour":
        sampled = self.with_points(self.at(positions))
        if len(sampled) < len(positions):  # two samples met where the contour doubles back on itself
            return self.with_points(self.at(positions + np.linspace(1e-4, 0, len(positions)) / len(positions)))
        return sampled

    def _even_positions(self, n: int) -> Floats:
        n = check_count("The number of vertices", n, 3 if self.closed else 2, MAX_POINTS)
        return np.arange(n) / (n if self.closed else n - 1)

    @cached_property
    def _standard_start(self) -> tuple[float, int]:
        centroid = (self.knots[1:] - self.knots[:-1]) @ (self.path[1:] + self.path[:-1]) / 2
        if self.closed:
            starts, reach = self.positions, np.hypot(*(self.points - centroid).T)
            directions = np.full(len(self), self.sense)
        else:
            starts, reach = np.array([0.0, 1.0]), np.hypot(*(self.points[[0, -1]] - centroid).T)
            directions = np.array([1, -1])
        tied = np.flatnonzero(reach >= reach.max() * (1 - 1e-9))
        if len(tied) > 1:
            # Rounding must not choose between the tips of a symmetric shape, so look further along.
            ahead = self.at(starts[tied, None] + directions[tied, None] * np.array([0.137, 0.291]))
            tied = tied[[np.linalg.norm(ahead - centroid, axis=2).sum(axis=1).argmax()]]
        return float(starts[tied[0]]), int(directions[tied[0]])

    def __len__(self) -> int:
        return len(self.points)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.points, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        name = "" if self.name is None else f"{self.name!r}, "
        return f"Contour({name}{len(self)} points, {'closed' if self.closed else 'open'})"


def _distinct_vertices(points: Floats, closed: bool) -> tuple[Floats, Floats]:
    """The vertices that differ from the one before, and the length walked to each (and back to the first)."""
    if len(points) < 2:
        return points, np.zeros(1)
    z = points.view(np.complex128)[:, 0]
    steps = np.abs(np.concatenate([z[1:], z[:1] if closed else z[-1:]]) - z)
    moves = steps > 1e-13 * steps.sum()
    arc = np.concatenate([[0.0], steps[moves].cumsum()])
    if len(arc) - closed < len(points):
        points = points[np.append(True, moves[:-1])][: max(len(arc) - closed, 1)]
    return points, arc
