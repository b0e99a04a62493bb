"""Controlled damage for experiments. Row k of every result is row k of its input, so the truth is kept."""

from typing import TypeVar

import numpy as np

from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import spread
from shapematch.geometry.points import Points
from shapematch.geometry.transforms import ThinPlateSpline

__all__ = ["bend", "mirror", "noise", "occlude", "rotate", "scale"]

Shape = TypeVar("Shape", Contour, Points)
Seed = int | np.random.Generator

WOBBLES = 100  # independent displacements along a contour


def noise(shape: Shape, amount: float, seed: Seed = 0) -> Shape:
    """Gaussian jitter whose standard deviation is `amount` times the shape's root mean square radius.

    A dense contour moves by that much at 100 places and follows smoothly between them, so that its roughness does not
    depend on how finely it was traced.

    >>> len(noise(Points([(0, 0), (1, 0), (0, 1)]), 0.05))
    3
    """
    _check(shape)
    rng = np.random.default_rng(seed)
    if isinstance(shape, Contour) and len(shape) > WOBBLES:
        knots, axes = np.linspace(0, 1, WOBBLES + 1), rng.normal(size=(2, WOBBLES + 1))
        if shape.closed:
            axes[:, -1] = axes[:, 0]
        shifts = np.column_stack([np.interp(shape.positions, knots, axis) for axis in axes])
    else:
        shifts = rng.normal(size=shape.points.shape)
    return shape.with_points(shape.points + amount * spread(shape.points) * shifts)


def occlude(outline: Contour, share: float, start: float = 0.0) -> Contour:
    """Cut off `share` of the length, from position `start`. The hidden vertices fall onto the straight cut.

    >>> occlude(Contour([(0, 0), (2, 0), (2, 2), (0, 2)]), 0.25, start=0.125).points[1].tolist()
    [1.5, 0.5]
    """
    if not isinstance(outline, Contour):
        raise TypeError("Only a Contour has a length to cut off. Wrap ordered vertices in sm.Contour.")
    if not (0 <= share < 1 and 0 <= start <= (1 if outline.closed else 1 - share)):
        raise ValueError(f"share={share} from start={start} must be fractions that lie within the length.")
    ahead = (outline.positions - start) % 1 if outline.closed else outline.positions - start
    hidden = (ahead > 0) & (ahead < share)
    first, last = outline.at([start, start + share])
    points = outline.points.copy()
    points[hidden] = first + (ahead[hidden, None] / share) * (last - first)
    return outline.with_points(points)


def bend(shape: Shape, amount: float, seed: Seed = 0) -> Shape:
    """A smooth random warp that moves points by about `amount` times the shape's radius.

    >>> bend(Points([(0, 0), (1, 0), (0, 1)]), 0.0).points.round(9).tolist()
    [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]
    """
    _check(shape)
    rng = np.random.default_rng(seed)
    size, dimensions = spread(shape.points), shape.points.shape[1]
    axes = np.vstack([np.eye(dimensions), -np.eye(dimensions)])
    handles = shape.points.mean(axis=0) + 1.3 * size * np.vstack([np.zeros(dimensions), axes])
    shift = ThinPlateSpline(handles, handles + size * rng.normal(size=handles.shape))(shape.points) - shape.points
    return shape.with_points(shape.points + amount * shift)


def rotate(shape: Shape, degrees: float) -> Shape:
    """Turn about the centroid, from the x axis towards the y axis.

    >>> rotate(Points([(1, 2), (3, 2)]), 90).points.round(9).tolist()
    [[2.0, 1.0], [2.0, 3.0]]
    """
    _check(shape)
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = np.eye(shape.points.shape[1])
    turn[:2, :2] = [[cos, sin], [-sin, cos]]
    centre = shape.points.mean(axis=0)
    return shape.with_points((shape.points - centre) @ turn + centre)


def scale(shape: Shape, factor: float) -> Shape:
    """Enlarge about the centroid.

    >>> scale(Points([(-1, 0), (1, 0)]), 2).points.tolist()
    [[-2.0, 0.0], [2.0, 0.0]]
    """
    _check(shape)
    centre = shape.points.mean(axis=0)
    return shape.with_points((shape.points - centre) * factor + centre)


def mirror(shape: Shape) -> Shape:
    """Swap left and right about the centroid.

    >>> mirror(Points([(0, 0), (2, 1)])).points.tolist()
    [[2.0, 0.0], [0.0, 1.0]]
    """
    _check(shape)
    points = shape.points.copy()
    points[:, 0] = 2 * points[:, 0].mean() - points[:, 0]
    return shape.with_points(points)


def _check(shape: object) -> None:
    if not isinstance(shape, Contour | Points):
        raise TypeError(f"Perturbations take a shape, not {type(shape).__name__}: wrap it in sm.Contour or sm.Points.")
