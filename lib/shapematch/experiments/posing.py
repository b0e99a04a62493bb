"""Hide everything about a contour except its shape."""

import numpy as np

from shapematch._numeric import Floats, Ints
from shapematch.geometry.contour import Contour


def random_pose(contour: Contour, rng: np.random.Generator, mirror: bool = True) -> tuple[Contour, Floats]:
    """The contour at a random place, angle, size, start and direction, and where each old vertex now lies."""
    x, y = contour.points.T
    z = (x + 1j * y * (rng.choice([-1, 1]) if mirror else 1)) * rng.uniform(0.5, 2)
    z = z * np.exp(2j * np.pi * rng.random()) + contour.length * complex(*rng.normal(size=2))
    moved = np.column_stack([z.real, z.imag])
    order: Ints = np.roll(np.arange(len(z)), rng.integers(len(z)) if contour.closed else 0)
    return contour.with_points(moved[order[:: rng.choice([-1, 1])]]), moved
