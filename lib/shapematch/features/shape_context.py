"""Shape context (Belongie, Malik and Puzicha 2002)."""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Floats, kernel
from shapematch.features.base import Feature, headings
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import complex_points

RINGS, SECTORS = 5, 12
INNER_RING, OUTER_RING = 0.125, 2.0  # in mean distances
LANDMARKS = 100  # each vertex counts this many evenly spaced points, however many vertices there are


@dataclass(frozen=True, kw_only=True)
class ShapeContext(Feature):
    """A log-polar histogram of where the rest of the contour lies, seen along the tangent.

    >>> ShapeContext()(Contour([(0, 0), (2, 0), (0, 1)])).shape
    (3, 60)
    """

    sigma_l: float = 0.45

    def __call__(self, contour: Contour) -> Floats:
        landmarks = complex_points(contour.standard(LANDMARKS).points)
        offsets = (landmarks - complex_points(contour.points)[:, None]) / headings(contour)[:, None]
        return log_polar(np.abs(offsets), np.angle(offsets), RINGS, SECTORS)


def log_polar(distances: Floats, angles: Floats, rings: int, sectors: int) -> Floats:
    """One histogram a row. Square roots are returned, whose squared differences act like chi-squared."""
    relative = distances / distances.mean()
    outward = np.log(np.clip(relative, INNER_RING, OUTER_RING) / INNER_RING) / np.log(OUTER_RING / INNER_RING)
    # A point on top of the vertex has no direction, so the very nearest fade out.
    weights = np.minimum(relative / 0.02, 1) ** 4 / distances.shape[1]
    counts = np.zeros((len(distances), rings, sectors))
    _share_out(outward * (rings - 1), (angles / (2 * np.pi) + 1) * sectors, weights, counts)
    return np.sqrt(counts.reshape(len(counts), -1))


@kernel
def _share_out(rings: Floats, sectors: Floats, weights: Floats, counts: Floats) -> None:
    """Each point is shared among its four nearest bins, so that a small move makes a small change."""
    for i in range(rings.shape[0]):
        for k in range(rings.shape[1]):
            ring, sector = min(int(rings[i, k]), counts.shape[1] - 2), int(sectors[i, k])
            outer, later = min(rings[i, k] - ring, 1.0), sectors[i, k] - sector
            for step in range(2):
                share, around = weights[i, k] * (later if step else 1 - later), (sector + step) % counts.shape[2]
                counts[i, ring, around] += share * (1 - outer)
                counts[i, ring + 1, around] += share * outer
