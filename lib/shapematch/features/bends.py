"""Bends at several scales: a feature that a part shares with its whole, since it looks only nearby."""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Floats
from shapematch.features.base import Feature
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import complex_points

SCALES = np.array([0.35, 0.6, 1, 1.5, 2.2])


@dataclass(frozen=True, kw_only=True)
class Bends(Feature):
    """The angle between the chords behind and ahead of a vertex, for chords of 0.35 to 2.2 times `reach` of the length.

    A chord that would run off the end of a curve gives NaN, and takes no part in the comparison.

    >>> Bends(reach=0.3)(Contour([(0, 0), (1, 0), (1, 1)], closed=False))[1].round(2).tolist()
    [1.57, 1.57, 1.57, 1.57, nan]
    """

    reach: float = 0.04
    sigma_l: float = 0.3

    def __call__(self, contour: Contour) -> Floats:
        ends = contour.positions[:, None] + np.multiply.outer([-1, 1], self.reach * SCALES)[:, None]
        behind, ahead = complex_points(contour.at(ends)) - complex_points(contour.points)[:, None]
        angles = contour.sense * np.angle(-ahead * behind.conj())
        return angles if contour.closed else np.where((ends[0] >= 0) & (ends[1] <= 1), angles, np.nan)

    def misfit(self, ours: Floats, theirs: Floats) -> Floats:
        """The mean squared chord between the angles on the unit circle, with one of `sigma_l` added as a prior."""
        known = np.isfinite(ours).astype(np.float64) @ np.isfinite(theirs).T
        a, b = (np.where(np.isnan(angles), 0, np.exp(1j * angles)).view(np.float64) for angles in (ours, theirs))
        return np.asarray((np.maximum(2 * (known - a @ b.T), 0) / self.sigma_l**2 + 1) / (known + 1))
