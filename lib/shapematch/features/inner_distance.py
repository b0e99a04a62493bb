"""Inner-distance shape context (Ling and Jacobs 2007)."""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Floats, Ints, kernel
from shapematch.features.base import Feature, headings
from shapematch.features.shape_context import LANDMARKS, log_polar
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import complex_points

RINGS, SECTORS = 8, 24  # along a thin limb all paths set off at nearly one angle, so the sectors are narrow


@dataclass(frozen=True, kw_only=True)
class InnerDistance(Feature):
    """Shape context along the shortest paths inside the outline, which barely change when limbs move.

    >>> InnerDistance()(Contour([(0, 0), (2, 0), (0, 1)])).shape
    (3, 192)
    """

    sigma_l: float = 0.5

    def __call__(self, contour: Contour) -> Floats:
        if not contour.closed:
            raise ValueError("Inner distances need an inside. For an open curve use another feature.")
        positions = contour.standard_positions(LANDMARKS)
        polygon = contour.with_points(contour.at(positions))
        lengths, first_steps = inner_paths(polygon.points)
        z = complex_points(polygon.points)
        angles = np.angle((z[first_steps] - z[:, None]) / headings(polygon)[:, None])
        histograms = log_polar(lengths, angles, RINGS, SECTORS)
        # Paths cost the cube of the vertex count, so vertices take their values from the landmarks around them.
        order = np.argsort(positions[: len(polygon)])
        knots = np.r_[positions[order[-1]] - 1, positions[order], positions[order[0]] + 1]
        rows = histograms[np.r_[order[-1], order, order[0]]]
        before, share = np.divmod(np.interp(contour.positions, knots, np.arange(len(knots))), 1)
        index = before.astype(int)
        return np.asarray(rows[index] + share[:, None] * (rows[index + 1] - rows[index]))


@kernel
def inner_paths(polygon: Floats) -> tuple[Floats, Ints]:
    """For an anticlockwise polygon: the length of each shortest inside path, and the vertex it visits first."""
    n = len(polygon)
    lengths = np.full((n, n), np.inf)
    first_steps = np.empty((n, n), np.int64)
    for i in range(n):
        lengths[i, i], first_steps[i, i] = 0.0, i
        for j in range(i):
            first_steps[i, j], first_steps[j, i] = j, i
            if i - j == 1 or i - j == n - 1 or _sees(polygon, i, j):
                length = np.hypot(polygon[i, 0] - polygon[j, 0], polygon[i, 1] - polygon[j, 1])
                lengths[i, j] = lengths[j, i] = length
    for via in range(n):
        for i in range(n):
            for j in range(n):
                if lengths[i, via] + lengths[via, j] < lengths[i, j] * (1 - 1e-9):
                    lengths[i, j], first_steps[i, j] = lengths[i, via] + lengths[via, j], first_steps[i, via]
    return lengths, first_steps


@kernel
def _sees(polygon: Floats, i: int, j: int) -> bool:
    """Whether the segment from i to j sets off inwards and crosses no edge."""
    n = len(polygon)
    before, after = (i + n - 1) % n, (i + 1) % n
    slack = 1e-9 * ((polygon[i, 0] - polygon[j, 0]) ** 2 + (polygon[i, 1] - polygon[j, 1]) ** 2)
    past_after, short_of_before = _side(polygon, i, after, j) > slack, _side(polygon, before, i, j) > slack
    convex = _side(polygon, before, i, after) > 0
    if not ((past_after and short_of_before) if convex else (past_after or short_of_before)):
        return False
    previous, left = n - 1, _side(polygon, i, j, n - 1) > slack
    for k in range(n):
        now_left = _side(polygon, i, j, k) > slack
        apart = now_left != left and i != k and i != previous and j != k and j != previous
        if apart and (_side(polygon, previous, k, i) > 0) != (_side(polygon, previous, k, j) > 0):
            return False
        previous, left = k, now_left
    return True


@kernel
def _side(polygon: Floats, a: int, b: int, c: int) -> float:
    """Positive when c lies to the left of the line from a to b."""
    x, y = polygon[a, 0], polygon[a, 1]
    return float((polygon[b, 0] - x) * (polygon[c, 1] - y) - (polygon[b, 1] - y) * (polygon[c, 0] - x))
