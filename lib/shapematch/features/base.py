"""What a feature is, and the measurements along a contour that several of them share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import ClassVar

import numpy as np

from shapematch._numeric import Complexes, Floats
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import complex_points

TANGENT_REACH = 0.01  # a tangent is the chord from this share of the length behind to as much ahead


@dataclass(frozen=True, kw_only=True)
class Feature(ABC):
    """One number, or one row of numbers, for each vertex. Values that differ by `sigma_l` are fairly alike.

    Outlines are described as if traced anticlockwise, and open curves in the direction given.

    >>> class Reach(Feature):
    ...     def __call__(self, contour):
    ...         return np.abs(complex_points(contour.points - contour.points.mean(axis=0))) / contour.length
    >>> Reach(sigma_l=0.05)(Contour([(-3, 0), (0, -4), (3, 0), (0, 4)])).tolist()
    [0.15, 0.2, 0.15, 0.2]
    """

    sigma_l: float
    #: Whether swapping the arguments of `misfit` merely transposes it.
    symmetric: ClassVar[bool] = True

    def __post_init__(self) -> None:
        for field in fields(self):
            if field.type is float and not getattr(self, field.name) > 0:
                raise ValueError(f"{field.name} must be above 0, not {getattr(self, field.name)!r}.")

    @abstractmethod
    def __call__(self, contour: Contour) -> Floats: ...

    def misfit(self, ours: Floats, theirs: Floats) -> Floats:
        """The squared difference between each of our values and each of theirs, in units of `sigma_l`."""
        return squared_differences(ours, theirs) / self.sigma_l**2


def squared_differences(ours: Floats, theirs: Floats) -> Floats:
    """Between every two numbers, or every two rows."""
    if ours.ndim == 1:
        return np.subtract.outer(ours, theirs) ** 2
    ours, theirs = ours - ours[0], theirs - ours[0]  # a large shared offset would swamp the differences
    squares = ours @ (-2 * theirs.T)
    squares += np.einsum("ij,ij->i", ours, ours)[:, None]
    squares += np.einsum("ij,ij->i", theirs, theirs)
    return np.asarray(np.maximum(squares, 0, out=squares))


def neighbour_weights(contour: Contour, sigma: float) -> Floats:
    """Eq. 1: a Gaussian of the distance along the contour between every two vertices."""
    apart = np.abs(np.subtract.outer(contour.positions, contour.positions))
    if contour.closed:
        np.minimum(apart, 1 - apart, out=apart)
    return np.asarray(np.exp(-0.5 * np.minimum(apart / sigma, 30) ** 2))


def headings(contour: Contour) -> Complexes:
    """The unit tangent at each vertex, as a complex number."""
    behind, ahead = complex_points(contour.at(contour.positions + TANGENT_REACH * np.array([[-1], [1]])))
    return np.asarray(np.exp(1j * np.angle(contour.sense * (ahead - behind))))
