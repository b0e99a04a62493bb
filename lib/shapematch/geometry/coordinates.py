"""Arrays of coordinates: the one check that all of them pass, and their simplest measures."""

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Complexes, Floats

MAX_POINTS = 5_000_000
MAX_MAGNITUDE = 1e50  # fourth powers of distances must stay finite


def as_coordinates(xy: ArrayLike) -> Floats:
    """A float copy of `xy`, one point a row. OpenCV's (N, 1, 2) layout is flattened."""
    try:
        given = np.asarray(xy)
        if given.dtype.kind == "c":
            raise TypeError("they are complex")
        if given.ndim and len(given) > MAX_POINTS:
            raise OverflowError
        points = np.array(given, dtype=np.float64, order="C")
        if isinstance(xy, np.ma.MaskedArray):
            points[np.ma.getmaskarray(xy)] = np.nan
    except OverflowError:
        raise ValueError(f"A shape holds at most {MAX_POINTS:,} points. Thin it out first.") from None
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"Coordinates must be real numbers in rows of equal length ({error}). "
            "To load a file, use shapematch.read(path)."
        ) from None
    if points.ndim == 3 and points.shape[1] == 1:
        points = points[:, 0]
    if points.ndim != 2 or points.shape[1] < 2:
        raise ValueError(f"Coordinates need one point a row, as in shape (n, 2), not shape {points.shape}.")
    if points.size and not np.abs(points).max() <= MAX_MAGNITUDE:
        row = np.flatnonzero(~(np.abs(points) <= MAX_MAGNITUDE).all(axis=1))[0]
        raise ValueError(
            f"Row {row} is {points[row].tolist()}, but coordinates must be finite (no NaN) and below "
            f"{MAX_MAGNITUDE:g}. Remove or correct such rows."
        )
    return points


def complex_points(points: Floats) -> Complexes:
    """Rows (x, y) as x + iy, in which a rotation is a product."""
    return np.ascontiguousarray(points).view(np.complex128)[..., 0]


def centroid(points: Floats) -> Floats:
    """The mean row. On a few points, `mean` would spend most of its time on its arguments."""
    return np.asarray(np.add.reduce(points) / len(points))


def spread(points: Floats) -> float:
    """The root mean square distance from the centroid: the size that makes a length free of units."""
    centred = points - centroid(points)
    return float(np.sqrt(np.vdot(centred, centred) / len(points)))


def signed_area(outline: Floats) -> float:
    """Positive when the vertices run anticlockwise, with y upwards."""
    x, y = (outline - outline[0]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def relative_residual(moved: Floats, goals: Floats) -> float:
    """The root mean square gap between two sets of rows, over the spread of the second."""
    gaps = moved - goals
    return float(np.sqrt(np.vdot(gaps, gaps) / len(gaps))) / (spread(goals) or 1.0)


def diameter(points: Floats) -> float:
    """The width of a typical cloud with this spread. A stray point changes it less than the true width."""
    return 3 * spread(points)
