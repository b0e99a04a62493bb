"""Height functions (Wang, Bai, You, Liu and Latecki 2012)."""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Complexes, Floats, vector_kernel
from shapematch.features.base import TANGENT_REACH, Feature
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import complex_points

STRETCHES = 20


@dataclass(frozen=True, kw_only=True)
class Height(Feature):
    """The height above a vertex's tangent of each of 20 stretches of the contour, from behind it to ahead of it.

    Each stretch is scaled by its typical height over all vertices, so near and far ones count alike.

    >>> Height()(Contour([(0, 0), (2, 0), (0, 1)])).shape
    (3, 20)
    """

    sigma_l: float = 2.5

    def __call__(self, contour: Contour) -> Floats:
        path = complex_points(contour.path - contour.points[0]) / contour.length
        return heights(path, contour.knots, contour.positions, STRETCHES, contour.closed, float(contour.sense)).T


@vector_kernel
def heights(path: Complexes, knots: Floats, positions: Floats, stretches: int, closed: bool, span: float) -> Floats:
    """A row for each stretch and a column for each position, on a path of length 1.

    The stretches cover `span` of it around each position. A negative span follows the path backwards.
    """
    integral = np.zeros(len(path), np.complex128)
    for k in range(1, len(path)):
        integral[k] = integral[k - 1] + (knots[k] - knots[k - 1]) * 0.5 * (path[k] + path[k - 1])
    # The first three rows are points behind, at and ahead of each position. The rest are the integrals of the
    # path up to the ends of the stretches.
    found = np.empty((stretches + 4, len(positions)), np.complex128)
    for row in range(stretches + 4):
        ahead, k = (row - 1) * TANGENT_REACH * np.sign(span) if row < 3 else ((row - 3) / stretches - 0.5) * span, 0
        for i in range(len(positions)):
            wanted = positions[i] + ahead
            laps = np.floor(wanted) if closed else 0.0
            at = min(max(wanted - laps, 0.0), 1.0)
            k = 0 if knots[k] > at else k
            while k < len(path) - 2 and knots[k + 1] < at:
                k += 1
            point = path[k] + (path[k + 1] - path[k]) * ((at - knots[k]) / (knots[k + 1] - knots[k]))
            within = integral[k] + (at - knots[k]) * 0.5 * (path[k] + point)
            found[row, i] = point if row < 3 else within + laps * integral[-1] + (wanted - laps - at) * point
    for i in range(len(positions)):
        tangent = found[2, i] - found[0, i]
        found[0, i] = tangent.conjugate() * (1 / (abs(tangent) + 1e-9))
    result = np.empty((stretches, len(positions)))
    for row in range(stretches):
        power = 0.0
        for i in range(len(positions)):
            mean = (found[row + 4, i] - found[row + 3, i]) * (stretches / span)
            result[row, i] = ((mean - found[1, i]) * found[0, i]).imag
            power += result[row, i] ** 2 / len(positions)
        for i in range(len(positions)):
            result[row, i] /= np.sqrt(power + 1e-7)
    return result
