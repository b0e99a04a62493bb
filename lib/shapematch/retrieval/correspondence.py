"""Put every outline of a collection into correspondence with their mean, for morphometrics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shapematch._numeric import Bools, Floats
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import spread
from shapematch.geometry.transforms import procrustes
from shapematch.retrieval.pairwise import MATCH_COST, Matcher
from shapematch.retrieval.work import blocks, run_all

ROUNDS = 2  # first with the reference, then with the mean that results
DENSE = 400  # least points on that first mean, so that it is a fair outline however few are asked for


@dataclass(frozen=True, eq=False, repr=False)
class Correspondence:
    """Point k is the same place on every specimen.

    >>> import shapematch as sm
    >>> hands = sm.Collection([sm.datasets.shape("hand", pose) for pose in range(3)])
    >>> hands.correspond(50)
    Correspondence(3 specimens, 50 points)
    """

    names: list[str]
    #: (specimens, points, 2), on each specimen's own contour and in its own units.
    points: Floats
    #: The same after generalised Procrustes alignment, each centred and of centroid size 1. PCA takes this.
    aligned: Floats
    #: The mean of `aligned`.
    mean: Contour
    #: Which specimens were mirrored to align them.
    mirrored: Bools

    def __repr__(self) -> str:
        return "Correspondence({} specimens, {} points)".format(*self.points.shape)


def correspond(
    contours: Sequence[Contour], names: list[str], reference: Contour, count: int, matcher: Matcher
) -> Correspondence:
    """The points are evenly spaced on the mean, which keeps the start, direction and pose of `reference`."""
    mean = reference
    for n in [max(count, DENSE)] * (ROUNDS - 1) + [count]:
        marks = mean.resample(n).points
        jobs = [(mean, marks, contours[block], matcher) for block in blocks(len(contours), 16)]
        carried = run_all(_carry, jobs, MATCH_COST * len(contours), "Matching")
        points, mirrored = (np.concatenate(column) for column in zip(*carried, strict=True))
        aligned = _align(points, mirrored, marks)
        mean = Contour(aligned.mean(axis=0), reference.closed, name="mean", y_down=reference.y_down)
    return Correspondence(names, points, aligned, mean, mirrored)


def _carry(mean: Contour, marks: Floats, contours: Sequence[Contour], matcher: Matcher) -> tuple[Floats, Bools]:
    matches = [matcher(mean, contour) for contour in contours]
    return np.array([m.transfer(marks) for m in matches]), np.array([m.mirrored for m in matches])


def _align(points: Floats, mirrored: Bools, mean: Floats) -> Floats:
    """Generalised Procrustes analysis (Gower 1975), starting from `mean`."""
    points = points - points.mean(axis=1, keepdims=True)
    points /= np.maximum(np.linalg.norm(points, axis=(1, 2), keepdims=True), 1e-300)
    for _ in range(4):
        mean = (mean - mean.mean(axis=0)) / (spread(mean) * np.sqrt(len(mean)))
        turns = [
            procrustes(xy, mean, scaling=False, mirrored=bool(flip)).matrix.T
            for xy, flip in zip(points, mirrored, strict=True)
        ]
        aligned = points @ np.array(turns)
        mean = aligned.mean(axis=0)
    return np.asarray(aligned)
