"""Height functions (Wang, Bai, You, Liu and Latecki 2012)."""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Floats
from shapematch.features.base import Feature, complex_points, headings, sense
from shapematch.geometry.contour import Contour

STRETCHES, POINTS_A_STRETCH = 20, 3


@dataclass(frozen=True, kw_only=True)
class Height(Feature):
    """The height above a vertex's tangent of each of 20 stretches of the contour, in order from the vertex.

    Each stretch is scaled by its typical height over all vertices, so near and far ones count alike.

    >>> Height()(Contour([(0, 0), (2, 0), (0, 1)])).shape
    (3, 20)
    """

    sigma_l: float = 2.5

    def __call__(self, contour: Contour) -> Floats:
        count = STRETCHES * POINTS_A_STRETCH
        ahead = sense(contour) * ((np.arange(count) + 0.5) / count - 0.5)
        others = complex_points(contour.at(contour.positions[:, None] + ahead))
        offsets = (others - complex_points(contour.points)[:, None]) / headings(contour)[:, None]
        heights = offsets.imag.reshape(len(contour), STRETCHES, -1).mean(axis=2) / contour.length
        return np.asarray(heights / np.sqrt((heights**2).mean(axis=0) + 1e-6))
