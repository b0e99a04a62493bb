"""Random poses, which hide everything about a shape except the shape."""

import numpy as np

from shapematch._numeric import Floats
from shapematch.geometry.contour import Contour
from shapematch.geometry.transforms import Similarity


def random_pose(rng: np.random.Generator, dimensions: int = 2, scale: float = 1.0, size: float = 256) -> Similarity:
    """Any rotation, mirrored half of the time, and a shift of up to `size` along each axis."""
    q, r = np.linalg.qr(rng.normal(size=(dimensions, dimensions)))
    return Similarity(scale * q * np.sign(r.diagonal()), rng.uniform(0, size, dimensions))


def disguise(contour: Contour, rng: np.random.Generator, mirror: bool = True) -> tuple[Contour, Floats]:
    """The contour in a random pose, size, start and direction, and where each of its old vertices now lies."""
    pose = random_pose(rng, 2, rng.uniform(0.5, 2), contour.length)
    moved = pose(contour.points * ((-1, 1) if pose.mirrored and not mirror else 1))
    start = rng.integers(len(moved)) if contour.closed else 0
    return contour.with_points(np.roll(moved, start, axis=0)[:: rng.choice([-1, 1])]), moved
