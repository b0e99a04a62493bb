"""Shape context (Belongie, Malik and Puzicha 2002)."""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Floats, kernel
from shapematch.features.base import Feature, complex_points, headings
from shapematch.geometry.contour import Contour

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
        return log_polar(np.abs(offsets), np.angle(offsets))


def log_polar(distances: Floats, angles: Floats) -> Floats:
    """One histogram a row. Square roots are returned, whose squared differences act like chi-squared."""
    relative = np.clip(distances / distances.mean(), INNER_RING, OUTER_RING)
    rings = (RINGS - 1) * np.log(relative / INNER_RING) / np.log(OUTER_RING / INNER_RING)
    sectors = angles * (SECTORS / (2 * np.pi)) + SECTORS
    # A point on top of the vertex has no direction, so the very nearest fade out.
    counts = _shared_counts(rings, sectors, np.minimum(distances / (0.02 * distances.mean()), 1) ** 4)
    return np.asarray(np.sqrt(counts.reshape(len(counts), -1) / distances.shape[1]))


@kernel
def _shared_counts(rings: Floats, sectors: Floats, weights: Floats) -> Floats:
    """Each point is shared among its four nearest bins, so that a small move makes a small change."""
    counts = np.zeros((len(rings), RINGS, SECTORS))
    for i in range(rings.shape[0]):
        for k in range(rings.shape[1]):
            ring, sector = min(int(rings[i, k]), RINGS - 2), int(sectors[i, k])
            outer, later = min(rings[i, k] - ring, 1.0), sectors[i, k] - sector
            for step in range(2):
                share = weights[i, k] * (later if step else 1 - later)
                counts[i, ring, (sector + step) % SECTORS] += share * (1 - outer)
                counts[i, ring + 1, (sector + step) % SECTORS] += share * outer
    return counts
