"""Maps from source coordinates to target coordinates, and their least-squares fits to pairs of points."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from shapematch._numeric import Floats
from shapematch.geometry.coordinates import centroid, spread

Model = Literal["rigid", "similarity", "affine", "deformable"]
MODELS: tuple[Model, ...] = get_args(Model)


@dataclass(frozen=True, eq=False)
class Affine:
    """x -> matrix @ x + translation.

    >>> Affine(np.diag([2.0, 1.0]), np.zeros(2)).inverse([(4, 4)]).tolist()
    [[2.0, 4.0]]
    """

    matrix: Floats
    translation: Floats

    def __call__(self, xy: ArrayLike) -> Floats:
        return np.asarray(xy, dtype=np.float64) @ self.matrix.T + self.translation

    def __matmul__(self, first: "Affine") -> "Affine":
        """`first`, and then this."""
        if not isinstance(first, Affine):
            return NotImplemented
        kind = type(self) if type(self) is type(first) else Affine
        return kind(self.matrix @ first.matrix, self(first.translation))

    @property
    def inverse(self) -> "Affine":
        matrix = np.linalg.inv(self.matrix)
        return type(self)(matrix, -matrix @ self.translation)

    @property
    def mirrored(self) -> bool:
        return bool(np.linalg.slogdet(self.matrix).sign < 0)

    @property
    def scale(self) -> float:
        """The root mean square stretch over all directions."""
        return float(np.sqrt(np.vdot(self.matrix, self.matrix) / len(self.matrix)))

    @property
    def rotation(self) -> Floats:
        """The nearest orthogonal matrix. It includes the reflection, if there is one."""
        left, _, right = np.linalg.svd(self.matrix)
        return np.asarray(left @ right)

    @property
    def angle(self) -> float:
        """In the plane: the degrees through which the x axis turns towards the y axis."""
        return float(np.degrees(np.arctan2(*self.rotation[1::-1, 0])))


class Similarity(Affine):
    """x -> scale * rotation @ x + translation."""


@dataclass(frozen=True, eq=False)
class ThinPlateSpline:
    """The least bent map that takes `source` near `target`. `smoothing` is free of units; 0 interpolates.

    >>> corners = np.array([(0.0, 0.0), (1, 0), (1, 1), (0, 1)])
    >>> ThinPlateSpline(corners, 2 * corners)([(0.5, 0.25)]).round(6).tolist()
    [[1.0, 0.5]]
    """

    source: Floats
    target: Floats
    smoothing: float = 1e-3

    def __call__(self, xy: ArrayLike) -> Floats:
        points = np.asarray(xy, dtype=np.float64)
        rows = points.reshape(-1, self.source.shape[1])
        blocks = np.array_split(rows, 1 + len(rows) * len(self.source) // 1_000_000)
        bend = np.concatenate([self._basis(block) @ self._weights for block in blocks])
        return self.affine(points) + bend.reshape(points.shape)

    @property
    def inverse(self) -> "ThinPlateSpline":
        """The spline through the same pairs the other way, which undoes this one at and near them."""
        return ThinPlateSpline(self.target, self.source, self.smoothing)

    @property
    def mirrored(self) -> bool:
        return self.affine.mirrored

    @cached_property
    def affine(self) -> Affine:
        """The best affine map through the same pairs."""
        return fit_affine(self.source, self.target)

    def _basis(self, points: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        centre, size = self.source.mean(axis=0), spread(self.source) or 1.0
        points = (points - centre) / size
        r = cdist(points, (self.source - centre) / size)
        radial = r * r * np.log(np.maximum(r, 1e-300)) if points.shape[1] == 2 else -r
        return np.hstack([radial, np.ones((len(points), 1)), points])

    @cached_property
    def _weights(self) -> Floats:
        count, dimensions = self.source.shape
        basis = self._basis(self.source)
        system = np.vstack([basis, np.hstack([basis[:, count:].T, np.zeros((dimensions + 1,) * 2)])])
        # The small diagonal keeps repeated and collinear points solvable.
        system += np.diag([max(self.smoothing, 1e-10)] * count + [-1e-10] * (dimensions + 1))
        residuals = np.vstack([self.target - self.affine(self.source), np.zeros((dimensions + 1, dimensions))])
        return np.linalg.solve(system, residuals)


Transform = Affine | ThinPlateSpline


def procrustes(source: Floats, target: Floats, *, scaling: bool = True, mirrored: bool | None = None) -> Similarity:
    """The similarity that takes each source row nearest to its target row, in least squares.

    `mirrored` demands or forbids a reflection. Left open, a reflection is used only if it fits better.

    >>> triangle = np.array([(0.0, 0.0), (2, 0), (0, 1)])
    >>> fitted = procrustes(triangle, 3 * triangle[:, ::-1])
    >>> round(fitted.scale, 6), fitted.mirrored
    (3.0, True)
    """
    source_centre, target_centre = centroid(source), centroid(target)
    centred = source - source_centre
    turn, strength = _nearest_turn((target - target_centre).T @ centred, mirrored)
    matrix = turn * (strength / np.vdot(centred, centred) if scaling and strength > 0 else 1.0)
    return Similarity(matrix, target_centre - matrix @ source_centre)


def _nearest_turn(covariance: Floats, mirrored: bool | None) -> tuple[Floats, float]:
    """The orthogonal matrix whose inner product with this one is largest, and that product."""
    if len(covariance) == 2:  # an SVD would take most of the time of a small match
        (a, b), (c, d) = covariance.tolist()
        plain, flipped = complex(a + d, c - b), complex(a - d, c + b)
        mirrored = abs(flipped) > (1 + 2e-9) * abs(plain) if mirrored is None else mirrored
        best, hand = (flipped, -1) if mirrored else (plain, 1)
        unit = best / abs(best) if best else 1.0
        return np.array([[unit.real, -hand * unit.imag], [unit.imag, hand * unit.real]]), abs(best)
    left, strengths, right = np.linalg.svd(covariance)
    if mirrored is None and strengths[-1] <= 1e-9 * strengths[0]:
        mirrored = False
    if mirrored is not None and (np.linalg.det(left @ right) < 0) != mirrored:
        left[:, -1] *= -1
        strengths[-1] *= -1
    return left @ right, strengths.sum()


def fit_affine(source: Floats, target: Floats, *, mirrored: bool | None = None) -> Affine:
    """The least-squares affine map. Directions that the points leave open follow the best similarity."""
    similarity = procrustes(source, target, mirrored=mirrored)
    centre = source.mean(axis=0)
    correction = np.linalg.lstsq(source - centre, target - similarity(source), rcond=1e-9)[0].T
    return Affine(similarity.matrix + correction, similarity.translation - correction @ centre)


def fit(model: Model, source: Floats, target: Floats, *, mirrored: bool | None = None) -> Transform:
    """The transform of this model that best takes each source row to its target row."""
    if model == "deformable":
        return ThinPlateSpline(source, target)
    if model == "affine":
        return fit_affine(source, target, mirrored=mirrored)
    return procrustes(source, target, scaling=model == "similarity", mirrored=mirrored)
