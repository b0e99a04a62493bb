"""Curvature (section 3.2)."""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Floats
from shapematch.features.base import Feature, neighbour_weights
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import complex_points


@dataclass(frozen=True, kw_only=True)
class Curvature(Feature):
    """The angle, in radians, through which the contour turns around a vertex. Convex vertices are negative.

    Turns are gathered under a Gaussian of `smoothing` times the length, so the values do not shrink as the
    sampling grows finer. They are compared by difference, because eq. 4 cannot divide by zero curvature.

    >>> Curvature()(Contour([(0, 0), (1, 0), (1, 1), (0, 1)])).round(2).tolist()
    [-1.57, -1.57, -1.57, -1.57]
    """

    smoothing: float = 0.015
    sigma_l: float = 0.6

    def __call__(self, contour: Contour) -> Floats:
        edges = np.diff(complex_points(contour.path))
        turns = np.angle(edges / np.roll(edges, 1)) if contour.closed else np.pad(np.angle(edges[1:] / edges[:-1]), 1)
        # Rounding decides the sign of a complete about-turn, so count it as the tip of a spike.
        turns = np.where(np.abs(turns) > np.pi - 1e-9, np.pi, contour.sense * turns)
        return -neighbour_weights(contour, self.smoothing) @ turns
