"""The problem of section 8.4, and pieces that share an edge."""

import numpy as np

from shapematch import datasets
from shapematch._numeric import Floats
from shapematch.features.bends import Bends
from shapematch.geometry import perturb
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import complex_points

CRACK = 64  # edges


def broken(outline: Contour, start: float, stop: float, seed: perturb.Seed) -> tuple[Contour, Contour]:
    """The two pieces of an outline that is cracked from one position to another. Both begin with the crack.

    >>> [len(piece) for piece in broken(Contour([(0, 0), (2, 0), (2, 2), (0, 2)]), 0.125, 0.625, seed=0)]
    [67, 67]
    """
    rng = np.random.default_rng(seed)
    wander = np.append(0, rng.normal(0, 0.02, CRACK).cumsum())
    along = np.linspace(0, 1, CRACK + 1)
    first, last = complex_points(outline.at([start, stop]))
    crack = first + (last - first) * (along + 1j * (wander - along * wander[-1]))
    xy = np.column_stack([crack.real, crack.imag])
    one, other = outline.part(stop, start).points, outline.part(start, stop).points
    return Contour(np.vstack([xy, one[1:-1]])), Contour(np.vstack([xy[::-1], other[1:-1]]))


def window_problem(
    kind: str = "hand", start: float = 0.1, points: int = 50, variant: int = 2
) -> tuple[Contour, Contour, Floats]:
    """Section 8.4: 15 vertices from 30% of a built-in shape, `points` from a class mate, and their L.

    >>> window_problem()[2].shape
    (15, 50)
    """
    part = datasets.shape(kind, 1).standard(360).part(start, start + 0.3).resample(15)
    whole = datasets.shape(kind, variant).standard(points)
    # The same reach on both, as a share of the part's length and of the outline's.
    ours, theirs = Bends(reach=0.16), Bends(reach=0.16 * 0.3)
    L = np.exp(-ours.misfit(ours(part), theirs(whole)) / 2)
    return part, whole, L / L.sum()
