"""The local distance signature (section 3.1)."""

from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Floats
from shapematch.features.base import Feature, neighbour_weights
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import complex_points


@dataclass(frozen=True, kw_only=True)
class DistanceSignature(Feature):
    """How far a vertex lies from its neighbours, relative to how far they lie from theirs (eqs. 1-3).

    `sigma_w` is the reach of the neighbourhood, as a fraction of the contour's length.

    >>> DistanceSignature()(Contour([(0, 0), (1, 0), (1, 1), (0, 1)])).round(6).tolist()
    [1.0, 1.0, 1.0, 1.0]
    """

    sigma_w: float = 0.2
    sigma_l: float = 0.1
    symmetric = False

    def __call__(self, contour: Contour) -> Floats:
        weights = neighbour_weights(contour, self.sigma_w)
        np.fill_diagonal(weights, 0)
        weights /= weights.sum(axis=1, keepdims=True)
        z = complex_points(contour.points)
        average = np.einsum("ij,ij->i", weights, np.abs(np.subtract.outer(z, z)))  # eq. 2
        return np.asarray(average / (weights @ average))  # eq. 3

    def misfit(self, ours: Floats, theirs: Floats) -> Floats:
        """Eq. 4: the difference is relative to our own value."""
        return super().misfit(ours, theirs) / ours[:, None] ** 2
