"""Many smooth maps of one cloud, fitted side by side.

A warp is a similarity plus a Gaussian process, written in a few basis functions: a constant, the
coordinates, and the smoothest bends. Lengths are in root mean square radii.
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from shapematch._numeric import Bools, Floats, Ints
from shapematch.geometry.transforms import Model

SHEAR = 0.3  # the expected departure of the linear part from a similarity
BENDS = ((1.5, 0.5), (0.7, 0.06))  # the width and the expected height of broad and of narrow bends
KNOTS = 100


def basis_of(points: Floats, model: Model, bends: int) -> Floats:
    """One row a point, scaled so that each coefficient is expected to be standard normal."""
    shear = SHEAR if model in ("affine", "deformable") else 1e-9
    columns = [np.full((len(points), 1), 10 * shear), shear * points]
    if model == "deformable":
        knots = farthest_rows(points, KNOTS)
        squares = cdist(points, points[knots], "sqeuclidean")
        covariance = sum(height**2 * np.exp(-0.5 * squares / width**2) for width, height in BENDS)
        values, vectors = np.linalg.eigh(np.asarray(covariance)[knots])
        kept = np.flatnonzero(values > 1e-10 * values[-1])[::-1][:bends]
        columns.append(covariance @ (vectors[:, kept] / np.sqrt(values[kept])))
    return np.hstack(columns)


def farthest_rows(points: Floats, count: int) -> Ints:
    """Rows that cover the cloud evenly: each is the farthest from those before it."""
    if len(points) <= count:
        return np.arange(len(points))
    rows, gaps = [0], np.full(len(points), np.inf)
    while len(rows) < count:
        np.minimum(gaps, cdist(points[rows[-1:]], points)[0], out=gaps)
        rows.append(int(gaps.argmax()))
    return np.unique(rows)


@dataclass(frozen=True)
class Warps:
    """Warp h takes x to `x @ linear[h] + shift[h] + basis(x) @ bend[h]`."""

    linear: Floats
    shift: Floats
    bend: Floats

    @classmethod
    def similarities(cls, linear: Floats, sources: Floats, targets: Floats) -> "Warps":
        """Unbent warps, each of which takes one of `sources` to one of `targets`."""
        shift = targets[:, None] - sources[:, None] @ linear
        return cls(linear, shift, np.zeros((len(linear), 0, linear.shape[1])))

    @classmethod
    def joined(cls, parts: list["Warps"]) -> "Warps":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.linear)

    def take(self, chosen: Ints) -> "Warps":
        return Warps(self.linear[chosen], self.shift[chosen], self.bend[chosen])

    def __call__(self, points: Floats, basis: Floats) -> Floats:
        return points @ self.linear + self.shift + basis[:, : self.bend.shape[1]] @ self.bend

    @cached_property
    def scales(self) -> Floats:
        return np.asarray(np.sqrt(np.einsum("hab,hab->h", self.linear, self.linear) / self.linear.shape[1]))

    @property
    def mirrored(self) -> Bools:
        return np.asarray(np.linalg.slogdet(self.linear).sign < 0)

    @property
    def energies(self) -> Floats:
        """Minus the log of each bend's prior density, up to a constant."""
        return np.asarray((self.bend**2).sum(axis=(1, 2)) / (2 * self.scales**2))

    def posed(self, points: Floats, goals: Floats, weights: Floats, scales: tuple[float, float]) -> "Warps":
        """With the similarity refitted by weighted Procrustes: of the same hand, and within these scales."""
        shares = (weights + 1e-12)[:, None] / (weights + 1e-12).sum(axis=1)[:, None, None]
        centres, goal_centres = shares @ points, shares @ goals
        left, strengths, right = np.linalg.svd((shares * points.T) @ (goals - goal_centres))
        flips = np.where(np.linalg.slogdet(left @ right @ self.linear).sign < 0, -1, 1)
        left[:, :, -1] *= flips[:, None]
        strengths[:, -1] *= flips
        variances = shares[:, 0] @ (points**2).sum(axis=1) - (centres**2).sum(axis=(1, 2))
        linear = np.clip(strengths.sum(axis=1) / np.maximum(variances, 1e-12), *scales)[:, None, None] * left @ right
        return replace(self, linear=linear, shift=goal_centres - centres @ linear)

    def equations(
        self, points: Floats, basis: Floats, goals: Floats, precisions: Floats, stiffness: float
    ) -> tuple[Floats, Floats]:
        """The normal equations of the likeliest bend towards the goals: the precision matrix, and the right side."""
        weighted = precisions[:, None] * np.ascontiguousarray(basis.T)
        normal = weighted @ basis
        normal.reshape(len(self), -1)[:, :: basis.shape[1] + 1] += stiffness / self.scales[:, None] ** 2
        return normal, weighted @ (goals - points @ self.linear - self.shift)

    def bent(self, points: Floats, basis: Floats, goals: Floats, precisions: Floats, stiffness: float) -> "Warps":
        """With that bend."""
        return replace(self, bend=np.linalg.solve(*self.equations(points, basis, goals, precisions, stiffness)))
